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
