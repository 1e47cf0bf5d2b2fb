import { expect, onTestFinished, test, vi } from 'vitest';
import { loadLibrary, scripted } from './support.js';

const { ReActOrchestrator } = loadLibrary();

const look = { tool: 'look', args: {} };
const execute = (options, mode) =>
  new ReActOrchestrator({ model: 'm', ...options }).registerTool('look', () => 'seen').execute('hello', { mode });

test("OpenAI's own service gets Responses, with nothing stored there and no strict tools", async () => {
  const { address, requests } = await scripted('openai', [look, { text: 'ok' }]);
  const { fetch } = globalThis;
  const spy = vi
    .spyOn(globalThis, 'fetch')
    .mockImplementation((url, init) => fetch(address + new URL(url).pathname, init));
  onTestFinished(() => spy.mockRestore());
  expect((await execute({ model: 'gpt-5.6', env: { OPENAI_API_KEY: 'made-up' } })).answer).toBe('ok');
  expect(spy.mock.calls.map(([url]) => url)).toEqual(Array(2).fill('https://api.openai.com/v1/responses'));
  expect(requests[1].body).toMatchObject({
    store: false,
    include: ['reasoning.encrypted_content'],
    tools: [{ name: 'look', strict: false }],
    input: [{}, {}, { type: 'function_call' }, { type: 'function_call_output', output: 'seen' }],
  });
  expect(requests[1].body).not.toHaveProperty('temperature');
});

test('another server gets Chat Completions until it asks for Responses', async () => {
  const refusal = { status: 404, message: 'This model is only supported in v1/responses.' };
  const { env, requests } = await scripted('openai', [refusal, look]);
  await execute({ env });
  expect(requests.map(({ route }) => route)).toEqual(['/v1/chat/completions', '/v1/responses', '/v1/responses']);
});

test("Anthropic is asked to cache the instructions and each step's history, but no side question", async () => {
  const { env, requests } = await scripted('anthropic', [{ aside: '1. Look' }, look]);
  await execute({ env }, 'system2');
  const marked = ({ body }) =>
    [...body.system, ...body.messages.flatMap(({ content }) => content)].map((block) => Boolean(block.cache_control));
  expect(requests.map(marked)).toEqual([
    [false, false],
    [true, true],
    [true, false, false, true],
  ]);
});

test("an unknown model's replies may be long, unless its server or the user says otherwise", async () => {
  const limits = async (script, options) => {
    const { env, requests } = await scripted('anthropic', script);
    await execute({ env, ...options });
    return requests.map(({ body }) => body.max_tokens);
  };
  const refusal = { status: 400, message: 'Invalid max_tokens value: at most 8192', times: 2 };
  expect(await limits([refusal, look])).toEqual([32_000, 16_000, 8000, 8000]);
  expect(await limits([], { model: 'claude-haiku-4-5' })).toEqual([64_000]);
  expect(await limits([], { maxOutputTokens: 500 })).toEqual([500]);
});
