import { createRequire } from 'node:module';
import { startModelServer } from '../real/support/model-server/server.js';

export const wires = ['openai', 'responses', 'anthropic'];

/** A scripted model, with the variables that lead to it and all that it was sent. */
export async function scripted(wire, script) {
  const requests = [];
  const record = (request, { headers, response }) => {
    const closed = new Promise((resolve) => response.on('close', resolve));
    requests.push({
      ...request,
      headers,
      closed,
      sent: strings([request.body.system, request.body.messages, request.body.input]).join('\n'),
    });
  };
  const address = await startModelServer(script, record, { noChat: wire === 'responses' });
  const env =
    wire !== 'anthropic'
      ? { OPENAI_BASE_URL: `${address}/v1`, OPENAI_API_KEY: 'made-up' }
      : { ANTHROPIC_BASE_URL: address, ANTHROPIC_API_KEY: 'made-up' };
  return { address, env, requests };
}

const strings = (value) => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(strings));

/** An HTTP error for a request and both its retries, which then come at once. */
export const refusing = (status, headers) => ({ status, times: 3, headers: { 'retry-after-ms': '0', ...headers } });

/** The built library. A developer's own keys and endpoints are removed before it loads. */
export function loadLibrary() {
  for (const name of Object.keys(process.env))
    if (/^(OPENAI|ANTHROPIC|AI_GATEWAY)_/.test(name)) delete process.env[name];
  // Node's own loader, because Vitest's would first transform the whole bundled SDK.
  return createRequire(import.meta.url)('tillgreen/reasoning');
}
