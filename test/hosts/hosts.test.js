import fs from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { entriesFor } from '../../src/activity/chat-record.ts';
import { isOurPrompt } from '../../src/hosts/hook-event.ts';
import { nativePath } from '../../src/hosts/payload.ts';
import { hosts, senderOf } from '../../src/hosts/table.ts';
import { test } from '../support/sandbox.js';

const read = (payload) => senderOf(payload)?.parse(payload, '/repo');
const format = (payload, reply) => senderOf(payload).format(reply, read(payload), payload);
const cursor = (name, fields) => ({ hook_event_name: name, cursor_version: '3', conversation_id: 'c1', ...fields });
const captured = (host) =>
  fs
    .readFileSync(new URL(`../fixtures/hooks/${host}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const shell = 'echo oops >&2; exit 3';
const turn = (failure) => [
  { kind: 'session-start' },
  { kind: 'prompt', text: 'Do task one' },
  { kind: 'edit', files: ['a.txt'] },
  { kind: 'shell', command: shell, output: expect.stringMatching(/oops/), ...failure },
  { kind: 'reply', text: 'done 0' },
  { kind: 'stop', status: 'completed' },
];

test.for([
  ['claude', [...turn({ ok: false }), { kind: 'session-end' }, { kind: 'reply' }, { kind: 'stop', status: 'error' }]],
  ['codex', turn({})],
  ['gemini', [...turn({ ok: false }), { kind: 'session-end' }]],
])('what the real %s sent is understood', ([host, expected]) => {
  const events = captured(host).map(read);
  expect(new Set(events.map((event) => `${event.host} ${event.chat} ${event.key}`))).toEqual(
    new Set([`${host} c1 undefined`]),
  );
  expect(events.flatMap((event) => entriesFor(event, '/repo'))).toMatchObject(expected);
  expect(events.find(({ type }) => type === 'before-tool').tool.edits).toEqual(['/repo/a.txt']);
});

test.for(['claude', 'codex', 'gemini'])('replies are formatted as %s reads them', (host) => {
  const payload = (type) => captured(host).find((candidate) => read(candidate).type === type);
  expect(format(payload('stop'), { followUp: 'next' })).toEqual({ decision: 'block', reason: 'next' });
  expect(format(payload('stop'), { notice: 'all done' })).toEqual({ systemMessage: 'all done' });
  for (const type of ['session-start', 'prompt'])
    expect(format(payload(type), { context: 'more' })).toEqual({
      hookSpecificOutput: { hookEventName: payload(type).hook_event_name, additionalContext: 'more' },
    });
  expect(format(payload('before-tool'), { deny: 'why' })).toEqual(
    host === 'gemini'
      ? { decision: 'deny', reason: 'why' }
      : {
          hookSpecificOutput: {
            hookEventName: 'PreToolUse',
            permissionDecision: 'deny',
            permissionDecisionReason: 'why',
          },
        },
  );
});

test('replies are formatted as Cursor reads them, also to a hook in the settings of Claude Code', () => {
  for (const name of ['stop', 'Stop'])
    expect(format(cursor(name, { status: 'completed' }), { followUp: 'next' })).toEqual({ followup_message: 'next' });
  const { followup_message: passedOn } = format(cursor('stop', { status: 'completed' }), { notice: 'all done' });
  expect([isOurPrompt(passedOn), passedOn.endsWith('all done')]).toEqual([true, true]);
  expect(format(cursor('stop', { status: 'aborted' }), { notice: 'paused' })).toEqual({});
  expect(format(cursor('sessionStart'), { context: 'more' })).toEqual({ additional_context: 'more' });
  expect(format(cursor('preToolUse'), { deny: 'why' })).toEqual({
    permission: 'deny',
    user_message: 'why',
    agent_message: 'why',
  });
});

test("a Cursor stop's key tells a second delivery from a second stop", () => {
  const key = (fields) => read(cursor('stop', { generation_id: 'g', loop_count: 0, ...fields })).key;
  expect(key({ hook_event_name: 'Stop' })).toBe(key({}));
  expect(new Set([{}, { loop_count: 1 }, { generation_id: 'h' }, { conversation_id: 'c2' }].map(key)).size).toBe(4);
  expect(key({ generation_id: undefined })).toBeUndefined();
});

test("a subagent's end is no stop", () => {
  const subagent = { subagent_id: 's1', parent_conversation_id: 'c1', status: 'completed', summary: 'did it' };
  expect(read(cursor('subagentStart', subagent))).toMatchObject({ type: 'subagent-start', chat: 'c1', subagent: 's1' });
  expect(read(cursor('subagentStop', subagent))).toMatchObject({ type: 'reply', chat: 's1', parent: 'c1' });
  expect(read({ hook_event_name: 'SubagentStop', session_id: 'c1' })).toBeUndefined();
});

test("a payload is Claude Code's only if no other host recognises it", () => {
  const stop = { hook_event_name: 'Stop' };
  const payloads = [
    stop,
    { ...stop, turn_id: 't' },
    { ...stop, cursor_version: '3' },
    { hook_event_name: 'AfterAgent' },
    {},
  ];
  expect(payloads.map((payload) => senderOf(payload)?.name)).toEqual([
    'claude',
    'codex',
    'cursor',
    'gemini',
    undefined,
  ]);
});

test.for(hosts)('$name: every event that is installed is understood, and its stop event is a stop', (host) => {
  const typeOf = (hook_event_name) => host.parse({ hook_event_name, subagent_id: 's1' }, '/repo')?.type;
  expect(host.hooks.events.filter((event) => !typeOf(event))).toEqual([]);
  expect(host.hooks.events).toContain(host.hooks.stopEvent);
  expect(typeOf(host.hooks.stopEvent)).toBe('stop');
});

test('Windows paths lose the slash before their drive', () => {
  expect(['/c:/Users/a b', '/C%3A/x', 'c:\\x', '/c/x'].map(nativePath)).toEqual([
    'c:/Users/a b',
    'C:/x',
    'c:\\x',
    '/c/x',
  ]);
});

test("every file of a Codex patch is named, and a patch's failure is seen", () => {
  const patch =
    '*** Begin Patch\n*** Update File: a b.ts\n*** Move to: c.ts\n+*** Add File: no\n*** Delete File: ../d.ts\n*** End Patch';
  const call = (tool_name, command, more) =>
    read({ hook_event_name: 'PostToolUse', turn_id: 't', tool_name, tool_input: { command }, ...more });
  expect(call('Bash', `cd src && apply_patch <<'P'\n${patch}\nP`).tool.edits).toEqual([
    '/repo/src/a b.ts',
    '/repo/src/c.ts',
    '/repo/d.ts',
  ]);
  expect(call('Bash', `cat <<'P' >notes\n${patch}\nP`).tool.edits).toEqual([]);
  expect(call('apply_patch', patch, { tool_response: 'Exit code: 1\nOutput:\nno match' }).ok).toBe(false);
});

test('no damaged payload throws, and an empty reply never says anything', () => {
  const cursors =
    'stop subagentStart subagentStop beforeSubmitPrompt beforeShellExecution preToolUse postToolUse postToolUseFailure afterFileEdit afterAgentResponse'
      .split(' ')
      .map((name) =>
        cursor(name, {
          tool_name: 'Write',
          tool_input: {},
          tool_output: '{}',
          file_path: 'a',
          status: 'completed',
          loop_count: 0,
        }),
      );
  const samples = [...['claude', 'codex', 'gemini'].flatMap(captured), ...cursors];
  const damage = fc.dictionary(
    fc.constantFrom(...new Set(samples.flatMap(Object.keys))),
    fc.jsonValue({ maxDepth: 2 }),
    { maxKeys: 6 },
  );
  fc.assert(
    fc.property(fc.constantFrom(...samples), damage, (sample, changes) => {
      const payload = { ...sample, ...changes };
      const event = read(payload);
      fc.pre(event !== undefined);
      expect(typeof event.chat).toBe('string');
      expect(entriesFor(event, '/repo').length).toBeLessThan(3);
      expect(format(payload, {})).toEqual({});
    }),
    { seed: 4, numRuns: 1000 },
  );
});

test.for([
  [[{ type: 'shell', status: 'running' }], 'stop'],
  [[{ type: 'subagent', status: 'completed' }], 'stop'],
  [[null, { type: 'subagent', status: 'running' }], 'reply'],
  [[{ type: 'workflow', status: 'pending' }], 'reply'],
  ['many', 'stop'],
])("Claude Code's Stop with the background tasks %j is a %s", ([background_tasks, type]) => {
  expect(read({ hook_event_name: 'Stop', session_id: 'c1', background_tasks }).type).toBe(type);
});

test.for(['CURSOR_SANDBOX', 'SANDBOX_RUNTIME'])('%s marks a sandbox, in which no check runs', (name, { box }) => {
  box.goal({ gates: ['touch ran'], tasks: [{ id: 'a' }] });
  expect(box.cli(2, ['start', 'goal.yaml'], { env: { [name]: 'seatbelt' } }).stderr).toContain('sandbox');
  expect(box.exists('ran')).toBe(false);
});

test("the guard sees the command of Claude Code's Monitor tool", () => {
  const payload = { hook_event_name: 'PreToolUse', tool_name: 'Monitor', tool_input: { command: 'git clean -fd' } };
  expect(read(payload).tool.command).toBe('git clean -fd');
});

test.for([
  { prompt: '<task-notification>\nRun the tillgreen workflow' },
  { prompt: 'Another Claude session sent a message:\n<agent-message from="a">Run the tillgreen workflow' },
  { prompt: '/tillgreen answer Q1 approve', turn_id: 't', agent_id: 'a' },
  { prompt: '/tillgreen skip a', source: 'schedule_wakeup' },
])("%j is an agent's words, and no prompt", (fields) => {
  expect(read({ hook_event_name: 'UserPromptSubmit', session_id: 'c1', ...fields })).toBeUndefined();
});
