import { Refusal } from '../errors.ts';
import { type Env, expandVariables } from '../process/environment.ts';
import { sleptThrough } from '../process/signals.ts';
import { firstBytes } from '../text/plain-text.ts';
import { shorten } from '../text/text.ts';
import type { Notice } from './notices.ts';

// A webhook's URL is its password. No message here holds any part of it, nor the text of an error that might.

const DISCORD_LENGTH = 2000;
/** Past 4,096, ntfy turns a message into an attachment. */
const NTFY_BYTES = 4000;
/** Before each further try, unless the service names its own pause. */
const PAUSES_MS = [500, 3000];

export function webhookUrl(spelling: string, env: Env, name: string): URL {
  const address = expandVariables(spelling, env, name).trim();
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url;
  throw new Refusal(`${name} is not an http or https URL.`, 'Mend it, or the variable that it names.');
}

/** Gives the reason, if it was not delivered. A service that is busy or out of reach is tried again within the time. */
export async function callWebhook(
  url: URL,
  notice: Notice,
  message: string,
  timeoutMs: number,
): Promise<string | undefined> {
  const signal = AbortSignal.timeout(timeoutMs);
  for (let tries = 0; ; tries++) {
    const failure = await post(url, notice, message, signal);
    const pauseMs = PAUSES_MS[tries];
    if (!failure?.mayPass || pauseMs === undefined) return failure?.why;
    if (!(await sleptThrough(failure.retryAfterMs ?? pauseMs, signal))) return failure.why;
  }
}

interface Failure {
  why: string;
  mayPass: boolean;
  retryAfterMs?: number;
}

async function post(given: URL, notice: Notice, message: string, signal: AbortSignal): Promise<Failure | undefined> {
  const isNtfy = /(?:^|\.)ntfy\./.test(given.hostname) || given.hash === '#ntfy';
  const headers: Record<string, string> = { 'content-type': isNtfy ? 'text/plain; charset=utf-8' : 'application/json' };
  try {
    const url = Object.assign(new URL(given), { username: '', password: '' });
    if (given.username || given.password) {
      const pair = decodeURIComponent(`${given.username}:${given.password}`);
      headers.authorization = `Basic ${Buffer.from(pair).toString('base64')}`;
    }
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body: isNtfy ? firstBytes(message, NTFY_BYTES) : JSON.stringify(bodyOf(notice, message)),
      redirect: 'manual',
      signal,
    });
    await response.body?.cancel();
    if (response.ok) return undefined;
    const seconds = /^\d{1,5}(?:\.\d+)?$/.exec(response.headers.get('retry-after') ?? '')?.[0];
    return {
      why: `it answered with HTTP ${response.status}`,
      mayPass: response.status === 429 || response.status >= 500,
      retryAfterMs: seconds === undefined ? undefined : 1000 * Number(seconds),
    };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    if (name === 'TimeoutError') return { why: 'it ran out of time', mayPass: false };
    return { why: `it could not be reached${cause?.code ? ` (${cause.code})` : ''}`, mayPass: true };
  }
}

/** Slack reads `text` and Discord `content`. In neither may an agent's words ping a channel. */
function bodyOf({ event, goal, tasks, questions, state }: Notice, message: string) {
  return {
    text: message.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    content: shorten(message, DISCORD_LENGTH),
    allowed_mentions: { parse: [] },
    event,
    goal,
    tasks,
    questions,
    state,
  };
}
