// What the morning's commands, an edited goal and the user's own git make of work that has landed.

import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';

const needsGood = (more) => ({ id: 'A', done_when: [{ command_passes: 'grep -q good A.txt' }], ...more });

/** B breaks A, which only the final check sees, and no repair helps. */
function breakA(box, { a, others = [] } = {}) {
  box.goal({ max_retries_per_task: 0, tasks: [needsGood(a), fileTask('B'), ...others] });
  box.agent(`case $T/$N in A/1) [ -e B.txt ] || echo good >A.txt;; A/*) ;; B/1) touch B.txt; echo bad >A.txt;;
*) touch $T.txt;; esac`);
}

test.for([
  ['accepted earlier', undefined, (box) => [box.run(3, '--max-rounds', '1'), box.cli(0, ['accept'])]],
  ['marked as done', { status: 'done' }, (box) => box.commit({ 'A.txt': 'good\n' })],
])('accept refuses a branch that breaks a task which was %s', ([, a, before], { box }) => {
  breakA(box, { a });
  before(box);
  box.run(3);
  expect(box.cli(2, ['accept']).stderr).toContain('A fails in the final check');
  box.run(3, '--resume');
  box.cli(2, ['accept']);
  expect(box.read('A.txt')).toBe('good\n');
});

test('a breakage that the user has merged by hand holds up no later work', ({ box }) => {
  breakA(box);
  box.run(3);
  box.git('merge', '--quiet', 'tillgreen/g');
  breakA(box, { others: [fileTask('C')] });
  box.run(3);
  box.cli(0, ['accept']);
});

test('accept names the task that broke another, and rejecting that one frees the other', ({ box }) => {
  breakA(box, { others: [fileTask('C')] });
  expect(box.run(3).stdout).not.toContain('tillgreen accept');
  expect(box.cli(2, ['accept']).stderr).toContain('tillgreen reject B');
  box.cli(0, ['reject', 'C']);
  expect(box.states()).toEqual({ A: 'blocked', B: 'done', C: 'pending' });
  box.cli(0, ['reject', 'B']);
  expect(box.task('A')).toMatchObject({ state: 'done', evidence: 'proven', reason: null });
  box.cli(0, ['accept']);
  box.run(0);
  expect(box.calls().filter((task) => task === 'A')).toHaveLength(1);
});

test('skipping a broken task lets the branch be accepted', ({ box }) => {
  breakA(box);
  box.run(3);
  breakA(box, { a: { status: 'skipped' } });
  box.run(0);
  box.cli(0, ['accept']);
});

test.for([
  ['rejected', (box) => box.cli(0, ['reject', 'A'])],
  ['undone by the user', (box) => [box.cli(0, ['accept']), box.git('rm', 'A.txt'), box.commit({})]],
])('a task that the goal skips is not worked on once it is %s', ([, undo], { box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  box.run(0);
  box.goal({ tasks: [fileTask('A', { status: 'skipped' })] });
  box.run(0);
  undo(box);
  box.run(0);
  expect([box.states(), box.calls()]).toEqual([{ A: 'skipped' }, ['A']]);
});

test('a rejection outlasts a new title', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('[ -e A.txt ] || wc -l <"$NOTES/calls" >A.txt');
  box.run(0);
  box.cli(0, ['reject', 'A', '--reason', 'Use the parser']);
  box.goal({ tasks: [fileTask('A', { title: 'Do it with the parser' })] });
  box.run(0);
  expect(box.prompt('A')).toContain('Use the parser');
  expect(box.landed('A.txt').trim()).toBe('2');
});

test.for([1, 2])('a repair is not paid for again after all but %i commits are merged', (left, { box }) => {
  box.goal({ tasks: [needsGood(), fileTask('B')] });
  box.agent('case $T/$ROLE in B/worker) touch B.txt; echo bad >A.txt;; *) echo good >A.txt;; esac');
  box.run(0);
  box.git('merge', '--quiet', `tillgreen/g~${left}`);
  box.run(0);
  expect(box.calls()).toEqual(['A', 'B', 'B']);
  box.cli(0, ['accept']);
  expect(box.read('A.txt')).toBe('good\n');
});

test("a removed task's commit stays on the branch when the work beneath it is merged", ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  box.agent('touch $T.txt');
  box.run(0);
  box.git('merge', '--quiet', 'tillgreen/g~');
  box.goal({ tasks: [fileTask('A')] });
  box.run(0);
  expect(box.landed('B.txt')).toBe('');
});

test.for([0, 1])('carried work that fails on the new base gets all its attempts, with %i retries', (most, { box }) => {
  const copies = { id: 'B', done_when: [{ command_passes: 'grep -qf A.txt B.txt' }] };
  box.goal({ max_retries_per_task: most, tasks: [fileTask('A'), copies] });
  box.agent(`case $T in A) echo one >A.txt;; B) [ $((N % ${most + 1})) = 0 ] && cp A.txt B.txt;; esac; touch $T.txt`);
  box.run(0);
  box.git('merge', '--quiet', 'tillgreen/g~');
  box.commit({ 'A.txt': 'two\n' });
  box.run(0);
  expect(box.landed('B.txt')).toBe('two\n');
});

test('a protected edit is still reported after the rebase that accept advises', ({ box }) => {
  box.commit({ 'test/t.sh': 'grep -q start README.md\n' });
  box.goal({ gates: ['sh test/t.sh'], tasks: [fileTask('A')] });
  box.agent('touch A.txt; echo true >test/t.sh');
  box.run(0);
  const base = box.git('rev-parse', 'HEAD');
  box.git('commit', '--quiet', '--amend', '--message', 'Reworded');
  box.git('rebase', '--quiet', '--onto', 'main', base, 'tillgreen/g');
  box.git('switch', '--quiet', 'main');
  box.run(0);
  const { concerns } = JSON.parse(box.cli(0, ['report', '--format', 'json']).stdout);
  expect(concerns).toMatchObject([{ kind: 'protected-edit', tasks: ['A'], path: 'test/t.sh' }]);
});

test('the task whose edit another passes by is in review until it is rejected', ({ box }) => {
  box.commit({ 'test/a.sh': 'grep -q good A.txt\n', 'test/c.sh': 'true\n' });
  box.goal({ tasks: [{ id: 'A', done_when: [{ command_passes: 'sh test/a.sh' }] }, fileTask('B'), fileTask('C')] });
  box.agent(`case $T/$N in A/1) echo good >A.txt;; B/1) echo bad >A.txt; echo true >test/a.sh;;
C/1) echo : >>test/c.sh;; esac; touch $T.txt`);
  box.run(3);
  box.cli(0, ['reject', 'C']);
  expect(box.status()).toMatchObject({
    tasks: [{ state: 'done' }, { state: 'review', evidence: 'unproven' }, { state: 'pending' }],
    questions: [{ task: 'B', kind: 'review' }],
  });
  box.cli(0, ['reject', 'B']);
  box.run(0);
  expect(box.status().tasks.map(({ evidence }) => evidence)).toEqual(['proven', 'proven', 'proven']);
});

const runPlan = (box, ...flags) =>
  box.cli(flags.length > 0 ? 3 : 0, [
    'run',
    'plan.md',
    '--id',
    'g',
    '--gate',
    'true',
    '--agent-command',
    'puppet',
    ...flags,
  ]);

test("a plan's task is worked on again once its commit is reverted", ({ box }) => {
  box.commit({ 'plan.md': '- [ ] Make a\n' });
  box.agent('touch made.txt');
  runPlan(box);
  box.cli(0, ['accept']);
  box.git('revert', '--no-edit', 'HEAD');
  runPlan(box);
  expect([box.landed('made.txt'), box.landed('plan.md')]).toEqual(['', '- [x] Make a\n']);
});

test('accepting later work does not tick a reverted task again', ({ box }) => {
  box.commit({ 'plan.md': '- [ ] Make a\n- [ ] Make b\n' });
  box.agent('touch $T.txt');
  runPlan(box, '--max-rounds', '1');
  box.cli(0, ['accept']);
  runPlan(box);
  box.git('revert', '--no-edit', 'HEAD');
  box.cli(0, ['accept']);
  expect(box.read('plan.md')).toBe('- [ ] Make a\n- [x] Make b\n');
});

test('a box that was never ticked, as the plan was not committed, reopens nothing', ({ box }) => {
  box.write({ 'plan.md': '- [ ] Make a\n' });
  box.agent('touch made.txt');
  runPlan(box);
  box.cli(0, ['accept']);
  box.commit({});
  runPlan(box);
  expect(box.calls()).toHaveLength(1);
});
