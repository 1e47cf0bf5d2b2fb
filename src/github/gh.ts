// Calls of GitHub's API, all through the user's own `gh` and its login.

import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../errors.ts';
import { type Env, findProgram } from '../process/environment.ts';
import { runProcess } from '../process/run-process.ts';
import { mask } from '../secrets/mask.ts';
import { plainText } from '../text/plain-text.ts';
import { duration } from '../text/text.ts';

const TIMEOUT_MS = 30 * 60_000;
/** A limit on bursts lifts within about a minute. The hourly one is not waited for. */
const LONGEST_WAIT_MS = 120_000;
const MOST_TRIES = 4;
/** Whatever the user has set, `gh` prints plain text and asks nothing. */
const PLAIN = { GIT_TERMINAL_PROMPT: '0', GH_PROMPT_DISABLED: '1', GH_FORCE_TTY: '', CLICOLOR_FORCE: '0' };

export const AGAIN = 'Nothing is lost: the same command carries on.';

export interface Place {
  cwd: string;
  env: Env;
  signal?: AbortSignal;
}

/** Runs a program as the user would, with their settings and hooks. `complaint` is fit to be shown. */
export async function call({ cwd, env, signal }: Place, command: readonly [string, ...string[]], input?: string) {
  const output = { stdout: '', stderr: '' };
  const end = await runProcess({
    command,
    cwd,
    env: { ...env, ...PLAIN },
    input,
    signal,
    timeoutMs: TIMEOUT_MS,
    onOutput: (text, stream) => {
      output[stream] += text;
    },
  });
  signal?.throwIfAborted();
  const how = end.how === 'missing' ? end.message : end.how === 'exited' ? `exit ${end.code}` : 'timed out';
  return {
    ok: end.how === 'exited' && end.code === 0,
    stdout: output.stdout,
    complaint: (...streams: (keyof typeof output)[]) =>
      mask(plainText(streams.map((stream) => output[stream].slice(-8000)).join(''))).trim() || how,
  };
}

/** GitHub has turned down this one request. Others may still work. */
export class Declined extends Refusal {
  readonly status: number;

  constructor(status: number, message: string) {
    super(`GitHub answered: ${message}`, `Mend that. ${AGAIN}`);
    this.status = status;
  }
}

interface Reply {
  status: number;
  header(name: string): string | undefined;
  body: string;
}

interface Viewed {
  url: string;
  defaultBranchRef: { name: string };
  viewerPermission: string;
}

export interface Page<Node> {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: (Node | null)[];
}

/** The repository that `gh` means in this checkout: in a fork with an `upstream` remote, that one. */
export class GitHub {
  readonly url: string;
  /** OWNER/NAME. */
  readonly name: string;
  readonly defaultBranch: string;
  /** False only where GitHub says so. */
  readonly mayPush: boolean;
  readonly #place: Place;

  /** With `url`, it is that repository instead. */
  static async open(place: Place, url?: string): Promise<GitHub> {
    if (!findProgram('gh', place.env)) {
      throw new Refusal(
        "This needs GitHub's `gh`, which is not on the PATH.",
        'Install it from https://cli.github.com, and run `gh auth login`.',
      );
    }
    const fields = 'url,defaultBranchRef,viewerPermission';
    const viewed = await call(place, ['gh', 'repo', 'view', ...(url ? [url] : []), '--json', fields]);
    if (!viewed.ok) throw failureOf(viewed.complaint('stderr'));
    return new GitHub(place, JSON.parse(viewed.stdout));
  }

  private constructor(place: Place, { url, defaultBranchRef, viewerPermission }: Viewed) {
    this.#place = place;
    this.url = url;
    this.name = new URL(url).pathname.slice(1);
    this.defaultBranch = defaultBranchRef.name;
    this.mayPush = viewerPermission !== 'READ' && viewerPermission !== 'TRIAGE';
  }

  /** The caller names the shape that GitHub documents. `path` is below the repository, unless it begins with a slash. */
  async rest<T>(method: 'GET' | 'POST' | 'PATCH', path: string, fields?: object): Promise<T> {
    return this.#request(method, path.startsWith('/') ? path.slice(1) : `repos/${this.name}/${path}`, fields);
  }

  async graphql<T>(query: string, variables: object): Promise<T> {
    return (await this.#request<{ data: T }>('POST', 'graphql', { query, variables })).data;
  }

  async #request<T>(method: string, path: string, fields?: object): Promise<T> {
    const args = ['--hostname', new URL(this.url).host, '--include', '--method', method, path];
    const input = fields && JSON.stringify(fields);
    for (let tries = 1; ; tries++) {
      const result = await call(this.#place, ['gh', 'api', ...args, ...(input ? ['--input', '-'] : [])], input);
      const reply = replyIn(result.stdout);
      if (result.ok && reply) return JSON.parse(reply.body);
      const complaint = result.complaint('stderr').replace(/^gh: /, '');
      const waitMs = reply && isRateLimit(complaint) ? waitOf(reply) : undefined;
      if (waitMs === undefined || waitMs > LONGEST_WAIT_MS || tries === MOST_TRIES)
        throw failureOf(complaint, reply, waitMs);
      await sleep(waitMs, undefined, { signal: this.#place.signal });
    }
  }
}

/** The nodes of `first`, and of all the pages after it. */
export async function allNodes<Node>(first: Page<Node>, next: (after: string | null) => Promise<Page<Node>>) {
  const nodes = [...first.nodes];
  for (let page = first; page.pageInfo.hasNextPage; nodes.push(...page.nodes))
    page = await next(page.pageInfo.endCursor);
  return nodes.filter((node) => node !== null);
}

function replyIn(output: string): Reply | undefined {
  const [, status, head = '', body = ''] = /^HTTP\S+ (\d+)(.*?)\r?\n\r?\n(.*)/s.exec(output) ?? [];
  const header = (name: string) => new RegExp(`^${name}: (.*?)\r?$`, 'im').exec(head)?.[1];
  return status ? { status: Number(status), header, body } : undefined;
}

const isRateLimit = (complaint: string) => /rate limit|submitted too quickly|HTTP 429/i.test(complaint);

function waitOf({ header }: Reply): number {
  const after = header('retry-after');
  if (after) return Number(after) * 1000;
  if (header('x-ratelimit-remaining') !== '0') return 60_000;
  return Math.max(1000, Number(header('x-ratelimit-reset')) * 1000 - Date.now());
}

function failureOf(complaint: string, reply?: Reply, waitMs?: number): Refusal {
  if (isRateLimit(complaint)) {
    const when = waitMs ? `It lifts in ${duration(waitMs)}.` : 'It lifts within the hour.';
    return new Refusal(`GitHub's rate limit is reached: ${complaint}`, `${when} ${AGAIN}`);
  }
  if (/HTTP 401|gh auth login/.test(complaint))
    return new Refusal(`\`gh\` is not logged in to this repository's host: ${complaint}`, `Log in. ${AGAIN}`);
  if (!reply || reply.status >= 500) return new Refusal(`\`gh\` failed: ${complaint}`, `Mend that. ${AGAIN}`);
  // Of a request that fails validation, `gh` says only that.
  const details = reply.status === 422 ? `\n${mask(plainText(reply.body)).trim()}` : '';
  return new Declined(reply.status, complaint + details);
}
