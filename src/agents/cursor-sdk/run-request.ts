import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentEvent } from '../../engine/agent.ts';
import { unlessAborted } from '../../reasoning/deadline.ts';
import { Chunks } from '../chunks.ts';
import { failure, type Trouble, troubleOfStatus } from '../trouble.ts';
import type { SdkRequest, SdkResult } from './launch.ts';
import { readMessages } from './messages.ts';
import type { Sdk, SdkAgent, SdkError } from './sdk.ts';

/** Cursor limits requests by the minute. A wait up to that long happens here; a longer one ends the turn as limited. */
const LONGEST_PAUSE_MS = 60_000;
const MOST_PAUSES = 3;

const CURSOR = { title: "Cursor's SDK", login: 'Set CURSOR_API_KEY to a valid key.' };

/** By an error's class or its code. */
const TROUBLES: readonly [Trouble, RegExp][] = [
  ['login', /^(AuthenticationError|unauthenticated|UNAUTHORIZED|NOT_LOGGED_IN|AUTH_TOKEN_\w+|BAD_(USER_)?API_KEY)$/],
  ['limit', /^(RateLimitError|resource_exhausted)$|RATE_LIMIT|USAGE_LIMIT/i],
  ['outage', /^(NetworkError|unavailable|connection_stalled)$/],
];
const MISCONFIGURED =
  /^(Configuration|IntegrationNotConnected|FeatureUnavailable)Error$|^(BAD_MODEL_NAME|MODEL_BLOCKED)$/;

/** One run of one agent, through the SDK. */
export async function runRequest(
  request: SdkRequest,
  signal: AbortSignal,
  emit: (event: AgentEvent) => void,
): Promise<SdkResult> {
  const chunks = new Chunks(emit);
  const messages = readMessages(chunks, request.model);
  let agent: SdkAgent | undefined;
  let cancel = async () => {};
  let sdk: Sdk;
  try {
    sdk = createRequire(request.sdk)(request.sdk);
  } catch (error) {
    return { outcome: 'unusable', message: `@cursor/sdk could not be loaded from ${request.sdk}: ${error}` };
  }

  try {
    const opened = await retryingRateLimit(() => open(sdk, request), chunks, signal);
    agent = opened;
    // An abort does not interrupt `send`: the run that it starts can be cancelled only once it has returned.
    const sent = await retryingRateLimit(() => opened.send(request.prompt), chunks, signal);
    cancel = () => retryingRateLimit(() => sent.cancel(), chunks);
    // The SDK's stream does not heed an abort either.
    const { status, result, error, usage, git } = await unlessAborted(signal, async () => {
      for await (const message of sent.stream()) messages.read(message);
      return sent.wait();
    });
    const common = { usage: messages.usage(usage), branch: git?.branches?.find(({ branch }) => branch)?.branch };
    if (status !== 'finished') {
      // The SDK also reports an error when it has only lost sight of a run, which may be going on.
      await cancel().catch(() => {});
      return { ...resultOf(error ?? { message: result || `Cursor's run ended as "${status}".` }, request), ...common };
    }
    const session = request.place.kind === 'local' ? opened.agentId : undefined;
    return { outcome: 'finished', message: result ?? chunks.lastText, session, ...common };
  } catch (error) {
    await cancel().catch((why) =>
      chunks.emit({ type: 'output', text: `Cursor's run could not be cancelled: ${why}\n` }),
    );
    const end: SdkResult = signal.aborted
      ? { outcome: 'failed', message: "Cursor's agent was stopped." }
      : resultOf(error instanceof Error ? error : { message: String(error) }, request);
    return { ...end, usage: messages.usage() };
  } finally {
    chunks.flush();
    agent?.close();
  }
}

async function open(sdk: Sdk, { name, model, place }: SdkRequest): Promise<SdkAgent> {
  // Left to itself, the SDK prefers another variable.
  const apiKey = process.env.CURSOR_API_KEY;
  if (place.kind === 'cloud') {
    const cloud = { repos: [{ url: place.url, startingRef: place.startingRef }], autoCreatePR: false };
    return sdk.Agent.create({ apiKey, name, cloud, ...(model && { model: { id: model } }) });
  }
  const { JsonlLocalAgentStore: Store } = sdk;
  const local = {
    cwd: process.cwd(),
    settingSources: ['project'],
    // The default store needs node:sqlite, which Node 20 lacks.
    ...(Store && place.store && { store: new Store(place.store) }),
    ...(place.sandbox && { sandboxOptions: { enabled: true } }),
  };
  const options = { apiKey, name, local, model: { id: model ?? (await defaultModel(sdk, apiKey)) } };
  return place.resume ? sdk.Agent.resume(place.resume, options) : sdk.Agent.create(options);
}

/** A local agent must be given a model: Cursor's own choice if the account offers that, or else the first. */
async function defaultModel(sdk: Sdk, apiKey: string | undefined): Promise<string | undefined> {
  const models = await sdk.Cursor.models.list({ apiKey });
  return (models.find(({ id }) => id === 'default' || id === 'auto') ?? models[0])?.id;
}

/** The SDK does not retry a request that met the rate limit. */
async function retryingRateLimit<T>(call: () => Promise<T>, chunks: Chunks, signal?: AbortSignal): Promise<T> {
  for (let pauses = 0; ; pauses++) {
    signal?.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      const { name, retryAfterMs = 1000 * 2 ** pauses }: SdkError = Object(error);
      if (name !== 'RateLimitError' || pauses === MOST_PAUSES || retryAfterMs > LONGEST_PAUSE_MS) throw error;
      chunks.emit({ type: 'output', text: `Cursor's rate limit: trying again in ${retryAfterMs} ms.\n` });
      await sleep(retryAfterMs, undefined, { signal });
    }
  }
}

function resultOf({ name = '', code = '', status, message, retryAfterMs }: SdkError, { place }: SdkRequest): SdkResult {
  const is = (kind: RegExp) => kind.test(name) || kind.test(code);
  const trouble = troubleOfStatus(status) ?? TROUBLES.find(([, kind]) => is(kind))?.[0];
  // A 409 is temporary, and failing to resume a conversation does not mean that a new one would fail.
  const isPermanent = status !== 409 && !(place.kind === 'local' && place.resume);
  if (!trouble && isPermanent && is(MISCONFIGURED))
    return { outcome: 'unusable', message: `Cursor refused: ${message}` };
  return failure(CURSOR, trouble, message, retryAfterMs && Date.now() + retryAfterMs);
}
