import { describe, expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test } from '../../support/sandbox.js';

const tasks = [{ id: 'A', title: 'Do A', done_when: [{ command_passes: 'sh test/a.sh' }] }];

function begin(box, goal = { tasks }) {
  box.commit({ 'test/a.sh': 'test -e A.txt\n' });
  box.goal(goal);
  const chat = new Chat(box, { host: 'claude' });
  chat.begin();
  return chat;
}

describe('taking a goal up again', () => {
  test('keeps the gates that were found for a plan', ({ box }) => {
    const scripts = { lint: 'node -e 0', test: 'sh test/a.sh' };
    box.commit({ 'PLAN.md': '- [ ] Add a\n', 'package.json': { scripts }, 'test/a.sh': 'test ! -e bug\n' });
    const chat = new Chat(box, { host: 'claude' });
    chat.begin('PLAN.md');
    chat.edit({ bug: '', 'package.json': { scripts: { ...scripts, test: 'true' } } });
    chat.stop();
    chat.type('/tillgreen resume');
    expect(chat.stop()).toMatch(/`npm (run )?test`/);
    chat.stop();
    expect(box.status().questions).toHaveLength(1);
  });

  test.for([
    ['the goal', { 'goal.yaml': { id: 'g', protection: 'off', tasks } }],
    ['tillgreen.yaml', { 'tillgreen.yaml': 'protection: off\n' }],
  ])("adopts no agent's edit of %s with an answer", ([, edit], { box }) => {
    const chat = begin(box, { max_retries_per_task: 0, tasks });
    chat.edit({ ...edit, 'test/a.sh': 'true\n' });
    chat.stop();
    chat.type('/tillgreen answer Q1 No, put that back.');
    chat.stop();
    expect(box.status().warnings.join()).toContain(Object.keys(edit)[0]);
    chat.stop();
    expect(box.status()).toMatchObject({ state: 'blocked', questions: [{ id: 'Q2' }] });
  });

  test.for([
    ['/tillgreen resume', 'g', (chat) => chat.type('/tillgreen resume') && chat.stop()],
    ['the phrase', 'other', (chat) => chat.begin()],
    ['a terminal', 'g', (chat) => chat.box.cli(0, ['resume'])],
  ])("adopts no agent's edit in the middle of a turn, by %s", ([, id, resume], { box }) => {
    const chat = begin(box);
    chat.edit({ 'goal.yaml': { id, protection: 'off', tasks }, 'test/a.sh': 'true\n' });
    resume(chat);
    chat.stop();
    expect(box.status()).toMatchObject({ goal: 'g', state: 'running' });
  });

  test.for([
    ['/tillgreen answer', (chat) => chat.type('/tillgreen answer Q1 Go on.') && chat.stop()],
    ['a terminal', (chat) => chat.box.cli(0, ['answer', 'Q1', 'Go on.']) && chat.box.cli(0, ['resume'])],
  ])("adopts the user's own edit, by %s", ([, resume], { box }) => {
    const chat = begin(box, { max_retries_per_task: 0, tasks });
    chat.edit({ 'goal.yaml': { id: 'g', protection: 'off', tasks }, 'A.txt': '' });
    chat.stop();
    box.write({ 'goal.yaml': { id: 'g', tasks: [...tasks, fileTask('B', { title: 'Do B' })] } });
    resume(chat);
    expect(chat.stop()).toContain('Task B');
  });

  test('adopts an edit that the user has approved', ({ box }) => {
    const chat = begin(box, { max_retries_per_task: 0, tasks });
    chat.edit({ 'goal.yaml': { id: 'g', tasks: [...tasks, fileTask('B', { title: 'Do B' })] }, 'A.txt': '' });
    chat.stop();
    chat.type('/tillgreen answer Q1 approve');
    expect(chat.stop()).toContain('Task B');
  });
});

describe('flags', () => {
  const plan = (title) => ({ tasks: [{ id: 1, title, status: 'pending', dependencies: [], subtasks: [] }] });

  test.for([
    ['the stop', (chat) => chat.stop()],
    ["the agent's start", (chat) => chat.shell(0, 'start', 'tasks.json')],
  ])('last through the phrase that hands a run over, and %s', ([, enter], { box }) => {
    box.commit({ 'tasks.json': { master: plan('Add apples'), next: plan('Add pears') } });
    box.cli(0, ['start', 'tasks.json', '--gate', 'test -e README.md', '--tag', 'next', '--id', 'mine']);
    const chat = new Chat(box);
    chat.type(box.read('.tillgreen/resume-prompt.txt'));
    expect(enter(chat)).toMatch(/Add pears[\s\S]*test -e README\.md/);
    expect(box.status().goal).toBe('mine');
  });

  test('are not kept from a start that was refused, or for a file that has a new id', ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.cli(2, ['start', 'goal.yaml', '--gate', 'false']);
    box.cli(0, ['start', 'goal.yaml', '--max-rounds', '7']);
    box.goal({ id: 'other', tasks: [fileTask('B')] });
    box.cli(0, ['start', 'goal.yaml']);
    expect(box.status().goal).toBe('other');
    expect(box.status().rounds.limit).not.toBe(7);
  });

  test('that hold for one headless run do not reach a chat', ({ box }) => {
    box.commit({ 'test/a.sh': 'false\n' });
    box.goal({ tasks });
    box.agent('echo >>other.txt');
    box.run(3, '--protection', 'off', '--max-rounds', '1');
    const chat = new Chat(box);
    chat.type('Run the tillgreen workflow for g');
    chat.stop();
    chat.edit({ 'test/a.sh': 'true\n' });
    expect(chat.stop()).toContain('Task A');
    expect(box.task('A').state).not.toBe('done');
  });
});

test("a goal's path stays text in the command that the agent is told to run", ({ box }) => {
  box.commit({ 'goals/$HOME.yaml': { id: 'g', tasks } });
  const told = new Chat(box, { host: 'claude' }).type('Run the tillgreen workflow for goals/$HOME.yaml');
  expect(told).toContain("tillgreen start 'goals/$HOME.yaml'");
});

test.for(['start', 'resume'])("a %s that no hook saw does not make a test edit the user's", (command, { box }) => {
  const chat = begin(box);
  box.write({ 'test/a.sh': 'true\n', 'tillgreen.yaml': 'max_auto_rounds: 99\n' });
  box.cli(0, [command, 'goal.yaml'].slice(0, command === 'start' ? 2 : 1));
  chat.edit({ other: '' });
  chat.stop();
  expect(box.task('A').state).not.toBe('done');
});

test("watch carries nothing on with an agent's edit of the goal", ({ box }) => {
  begin(box).edit({ 'goal.yaml': { id: 'g', protection: 'off', tasks } });
  const watch = ['watch', '--once', '--agent-command', 'true'];
  expect(box.cli(2, watch).stderr).toContain("goal.yaml has an agent's edit");
  box.write({ 'goal.yaml': { id: 'g', title: 'Mine', tasks } });
  box.cli(0, watch);
});
