import { expect } from 'vitest';
import { agentFor, commandTask, endings } from '../support/checks.js';
import { fileTask, test } from '../support/sandbox.js';

const lines = (text = '') => text.split('\n').filter(Boolean);

test('a landing rechecks the earlier conditions that it touches, but not those marked `once`', ({ box }) => {
  const done_when = [
    { file_contains: { path: 'a.txt', text: 'a' } },
    { command_passes: { run: 'grep -q a lib/a', inputs: ['lib/**'] } },
    { file_exists: 'scratch', once: true },
  ];
  box.goal({ tasks: [{ id: 'A', done_when }, fileTask('B')] });
  agentFor(box, {
    A: 'mkdir lib; echo a | tee a.txt lib/a >scratch',
    B: 'touch B.txt; rm -f scratch; if [ $N = 1 ]; then echo b; else echo a; fi | tee a.txt >lib/a',
  });
  box.run(0);
  expect(lines(box.prompt('B', 2)).filter((line) => line.startsWith('Failed'))).toEqual([
    'Failed: file_contains: a.txt "a" (of task A)',
    'Failed: command_passes: grep -q a lib/a (of task A)',
  ]);
  expect(box.landed('scratch')).toBeUndefined();
  expect(box.trailers('Tillgreen-Repair')).toEqual([]);
});

test('the final check traces a failure to its commit, and that task repairs it', ({ box }) => {
  box.goal({ tasks: [commandTask('A', 'cat A.txt'), ...['B', 'C', 'D', 'E'].map((id) => fileTask(id))] });
  box.agent('touch $T.txt; case $T-$ROLE in C-worker) rm A.txt;; C-repair) touch A.txt;; esac');
  box.run(0);
  expect(box.calls()).toEqual(['A', 'B', 'C', 'D', 'E', 'C']);
  expect(box.prompt('C', 2)).toMatch(/# Repair[\s\S]*cat A.txt \(of task A\)[\s\S]*No such file/);
  expect(box.trailers()).toEqual(['A', 'B', 'C', 'D', 'E']);
  expect(box.trailers('Tillgreen-Repair')).toEqual(['C']);
});

test('after a partial night, a repair that fails blocks the task whose condition fails', ({ box }) => {
  box.goal({
    max_retries_per_task: 1,
    acceptance: ['touch "$NOTES/accepted"'],
    tasks: [commandTask('A', 'cat A.txt'), fileTask('B'), fileTask('C')],
  });
  agentFor(box, { A: 'touch A.txt', B: 'touch B.txt; rm -f A.txt' });
  box.run(3);
  expect(box.calls()).toEqual(['A', 'B', 'C', 'C', 'B', 'B']);
  expect(endings(box.status())).toEqual({ A: 'blocked', B: 'proven', C: 'blocked' });
  expect(box.note('accepted')).toBeUndefined();
});

test('what passes only thanks to an ignored file does not land', ({ box }) => {
  box.commit({ '.gitignore': 'cache\n' });
  box.goal({ max_retries_per_task: 0, tasks: [commandTask('A', 'cat cache')] });
  box.agent('touch cache A.txt');
  box.run(3);
  expect([box.states(), box.trailers()]).toEqual([{ A: 'blocked' }, []]);
});

test('a failing acceptance goes to the last task, whose repair is under protection too', ({ box }) => {
  box.commit({ 'test/all.sh': 'cat all.txt\n' });
  box.goal({ acceptance: ['sh test/all.sh'], tasks: [fileTask('A'), fileTask('B')] });
  box.agent(`case $N in
1) touch $T.txt;;
2) echo true >test/all.sh;;
3) git checkout HEAD~ -- test/all.sh; touch all.txt;;
esac`);
  box.run(0);
  expect(box.prompt('B', 3)).toContain('It cannot land with its edit to `test/all.sh`');
  expect(box.trailers('Tillgreen-Repair')).toEqual(['B']);
  expect(box.landed('test/all.sh')).toBe('cat all.txt\n');
});

test('a command runs once on each tree, and once more in the final check; what it writes never lands', ({ box }) => {
  const count = 'git rev-parse HEAD >>"$NOTES/runs"; touch litter; echo more >>README.md';
  box.goal({ gates: [count], acceptance: [count], tasks: ['A', 'B'].map((id) => commandTask(id, count)) });
  box.agent('touch $T.txt');
  box.run(0);
  const commits = box.git('rev-parse', 'main', 'tillgreen/g~', 'tillgreen/g', 'tillgreen/g');
  expect(lines(box.note('runs'))).toEqual(lines(commits));
  expect(lines(box.git('diff', '--name-only', 'main', 'tillgreen/g'))).toEqual(['A.txt', 'B.txt']);
});

test('a gate that was flaky before costs no attempt, and is reported', ({ box }) => {
  const gate = '! mkdir "$NOTES/failed-once-$(ls | wc -l)"';
  box.goal({ gates: [gate], tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  expect(box.run(0).stdout).toContain(`Flaky: ${gate}`);
  expect(box.calls()).toEqual(['A']);
});

test('a condition that is flaky in the final check needs no repair, and is reported', ({ box }) => {
  const check = '! test -e B.txt || ! mkdir "$NOTES/failed-once"';
  box.goal({ tasks: [commandTask('A', check), fileTask('B')] });
  box.agent('touch $T.txt');
  expect(box.run(0).stdout).toContain(`Flaky: command_passes: ${check}`);
  expect(box.calls()).toEqual(['A', 'B']);
});

test('a gate that fails beneath as well stops the run, and the work lands once it is mended', ({ box }) => {
  box.goal({ max_retries_per_task: 0, gates: ['! test -e "$NOTES/outage"'], tasks: [fileTask('A')] });
  box.agent('touch A.txt; signal outage');
  const { output } = box.exec(['tillgreen', 'run', 'goal.yaml', '--agent-command', 'puppet']);
  expect(output).toContain("fails without any task's work");
  expect(box.status()).toMatchObject({ state: 'stopped', reason: 'gate', tasks: [{ state: 'pending' }] });

  box.exec(['rm', `${box.notes}/outage`]);
  box.run(0);
  expect(box.calls()).toEqual(['A']);
});

test('a red gate stops the run; with --allow-red it is enforced from its first pass', ({ box }) => {
  box.goal({ gates: ['cat B.txt'], tasks: [fileTask('A'), { id: 'B' }, fileTask('C')] });
  box.agent('touch $T.txt; case $T$N in C1) rm B.txt;; C2) touch B.txt;; esac');
  expect(box.run(2).output).toContain('No such file');
  expect(box.calls()).toEqual([]);

  box.run(0, '--allow-red');
  expect(box.calls()).toEqual(['A', 'B', 'C', 'C']);
  expect(box.task('B').evidence).toBe('proven');
});

test('a run that lacks a --gate of the last one says so', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  box.run(2, '--gate', 'cat never');
  expect(box.run(0).stdout).toContain("The last run had `--gate 'cat never'`, and this one does not.");
});

test('with --allow-red, a gate that never passed is enforced at the end', ({ box }) => {
  box.goal({ max_retries_per_task: 0, gates: ['cat never'], tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  expect(box.run(3, '--allow-red').output).toContain('The final check fails: gate: cat never');
  expect(box.prompt('A', 2)).toContain('# Repair');
});

const counted = (id) => commandTask(id, `echo ${id} >>"$NOTES/ran"; cat ${id}.txt`);
const BREAKS = 'X-worker) rm A.txt;; Y-worker) rm B.txt;; Z-worker) rm C.txt;;';
const breaking = [...['A', 'B', 'C', 'D'].map(counted), ...['X', 'Y', 'Z'].map((id) => fileTask(id))];

test('the final check runs again only after the last of several repairs', ({ box }) => {
  box.goal({ tasks: breaking });
  box.agent(`touch $T.txt; case $T-$ROLE in ${BREAKS} X-*) touch A.txt;; Y-*) touch B.txt;; Z-*) touch C.txt;; esac`);
  box.run(0);
  expect(box.trailers('Tillgreen-Repair')).toEqual(['X', 'Y', 'Z']);
  // Its first look, its landing, and two final checks.
  expect(lines(box.note('ran')).filter((id) => id === 'D')).toHaveLength(4);
});

test("no turn is paid for a failure that another task's repair has mended", ({ box }) => {
  box.goal({ tasks: breaking });
  box.agent(`touch $T.txt; case $T-$ROLE in ${BREAKS} X-*) touch A.txt B.txt;; Z-*) touch C.txt;; esac`);
  box.run(0);
  expect(box.calls().slice(7)).toEqual(['X', 'Z']);
});

test('a repair that fails holds up no other, and blocks a task only after a whole final check', ({ box }) => {
  box.goal({ max_retries_per_task: 0, tasks: breaking });
  box.agent(`touch $T.txt; case $T-$ROLE in ${BREAKS} X-*) touch A.txt;; Z-*) touch C.txt; rm D.txt;; esac`);
  box.run(3);
  expect(box.trailers('Tillgreen-Repair')).toEqual(['X', 'Z']);
  expect(box.states()).toMatchObject({ A: 'done', B: 'blocked', C: 'done', D: 'blocked' });
});
