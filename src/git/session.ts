// Starting git takes longer than most of what a landing asks of it. So the commands that can read one request after
// another are kept running.

import { type ChildProcessWithoutNullStreams as Child, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import pLimit from 'p-limit';
import type { Env } from '../process/environment.ts';

const IDLE_MS = 5000;

export class Session {
  readonly #start: () => Child;
  readonly #inTurn = pLimit(1);
  #child: Child | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(args: readonly string[], cwd: string, env: Env) {
    // It ends with its input, so it needs no mark by which to be found after a kill.
    const own = Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('TILLGREEN_MARK')));
    this.#start = () => spawn('git', args, { cwd, env: own, detached: true });
  }

  /**
   * What git prints for `request` before `end`, cut at `maxBytes`. Undefined if git has ended instead, as it does at any
   * error. A call of its own then gives the reason.
   */
  ask(request: string, end: string, maxBytes = Number.POSITIVE_INFINITY): Promise<string | undefined> {
    // On Windows it would keep its folder from being moved or deleted.
    if (process.platform === 'win32') return Promise.resolve(undefined);
    return this.#inTurn(async () => {
      clearTimeout(this.#idle);
      const child = this.#child ?? this.#open();
      if (child.pid === undefined) return undefined;
      const handles = [child, ...([child.stdin, child.stdout, child.stderr] as Socket[])];
      for (const handle of handles) handle.ref();
      child.stdin.write(request);
      const answer = await readUntil(child, end, maxBytes);
      for (const handle of handles) handle.unref();
      if (answer === undefined) this.#child = undefined;
      this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
      return answer;
    });
  }

  /** The next request goes to a new process, which remembers nothing. */
  close(): void {
    this.#child?.stdin.end();
    this.#child = undefined;
  }

  #open(): Child {
    const child = this.#start().on('error', () => {});
    if (child.pid === undefined) return child;
    child.stdin.on('error', () => {});
    child.stderr.resume();
    this.#child = child.on('exit', () => {
      if (this.#child === child) this.#child = undefined;
    });
    return child;
  }
}

function readUntil({ stdout }: Child, end: string, maxBytes: number): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let [size, last] = [0, ''];
  return new Promise((resolve) => {
    const finish = (answer?: string) => {
      stdout.off('data', onData).off('close', onClose);
      resolve(answer);
    };
    const onClose = () => finish();
    const onData = (chunk: Buffer) => {
      if (size < maxBytes) chunks.push(chunk);
      size += chunk.length;
      last = (last + chunk.subarray(-end.length).toString('latin1')).slice(-end.length);
      if (last === end) finish(Buffer.concat(chunks, Math.min(size - end.length, maxBytes)).toString());
    };
    if (stdout.closed) onClose();
    else stdout.on('data', onData).on('close', onClose);
  });
}
