import fs from 'node:fs';
import { expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { test } from '../support/sandbox.js';

const FILE = '.cursor/agent-events.json';

test("each stop renews the events, with no secret, until they are off; the user's own file is kept", ({ box }) => {
  box.write({ [FILE]: '["theirs"]' });
  const chat = new Chat(box);
  chat.edit({ 'a.txt': '' });
  chat.stop();
  const [, moved] = /is now (\S+)\./.exec(box.cli(0, ['canvas', '--events']).stderr);
  expect(box.read(moved)).toBe('["theirs"]');
  expect(box.cli(0, ['canvas', '--events']).stderr).not.toContain('is now');

  const key = `ghp_${'a1B2'.repeat(9)}`;
  chat.send('postToolUseFailure', '', {
    tool_name: 'Shell',
    tool_input: { command: `use ${key}` },
    error_message: 'no',
  });
  chat.stop();
  const text = box.read(FILE);
  expect(text).not.toContain(key);
  expect(JSON.parse(text)).toMatchObject([
    { type: 'file_edit', ts: expect.any(Number), payload: { file_path: box.path('a.txt'), conversation_id: 'owner' } },
    { type: 'agent_stop', payload: { status: 'completed' } },
    { type: 'tool_use', payload: { tool_name: 'Shell', ok: false, tool_output: 'no' } },
    { type: 'agent_stop' },
  ]);
  box.cli(0, ['canvas', '--events', '--off']);
  chat.stop();
  expect(box.read(FILE)).toBe(text);
});

test.for(['', '.cursor/\n'])("the file is no task's work, with %j ignored", (ignored, { box }) => {
  box.write({ '.gitignore': ignored });
  box.goal({ gates: ['true'], proof: 'off', tasks: [{ id: 'a' }] });
  box.cli(0, ['canvas', '--events']);
  const chat = new Chat(box);
  chat.begin();
  chat.stop();
  chat.stop();
  expect(box.task('a').state).not.toBe('done');
  chat.edit({ 'a.txt': 'work' });
  chat.stop();
  expect(box.task('a').state).toBe('done');
});

test('nothing is written through a link out of the project', ({ box }) => {
  fs.symlinkSync(box.notes, box.path('.cursor'));
  expect(box.cli(2, ['canvas', '--events']).stderr).toContain('outside the project');
  expect(fs.readdirSync(box.notes)).toEqual([]);
});
