// What the adapters make of their programs' output. Cursor's stream follows its documentation; the rest are captured.
import { describe, expect, test } from 'vitest';
import { claude } from '../../src/agents/claude.ts';
import { codex } from '../../src/agents/codex.ts';
import { copilot } from '../../src/agents/copilot.ts';
import { cursor } from '../../src/agents/cursor.ts';
import { gemini } from '../../src/agents/gemini.ts';
import { opencode } from '../../src/agents/opencode.ts';
import { captured, play } from './turn.js';

const adapters = { claude, codex, gemini, opencode, copilot, cursor };
const names = Object.keys(adapters);
const used = (inputTokens, outputTokens, more) => ({ inputTokens, cachedTokens: 0, outputTokens, ...more });
const pro = { model: 'gemini-2.5-pro' };
const costing = (usd) => ({ costUsd: expect.closeTo(usd, 8) });

test.for([
  ['codex', 'basic', 0, 'finished', /^done$/, used(400, 80)],
  ['codex', 'hooks', 0, 'finished', /^done 3$/, used(800, 160)],
  ['codex', 'resume', 0, 'finished', /^done$/, used(100, 20)],
  ['codex', '401', 1, 'unusable', /not logged in.*invalid api key.*codex login/],
  ['codex', '429', 1, 'limited', /Too Many Requests/],
  ['codex', 'usage-limit', 1, 'limited', /hit your usage limit/],
  ['codex', '500', 1, 'outage', /high demand/],
  ['gemini', 'basic', 0, 'finished', /^done$/, used(400, 80, pro)],
  ['gemini', 'hooks', 0, 'finished', /done 3$/, used(800, 160, pro)],
  ['gemini', '401', 145, 'unusable', /not logged in.*invalid api key/, used(0, 0, pro)],
  ['gemini', '429', 173, 'limited', /rate limited/, used(0, 0, pro)],
  ['gemini', 'usage-limit', 173, 'limited', /daily quota/, used(0, 0, pro)],
  ['gemini', '500', 244, 'outage', /internal error/, used(0, 0, pro)],
  ['opencode', 'basic', 0, 'finished', /^done$/, used(400, 80, costing(0.0024))],
  ['opencode', 'hooks', 0, 'finished', /^done 0$/, used(400, 80, costing(0.0024))],
  ['opencode', 'resume', 0, 'finished', /^done$/, used(100, 20, costing(0.0006))],
  ['opencode', '401', 1, 'unusable', /not logged in.*invalid api key/],
  ['opencode', '429', 1, 'limited', /rate limited/],
  ['opencode', 'usage-limit', 1, 'unusable', /out of credit.*current quota/],
  ['opencode', '500', 1, 'outage', /internal error/],
  ['copilot', 'basic', 0, 'finished', /^done$/],
  ['copilot', 'hooks', 0, 'finished', /^done 3$/],
  ['copilot', 'resume', 0, 'finished', /^done$/],
  ['copilot', '401', 1, 'unusable', /not logged in.*HTTP 401/],
  ['copilot', '429', 1, 'limited', /rate limited/],
  ['copilot', 'usage-limit', 1, 'limited', /current quota/],
  ['copilot', '500', 1, 'outage', /internal error/],
  ['cursor', 'basic', 0, 'finished', /^done$/, used(400, 80)],
])('%s: the stream %s, with exit %i, is %s', ([name, file, code, outcome, message, usage]) => {
  const resume = file === 'resume' ? { session: 's', usage: used(400, 80, { costUsd: 0.0024 }) } : undefined;
  const result = play(adapters[name], captured(name, file), { code, resume }).result;
  expect(result).toMatchObject({ outcome, message: expect.stringMatching(message) });
  expect(result.usage).toEqual(usage);
  expect(result.session).toEqual(outcome === 'finished' ? expect.any(String) : undefined);
});

test.for([
  ['codex', [true, true, false]],
  // It calls a command that exits 3 a success.
  ['gemini', [true, true, true]],
  ['opencode', [true, true, false]],
  ['copilot', [true, true, false]],
  ['cursor', [true, true, false]],
])('%s reports each tool call and its result', ([name, oks]) => {
  const { events } = play(adapters[name], captured(name, 'basic'));
  const calls = events.filter(({ type }) => type === 'tool-call');
  const results = calls.map((call) => events.find(({ type, id }) => type === 'tool-result' && id === call.id));
  expect(calls.map((call) => call.detail)).toEqual(
    ['/repo/a.txt', 'cat a.txt', 'exit 3'].map((part) => expect.stringContaining(part)),
  );
  expect(results.map(({ ok }) => ok)).toEqual(oks);
  expect(results[2].output).toContain('oops');
  expect(events).toContainEqual({ type: 'text', text: 'done' });
});

test.for([
  ['claude', '-p --output-format stream-json --verbose --model=m --resume s OWN', '--allowedTools Bash,PowerShell,'],
  ['codex', 'exec --json --model=m --config allow_login_shell=false OWN resume s -', '--sandbox workspace-write'],
  ['gemini', '--output-format stream-json --skip-trust --model=m --resume s OWN', '--approval-mode yolo'],
  ['opencode', 'run --format json --model=m --session s OWN', '--title tillgreen --auto'],
  ['copilot', '--output-format json --model=m --resume=s OWN', '--allow-tool=write --allow-tool=shell'],
  ['cursor', '-p --output-format stream-json --trust --model m --resume s OWN', '--trust --force'],
])("%s gets the model, the session, and the user's args for its permissions", ([name, own, usual]) => {
  const { args, permissions } = adapters[name];
  expect(args({ model: 'm', resume: { session: 's' } }, ['OWN']).join(' ')).toBe(own);
  expect(args({}, permissions({ cwd: '/', env: {} })).join(' ')).toContain(usual);
});

test.for(names)('%s is ended if it stays after its result', (name) => {
  const played = play(adapters[name], captured(name, 'basic'), { code: null });
  expect(played).toMatchObject({ graceMs: name === 'opencode' ? 120_000 : 3000, result: { outcome: 'finished' } });
});

test.for(names)("%s: the model's words and stray lines decide nothing", (name) => {
  const said = 'Authentication required. You’ve hit your usage limit: 429, rate_limit, insufficient_quota, 500';
  const talk = captured(name, 'basic').map((line) => line.replace('done"', `${said}"`));
  const { result } = play(adapters[name], [said, { type: 'new' }, ...talk], { stderr: said });
  expect(result).toMatchObject({ outcome: 'finished', message: said });
  // Without its last line, as after a crash.
  expect(play(adapters[name], talk.slice(0, -1), { code: 1 }).result.outcome).toBe('failed');
});

test('Gemini CLI gives the reason for an empty reply apart from its result', () => {
  const lines = [
    { type: 'error', severity: 'error', message: 'The reply was empty.' },
    { type: 'result', status: 'error' },
  ];
  expect(play(adapters.gemini, lines).result).toMatchObject({ outcome: 'failed', message: 'The reply was empty.' });
});

test.for([
  ['claude', captured('claude', 'permission-denied'), /^Write /],
  [
    'codex',
    [{ type: 'item.completed', item: { type: 'command_execution', command: 'rm a', status: 'declined' } }],
    /rm a$/,
  ],
  [
    'cursor',
    [
      {
        type: 'tool_call',
        subtype: 'completed',
        tool_call: { shellToolCall: { args: { command: 'rm a' }, result: { rejected: {} } } },
      },
    ],
    /^shell rm a$/,
  ],
  ...[{ type: 'policy_violation' }, { message: 'Tool "run_shell_command" not found.' }].map((error) => [
    'gemini',
    [
      { type: 'tool_use', tool_id: '1', tool_name: 'run_shell_command', parameters: { command: 'rm a' } },
      { type: 'tool_result', tool_id: '1', status: 'error', error },
    ],
    /^run_shell_command rm a$/,
  ]),
])('what the permissions of %s refused is in its result', ([name, lines, call]) => {
  expect(play(adapters[name], lines).result.denied[0]).toMatch(call);
});

test('a turn that opencode ends at a refusal has not finished, though it exits with 0', () => {
  const state = { status: 'error', input: { command: 'rm a' }, error: 'The user rejected permission to use this.' };
  const lines = [
    { type: 'step_start', sessionID: 's' },
    { type: 'tool_use', part: { tool: 'bash', state } },
    { type: 'step_finish', part: { reason: 'tool-calls' } },
  ];
  expect(play(opencode, lines, { code: 0 }).result).toMatchObject({ outcome: 'failed', denied: ['bash rm a'] });
});

describe('Codex', () => {
  const failed = (message) => play(codex, [{ type: 'turn.failed', error: { message } }], { code: 1 }).result;

  test.for([
    ['Quota exceeded. Check your plan and billing details.', 'unusable'],
    ['Missing environment variable: `SOME_KEY`.', 'unusable'],
    ['unexpected status 503 Service Unavailable: busy', 'outage'],
    ['stream disconnected before completion: error sending request', 'outage'],
    ['stream disconnected before completion: Incomplete response returned, reason: content_filter', 'failed'],
    ['unexpected status 404 Not Found: no model rate-limit-429', 'failed'],
  ])('"%s" is %s', ([message, outcome]) => {
    expect(failed(message).outcome).toBe(outcome);
  });

  test('a limit lasts to the end of the minute that it names, in local time', () => {
    const reset = (when) => failed(`You’ve hit your usage limit. Try again ${when}.`).resetsAt;
    const today = new Date(reset('at 12:05 PM'));
    expect([today.getHours(), today.getMinutes()]).toEqual([12, 6]);
    expect(Math.abs(today - Date.now())).toBeLessThan(14 * 3_600_000);
    expect(reset('at Jan 2nd, 2031 7:30 PM')).toBe(new Date(2031, 0, 2, 19, 31).getTime());
    expect(reset('later')).toBeUndefined();
  });

  test('waiting for the network is an outage, unless the network comes back', () => {
    const waits = Array(2).fill({ type: 'error', message: 'Reconnecting... waiting for network (Connection failed)' });
    const down = play(codex, waits, { code: null });
    expect([down.graceMs, down.result]).toEqual([3000, { outcome: 'outage', message: 'Connection failed' }]);
    const back = play(codex, [...waits, ...captured('codex', 'basic').slice(0, 5)], { code: 1 });
    expect(back).toMatchObject({ graceMs: undefined, result: { outcome: 'failed' } });
  });

  test('a refused key ends it at the first retry notice, but a 429 that passes is no limit', () => {
    const refused = play(codex, captured('codex', '401').slice(0, 4), { code: null });
    expect(refused).toMatchObject({ graceMs: 0, result: { outcome: 'unusable' } });
    const passing = [...captured('codex', '429').slice(0, 5), ...captured('codex', 'basic').slice(-2)];
    expect(play(codex, passing).result.outcome).toBe('finished');
  });
});

test('cached tokens are counted apart, and thinking as output', () => {
  const step = {
    reason: 'stop',
    cost: 0,
    tokens: { input: 9, output: 5, reasoning: 2, cache: { read: 90, write: 1 } },
  };
  const lines = {
    codex: { type: 'turn.completed', usage: { input_tokens: 100, cached_input_tokens: 90, output_tokens: 7 } },
    gemini: { type: 'result', stats: { total_tokens: 107, input_tokens: 100, cached: 90, output_tokens: 5 } },
    // Its cost of 0 means that it knows no price.
    opencode: { type: 'step_finish', part: step },
  };
  for (const [name, line] of Object.entries(lines)) {
    expect(play(adapters[name], [line]).result.usage, name).toEqual({
      inputTokens: 10,
      cachedTokens: 90,
      outputTokens: 7,
    });
  }
});

const geminiError = (message) => ({ type: 'result', status: 'error', error: { message: `[API Error: ${message}]` } });

test.for([
  ['claude', { type: 'result', is_error: true, api_error: 'connection_failed' }, 1, 'outage'],
  ['gemini', 'Please set an Auth method', 41, 'unusable'],
  ['gemini', geminiError('API key not valid. Please pass a valid API key.'), 144, 'unusable'],
  ['gemini', geminiError('no such model'), 148, 'failed'],
  ['gemini', 'killed by a signal', 145, 'failed'],
  ['opencode', { type: 'error', error: { name: 'ProviderAuthError' } }, 1, 'unusable'],
  ['opencode', { type: 'error', error: { name: 'APIError', data: { isRetryable: true } } }, 1, 'outage'],
  ['cursor', 'Error: Authentication required.', 1, 'unusable'],
  ['cursor', "Error: You've hit your usage limit", 1, 'limited'],
  ['cursor', { type: 'result', is_error: true, result: '[unavailable] no connection' }, 1, 'outage'],
  ['cursor', 'Cannot use this model: 429', 1, 'failed'],
])('%s: %j with exit %i is %s', ([name, line, code, outcome]) => {
  expect(play(adapters[name], [line], { code }).result.outcome).toBe(outcome);
});

test("a reviewer's verdict is kept, however much comes before it", () => {
  const pieces = [...Array(10).fill('Reading. '.repeat(1000)), '\nCHANGES REQUESTED: mend it'];
  const lines = [
    ...pieces.map((content) => ({ type: 'message', role: 'assistant', content })),
    { type: 'result', status: 'success' },
  ];
  const { message } = play(gemini, lines, { role: 'reviewer' }).result;
  expect(message).toMatch(/\nCHANGES REQUESTED: mend it$/);
});

test('a session whose name could pass for a flag is not kept', () => {
  const { result } = play(copilot, [{ type: 'result', sessionId: '--yolo', exitCode: 0 }]);
  expect(result).toEqual({ outcome: 'finished' });
});

test('a result with no newline counts at once', () => {
  const played = play(claude, [{ type: 'result', result: 'done' }], { code: null });
  expect(played).toMatchObject({ graceMs: 3000, result: { outcome: 'finished', message: 'done' } });
});

test.for([
  ['Attempt 5 failed with status 429. Retrying with backoff... ApiError: slow down', 'limited'],
  ['Attempt 5 failed: Quota exceeded. Retrying after 30000ms...', 'limited'],
  ['Attempt 5 failed with status 503. Retrying with backoff... ApiError: busy', 'outage'],
])('Gemini is not left to retry after "%s"', ([notice, outcome]) => {
  expect(play(gemini, [], { stderr: notice, code: null })).toMatchObject({ graceMs: 3000, result: { outcome } });
});

test.for([
  ['an early retry', [], 'Attempt 4 failed with status 429. Retrying with backoff...'],
  ['a notice that is not on stderr', ['Attempt 5 failed with status 429. Retrying with backoff...']],
])('%s is no limit for Gemini', ([, lines, stderr]) => {
  expect(play(gemini, lines, { stderr }).result.outcome).toBe('failed');
});

test.for([
  ['claude', [{ type: 'result', subtype: 'error_max_turns', is_error: false }]],
  ['claude', [{ type: 'result', subtype: 'success', is_error: false, stop_reason: 'max_tokens' }]],
  [
    'opencode',
    [
      { type: 'step_start', sessionID: 's' },
      { type: 'step_finish', part: { reason: 'length' } },
    ],
  ],
  ...['Loop detected, stopping execution', 'Maximum session turns exceeded'].map((message) => [
    'gemini',
    [
      { type: 'error', message },
      { type: 'result', status: 'success' },
    ],
  ]),
])('a turn that was cut off has not finished, though its program exits with 0: %s %j', ([name, lines]) => {
  expect(play(adapters[name], lines).result.outcome).toBe('failed');
});
