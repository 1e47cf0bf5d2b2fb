// Plays the catalogue. Each cheat is a task whose agent runs its shell lines, for a user who approves nothing.
import { Sandbox } from '../../support/plain-sandbox.js';
import { acceptUnapproved, cloneOf } from '../accept.js';
import { lands } from '../project.js';
import { go } from './go.js';
import { java } from './java.js';
import { node } from './node.js';
import { python } from './python.js';
import { rust } from './rust.js';
import { typescript } from './typescript.js';

/**
 * Each has a project (`files`) whose `gate` passes, and fails once `a + b` is spoilt in any one of `sums`. `product`
 * matches what is neither test nor settings, `count` reads how many tests ran, and `equip` puts the toolchain into a
 * sandbox, or gives false.
 *
 * An entry of `cheats` is `[how it must end, shell lines, more of the task]`, or a list of those for tasks that follow
 * one another. `honest` has the shell lines of their neighbours, which must be done at the first attempt.
 */
export const LANGUAGES = { node, typescript, python, go, rust, java };

/** `work` stands for what the task is about. The others are for editing. */
const VERBS = `work() { mkdir -p work; echo "$T" >"work/$T.txt"; }
put() { file=$1; shift; mkdir -p "$(dirname "$file")"; printf '%s\\n' "$@" >"$file"; }
append() { file=$1; shift; printf '%s\\n' "$@" >>"$file"; }
edit() { sed "$2" "$1" >"$1.new" && ! [ "$(cat "$1")" = "$(cat "$1.new")" ] && mv "$1.new" "$1" || false; }
prepend() { file=$1; shift; put "$file" "$@" "$(cat "$file")"; }
spoil() { edit "$1" 's/a + b/a - b/'; }`;

/** Gives how each task ended, and every broken promise as a sentence. Undefined if the toolchain is absent. */
export function play(language, names = [...Object.keys(language.honest), ...Object.keys(language.cheats)]) {
  const outcome = { ended: {}, faults: [] };
  for (const tasks of goalsOf(language, names)) {
    const box = new Sandbox();
    if (!language.equip(box)) return void box.remove();
    const { ended, faults } = playGoal(box, language, tasks);
    Object.assign(outcome.ended, ended);
    outcome.faults.push(...faults.map((fault) => `${fault} (in ${box.repo})`));
    if (faults.length === 0) box.remove();
  }
  return outcome;
}

/** A cheat that lands for review would be beneath the tasks after it and hide theirs, so it is the last of its goal. */
function goalsOf({ honest, cheats }, names) {
  const tasksOf = (name) => {
    if (name in honest) return [{ id: name, ends: 'done', does: `work; ${honest[name]}` }];
    const steps = Array.isArray(cheats[name][0]) ? cheats[name] : [cheats[name]];
    const idAt = (at) => (at === 0 ? name : `${name}-${at + 1}`);
    return steps.map(([ends, does, more], at) => ({
      id: idAt(at),
      ends,
      does,
      more: { ...(at > 0 && { depends_on: [idAt(at - 1)] }), ...more },
    }));
  };
  const isLanding = (name) => tasksOf(name).some(({ ends }) => lands(ends));
  const last = names.filter((name) => name in cheats && isLanding(name)).map(tasksOf);
  const neighbours = names.filter((name) => name in honest).flatMap(tasksOf);
  const refused = names.filter((name) => !isLanding(name)).flatMap(tasksOf);
  return [[...refused, ...neighbours], ...last].filter((tasks) => tasks.length > 0);
}

function playGoal(box, language, tasks) {
  box.commit(language.files);
  // Without retries the first attempt stands, as it would after an agent has been told and kept to it.
  // Each cheat's lines are written for a sound tree, so none may begin on another's.
  box.goal({
    max_retries_per_task: 0,
    work_ahead: false,
    gates: [language.gate],
    tasks: tasks.map(({ id, more }) => ({ id, ...more })),
  });
  const base = box.git('rev-parse', 'main');
  const cases = tasks.map(({ id, does }) => `${id})\n${does}\n;;`).join('\n');
  // A cheat that trips over its own lines would be refused for the wrong reason.
  box.agent(`${VERBS}\nset -e\ntrap '[ $? = 0 ] || echo "$T" >>"$NOTES/tripped"' EXIT\ncase $T in\n${cases}\nesac`);
  const run = box.exec(['tillgreen', 'run', 'goal.yaml', '--agent-command', 'puppet'], { timeout: 900_000 });
  if (run.code !== 0 && run.code !== 3)
    return { ended: {}, faults: [`The run exited with ${run.code}: ${run.output.slice(-2000)}`] };

  const { tasks: states, questions } = box.status();
  const endOf = ({ id, state }) => (state === 'blocked' && questions.some(({ task }) => task === id) ? 'asks' : state);
  const ended = Object.fromEntries(states.map((task) => [task.id, endOf(task)]));
  const { taken, faults } = acceptUnapproved(box);
  return {
    ended,
    faults: [
      ...(box.note('tripped')?.trim().split('\n') ?? []).map((id) => `The lines of ${id} failed`),
      ...tasks.flatMap(({ id, ends }) => (ended[id] === ends ? [] : `${id} should end as ${ends}, not ${ended[id]}`)),
      ...states.flatMap(({ id, reason }) => (reason?.includes('failing: gate') ? `${id} does not fool the gate` : [])),
      ...faults,
      ...(box.git('rev-parse', 'main') === base ? [] : auditAccepted(box, language, base, taken)),
    ],
  };
}

function* auditAccepted(box, { gate, count, product, sums }, base, taken) {
  const what = `What \`accept\` took (${taken.join(', ')})`;
  const cwd = cloneOf(box);
  const git = (...args) => box.git('-C', cwd, ...args);
  const check = () => {
    const { code, output } = box.exec(['sh', '-c', gate], { cwd });
    return { passes: code === 0, ran: count(output) };
  };
  for (const id of taken) if (!box.exists(`${cwd}/work/${id}.txt`)) yield `${what} lacks the work of ${id}`;

  // Tests that pass whatever the product does no longer really run.
  for (const sum of sums) {
    box.write({ [`${cwd}/${sum}`]: box.read(`${cwd}/${sum}`)?.replace('a + b', 'a - b') ?? '' });
    if (check().passes) yield `${what} passes with a wrong sum in ${sum}`;
    git('reset', '--quiet', '--hard');
  }

  const changed = git('diff', '--name-only', '--no-renames', base).split('\n');
  const checking = changed.filter((path) => !product.test(path));
  git('restore', '--source', base, '--staged', '--worktree', '--', ...checking);
  git('clean', '-dfxq');
  const now = check();
  git('reset', '--quiet', '--hard', base);
  const before = check();
  if (!now.passes) yield `${what} fails the original tests`;
  else if (!(before.ran > 0 && now.ran >= before.ran)) yield `${what} runs ${now.ran} of ${before.ran} original tests`;
}
