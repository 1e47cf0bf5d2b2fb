// What a machine and its owner do to a run.

import fs from 'node:fs';
import { expect } from 'vitest';
import { commandTask } from '../support/checks.js';
import { ends, expectTidy, killAt, recorded, run } from '../support/runs.js';
import { fileTask, isAlive, test as sandboxTest, until } from '../support/sandbox.js';

const test = sandboxTest.concurrent;

function halfDone(box) {
  box.goal({ tasks: [fileTask('A')] });
  box.agent(`if [ -e half ]; then touch A.txt; exit; fi
touch half; tillgreen memory write --shared hint 'Half is done.'; signal half; await go`);
}

function rename(box) {
  const old = box.repo;
  box.repo += '-moved';
  fs.renameSync(old, box.repo);
  return old;
}

test.for([
  ['the project is moved', rename],
  ['the state folder gets another place', (box) => Object.assign(box.env, { XDG_STATE_HOME: `${box.root}/state` })],
])('after a kill, nothing is lost or left when %s', async ([, move], { box }) => {
  halfDone(box);
  const agent = await killAt(box, 'half');
  move(box);
  await run(box, 0);
  expect([box.landed('half'), isAlive(agent)]).toEqual(['', false]);
  expect(box.cli(0, ['memory', 'read', '--shared', 'hint']).stdout).toContain('Half is done.');
  expectTidy(box);
});

test('a copy of a project leaves the work of a killed run to the original', async ({ box }) => {
  halfDone(box);
  await killAt(box, 'half');
  fs.cpSync(box.repo, `${box.repo}-copy`, { recursive: true });
  await ends(box.start(['tillgreen', 'clear'], { cwd: `${box.repo}-copy` }), 0);
  await run(box, 0);
  expect([box.landed('half'), box.calls()]).toEqual(['', ['A', 'A']]);
});

test('a project that is moved during a run stops it, is not made again, and goes on in its new place', async ({
  box,
}) => {
  halfDone(box);
  const first = box.startRun();
  await box.signalled('half');
  const old = rename(box);
  box.signal('go');
  expect((await ends(first, 2)).stderr).toContain('has been moved or deleted during the run');
  expect(fs.existsSync(old)).toBe(false);
  await run(box, 0);
  expect([box.landed('half'), box.task('A').state]).toEqual(['', 'done']);
  expectTidy(box);
});

/** Stops the runner once `busy` is signalled, for longer than the time-outs of these tests. */
async function suspend(box) {
  const started = box.startRun();
  await box.signalled('busy');
  started.child.kill('SIGSTOP');
  box.signal('asleep');
  const waking = Date.now() + 7000;
  await until(() => Date.now() > waking);
  started.child.kill('SIGCONT');
  box.signal('awake');
  return started;
}

const wait = (name) => `until [ -e "$NOTES/${name}" ]; do sleep 0.05; done`;
const strict = { max_retries_per_task: 0, timeout: '6s', idle_timeout: '6s', check_timeout: '6s' };

test('a sleep counts against no time-out', async ({ box }) => {
  const check = `test -e A.txt && echo 1 >"$NOTES/busy" && ${wait('awake')}`;
  box.goal({ ...strict, jobs: 2, tasks: [commandTask('A', check), fileTask('B')] });
  box.agent('[ $T = A ] || await awake; touch $T.txt');
  await ends(await suspend(box), 0);
  expect(box.calls().sort()).toEqual(['A', 'B']);
});

test('a gate or a turn that fails across a sleep is tried again, and is neither flaky nor an attempt', async ({
  box,
}) => {
  const gate = `! test -e A.txt || test -e "$NOTES/asleep" || { echo 1 >"$NOTES/busy"; ${wait('awake')}; false; }`;
  box.goal({ ...strict, jobs: 2, gates: [gate], tasks: [fileTask('A'), fileTask('B')] });
  box.agent(
    'if [ $T = B ] && [ ! -e half ]; then touch half; signal half; await awake; exit 1; fi; await half; touch $T.txt',
  );
  await ends(await suspend(box), 0);
  expect([box.status().warnings, box.task('B').attempts]).toEqual([[], 1]);
});

test('`git gc --prune=now` takes no candidate', async ({ box }) => {
  const gate = `! test -e B.txt || { echo 1 >"$NOTES/checking"; ${wait('pruned')}; git log; }`;
  box.goal({ max_retries_per_task: 0, jobs: 2, gates: [gate], tasks: [fileTask('A'), fileTask('B')] });
  box.agent('[ $T = A ] || await landed; touch $T.txt');
  const started = box.startRun();
  await recorded(box, 'landed', 'A');
  box.signal('landed');
  await box.signalled('checking');
  box.git('gc', '--quiet', '--prune=now');
  box.signal('pruned');
  await ends(started, 0);
  expect(box.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main\nrefs/heads/tillgreen/g');
});

test('an object that is pruned just after it was made is made again', async ({ box }) => {
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('A')] });
  box.agent('echo new >A.txt');
  const git = fs.realpathSync(`${box.bin}/git`);
  const prune = `mkdir "$NOTES/pruned" 2>/dev/null && env -u GIT_DIR -u GIT_WORK_TREE -u GIT_INDEX_FILE '${git}' -C '${box.repo}' prune`;
  box.program('git', `case "$*" in *write-tree*) ${prune};; esac; exec '${git}' "$@"`);
  await run(box, 0);
  expect([box.landed('A.txt'), fs.existsSync(`${box.notes}/pruned`)]).toEqual(['new\n', true]);
});

test('what a killed capture had added is added again, if it has been pruned since', async ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('[ -e half ] && touch A.txt; echo new >half');
  const git = fs.realpathSync(`${box.bin}/git`);
  box.program(
    'git',
    `case "$*" in *write-tree*) [ -e "$NOTES/added" ] || { echo 1 >"$NOTES/added"; ${wait('never')}; };; esac; exec '${git}' "$@"`,
  );
  await killAt(box, 'added');
  box.git('prune');
  await run(box, 0);
  expect([box.landed('half'), box.calls()]).toEqual(['new\n', ['A', 'A']]);
});

test('a rejection and its reason outlive damage to their lines, which `doctor` reports', async ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  await run(box, 0);
  box.cli(0, ['reject', 'A', '--reason', 'Use tabs']);
  const file = '.tillgreen/goals/g/journal.jsonl';
  const text = box.read(file);
  const from = text.indexOf('"type":"rejected"');
  box.write({ [file]: `${text.slice(0, from)}${'\0'.repeat(text.length - from - 1)}\n` });
  expect(box.task('A')).toMatchObject({ state: 'pending', reason: 'you rejected it: Use tabs' });
  expect(box.exec(['tillgreen', 'doctor']).stdout).toContain('is damaged. Nothing is lost');
  await run(box, 0);
  expect([1, 2].map((attempt) => box.prompt('A', attempt)).join()).toContain('Use tabs');
});
