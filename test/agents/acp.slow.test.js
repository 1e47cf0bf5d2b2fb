import path from 'node:path';
import { afterEach, expect, vi } from 'vitest';
import { createAgent } from '../../src/agents/table.ts';
import { fileTask, isAlive, test, until } from '../support/sandbox.js';
import { startTurn } from './turn.js';

function commandFor(box, script) {
  const file = path.join(box.notes, 'script.json');
  box.write({ [file]: script });
  return `node '${path.join(import.meta.dirname, 'support/acp-agent.js')}' '${file}'`;
}
const start = (box, script, more) =>
  startTurn(createAgent({ kind: 'acp', command: commandFor(box, script) }), box, more);
const sent = (box) => (box.note('sent') ?? '').split('\n').filter(Boolean).map(JSON.parse);
const methods = (box) => sent(box).flatMap(({ method }) => method ?? []);

const says = (text) => ({ update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } } });
const costs = (amount) => ({ update: { sessionUpdate: 'usage_update', cost: { amount, currency: 'USD' } } });
const ends = (more) => ({ result: { stopReason: 'end_turn', ...more } });
const greets = (more) => [{ result: { protocolVersion: 1, ...more } }];
const permission = (...kinds) => ({
  ask: 'session/request_permission',
  params: {
    sessionId: 's1',
    toolCall: { toolCallId: 't1' },
    options: kinds.map((kind, at) => ({ kind, name: kind, optionId: `option-${at}` })),
  },
});

afterEach(() => vi.restoreAllMocks());

test('updates become events, and nothing stray is fatal or printed', async ({ box }) => {
  const printed = vi.spyOn(console, 'error');
  const tool = (sessionUpdate, more) => ({ update: { sessionUpdate, toolCallId: 't1', ...more } });
  const usage = { inputTokens: 10, outputTokens: 5, cachedReadTokens: 100, cachedWriteTokens: 1, totalTokens: 116 };
  const stray = ['Loaded credentials.', '{"level":"info"}', '{"jsonrpc":"2.0","id":99,"result":{}}', '{"cut'];
  const { events, result } = start(box, {
    'session/prompt': [
      ...stray.map((print) => ({ print })),
      { update: { sessionUpdate: 'from_the_future' } },
      says('Let me '),
      says('look.'),
      tool('tool_call', { kind: 'execute', title: 'Terminal', status: 'pending', rawInput: {} }),
      tool('tool_call_update', { rawInput: { command: 'npm test' } }),
      tool('tool_call_update', { status: 'failed', content: [{ type: 'content', content: { text: '429 tests' } }] }),
      says('Rate limit '),
      says('added.'),
      costs(0.25),
      ends({ usage }),
    ],
  });
  const used = { inputTokens: 11, cachedTokens: 100, outputTokens: 5, costUsd: 0.25 };
  expect(await result).toEqual({ outcome: 'finished', message: 'Rate limit added.', usage: used });
  expect(events.filter(({ type }) => type !== 'output')).toEqual([
    { type: 'text', text: 'Let me look.' },
    { type: 'tool-call', id: 't1', name: 'execute', detail: 'npm test' },
    { type: 'tool-result', id: 't1', ok: false, output: '429 tests' },
    { type: 'text', text: 'Rate limit added.' },
    { type: 'usage', usage: used },
  ]);
  const log = events.map(({ text }) => text).join('');
  for (const line of [...stray, 'from_the_future']) expect(log).toContain(line);
  expect(printed).not.toHaveBeenCalled();
  expect(sent(box).slice(1)).toMatchObject([
    { params: { cwd: box.repo } },
    { params: { prompt: [{ text: 'Do it.' }] } },
  ]);
});

test('every request of the agent is answered, with the least permission that will do', async ({ box }) => {
  const asks = [
    permission('allow_always', 'reject_once', 'allow_once'),
    permission('reject_once', 'allow_always'),
    permission('reject_once'),
    ...['cursor/ask_question', 'cursor/create_plan', 'other/extension'].map((ask) => ({ ask })),
  ];
  expect(await start(box, { 'session/prompt': [...asks, ends()] }).result).toMatchObject({ outcome: 'finished' });
  expect(sent(box).flatMap(({ result, error }) => result?.outcome ?? error?.code ?? [])).toEqual([
    { outcome: 'selected', optionId: 'option-2' },
    { outcome: 'selected', optionId: 'option-1' },
    { outcome: 'cancelled' },
    { outcome: 'skipped' },
    { outcome: 'accepted' },
    -32601,
  ]);
});

test.for([
  [{ error: { code: -32000, message: 'Authentication required' } }, 'unusable'],
  [{ error: { code: -32603, message: 'No', data: { errorKind: 'billing_error' } } }, 'unusable'],
  [{ error: { code: 429, message: 'No' } }, 'limited'],
  [
    { error: { code: -32603, message: 'Internal error', data: { message: 'You’ve hit your usage limit.' } } },
    'limited',
  ],
  [{ error: { code: 503, message: 'No' } }, 'outage'],
  [{ error: { code: -32603, message: '429 rate limit' } }, 'failed'],
  [{ result: { stopReason: 'refusal' } }, 'failed'],
  [{ exit: 127 }, 'failed'],
])('a prompt that ends in %j is %s', async ([step, outcome], { box }) => {
  expect(await start(box, { 'session/prompt': [step] }).result).toMatchObject({ outcome, message: expect.any(String) });
});

test('a usage limit that comes as text is one, unless the agent was at work and may be quoting it', async ({ box }) => {
  const limit = [says("You've hit your usage limit. Try again at 7:30 AM."), ends()];
  const call = { update: { sessionUpdate: 'tool_call', toolCallId: 't1', status: 'completed' } };
  expect(await start(box, { 'session/prompt': limit }).result).toMatchObject({ outcome: 'limited' });
  expect(await start(box, { 'session/prompt': [call, ...limit] }).result).toMatchObject({ outcome: 'finished' });
});

test('a program that is missing, or speaks another version, is unusable', async ({ box }) => {
  const missing = startTurn(createAgent({ kind: 'acp', command: 'absent --acp' }), box);
  expect(await missing.result).toEqual({ outcome: 'unusable', message: expect.stringContaining('absent') });
  expect(await start(box, { initialize: greets({ protocolVersion: 7 }) }).result).toMatchObject({
    outcome: 'unusable',
  });
});

test("Cursor's agent is asked to use its login when it wants that", async ({ box }) => {
  const { result } = start(box, {
    initialize: greets({ authMethods: [{ id: 'cursor_login' }] }),
    'session/new': [{ error: { code: -32000, message: 'Authentication required' } }, { result: { sessionId: 's1' } }],
    authenticate: [{ result: {} }],
    'session/prompt': [ends()],
  });
  expect(await result).toMatchObject({ outcome: 'finished' });
  expect(methods(box)).toEqual(['initialize', 'session/new', 'authenticate', 'session/new', 'session/prompt']);
});

test.for([
  ['session/load', { loadSession: true }],
  ['session/resume', { loadSession: true, sessionCapabilities: { resume: {} } }],
])('a conversation goes on through %s, and only the new turn counts', async ([method, agentCapabilities], { box }) => {
  const script = {
    initialize: greets({ agentCapabilities }),
    [method]: [says('Old words.'), { result: {} }],
    'session/prompt': [says('New words.'), costs(0.75), ends()],
  };
  const { result } = start(box, script, { resume: { session: 'earlier', usage: { costUsd: 0.5 } } });
  expect(await result).toEqual({
    outcome: 'finished',
    message: 'New words.',
    usage: { costUsd: 0.25 },
    session: 'earlier',
  });
  expect(sent(box)[1]).toMatchObject({ method, params: { sessionId: 'earlier' } });
});

test.for([
  [
    { configOptions: [{ id: 'llm', category: 'model' }] },
    'session/set_config_option',
    { configId: 'llm', value: 'big' },
  ],
  [{ models: { currentModelId: 'small' } }, 'session/set_model', { modelId: 'big' }],
])('the model is chosen in the way that %j offers', async ([offer, method, params], { box }) => {
  const script = {
    'session/new': [{ result: { sessionId: 's1', ...offer } }],
    [method]: [{ result: {} }],
    'session/prompt': [costs(1), ends()],
  };
  expect(await start(box, script, { model: 'big' }).result).toMatchObject({ usage: { model: 'big' } });
  expect(sent(box)[2]).toMatchObject({ method, params });
});

test('a model that cannot be chosen is not passed over in silence', async ({ box }) => {
  expect(await start(box, {}, { model: 'big' }).result).toMatchObject({
    outcome: 'unusable',
    message: expect.stringContaining('model big'),
  });
  expect(methods(box)).not.toContain('session/prompt');
});

test.for([
  ['obeys', [{ waitFor: 'session/cancel' }, costs(2), ends({ stopReason: 'cancelled' })], { costUsd: 2 }],
  ['ignores it', [], undefined],
])('a cancelled turn leaves no process, when the agent %s', async ([, rest, usage], { box }) => {
  const daemon = { shell: 'setsid sleep 1000 & echo $! >"$NOTES/daemon"' };
  const { result, abort, events } = start(box, { 'session/prompt': [daemon, { print: 'started' }, ...rest] });
  await until(() => events.length > 0);
  abort();
  expect(await result).toEqual({ outcome: 'failed', message: expect.any(String), usage });
  expect(methods(box)).toContain('session/cancel');
  expect(isAlive(box.note('daemon'))).toBe(false);
});

test('the built program lands a task through an ACP agent, which gets the variables', ({ box }) => {
  const acp = commandFor(box, {
    'session/prompt': [{ shell: 'echo $TILLGREEN_TASK $MINE >a.txt' }, costs(0.5), ends()],
  });
  box.goal({ agent: { acp, env: { MINE: 'too' } }, tasks: [fileTask('a')] });
  box.cli(0, ['run', 'goal.yaml']);
  expect([box.landed('a.txt'), box.status().cost_usd]).toEqual(['a too\n', 0.5]);
});

test.for([
  ['is kept with an agent that reports cost', [costs(0.25)], 0, 'done'],
  ['stops the run after one turn that reports none', [], 3, 'pending'],
])('--budget %s', ([, steps, code, second], { box }) => {
  const acp = commandFor(box, { 'session/prompt': [{ shell: 'touch $TILLGREEN_TASK.txt' }, ...steps, ends()] });
  box.goal({ agent: { acp }, jobs: 2, tasks: [fileTask('a'), fileTask('b')] });
  box.cli(code, ['run', 'goal.yaml', '--budget', '5']);
  expect(box.states()).toEqual({ a: 'done', b: second });
  expect(box.status().reason).toBe(code === 0 ? null : 'budget');
});
