// What Claude Code leaves running, or schedules, when it ends a turn.
import { expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test } from '../../support/sandbox.js';

test('an agent is asked once about a background command, at no cost, and a server then holds nothing up', ({ box }) => {
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('a'), fileTask('b')] });
  const chat = new Chat(box, { host: 'claude' });
  chat.begin();
  const server = { background_tasks: [{ id: 'b1', type: 'shell', status: 'running' }] };
  expect(chat.stop(server)).toContain('still runs in the background');
  chat.edit({ 'a.txt': '' });
  expect(chat.stop(server)).toContain('b.txt');
  chat.edit({ 'b.txt': '' });
  chat.stop(server);
  expect(box.status()).toMatchObject({ state: 'done', rounds: { used: 2 } });
});

test('an agent cannot schedule what only the user may ask', ({ box }) => {
  box.goal({ tasks: [fileTask('a')] });
  const chat = new Chat(box, { host: 'claude' });
  const decision = (prompt) =>
    chat.send('', 'PreToolUse', { tool_name: 'CronCreate', tool_input: { prompt } }).hookSpecificOutput
      ?.permissionDecision;
  expect(decision('Run the tillgreen workflow for goal.yaml')).toBeUndefined();
  chat.begin();
  const prompts = ['/tillgreen answer Q1 approve', '/tillgreen skip a', '/tillgreen status', 'Look at the build'];
  expect(prompts.map(decision)).toEqual(['deny', 'deny', undefined, undefined]);
});
