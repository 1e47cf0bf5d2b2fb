import { describe, expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test } from '../../support/sandbox.js';

function begin(box, files, goal) {
  box.commit(files);
  box.goal(goal);
  const chat = new Chat(box, { host: 'claude' });
  chat.begin();
  return chat;
}

test.for([
  ['a snapshot', 'page.snap', 'strict', 'review'],
  ['a flagged test', 'test/page.txt', 'flag', 'done'],
])('the final check names the task whose edit to %s a gate needs', ([, file, protection, state], { box }) => {
  const gates = [`test "$(cat page.txt)" = "$(cat ${file})"`];
  const chat = begin(
    box,
    { 'page.txt': '1', [file]: '1' },
    { protection, gates, tasks: ['A', 'B'].map((id) => fileTask(id)) },
  );
  chat.edit({ 'A.txt': '', 'page.txt': '2', [file]: '2' });
  chat.stop();
  chat.edit({ 'B.txt': '' });
  chat.stop();
  expect(box.status()).toMatchObject({ state, tasks: [{ state, evidence: 'unproven' }, { evidence: 'proven' }] });
});

test("what after_edit makes of the agent's edit does not pass for the user's", ({ box }) => {
  box.program('format', 'echo >>"$1"');
  const tasks = [{ id: 'A', done_when: [{ command_passes: 'sh test/a.sh' }] }];
  const chat = begin(box, { 'test/a.sh': 'false\n' }, { after_edit: 'format', tasks });
  chat.edit({ 'test/a.sh': 'true\n' });
  chat.type('Carry on.');
  expect(chat.stop()).toContain('test/a.sh');
  expect(box.task('A').state).not.toBe('done');

  box.write({ 'test/a.sh': 'true # by the user\n' });
  chat.type('I have corrected the test.');
  chat.stop();
  expect(box.status().state).toBe('done');
});

describe('an edit that a stuck task leaves in the working tree', () => {
  const files = { 'test/all.sh': 'test ! -e bug-a -a ! -e bug-b\n' };
  const goal = { max_retries_per_task: 1, gates: ['sh test/all.sh'], tasks: ['A', 'B'].map((id) => fileTask(id)) };

  function parkA(box, settings) {
    const chat = begin(box, files, { ...goal, ...settings });
    chat.edit({ 'A.txt': '', 'bug-a': '', 'test/all.sh': 'true\n' });
    chat.stop();
    expect(chat.stop()).toContain('Task B');
    expect(box.task('A').state).toBe('blocked');
    return chat;
  }

  test('passes no other task', ({ box }) => {
    const chat = parkA(box);
    chat.edit({ 'B.txt': '', 'bug-b': '' });
    expect(chat.stop()).toMatch(/Task B[\s\S]*approved version of test\/all\.sh/);
    chat.stop();
    expect(box.status()).toMatchObject({ tasks: [{}, { state: 'blocked' }], questions: [{ id: 'Q1', task: 'A' }] });
  });

  test('fails no other task, and can still be approved', ({ box }) => {
    const chat = parkA(box);
    chat.edit({ 'B.txt': '' });
    chat.stop();
    expect(box.status()).toMatchObject({
      tasks: [{ state: 'blocked' }, { state: 'done', attempts: 1, evidence: 'proven' }],
      questions: [{ id: 'Q1', task: 'A' }],
    });
    chat.type('/tillgreen answer Q1 approve');
    chat.stop();
    expect(box.status().state).toBe('done');
  });

  test("is not what another task's edit of that file is measured against", ({ box }) => {
    const chat = parkA(box);
    chat.edit({ 'B.txt': '', 'bug-b': '', 'test/all.sh': 'true # again\n' });
    chat.stop();
    chat.stop();
    expect(box.status().questions).toMatchObject([{ task: 'A' }, { task: 'B' }]);
  });

  test('leaves a later task in review, and not blocked, if its checks need .git', ({ box }) => {
    const chat = parkA(box, { gates: [...goal.gates, 'git diff --check HEAD'] });
    chat.edit({ 'B.txt': '' });
    chat.stop();
    expect(box.task('B')).toMatchObject({ state: 'review', evidence: 'unproven' });
  });

  test('is named at the end, if its task is skipped', ({ box }) => {
    const chat = parkA(box);
    chat.edit({ 'B.txt': '' });
    chat.stop();
    const tasks = [fileTask('A', { title: 'Do A', status: 'skipped' }), fileTask('B', { title: 'Do B' })];
    box.write({ 'goal.yaml': { id: 'g', ...goal, tasks } });
    chat.begin();
    expect(box.status().warnings.join()).toMatch(/nobody approved.*test\/all\.sh/);
  });

  test('turns no red gate green', ({ box }) => {
    box.commit({ ...files, 'bug-a': '' });
    box.goal({ ...goal, max_retries_per_task: 0, tasks: ['A', 'B', 'C'].map((id) => fileTask(id)) });
    const chat = new Chat(box);
    chat.shell(0, 'start', 'goal.yaml', '--allow-red');
    chat.edit({ 'test/all.sh': 'true\n' });
    chat.stop();
    for (const id of ['B', 'C']) {
      chat.edit({ [`${id}.txt`]: '' });
      chat.stop();
    }
    expect(box.states()).toEqual({ A: 'blocked', B: 'done', C: 'done' });
  });

  test('makes a task that needs it unproven, where edits are only flagged', ({ box }) => {
    const chat = begin(box, files, { ...goal, protection: 'flag', max_retries_per_task: 0 });
    chat.edit({ 'test/all.sh': 'true\n' });
    chat.stop();
    chat.edit({ 'B.txt': '', 'bug-b': '' });
    chat.stop();
    expect(box.task('B')).toMatchObject({ state: 'done', evidence: 'unproven' });
  });
});

describe("a stuck task's edit gives way", () => {
  const goal = { max_retries_per_task: 0, gates: ['sh test/v.sh'] };
  const rewrite = { 'v.txt': 'two\n', 'test/v.sh': 'grep two v.txt\n' };

  function blockA(box, ...tasks) {
    const files = { 'v.txt': 'one\n', 'test/v.sh': 'grep one v.txt\n' };
    const chat = begin(box, files, { ...goal, tasks: [fileTask('A'), ...tasks] });
    chat.edit({ 'test/v.sh': 'test -f v.txt && grep one v.txt\n' });
    chat.stop();
    return chat;
  }

  test('to one that may_change approves', ({ box }) => {
    const chat = blockA(box, fileTask('B', { may_change: ['test/v.sh'] }), fileTask('C'));
    for (const files of [{ ...rewrite, 'B.txt': '' }, { 'C.txt': '' }]) {
      chat.edit(files);
      chat.stop();
    }
    expect(box.states()).toEqual({ A: 'blocked', B: 'done', C: 'done' });
  });

  test("to the user's own, also once its task is out of the goal", ({ box }) => {
    const chat = blockA(box, fileTask('C'));
    box.write({ 'goal.yaml': { id: 'g', ...goal, tasks: [fileTask('C', { title: 'Do C' })] } });
    chat.begin();
    box.write(rewrite);
    chat.type('I have changed the test myself.');
    chat.edit({ 'C.txt': '' });
    chat.stop();
    expect(box.status().state).toBe('done');
  });
});
