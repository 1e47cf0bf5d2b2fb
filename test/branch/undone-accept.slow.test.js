import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';

function night(box, ids = ['A', 'B']) {
  box.goal({ tasks: ids.map((id) => fileTask(id)) });
  box.agent('echo $T >$T.txt');
  box.run(0);
}

function squash(box, ...message) {
  box.git('merge', '--squash', 'tillgreen/g');
  box.git('commit', ...(message.length > 0 ? message : ['--no-edit']));
}

const commits = (box) => box.status().tasks.map(({ commit }) => commit);
const files = (box) => ['A.txt', 'B.txt', 'C.txt'].filter((name) => box.exists(name));

test.for([
  ['a fast-forward', () => {}, (box) => box.cli(0, ['accept'])],
  ['a merge', (box) => box.commit({ 'mine.txt': '' }), (box) => box.cli(0, ['accept'])],
  ['a squash', () => {}, (box) => squash(box, '--message', 'All')],
])('after %s, a run and a reset, the work can be rejected and accepted', ([, prepare, take], { box }) => {
  night(box);
  prepare(box);
  const [before, landed] = [box.git('rev-parse', 'HEAD'), commits(box)];
  take(box);
  box.commit({ 'thrown-away.txt': '' });
  box.run(0);
  expect(box.cli(0, ['status']).stdout).not.toContain('accept');
  box.git('reset', '--hard', before);
  expect(box.cli(0, ['status']).stdout).toMatch(/HEAD does not have it[\s\S]*tillgreen accept/);
  box.cli(0, ['reject', 'B']);
  expect(commits(box)).toEqual([landed[0], null]);
  box.cli(0, ['accept']);
  expect([files(box), box.exists('thrown-away.txt'), box.calls()]).toEqual([['A.txt'], false, ['A', 'B']]);
});

test('work that landed on top of the undone accept lands again with no agent', ({ box }) => {
  night(box);
  const before = box.git('rev-parse', 'HEAD');
  box.cli(0, ['accept']);
  night(box, ['A', 'B', 'C']);
  const goal = box.read('goal.yaml');
  box.git('reset', '--hard', before);
  box.git('branch', '-D', 'tillgreen/g');
  box.write({ 'goal.yaml': goal });
  expect(box.run(0).stdout).toContain('tillgreen accept');
  box.cli(0, ['accept']);
  expect([files(box).length, box.calls()]).toEqual([3, ['A', 'B', 'C']]);
});

test('a look at an older branch undoes nothing, and neither does an amended commit', ({ box }) => {
  night(box);
  box.git('branch', 'older');
  box.cli(0, ['accept']);
  box.run(0);
  box.git('switch', 'older');
  expect(box.cli(2, ['accept']).stderr).toContain('has been taken into main');
  box.git('switch', 'main');
  box.write({ 'B.txt': 'better\n' });
  box.git('commit', '--all', '--amend', '--no-edit');
  expect(box.cli(0, ['accept']).stdout).toContain('already has');
  box.run(0);
  expect([box.git('rev-parse', 'tillgreen/g'), box.task('B').commit]).toEqual(Array(2).fill(box.git('rev-parse', '@')));
});

test('after a squash, status names the commit that holds the work, or none', ({ box }) => {
  night(box);
  squash(box);
  const head = box.git('rev-parse', 'HEAD');
  box.git('branch', '-D', 'tillgreen/g');
  box.git('gc', '--prune=now');
  expect(commits(box)).toEqual([head, head]);
  box.git('commit', '--amend', '--message', 'All');
  expect(commits(box)).toEqual([null, null]);
  box.run(0);
  expect([commits(box), box.states(), box.calls()]).toEqual([[null, null], { A: 'done', B: 'done' }, ['A', 'B']]);
});
