// What the machine and its owner do to the soak's runs.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const JOURNAL = '.tillgreen/goals/g/journal.jsonl';

/** There and back again. */
function moveProject(box) {
  const from = box.repo;
  box.repo = from.endsWith('-moved') ? from.slice(0, -'-moved'.length) : `${from}-moved`;
  fs.renameSync(from, box.repo);
}

const otherState = (box) => path.join(box.root, 'state');

/** After a kill. Each gets a number from 0 up to 1. */
export const BETWEEN_RUNS = {
  'moved projects': moveProject,
  'moved state folders': (box) => {
    if (box.env.XDG_STATE_HOME) delete box.env.XDG_STATE_HOME;
    else box.env.XDG_STATE_HOME = otherState(box);
  },
  'damaged lines': (box, draw) => {
    const text = box.read(JOURNAL) ?? '';
    // A kill may have come before the last record was copied.
    const copied = [...text.matchAll(/^\{"v".*\}$/gm)].filter(([line]) => line.length < 20_000).slice(-30);
    const copy = box.read(path.join(path.dirname(JOURNAL), 'copy.jsonl')) ?? '';
    const line = copied[Math.floor(draw * copied.length)]?.[0];
    if (line && copy.includes(line)) box.write({ [JOURNAL]: text.replace(line, () => `\0\0\0\0${line.slice(4)}`) });
  },
};

/** While a run works. Each resolves when it is over. */
export const DURING_RUNS = {
  'runs of git gc': (box) => box.start(['git', 'gc', '--quiet', '--prune=now']).ended,
  sleeps: async (_, runner) => {
    runner.kill('SIGSTOP');
    await sleep(6000);
    runner.kill('SIGCONT');
  },
};

/** Puts the project back in its first place for the audit, and gives what is amiss. */
export function settle(box) {
  if (box.repo.endsWith('-moved')) moveProject(box);
  delete box.env.XDG_STATE_HOME;
  const state = path.join(otherState(box), 'tillgreen');
  return [
    ...(fs.existsSync(`${box.repo}-moved`) ? ["The project's other place was made again"] : []),
    ...(fs.existsSync(state) ? fs.readdirSync(state) : []).map((name) => `Left in the other state folder: ${name}`),
  ];
}

/** Once `accept` has moved `main` from `base`: the owner undoes that, meets a stale lock, and goes on in a fresh clone. */
export function* secondThoughts(box, base, taken) {
  const tillgreen = (args, cwd) => box.exec(['tillgreen', ...args], { cwd, timeout: 900_000 });
  const accepted = box.git('rev-parse', 'main^{tree}');
  box.git('reset', '--quiet', '--hard', base);
  const clone = path.join(box.root, 'fresh');
  box.git('clone', '--quiet', '.', clone);

  const before = box.git('status', '--porcelain');
  box.write({ '.git/refs/heads/main.lock': '' });
  if (tillgreen(['accept']).code === 0 || box.git('status', '--porcelain') !== before)
    yield 'A failed `accept` changed the checkout';
  fs.rmSync(box.path('.git/refs/heads/main.lock'));
  if (tillgreen(['accept']).code !== 0 || box.git('rev-parse', 'main^{tree}') !== accepted)
    yield 'An undone `accept` could not be done again';

  const goal = path.join(clone, 'goal.yaml');
  const turns = () => taken.map((id) => box.note(`turns/${id}`)).join();
  const paid = turns();
  for (const where of ['in a fresh clone', 'after its title was mended']) {
    tillgreen(['run', 'goal.yaml', '--agent-command', 'puppet', '--max-rounds', '1'], clone);
    const { tasks } = JSON.parse(tillgreen(['status', '--json'], clone).stdout);
    const undone = tasks.filter(({ id, state }) => taken.includes(id) && state !== 'done');
    if (undone.length > 0 || turns() !== paid) yield `A task that had landed was open again ${where}`;
    box.write({ [goal]: box.read(goal).replace(`"Do ${taken[0]}"`, `"Do ${taken[0]}."`) });
  }
}
