import { expect } from 'vitest';
import { test } from '../../support/sandbox.js';

const flags = ['--gate', 'true', '--agent-command', 'puppet'];
const prd = (...titles) => ({
  'prd.json': {
    branchName: 'next',
    userStories: titles.map((title, at) => ({ id: `US-${at + 1}`, title, passes: false })),
  },
});
const task = (id, status) => ({ id, title: `Task ${id}`, status, dependencies: [] });

test('a reused prd.json is a new goal, and an edited one is not', ({ box }) => {
  box.agent('echo $T >>log.txt');
  box.commit(prd('List orders', 'Sort orders'));
  box.cli(0, ['run', 'prd.json', ...flags]);
  expect(JSON.parse(box.landed('prd.json', 'tillgreen/prd-next')).userStories).toMatchObject([
    { passes: true },
    { passes: true },
  ]);
  const goalOf = (...args) => JSON.parse(box.cli(0, ['validate', ...args, '--json']).stdout).goal;
  box.write(prd('List orders', 'Sort orders by date', 'Filter orders'));
  expect([goalOf('prd.json'), goalOf()]).toEqual(['prd-next', 'prd-next']);

  box.commit(prd('Sign in'));
  expect(box.cli(0, ['run']).stderr).toMatch(/another plan than that of prd-next, so this is the goal prd-next-2/);
  expect(box.calls()).toEqual(['US-1', 'US-2', 'US-1']);
  expect(goalOf('prd.json')).toBe('prd-next-2');
});

test("the tag is Task Master's current one, and a run by id keeps its flags", ({ box }) => {
  const path = '.taskmaster/tasks/tasks.json';
  box.agent('echo $T >>log.txt');
  box.commit({
    [path]: { master: { tasks: [task(1, 'deferred'), task(2, 'deferred')] }, ui: { tasks: [task(7, 'done')] } },
    '.taskmaster/state.json': { currentTag: 'ui' },
  });
  const { stdout, stderr } = box.cli(0, ['validate', path]);
  expect(stderr).toMatch(/Reading the tag "ui". --tag chooses another: master/);
  expect(stdout).toMatch(/1 task \(taskmaster\), 1 done; nothing left to do/);
  box.cli(3, ['run', path, '--tag', 'master', '--include', 'optional,deferred', '--max-rounds=1', ...flags]);
  box.cli(0, ['run']);
  expect(box.calls()).toEqual(['1', '2']);
});

test('a test-first task lands with its work, though it would fail the gate alone', ({ box }) => {
  box.agent('touch wanted; case $TILLGREEN_TASK in *US-2*) touch made;; esac');
  box.commit(prd('Write a failing test for totals', 'Add totals'));
  box.cli(0, ['run', 'prd.json', '--gate', 'test ! -e wanted || test -e made', '--agent-command', 'puppet']);
  expect(box.calls()).toHaveLength(1);
});

test("import takes the project's scripts as gates, or warns that there are none", ({ box }) => {
  box.write(prd('A', 'B'));
  expect(box.cli(0, ['import', 'prd.json']).stderr).toMatch(/no gates.*Add --gate/);
  box.write({ 'package.json': { scripts: { test: 'node --test' } } });
  const { stdout, stderr } = box.cli(0, ['import', 'prd.json']);
  expect(stderr).toMatch(/own scripts: npm test/);
  box.write({ 'goal.yaml': stdout });
  const read = (name) => JSON.parse(box.cli(0, ['validate', name, '--json']).stdout);
  expect(read('goal.yaml')).toMatchObject({ format: 'goal', gates: ['npm test'], tasks: read('prd.json').tasks });
});

test('jobs that the order leaves idle bring a warning, which --any-order ends', ({ box }) => {
  box.write({ ...prd('A', 'B'), 'tillgreen.yaml': 'jobs: 2\ngates: ["true"]' });
  expect(box.cli(0, ['validate', 'prd.json']).stderr).toMatch(/allows no parallel work.*--any-order/);
  expect(box.cli(0, ['validate', 'prd.json', '--any-order']).stderr).toBe('');
  expect(box.cli(2, ['validate', 'prd.json', '--include', 'all']).stderr).toMatch(/must be one of optional/);
  expect(box.cli(2, ['validate', 'prd.json', '--tag', 'a']).stderr).toMatch(/--tag is for Task Master/);
});
