import { expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test } from '../../support/sandbox.js';

function begin(box, tasks = [fileTask('A'), fileTask('B')]) {
  box.goal({ max_retries_per_task: 0, tasks });
  const chat = new Chat(box, { host: 'claude' });
  chat.begin();
  return chat;
}

const afterTool = (chat) =>
  chat.send('postToolUse', 'PostToolUse', { tool_name: 'Read', tool_input: {} }).hookSpecificOutput?.additionalContext;

test('a message from a terminal comes after the next tool call, and again before the task passes', ({ box }) => {
  const chat = begin(box);
  chat.edit({ 'A.txt': '' });
  box.cli(0, ['tell', 'A', 'use teal']);
  expect(afterTool(new Chat(box, { id: 'other', host: 'claude' }))).toBeUndefined();
  expect([afterTool(chat), afterTool(chat)]).toEqual([expect.stringContaining('use teal'), undefined]);
  expect(chat.stop()).toMatch(/Task A.*use teal/s);
  expect(chat.stop()).toContain('Task B');
});

test('a message that is typed to the agent itself needs no other turn', ({ box }) => {
  const chat = begin(box);
  expect(chat.type('/tillgreen tell A use teal')).toContain('follow it now');
  chat.edit({ 'A.txt': 'teal' });
  expect(chat.stop()).toContain('Task B');
});

test('skip, add and retry, also once the run has ended', ({ box }) => {
  const chat = begin(box);
  expect(chat.type('/tillgreen skip A')).toContain('Skipped A');
  expect(chat.stop()).toContain('Task B');
  expect(chat.stop()).toBeUndefined();
  expect(chat.type('/tillgreen retry B')).toContain('its retries back');
  expect(chat.stop()).toContain('Task B');
  chat.edit({ 'B.txt': '' });
  expect([chat.stop(), box.status().state]).toEqual([undefined, 'done']);

  expect(chat.type('/tillgreen add More --check true --oops')).toContain('does not take');
  expect(chat.type("/tillgreen add Don't forget --json --id C --check test -e C.txt")).toContain('Added C');
  expect(chat.stop()).toContain("Task C: Don't forget --json");
  chat.edit({ 'C.txt': '' });
  chat.stop();
  expect(box.status()).toMatchObject({ state: 'done', tasks: ['skipped', 'done', 'done'].map((state) => ({ state })) });
});

test("the user's edit of the goal is noticed and reloaded, and the agent's is not", ({ box }) => {
  const chat = begin(box, [{ id: 'A', done_when: [{ file_exists: 'typo.txt' }] }, fileTask('B')]);
  box.write({ 'goal.yaml': box.read('goal.yaml').replace('typo.txt', 'A.txt') });
  expect(chat.type('Go on')).toContain('/tillgreen reload');
  expect(chat.type('/tillgreen reload')).toContain('changed A');
  expect(chat.stop()).toMatch(/Task A.*A\.txt/s);
  chat.edit({ 'A.txt': '' });
  expect(chat.stop()).toContain('Task B');

  chat.edit({ 'goal.yaml': box.read('goal.yaml').replace('B.txt', 'A.txt') });
  expect(box.cli(2, ['reload']).stderr).toContain("an agent's edit");
  expect(chat.type('/tillgreen reload')).toContain("an agent's edit");
});

test('the guard keeps the agent from steering', ({ box }) => {
  const chat = begin(box);
  for (const words of ['add More', 'reload', 'tell A hello', 'retry A', '--goal g skip A']) {
    const reply = chat.send('', 'PreToolUse', { tool_name: 'Bash', tool_input: { command: `tillgreen ${words}` } });
    expect(reply.hookSpecificOutput.permissionDecision).toBe('deny');
  }
});
