import { createRequire } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runRequest } from '../../src/agents/cursor-sdk/run-request.ts';

const require = createRequire(import.meta.url);
const sdk = require.resolve('./support/fake-cursor-sdk.cjs');

/** Gives a function that takes a turn. Each `send` throws, or ends as, the next of `steps`, which it removes. */
function sdkThat(steps) {
  async function send() {
    const { throws, ends } = steps.shift();
    if (throws) throw Object.assign(new Error('scripted error'), throws);
    return { stream: () => [], wait: async () => ({ status: 'finished', ...ends }), cancel: async () => {} };
  }
  const spy = vi.spyOn(require(sdk).Agent, 'create').mockResolvedValue({ send, close() {} });
  onTestFinished(() => spy.mockRestore());
  return () => runRequest({ sdk, model: 'm', place: { kind: 'local' } }, new AbortController().signal, () => {});
}

test.for([
  [{ throws: { name: 'AuthenticationError' } }, { outcome: 'unusable' }],
  [{ throws: { name: 'ConfigurationError', status: 400 } }, { outcome: 'unusable' }],
  [{ throws: { name: 'RateLimitError', retryAfterMs: 3e6 } }, { outcome: 'limited', resetsAt: expect.any(Number) }],
  [{ throws: { name: 'NetworkError' } }, { outcome: 'outage' }],
  [{ ends: { status: 'error', error: { code: 'PRO_USER_USAGE_LIMIT' } } }, { outcome: 'limited' }],
  [{ ends: { status: 'error', error: { message: '429 RateLimitError' } } }, { outcome: 'failed' }],
])('%j gives %j', async ([step, expected]) => {
  expect(await sdkThat([step])()).toMatchObject(expected);
});

test('a short rate limit is sat out, but not for ever', async () => {
  const limit = { throws: { name: 'RateLimitError', retryAfterMs: 1 } };
  const steps = [limit, limit, {}, ...Array(9).fill(limit)];
  const takeTurn = sdkThat(steps);
  expect(await takeTurn()).toMatchObject({ outcome: 'finished' });
  expect(await takeTurn()).toMatchObject({ outcome: 'limited' });
  expect(steps).toHaveLength(9 - 4);
});
