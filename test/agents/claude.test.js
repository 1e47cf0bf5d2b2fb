import { expect, test } from 'vitest';
import { claude } from '../../src/agents/claude.ts';
import { captured, play } from './turn.js';

const stream = (name) => captured('claude', name);
const model = 'claude-opus-5-6';
const used = (inputTokens, outputTokens, costUsd) => ({ inputTokens, cachedTokens: 0, outputTokens, costUsd, model });

test.for([
  ['basic', 'finished', /^done$/, used(400, 80, 0.0032)],
  ['permission-denied', 'finished', /^done$/, used(400, 80, 0.0032)],
  ['resume', 'finished', /^done$/, used(500, 100, 0.004)],
  ['hooks', 'finished', /^done 3$/, used(800, 160, expect.closeTo(0.0064, 8))],
  ['stop-cap', 'finished', /^$/, used(900, 180, expect.closeTo(0.0072, 8))],
  ['max-turns', 'failed', /maximum number of turns/, used(100, 20, 0.0008)],
  ['500', 'outage', /500 internal error/, used(0, 0, 0)],
  ['429', 'limited', /rate limited/, used(0, 0, 0)],
  ['usage-limit', 'limited', /usage limit reached/, used(0, 0, 0)],
  ['401', 'unusable', /not logged in.*invalid api key/, used(0, 0, 0)],
  ['no-credit', 'unusable', /out of credit.*balance is too low/, used(0, 0, 0)],
])('the captured stream %s is %s', ([name, outcome, message, usage]) => {
  const { result } = play(claude, stream(name));
  expect(result).toMatchObject({ outcome, usage });
  expect(result.message ?? '').toMatch(message);
});

test('tool calls, their results and running totals are reported', () => {
  const { events } = play(claude, stream('basic'));
  expect(events.filter(({ type }) => type !== 'usage' && type !== 'output')).toMatchObject([
    { type: 'tool-call', id: 'toolu_6_1', name: 'Write', detail: '/repo/a.txt' },
    { type: 'tool-result', id: 'toolu_6_1', ok: true },
    { type: 'tool-call', name: 'Bash', detail: 'echo ran > b.txt; cat a.txt' },
    { type: 'tool-result', ok: true, output: 'hi' },
    { type: 'tool-call', name: 'Bash' },
    { type: 'tool-result', ok: false, output: 'Exit code 3\noops' },
    { type: 'text', text: 'done' },
  ]);
  expect(events.flatMap((event) => event.usage?.inputTokens ?? [])).toEqual([100, 200, 300, 400, 400]);
});

test('each stray, unknown, broken or endless line is kept as output', () => {
  const odd = ['a warning', '', 'null', '{"type":', { type: 'new' }, { type: 'assistant', message: 7 }];
  const { events, result } = play(claude, [...odd, 'x'.repeat(9_000_000), { type: 'result', result: 'fine' }]);
  expect(result).toMatchObject({ outcome: 'finished', message: 'fine' });
  expect(events.map((event) => event.type)).toEqual([...Array(7).fill('output'), 'usage']);
  expect(events[0].text).toBe('a warning\n');
  expect(events[6].text.length).toBeLessThan(17_000);
});

test('words about limits and keys decide nothing', () => {
  const said = 'API Error: 429 rate_limit, 401 authentication_failed, Credit balance is too low';
  expect(play(claude, [{ type: 'result', is_error: false, result: said }]).result.outcome).toBe('finished');
  expect(play(claude, [said, { type: 'result', is_error: true, result: said }]).result.outcome).toBe('failed');
});

test('a message in several lines is counted once, with cached tokens apart', () => {
  const usage = { input_tokens: 1, cache_creation_input_tokens: 10, cache_read_input_tokens: 100, output_tokens: 5 };
  const line = { type: 'assistant', message: { id: 'm', usage, content: [{ type: 'thinking' }] } };
  expect(play(claude, [line, line]).result.usage).toEqual({
    inputTokens: 11,
    cachedTokens: 100,
    outputTokens: 5,
  });
});

test.for([
  ['reported', used(400, 80, 0.0032), used(100, 20, expect.closeTo(0.0008, 8))],
  ['estimated', { ...used(400, 80, 0.001), estimated: true }, used(100, 20)],
  ['not restored', used(450, 90, 0.0036), used(500, 100, 0.004)],
])('a resumed turn has its own usage, where the earlier cost was %s', ([, usage, own]) => {
  const { result } = play(claude, stream('resume'), { resume: { session: 's', usage } });
  expect(result.usage).toEqual(own);
});

test('a rate limit event gives a limit its time, and is no limit by itself', () => {
  const event = (status, resetsAt) => ({ type: 'rate_limit_event', rate_limit_info: { status, resetsAt } });
  const refused = { type: 'result', is_error: true, api_error_status: 429, result: 'No more.' };
  const limited = { outcome: 'limited', resetsAt: 1_900_000_000_000 };
  expect(play(claude, [event('rejected', 1_900_000_000), refused]).result).toMatchObject(limited);
  expect(play(claude, [event('rejected', 1_900_000_000_000), refused]).result).toMatchObject(limited);
  expect(play(claude, [event('allowed_warning', 1_900_000_000), refused]).result).not.toHaveProperty('resetsAt');
  expect(play(claude, [event('rejected', 1), { type: 'result' }]).result.outcome).toBe('finished');
});

test('a retry after a 429 that then succeeds is no limit', () => {
  const { result } = play(claude, [...stream('429').slice(0, 2), ...stream('basic').slice(-2)]);
  expect(result.outcome).toBe('finished');
});
