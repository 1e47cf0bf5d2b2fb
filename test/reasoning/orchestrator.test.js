import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { until } from '../support/sandbox.js';
import { loadLibrary, refusing, scripted, wires } from './support.js';

const { InMemoryLessons, ModelError, ReActOrchestrator, Refusal } = loadLibrary();

const HARD = 'Analyze the market and recommend a strategy';
const add = (a, b) => ({ tool: 'add', args: { a, b } });

describe.each(wires)('on the %s wire', (wire) => {
  async function setUp(script, options) {
    const { env, requests } = await scripted(wire, script);
    const events = [];
    const orchestrator = new ReActOrchestrator({ model: 'm', env, onEvent: (event) => events.push(event), ...options })
      .registerTool('add', ({ a, b }) => ({ sum: a + b }), {
        description: 'Adds two numbers',
        paramSchema: z.object({ a: z.number().describe('The first'), b: z.number() }),
      })
      .registerTool('broken', () => Promise.reject(new Error('the disk is on fire')));
    return { orchestrator, requests, events };
  }

  test('System 1 calls a tool, sends back the observation and answers', async () => {
    const { orchestrator, requests, events } = await setUp([add(2, 3), { text: 'It is 5.' }]);
    const result = await orchestrator.execute('2 + 3 = ?');
    expect(result).toMatchObject({
      answer: 'It is 5.',
      mode: 'system1',
      iterations: 2,
      usage: { inputTokens: 200, outputTokens: 40 },
      history: [{ iteration: 1, action: 'add', params: { a: 2, b: 3 }, observation: '{"sum":5}' }, { action: null }],
    });
    expect(JSON.parse(orchestrator.exportHistory(result.history))).toEqual(result.history);
    expect(requests[0].body).toMatchObject({ model: 'm', temperature: 0.3, stream: true });
    expect(requests[0].headers.authorization ?? requests[0].headers['x-api-key']).toContain('made-up');
    expect(JSON.stringify(requests[0].body.tools)).toContain('The first');
    expect(requests[1].sent).toContain('{"sum":5}');
    expect(
      events
        .filter((event) => event.text !== '')
        .map(({ type }) => type)
        .join(' '),
    ).toBe('mode usage action observation delta usage answer');
  });

  test('System 2 plans, reflects on the third step, replans, and recalls its lesson', async () => {
    const reflection = 'Sums will not do.\nPLAN:\n1. Ask around\nLESSON: Markets are not sums.';
    const script = [
      { aside: '1. Add up\n2. Conclude' },
      add(1, 1),
      add(2, 2),
      add(3, 3),
      { aside: reflection },
      { text: 'Buy.' },
    ];
    const { orchestrator, requests } = await setUp(script, { memory: new InMemoryLessons() });
    const result = await orchestrator.execute(HARD);
    expect(result).toMatchObject({ answer: 'Buy.', mode: 'system2', iterations: 4, plan: ['Ask around'] });
    expect(result.history[2]).toMatchObject({ reflection: 'Sums will not do.', planStep: 1 });
    expect(requests[0].sent).toContain('- add: Adds two numbers');
    expect(requests[1].sent).toContain('Your plan:\n1. Add up\n2. Conclude');
    expect(requests[1].body.temperature).toBe(0.7);
    expect(requests[4].sent).toMatch(/Observation: {"sum":6}.*Reflect/s);
    expect(requests[5].sent).toMatch(/Your reflection: Sums will not do.*Your plan:\n1. Ask around/s);

    await orchestrator.execute('How big is this market?');
    expect(requests.at(-1).sent).toContain('Markets are not sums.');
    await orchestrator.execute('Hello');
    expect(requests.at(-1).sent).not.toContain('Markets are not sums.');
  });

  test('a stuck System 1 moves up with its history, and a failure then brings a reflection', async () => {
    const script = [
      { tool: 'broken' },
      { tool: 'nope' },
      { aside: '1. Add' },
      add('x', 1),
      { aside: 'Use numbers.' },
      { text: 'ok' },
    ];
    const { orchestrator, requests } = await setUp(script);
    expect(await orchestrator.execute('hello')).toMatchObject({ mode: 'system2', escalated: true, iterations: 4 });
    expect(requests[2].sent).toMatch(/the disk is on fire.*there is no tool nope/s);
    expect(requests[4].sent).toMatch(/bad arguments for add: a: .*The last step failed/s);
    expect(requests[5].sent).toContain('Use numbers.');
  });

  test('malformed, invalid and repeated calls are observations, and run nothing', async () => {
    const calls = [
      { tool: 'json', raw: '{"n": ' },
      { tool: 'json', args: { n: 'x' } },
      { tool: 'old', args: {} },
      { tool: 'json', args: { n: 1 }, times: 2 },
    ];
    const { orchestrator, requests } = await setUp([...calls, { text: 'ok' }], { maxIterationsSystem1: 9 });
    const fn = vi.fn(() => 'ran');
    orchestrator.registerTools([
      { name: 'json', fn, metadata: { paramSchema: { type: 'object', properties: { n: { type: 'integer' } } } } },
      { name: 'old', fn, metadata: { paramSchema: z3.object({ q: z3.string() }) } },
    ]);
    await orchestrator.execute('hello', { mode: 'system1' });
    expect(fn).toHaveBeenCalledTimes(1);
    expect(requests.at(-1).sent).toMatch(
      /not a JSON object: {"n":.*n: must be integer.*q: Required.*ran.*not run again/s,
    );
    expect(JSON.stringify(requests.at(-1).body)).toMatch(/"input":{}|"arguments":"{}"/);
  });

  test.each([
    ['system1', 5],
    ['system2', 15],
  ])('%s ends after %i steps', async (mode, iterations) => {
    const { orchestrator, requests } = await setUp(Array.from({ length: 20 }, (_, n) => add(n, n)));
    expect(await orchestrator.execute('hello', { mode })).toMatchObject({
      mode,
      iterations,
      maxIterationsReached: true,
    });
    expect(requests.at(-1).sent).toContain('No steps are left');
  });

  test('a 401 rejects at once with the history; a 429 is retried first', async () => {
    const denied = await setUp([add(1, 1), { status: 401, message: 'bad key' }]);
    const error = await denied.orchestrator.execute('hello').catch((reason) => reason);
    expect(error).toBeInstanceOf(ModelError);
    expect(error).toMatchObject({ status: 401, message: expect.stringContaining('bad key'), history: [{ ok: true }] });
    expect(denied.requests).toHaveLength(2);

    const { orchestrator } = await setUp([
      refusing(429, { 'retry-after': '90' }),
      { ...refusing(429), times: 1 },
      { text: 'ok' },
    ]);
    await expect(orchestrator.execute('hello')).rejects.toMatchObject({ status: 429, retryAfter: 90 });
    expect((await orchestrator.execute('hello')).answer).toBe('ok');
  });

  test('the time-out hangs up on a hung model, and gives the history so far', async () => {
    const { orchestrator, requests } = await setUp([add(1, 1), { hang: true }]);
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    const running = orchestrator.execute('hello');
    await until(() => requests[1]);
    const [expire] = timers.mock.calls.find(([, ms]) => ms === 30_000);
    expire();
    expect(await running).toMatchObject({ timedOut: true, answer: '', history: [{ action: 'add' }] });
    await requests[1].closed;
  });

  test("a hung tool is cancelled by its own time-out, and by the run's signal", async () => {
    const { orchestrator, requests } = await setUp([{ tool: 'slow' }, { tool: 'endless' }]);
    const [signals, stop] = [[], new AbortController()];
    const hang = (_, { signal }) => new Promise(() => signals.push(signal));
    orchestrator.registerTool('slow', hang, { timeout: 0.05 }).registerTool('endless', hang);
    const running = orchestrator.execute('hello', { signal: stop.signal });
    await until(() => signals[1]);
    stop.abort();
    expect(await running).toMatchObject({ aborted: true, history: [{ ok: false }, { action: 'endless', ok: false }] });
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
    expect(requests[1].sent).toContain('slow timed out after 0.05 s');
  });

  test('a long history is compacted, also when the service finds it too long', async () => {
    const pages = [1, 2, 3, 4].map((n) => ({ tool: 'page', args: { n } }));
    for (const [contextTokens, more] of [
      [1500, []],
      [9000, [{ status: 400, message: 'prompt is too long' }]],
    ]) {
      const { orchestrator, requests } = await setUp([...pages, ...more, { aside: 'Read some.' }, { text: 'ok' }], {
        contextTokens,
      });
      orchestrator.registerTool('page', ({ n }) => `page-${n} ${'x'.repeat(1000)}`);
      await orchestrator.execute('hello');
      expect(requests.at(-2).sent).toMatch(/page-1.*Summarize/s);
      expect(requests.at(-1).sent).toMatch(/hello.*Read some.*page-4/s);
      expect(requests.at(-1).sent).not.toContain('page-1');
    }
  });

  test('of many tools the best are offered, under names that a service takes', async () => {
    const { orchestrator, requests } = await setUp([], { maxTools: 2 });
    orchestrator.registerTool('天气.查询', () => '晴', { description: '查询城市天气' });
    await orchestrator.execute('今天北京天气如何？');
    expect(requests[0].tools).toEqual([expect.stringMatching(/^_[\w-]+$/), 'add']);
  });
});

test('a model of the AI SDK is used as it is, and an address alone gets the default name', async () => {
  const { address, requests } = await scripted('openai', []);
  const baseURL = `${address}/v1`;
  await new ReActOrchestrator({ model: createOpenAICompatible({ name: 'mine', baseURL })('own') }).execute('hello');
  await new ReActOrchestrator({ baseURL }).execute('hello');
  expect(requests.map(({ body, headers }) => [body.model, headers.authorization])).toEqual([
    ['own', undefined],
    ['qwen3.5-plus', undefined],
  ]);
});

test('without a model, or with bad settings, it refuses and sends nothing', async () => {
  const fetch = vi.spyOn(globalThis, 'fetch').mockRejectedValue(new Error('No request was expected'));
  onTestFinished(() => fetch.mockRestore());
  await expect(new ReActOrchestrator().execute('hello')).rejects.toThrow(/No model is configured/);
  await expect(new ReActOrchestrator({ model: 'openai/gpt-5' }).execute('hello')).rejects.toThrow(Refusal);
  await expect(new ReActOrchestrator({ apiKey: 'made-up' }).execute('hello')).rejects.toThrow(/No model is named/);
  await expect(new ReActOrchestrator().execute('hello', { mode: 'fast' })).rejects.toThrow(/Unknown mode/);
  expect(() => new ReActOrchestrator({ system1Timeout: '30' })).toThrow(/system1Timeout must be/);
  expect(fetch).not.toHaveBeenCalled();
});
