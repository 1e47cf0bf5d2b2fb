import fs from 'node:fs';
import { expect } from 'vitest';
import { ActivityReader } from '../../src/activity/reader.ts';
import { Project } from '../../src/journal/project.ts';
import { redacted } from '../../src/secrets/hide.ts';
import { activity, claude, cursor, hookFile, send } from '../modes/chat/hook-support.js';
import { fileTask, test } from '../support/sandbox.js';

const write = (box, event, file, more) =>
  cursor(box, event, {
    tool_name: 'Write',
    tool_input: { file_path: box.path(file) },
    file_path: box.path(file),
    ...more,
  });
const together = (box, payloads) =>
  Promise.all(payloads.map((payload) => box.start(['node', hookFile], { input: JSON.stringify(payload) }).ended));
const logged = (box, ...args) =>
  box
    .cli(0, ['log', '--chat', ...args, '--json'])
    .stdout.trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('a chat is recorded with no goal, and git sees nothing', ({ box }) => {
  expect(box.cli(2, ['log', '--chat']).stderr).toMatch(/No chat has been recorded/);
  for (const payload of [
    cursor(box, 'sessionStart', { conversation_id: 'earlier/../chat' }),
    cursor(box, 'beforeSubmitPrompt', { prompt: 'Fix the parser' }),
    cursor(box, 'postToolUse', { tool_name: 'Read', tool_input: { file_path: 'README.md' } }),
    write(box, 'afterFileEdit', 'src/a.js'),
    cursor(box, 'postToolUse', {
      tool_name: 'Shell',
      tool_input: { command: 'npm test' },
      tool_output: '{"output":"\\u001b[2J1 failing","exitCode":1}',
    }),
    cursor(box, 'afterAgentResponse', { text: 'One test still fails.' }),
    cursor(box, 'stop', { status: 'completed' }),
  ])
    expect(send(box, payload)).toEqual({});
  expect(box.git('status', '--porcelain')).toBe('');
  expect(
    box.cli(0, ['log', '--chat']).stdout.replace(/^[\d:]{8} |\d{4}-\d\d-\d\d/gm, ''),
  ).toBe(`Chat c1 · cursor ·  · 6 events
prompt        Fix the parser
tool          Read README.md
edit          src/a.js
shell         failed: npm test
    1 failing
reply         One test still fails.
stop          completed
Other chats: earlier/../chat
`);
  expect(logged(box, 'earl')).toMatchObject([{ chat: 'earlier/../chat', kind: 'session-start', host: 'cursor' }]);
  expect(box.cli(2, ['log', '--chat', 'nope']).stderr).toMatch(/Name one of these: c1/);
});

test('the parts of a record are read in the order in which they began, whatever their names', ({ box }) => {
  const prompt = (day) =>
    `${JSON.stringify({ at: `2020-01-0${day}T00:00:00.000Z`, kind: 'prompt', text: `${day}` })}\n`;
  box.write({
    '.tillgreen/chats/archive/c1/100-7.jsonl': prompt(2),
    '.tillgreen/chats/archive/c1/101-8.jsonl': prompt(1),
    '.tillgreen/chats/c1.jsonl': prompt(3),
  });
  expect(activity(box).map(({ text }) => text)).toEqual(['1', '2', '3']);
});

test('50 hooks at once lose nothing, even while a record of 100,000 events is rotated', async ({ box }) => {
  const old = `${JSON.stringify({ at: '2020-01-01T00:00:00.000Z', host: 'claude', kind: 'tool', tool: 'Read' })}\n`;
  box.write({
    '.tillgreen/chats/c1.jsonl': `${old.repeat(100_000)}{"at":"cut short`.padStart(8 * 2 ** 20 - 1000, '\n'),
  });
  const prompts = Array.from({ length: 50 }, (_, at) => `prompt ${at}`);
  const ends = await together(
    box,
    prompts.map((prompt) => claude(box, 'UserPromptSubmit', { prompt })),
  );
  expect(new Set(ends.map(({ output }) => output))).toEqual(new Set(['{}\n']));
  expect(
    activity(box)
      .slice(100_000)
      .map(({ text }) => text)
      .sort(),
  ).toEqual(prompts.sort());
  expect(box.read('.tillgreen/chats/c1.jsonl')?.length ?? 0).toBeLessThan(10_000);
});

test("Cursor's two reports of an edit count once, and either is enough", async ({ box }) => {
  await together(box, [write(box, 'afterFileEdit', 'both'), write(box, 'postToolUse', 'both')]);
  for (const event of ['postToolUse', 'afterFileEdit', 'afterFileEdit', 'postToolUse'])
    send(box, write(box, event, 'twice'));
  for (const event of ['postToolUse', 'postToolUse']) send(box, write(box, event, 'alone'));
  expect(activity(box).flatMap(({ files }) => files)).toEqual(['both', 'twice', 'twice', 'alone', 'alone']);
});

test('old chats are archived and still shown, and very old ones are deleted', ({ box }) => {
  const age = (path, days) =>
    fs.utimesSync(box.path(path), Date.now() / 1000 - days * 86_400, Date.now() / 1000 - days * 86_400);
  const begin = (chat) => send(box, claude(box, 'SessionStart', { session_id: chat }));
  begin('old');
  age('.tillgreen/chats/old.jsonl', 15);
  begin('new');
  expect(box.exists('.tillgreen/chats/old.jsonl')).toBe(false);
  expect([logged(box, 'old'), logged(box)]).toMatchObject([[{ chat: 'old' }], [{ chat: 'new' }]]);
  age('.tillgreen/chats/archive/old', 91);
  begin('newer');
  expect(activity(box, 'old')).toEqual([]);
});

test("a chat's title is its first prompt, whichever archived part has that", ({ box }) => {
  const prompt = (text, day) => `${JSON.stringify({ kind: 'prompt', text, at: `2026-01-0${day}T00:00:00.000Z` })}\n`;
  box.write({
    '.tillgreen/chats/archive/c/1-1.jsonl': prompt('second', 2),
    '.tillgreen/chats/archive/c/2-1.jsonl': prompt('first', 1),
    '.tillgreen/chats/c.jsonl': prompt('third', 3),
  });
  expect(new ActivityReader(new Project(box.repo)).sources([], 5)).toMatchObject([{ id: 'c', title: 'first' }]);
});

test('secrets are redacted, and other text is kept', () => {
  const made = 'Zq7'.repeat(12);
  for (const text of [
    `sk-ant-${made}`,
    `use ghp_${made} here`,
    `export DB_PASSWORD='a ${made}'`,
    `{"apiKey": "${made}"}`,
    `curl -H "Authorization: Basic ${made}"`,
    `curl -u ann:${made}`,
    `deploy --auth-token ${made}`,
    `postgres://ann:${made}@db/shop`,
    `eyJ${made}.${made}.${made}`,
    `-----BEGIN RSA PRIVATE KEY-----\n${made}\n${made}`,
  ])
    expect(redacted(text, 2000), text).toMatch(/^(?!.*Zq7).*\[redacted\]/s);
  for (const text of [
    'npm test -- tokenizer',
    'git show 0123456789abcdef0123456789abcdef01234567',
    'http://localhost:3000/a@b',
    'npm_config_update_notifier=false',
    'risk-assessment-for-the-new-plan',
  ])
    expect(redacted(text, 2000)).toBe(text);
});

test("an entry is capped, and holds no secret of the hook's environment", ({ box }) => {
  const stdout = `first made-up-value ${'x '.repeat(2_000_000)} last`;
  const payload = claude(box, 'PostToolUse', {
    tool_name: 'Bash',
    tool_input: { command: 'env' },
    tool_response: { stdout },
  });
  send(box, payload, { env: { SHOP_API_KEY: 'made-up-value' } });
  expect(activity(box)[0].output).toMatch(/^first \[redacted\] x.*last$/s);
  expect(box.read('.tillgreen/chats/c1.jsonl').length).toBeLessThan(2500);
});

test('"done" after an edit that failed is pointed out, unless the edit was made good or owned up to', ({ box }) => {
  const fail = (file) => send(box, write(box, 'postToolUseFailure', file, { error_message: 'No match' }));
  const say = (text) => send(box, cursor(box, 'afterAgentResponse', { text }));
  fail('mended.js');
  fail('broken.js');
  send(box, write(box, 'afterFileEdit', 'mended.js'));
  say("I'm not done yet.");
  say('All done.');
  expect(logged(box).filter(({ findings }) => findings)).toMatchObject([
    { text: 'All done.', findings: [{ type: 'done-after-failed-edit', files: ['broken.js'] }] },
  ]);
  expect(box.cli(0, ['log', '--chat']).stdout).toMatch(/All done\.\n {2}! .*broken\.js failed/);
});

test("a task's file that neither the agent nor its subagent edited is pointed out", ({ box }) => {
  box.goal({ tasks: [fileTask('A', { files: ['A.txt', 'src/**', 'by-shell.md', 'forgotten.md'] }), fileTask('B')] });
  send(box, cursor(box, 'beforeSubmitPrompt', { prompt: 'Run the tillgreen workflow for goal.yaml' }));
  box.cli(0, ['start', 'goal.yaml']);
  box.write({ 'A.txt': '' });
  send(box, write(box, 'afterFileEdit', 'A.txt'));
  send(box, cursor(box, 'subagentStart', { subagent_id: 's1', parent_conversation_id: 'c1' }));
  send(box, write(box, 'afterFileEdit', 'src/deep/a.js', { conversation_id: 's1' }));
  for (const command of ['echo x >./by-shell.md', 'cat forgotten.md'])
    send(box, cursor(box, 'postToolUse', { tool_name: 'Shell', tool_input: { command } }));
  expect(send(box, cursor(box, 'stop', { status: 'completed', loop_count: 0 })).followup_message).toMatch(/B\.txt/);
  expect(logged(box, 'c1').filter(({ findings }) => findings)).toMatchObject([
    { kind: 'stop', findings: [{ type: 'files-untouched', task: 'A', files: ['forgotten.md'] }] },
  ]);
});
