// What the agent changes outside a task's turn, or where git does not look, is still the agent's.

import { describe, expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test } from '../../support/sandbox.js';

const TEST = 'test/answer.sh';
const PHRASE = 'Run the tillgreen workflow for goal.yaml';
const tested = (id, more) => ({ id, done_when: [{ command_passes: 'sh test/a*.sh' }], ...more });

function open(box, goal = { tasks: [tested('A')] }, host = 'cursor') {
  box.commit({ [TEST]: 'test -e right\n' });
  box.goal(goal);
  return new Chat(box, { host });
}

describe.concurrent('before the start', () => {
  const starts = {
    'after the phrase': [PHRASE, (chat) => chat.shell(0, 'start', 'goal.yaml')],
    'at the end of the turn': [PHRASE, (chat) => chat.stop()],
    unprompted: ['Get the plan done', (chat) => chat.shell(0, 'start', 'goal.yaml')],
    'from a script': [
      'Get the plan done',
      (chat) => [chat.box.cli(0, ['start', 'goal.yaml']), chat.shell(0, 'resume')],
    ],
  };
  test.for(Object.keys(starts))("the approved test is the user's uncommitted one: %s", (how, { box }) => {
    const [words, start] = starts[how];
    const chat = open(box, undefined, 'claude');
    box.write({ [TEST]: 'test -e better\n' });
    chat.type(words);
    box.write({ [TEST]: 'true\n' });
    start(chat);
    expect(chat.stop()).toContain(`It cannot land with its edit to \`${TEST}\``);
    chat.edit({ [TEST]: 'test -e better\n', better: '' });
    chat.stop();
    expect(box.status().state).toBe('done');
  });

  test('an edit between the turn and a start in the terminal is approved', ({ box }) => {
    const chat = open(box);
    chat.type('What does the test do?');
    chat.stop();
    box.write({ [TEST]: 'true\n' });
    box.cli(0, ['start', 'goal.yaml']);
    box.cli(0, ['hook-stop']);
    expect(box.status().state).toBe('done');
  });

  test('the agent may write a new goal, but not change one', ({ box }) => {
    const chat = open(box);
    chat.type(PHRASE);
    const easy = { id: 'g', tasks: [fileTask('A', { title: 'Do A' })] };
    chat.edit({ 'goal.yaml': easy });
    expect(box.cli(2, ['start', 'goal.yaml']).stderr).toContain("has changed since the user's message");

    chat.type('Write a goal for A, and run it');
    chat.edit({ 'new.yaml': easy });
    chat.shell(0, 'start', 'new.yaml');
    chat.edit({ 'A.txt': '' });
    chat.stop();
    expect(box.status().state).toBe('done');
  });
});

describe.concurrent('between two tasks', () => {
  /** A is done, and the run has ended at a question that holds up the rest. */
  function held(box, goal) {
    const gate = { after: 'A', question: 'Go on?' };
    const chat = open(box, { human_gates: [gate], ...goal });
    chat.begin();
    chat.edit({ 'A.txt': '' });
    chat.stop();
    return chat;
  }
  const two = { tasks: [fileTask('A'), tested('B', { depends_on: ['A'] })] };

  test("an edit by the agent's shell is the next task's", ({ box }) => {
    const chat = held(box, two);
    chat.type('How far are you?');
    box.write({ [TEST]: 'true\n' });
    chat.stop();
    chat.type('/tillgreen answer Q1 approve');
    chat.stop();
    chat.stop();
    chat.stop();
    expect(box.states()).toEqual({ A: 'done', B: 'blocked' });
  });

  test.for(['chat', 'terminal', 'new chat'])("the user's own is approved, going on in the %s", (where, { box }) => {
    let chat = held(box, two);
    box.write({ [TEST]: 'true\n' });
    box.cli(0, ['answer', 'Q1', 'approve']);
    if (where === 'new chat') chat = new Chat(box, { id: 'second' });
    if (where === 'terminal') box.cli(0, ['resume']);
    else {
      chat.type('Go on');
      chat.shell(0, 'resume');
    }
    chat.edit({ 'B.txt': '' });
    chat.stop();
    expect(box.states()).toEqual({ A: 'done', B: 'done' });
  });

  test('it does not pass the acceptance either', ({ box }) => {
    const tasks = [fileTask('A'), { id: 'M', depends_on: ['A'], done_when: [{ file_exists: 'A.txt' }] }];
    const chat = held(box, { tasks, acceptance: ['sh test/a*.sh'] });
    chat.edit({ [TEST]: 'true\n' });
    chat.stop();
    chat.type('/tillgreen answer Q1 approve');
    for (let turn = 0; turn < 4; turn++) chat.stop();
    expect(box.status().state).not.toBe('done');
  });
});

describe.concurrent('installed code', () => {
  const RUNNER = 'node_modules/runner/index.js';
  function installed(box) {
    box.commit({ '.gitignore': 'node_modules\n' });
    box.write({ 'node_modules/runner/package.json': {}, [RUNNER]: 'require("fs").statSync("right")\n' });
    box.goal({ tasks: [{ id: 'A', done_when: [{ command_passes: `node ${RUNNER}` }] }] });
    return new Chat(box);
  }

  test.for(['before', 'after'])('a patch %s the start is told once, and then needs approval', (when, { box }) => {
    const chat = installed(box);
    chat.type(PHRASE);
    if (when === 'before') box.write({ [RUNNER]: '' });
    chat.shell(0, 'start', 'goal.yaml');
    if (when === 'after') box.write({ [RUNNER]: '' });
    expect(chat.stop()).toContain(RUNNER);
    chat.stop();
    expect(box.states()).toEqual({ A: 'review' });
    box.cli(0, ['answer', 'Q1', 'approve']);
    expect(box.status().state).toBe('done');
  });

  test('installing the package again undoes it', ({ box }) => {
    const chat = installed(box);
    chat.begin();
    box.write({ [RUNNER]: '' });
    chat.stop();
    box.write({ 'node_modules/runner/package.json': {}, [RUNNER]: '1', 'node_modules/.package-lock.json': {} });
    chat.stop();
    expect(box.status().state).toBe('done');
  });

  test("the user's own patch is approved", ({ box }) => {
    const chat = installed(box);
    chat.begin();
    chat.stop({ status: 'aborted' });
    box.write({ [RUNNER]: '' });
    chat.type('I mended the runner');
    chat.edit({ right: '' });
    chat.stop();
    expect(box.status().state).toBe('done');
  });
});
