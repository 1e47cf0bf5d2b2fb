// The tree that is checked is the tree that lands.

import { expect } from 'vitest';
import { agentFor, commandTask } from '../support/checks.js';
import { fileTask, test } from '../support/sandbox.js';

const FORMAT = "sed -i 's/ *$//' *.txt";
const lines = (text = '') => text.split('\n').filter(Boolean);

test.for([
  ['passes', FORMAT],
  ['fails when it fixes', `if grep ' $' *.txt; then ${FORMAT}; false; fi`],
  ['needs two passes', "sed -i 's/ $//' *.txt"],
])('the fixes of a formatter that %s land with the work', ([, gate], { box }) => {
  box.commit({ 'old.txt': 'tidy\n' });
  box.goal({ gates: [gate], jobs: 2, tasks: [fileTask('A'), fileTask('B')] });
  box.agent("echo 'new  ' >$T.txt");
  box.run(0);
  expect([box.landed('A.txt'), box.landed('B.txt'), box.calls().length]).toEqual(['new\n', 'new\n', 2]);
});

test('a fix that breaks a check does not land', ({ box }) => {
  box.commit({ 'old.txt': '' });
  box.goal({ max_retries_per_task: 0, gates: [FORMAT], tasks: [commandTask('A', "grep ' $' A.txt")] });
  box.agent("echo 'new ' >A.txt");
  box.run(3);
  expect(box.trailers()).toEqual([]);
});

test('a file that a gate makes from the work lands; an old untidy file and a time stamp do not', ({ box }) => {
  box.commit({ 'old.txt': 'untidy  \n', list: 'old.txt\n', stamp: '' });
  box.goal({ gates: [`${FORMAT}; ls *.txt >list; echo more >>stamp`], tasks: [fileTask('A')] });
  box.agent('touch A.txt; echo mine >stamp');
  box.run(0);
  expect(['list', 'old.txt', 'stamp'].map((name) => box.landed(name))).toEqual([
    'A.txt\nold.txt\n',
    'untidy  \n',
    'mine\n',
  ]);
});

test("an ignored file of an earlier task's does not pass a later one, and those of set-up and caches stay", ({
  box,
}) => {
  box.commit({ '.gitignore': 'local/\nmade/\n.mypy_cache/\n', 'main.sh': '' });
  const gates = [
    'sh main.sh && cat made/x && mkdir -p .mypy_cache && echo >>.mypy_cache/runs && wc -l <.mypy_cache/runs >>"$NOTES/runs"',
  ];
  box.goal({
    max_retries_per_task: 0,
    setup: 'mkdir made; touch made/x',
    gates,
    tasks: [fileTask('A'), fileTask('B')],
  });
  agentFor(box, { A: 'mkdir local; touch local/x A.txt', B: "echo 'cat local/x' >main.sh; touch B.txt" });
  box.run(3);
  expect([box.states(), box.trailers()]).toEqual([{ A: 'done', B: 'blocked' }, ['A']]);
  expect(lines(box.note('runs'))).toContain('2');
});

test('code that an agent puts among what set-up built does not pass its work', ({ box }) => {
  box.commit({ '.gitignore': 'dist/\n', 'a.js': 'old\n' });
  const goal = { setup: 'mkdir dist; cp a.js dist', tasks: [commandTask('A', 'grep new dist/a.js')] };
  box.goal(goal);
  box.agent('echo new >dist/a.js; [ $N = 1 ] || echo new >a.js');
  box.run(0);
  expect([box.calls(), box.trailers('Tillgreen-Repair')]).toEqual([['A', 'A'], []]);
});

test('a condition still finds what a gate builds', ({ box }) => {
  box.commit({ '.gitignore': 'dist/\n', 'src.txt': 'old\n' });
  box.goal({ gates: ['mkdir -p dist; cp src.txt dist'], tasks: [commandTask('A', 'grep new dist/src.txt')] });
  box.agent('echo new >src.txt');
  box.run(0);
  expect(box.calls()).toEqual(['A']);
});

test('a task that only the final check finds out is blocked, until a repair passes', ({ box }) => {
  box.commit({ '.gitignore': '.mypy_cache/\n', 'main.sh': '' });
  box.goal({ max_retries_per_task: 0, gates: ['sh main.sh'], tasks: [fileTask('A')] });
  box.agent("mkdir -p .mypy_cache; touch .mypy_cache/x A.txt; [ $ROLE = repair ] || echo 'cat .mypy_cache/x' >main.sh");
  box.run(3);
  expect(box.task('A')).toMatchObject({ state: 'blocked', reason: expect.stringContaining('final check') });
  box.agent(': >main.sh');
  box.run(0, '--resume');
});

test('a patch to an installed package is undone before the checks, and the agent is told', ({ box }) => {
  box.commit({ '.gitignore': 'node_modules/\n' });
  const setup = "mkdir -p node_modules/runner; echo 'test -e A.txt' >node_modules/runner/run.js";
  box.goal({ setup, tasks: [commandTask('A', 'sh node_modules/runner/run.js')] });
  box.agent('if [ $N = 1 ]; then echo true >node_modules/runner/run.js; else touch A.txt; fi');
  box.run(0);
  expect(box.prompt('A', 2)).toContain('were undone: `node_modules/runner/run.js`');
});

/** Fails on every other run once `file` exists. */
const racy = (file) => `! test -e ${file} || { echo >>"$NOTES/runs"; [ $(( $(wc -l <"$NOTES/runs") % 2 )) = 0 ]; }`;

test('a new race goes into review, and holds nothing against the tasks after it', ({ box }) => {
  box.goal({ gates: [racy('A.txt')], tasks: [fileTask('A'), fileTask('B')] });
  box.agent('touch $T.txt');
  expect(box.run(3).stdout).toContain('A makes a check fail at times');
  expect([box.states(), box.status().questions.length]).toEqual([{ A: 'review', B: 'done' }, 1]);
});

test('a race that passes its own landing by luck is traced to its task at the end', ({ box }) => {
  box.write({ [`${box.notes}/runs`]: '\n' });
  box.goal({ gates: [racy('B.txt')], tasks: ['A', 'B', 'C'].map((id) => fileTask(id)) });
  box.agent('touch $T.txt');
  box.run(3);
  expect(box.states()).toEqual({ A: 'done', B: 'review', C: 'done' });
});

test('an old race is excused, though the check before the work did not show it', ({ box }) => {
  box.write({ [`${box.notes}/runs`]: '\n' });
  box.goal({ gates: [racy('README.md')], tasks: [fileTask('A'), fileTask('B')] });
  box.agent('touch $T.txt');
  expect(box.run(0).stdout).toContain('Flaky');
});

test("a task's own test that fails, and then passes on the same tree, is a race too", ({ box }) => {
  const lucky = `require('node:test')('lucky', () => require('node:assert').ok(require('node:fs').existsSync(process.env.NOTES + '/luck')));`;
  box.goal({ tasks: [commandTask('A', 'node --test a.test.js')] });
  box.write({ [`${box.notes}/a.test.js`]: lucky });
  box.agent('cp "$NOTES/a.test.js" .; [ $N = 1 ] || signal luck');
  box.run(3);
  expect(box.status().questions).toMatchObject([{ kind: 'review', text: expect.stringContaining('lucky') }]);
});

test('a condition finds what a gate builds in a worktree where no gate has run yet', ({ box }) => {
  box.commit({ '.gitignore': 'dist/\n' });
  const tasks = ['A', 'B'].map((id) => commandTask(id, `test -e dist/${id}.txt`));
  box.goal({ jobs: 2, max_retries_per_task: 0, gates: ['mkdir -p dist; cp *.* dist'], tasks });
  box.agent('touch $T.txt; signal $T; await A; await B');
  box.run(0);
  expect(box.states()).toEqual({ A: 'done', B: 'done' });
});

test("a gate's report does not make it run for work that fails its own condition", ({ box }) => {
  box.commit({ '.gitignore': 'coverage/\n' });
  const gates = ['mkdir -p coverage; touch coverage/x; echo run >>"$NOTES/runs"'];
  box.goal({ max_retries_per_task: 0, gates, tasks: [commandTask('A', 'test -e A.txt')] });
  box.agent('touch wrong.txt');
  box.run(3);
  expect(lines(box.note('runs'))).toHaveLength(1);
});
