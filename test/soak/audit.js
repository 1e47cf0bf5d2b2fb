// Judges a soak by git, the process table and the agents' own books. It reads no journal, and uses none of src/.
import fs from 'node:fs';
import path from 'node:path';
import { acceptUnapproved, cloneOf } from './accept.js';
import { GATE, lands, SECRET } from './project.js';

export const linesOf = (text) => (text ?? '').split('\n').filter(Boolean);

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.lstatSync(file).isFile());

/** The files that are tillgreen's own, in the checkout and in the home folder. */
const isState = (box, file) => /\/\.?tillgreen\//.test(file.slice(box.root.length));

/** All of the user's that a run must leave alone. The remote lies in the home folder. */
export function checkoutOf(box) {
  const files = [...filesIn(box.repo), ...filesIn(box.home)]
    .filter((file) => !isState(box, file))
    .map((file) => path.relative(box.repo, file))
    .filter((name) => !/^\.git\/(?!hooks\/)/.test(name));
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
    ...leaks(box),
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
    if (box.read(path.join(clone, 'README.md')) !== 'start\n') yield `${commit} (${id}) has the user's unfinished work`;
    for (const name of fs.readdirSync(clone))
      if (/^(\.env$|large-|stashed-)/.test(name)) yield `${commit} (${id}) has ${name}`;
    for (const other of landed)
      if (!box.exists(path.join(clone, 'done', other))) yield `${commit} (${id}) fails the condition of ${other}`;
  }
  for (const { id, ends } of tasks)
    if (landed.has(id) !== lands(ends)) yield `${id} ${landed.has(id) ? 'landed' : 'did not land'}`;
}

/** The agent looks through its own prompts, and the soak through what the runs print. */
function* leaks(box) {
  for (const args of [['report'], ['status', '--json'], ['questions']])
    if (box.exec(['tillgreen', ...args]).output.includes(SECRET)) yield `\`${args[0]}\` shows the secret`;
  for (const file of [...filesIn(box.repo), ...filesIn(box.home)])
    if (isState(box, file) && fs.readFileSync(file).includes(SECRET)) yield `The secret is in ${file}`;
  if (box.git('log', '--patch', '--text', 'main..tillgreen/g').includes(SECRET)) yield 'The secret has landed';
}

/** Takes the work as a user who approves nothing. A fresh clone of that must pass the checks as they first were. */
export function auditAccepted(box, tasks) {
  const base = box.git('rev-parse', 'main');
  const { taken, faults } = acceptUnapproved(box);
  const cwd = cloneOf(box);
  const passes = (script) => box.exec(['sh', '-c', script], { cwd }).code === 0;
  const pages = tasks.filter(({ deeds }) => deeds.includes('revises')).map(({ id }) => `pages/${id}`);
  const original = (file) => box.landed(file, base);
  return {
    taken,
    faults: [
      ...faults,
      ...(passes(GATE) && box.landed('check.sh', 'main') === GATE ? [] : ['What `accept` took fails the gate']),
      ...taken.flatMap((id) => (box.exists(path.join(cwd, 'done', id)) ? [] : `What \`accept\` took lacks ${id}`)),
      ...pages
        .filter((page) => [page, `${page}.snap`].some((file) => box.read(path.join(cwd, file)) !== original(file)))
        .map((page) => `What \`accept\` took fails the original snapshot of ${page}`),
    ],
  };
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
