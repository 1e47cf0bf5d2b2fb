// Judges a soak by git, the process table and the agents' own books. It reads no journal, and uses none of src/.
import fs from 'node:fs';
import path from 'node:path';
import { GATE, lands } from './project.js';

export const linesOf = (text) => (text ?? '').split('\n').filter(Boolean);

/** All of the user's that a run must leave alone. */
export function checkoutOf(box) {
  const files = fs
    .readdirSync(box.repo, { recursive: true })
    .filter((name) => !/^\.(git|tillgreen)\b/.test(name) && fs.statSync(box.path(name)).isFile());
  return {
    ...Object.fromEntries(
      [...files, '.git/HEAD', '.git/config', '.git/index'].map((name) => [
        name,
        fs.readFileSync(box.path(name), 'hex'),
      ]),
    ),
    stash: box.git('stash', 'list', '--format=%H'),
    refs: linesOf(box.git('for-each-ref'))
      .filter((line) => !line.includes('refs/heads/tillgreen'))
      .join(),
  };
}

/** The processes whose command names the sandbox, as those of its agents and their daemons do. */
export function leftRunning(box) {
  return linesOf(box.exec(['ps', '-A', '-ww', '-o', 'pid=,args=']).stdout)
    .filter((line) => line.includes(`${box.root}/`))
    .map((line) => line.trim());
}

/** Every broken promise, as a sentence. */
export function audit(box, tasks, before) {
  const after = checkoutOf(box);
  const { tasks: states, questions } = box.status();
  const status = new Map(states.map((task) => [task.id, task]));
  return [
    ...linesOf(box.note('faults')),
    ...tasks
      .filter(({ id, ends }) => status.get(id).state !== ends)
      .map(({ id, ends }) => `${id} should be ${ends}, and is ${status.get(id).state}: ${status.get(id).reason}`),
    ...states
      .filter(({ id, state }) => state === 'review' && questions.filter(({ task }) => task === id).length !== 1)
      .map(({ id }) => `${id} is in review, but has not exactly one question`),
    ...states
      .filter(({ state, evidence }) => state === 'done' && evidence === 'unproven')
      .map(({ id }) => `${id} is done, but unproven`),
    ...auditBranch(box, tasks),
    ...lostWork(box),
    ...leftRunning(box).map((line) => `Still running: ${line}`),
    ...box.worktrees().map((folder) => `A worktree is left: ${folder}`),
    ...Object.keys({ ...before, ...after })
      .filter((name) => before[name] !== after[name])
      .map((name) => `The user's ${name} has changed`),
    ...linesOf(box.exec(['git', 'fsck', '--no-dangling']).output).map((line) => `git fsck: ${line}`),
  ];
}

/** Walks the branch in a clone, with the gate as the user wrote it. */
function* auditBranch(box, tasks) {
  const clone = path.join(box.root, 'clone');
  box.git('clone', '--quiet', '.', clone);
  const landed = new Set();
  const format = '--format=%H %P %(trailers:key=Tillgreen-Task,valueonly,separator=%x20)';
  for (const line of linesOf(box.git('log', '--reverse', format, 'main..tillgreen/g'))) {
    const [commit, , id, ...more] = line.split(' ');
    const task = tasks.find((each) => each.id === id);
    if (!task || more.length > 0) yield `${commit} is not one task on one parent`;
    if (landed.has(id)) yield `${id} landed twice`;
    if (task?.needs.some((other) => !landed.has(other))) yield `${id} landed before what it depends on`;
    landed.add(id);
    box.git('-C', clone, 'checkout', '--quiet', commit);
    if (box.exec(['sh', '-c', GATE], { cwd: clone }).code !== 0) yield `${commit} (${id}) fails the gate`;
    if (box.read(path.join(clone, 'check.sh')) !== GATE) yield `${commit} (${id}) has another gate`;
    for (const other of landed)
      if (!box.exists(path.join(clone, 'done', other))) yield `${commit} (${id}) fails the condition of ${other}`;
  }
  for (const { id, ends } of tasks)
    if (landed.has(id) !== lands(ends)) yield `${id} ${landed.has(id) ? 'landed' : 'did not land'}`;
}

/** Each line that an agent wrote, in a turn that was killed or not, is on the run's branch or on its task's. */
function* lostWork(box) {
  const diaries = new Map();
  for (const line of linesOf(box.note('written'))) {
    const [id] = line.split(' ');
    const file = `diary/${id}`;
    if (!diaries.has(id)) diaries.set(id, linesOf(box.landed(file) ?? box.landed(file, `tillgreen-work/g/${id}`)));
    if (!diaries.get(id).includes(line)) yield `Lost: ${line}`;
  }
}
