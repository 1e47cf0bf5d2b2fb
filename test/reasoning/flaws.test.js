import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { holdsCall } from '../../src/reasoning/flaws.ts';
import { loadLibrary, scripted, wires } from './support.js';

const { ReActOrchestrator } = loadLibrary();

const page = (n) => ({ tool: 'page', args: { n } });
const TOO_LONG = { status: 400, message: 'request (9000 tokens) exceeds the available context size (4096 tokens)' };

async function execute(wire, script, { text = ({ n }) => `page-${n}`, mode, ...options } = {}) {
  const { env, requests } = await scripted(wire, script);
  const tool = vi.fn(text);
  const orchestrator = new ReActOrchestrator({ model: 'm', env, ...options }).registerTool('page', tool);
  const result = await orchestrator.execute('hello', { mode }).catch((error) => error);
  return { result, requests, tool };
}

describe.each(wires)('on the %s wire', (wire) => {
  describe.each([
    ['an empty reply', { text: ' ' }, /was empty/, /an empty reply/],
    ['an answer that is cut off', { text: 'It is', end: 'cut' }, /was cut off/, /was cut off/],
    ['a call in a reply that is cut off', { ...page(1), end: 'cut' }, /none of its calls ran/, /was cut off/],
    ['a filtered reply', { text: 'It is', end: 'filtered' }, /withheld/, /content filter/],
    ['a call that is no JSON', { tool: 'page', raw: '{"n' }, /not a JSON object/, /malformed/],
    ['a call of no tool', { tool: 'nope' }, /there is no tool/, /malformed/],
    ['a call written as text', { text: '<tool_call>{"name": "page"' }, /could not be read/, /malformed/],
    [
      'a call that the server cannot read',
      { status: 400, message: 'Failed to call a function' },
      /be read/,
      /malformed/,
    ],
  ])('%s', (_, step, advice, reason) => {
    test('is tried again, with advice', async () => {
      const { result, requests, tool } = await execute(wire, [step, { text: 'Whole.' }]);
      expect(result).toMatchObject({ answer: 'Whole.', history: [{ ok: false }, { ok: true }] });
      expect(requests[1].sent).toMatch(advice);
      expect(tool).not.toHaveBeenCalled();
    });

    test('ends the run at the fifth time in a row', async () => {
      const { result } = await execute(wire, [{ ...step, times: 9 }]);
      expect(result).toMatchObject({ answer: '', iterations: 5, gaveUp: expect.stringMatching(reason) });
    });
  });

  test('a stream that stops early is an error, and no answer', async () => {
    const { result } = await execute(wire, [{ text: 'It is', end: 'dropped' }]);
    expect(result).toMatchObject({ name: 'ModelError', status: undefined });
  });
});

test.each([
  ['one call', [page(1)], undefined],
  ['two calls in turn', [page(1), page(2)], undefined],
  ['two calls that fail in turn', [page(1), page(2)], () => Promise.reject(new Error('no such page'))],
])('a loop of %s is given up', async (_, calls, text) => {
  const { result } = await execute('openai', Array(20).fill(calls).flat(), { text });
  expect(result.gaveUp).toMatch(/repeated a call/);
  expect(result.iterations).toBeLessThan(10);
});

test('a model in a rut reflects twice, and no more', async () => {
  const { requests } = await execute('openai', [{ text: '', times: 9 }], { mode: 'system2' });
  expect(requests.filter(({ sent }) => sent.includes('Reflect in a few'))).toHaveLength(2);
});

test('a model that does something of use between its mistakes goes on', async () => {
  const script = [1, 2, 3].flatMap((n) => [{ text: '', times: 3 }, page(n)]);
  expect((await execute('openai', [...script, { text: 'ok' }])).result.answer).toBe('ok');
});

describe('a full context', () => {
  const text = ({ n }) => `page-${n} ${'x'.repeat(9000)}`;

  test.each([
    ['as a status', TOO_LONG],
    ['inside the stream', { streamError: 'Context size has been exceeded.' }],
  ])('that is reported %s shortens even the latest result', async (_, refusal) => {
    const { result, requests } = await execute('openai', [page(1), refusal, { text: 'ok' }], { text });
    expect(result.answer).toBe('ok');
    expect(requests.at(-1).sent).toMatch(/page-1 x{100,1000}\n.*left out/);
  });

  test('keeps the earlier steps when their summary is empty', async () => {
    const { requests } = await execute('openai', [page(1), page(2), TOO_LONG, { aside: ' ' }], { text });
    expect(requests.at(-1).sent).toMatch(/A summary.*page-1.*page-2/s);
  });

  test('that leaves no room for a reply is compacted', async () => {
    const script = [page(1), page(2), { text: 'It', end: 'cut', times: 2 }, { aside: 'Read two.' }];
    const { requests } = await execute('openai', script, { text, mode: 'system1' });
    expect(requests.at(-1).sent).toContain('Read two.');
    expect(requests.at(-1).sent).not.toContain('page-1');
  });

  test('that nothing can mend is an error', async () => {
    const { result } = await execute('openai', [page(1), { ...TOO_LONG, times: 50 }], { text });
    expect(result).toMatchObject({ name: 'ModelError', isTooLong: true });
  });
});

test('the unfinished line of a plan is dropped', async () => {
  const { result } = await execute('openai', [{ aside: '1. Read\n2. Delete all', end: 'cut' }], { mode: 'system2' });
  expect(result.plan).toEqual(['Read']);
});

test('System 1 moves up when half its time is gone', async () => {
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now');
  onTestFinished(() => clock.mockRestore());
  const text = () => void clock.mockImplementation(() => now() + 16_000);
  const { result } = await execute('openai', [page(1), { text: 'ok' }], { text });
  expect(result).toMatchObject({ answer: 'ok', mode: 'system2', escalated: true });
});

test.each([
  ['{"name": "read", "arguments": {"path": "a"}}', true],
  ['I will look.\n```json\n[{\n  "name": "read",\n  "parameters": {}\n}]\n```', true],
  ['Let me see.\r\n<function=read>\r\n<parameter=path>a', true],
  ['<read_response>[{"name": "read_response"}]</read_response>', true],
  ['Action: read {"path":"a"}', true],
  ['{"name": "shop", "arguments": []}', false],
  ['Qwen wraps calls in <tool_call> tags:\n```\n<tool_call>\n</tool_call>\n```', false],
])('holdsCall(%j) is %s', (text, expected) => {
  expect(holdsCall(text, ['read', 'search'])).toBe(expected);
});
