import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Env } from '../process/environment.ts';
import { commandOf } from './git.ts';
import { readUntil } from './read-until.ts';

export interface Request {
  /** Of a command that takes requests on stdin. */
  args: readonly string[];
  text: string;
  /** What git prints last in answer to `text`. */
  end: string;
  maxBytes?: number;
}

/** `update-ref` dates every entry of the reflog by its first, and any git keeps packs open that were since deleted. */
const LIFE_MS = 60_000;

type Git = ChildProcessByStdio<Writable, Readable, null>;

/**
 * Git processes that stay up and take one request after another. Starting git costs far more than most of what a task
 * asks of it, and these spare a run two calls in five. Each ends with its input, so none can outlive this process.
 */
export class StandingGits {
  readonly #options: { cwd: string; env: Env };
  readonly #byArgs = new Map<string, { inTurn: LimitFunction; git?: Git; startedAt: number }>();

  constructor(cwd: string, env: Env) {
    this.#options = { cwd, env };
  }

  /** Gives undefined if git gave up or was ended. The caller then makes an ordinary call, which says why. */
  ask({ args, text, end, maxBytes = 1 << 28 }: Request): Promise<string | undefined> {
    const standing = this.#byArgs.get(args.join(' ')) ?? { inTurn: pLimit(1), startedAt: 0 };
    this.#byArgs.set(args.join(' '), standing);
    return standing.inTurn(async () => {
      if (!standing.git || Date.now() - standing.startedAt > LIFE_MS) {
        standing.git?.stdin.end();
        standing.git = this.#start(args);
        standing.startedAt = Date.now();
      }
      if (!standing.git) return undefined;
      standing.git.stdin.write(text);
      const { bytes, after } = await readUntil(standing.git.stdout, end, { maxBytes });
      if (after !== undefined) return bytes.toString();
      standing.git = undefined;
      return undefined;
    });
  }

  async close(): Promise<void> {
    const closing = [...this.#byArgs.values()].map((standing) =>
      standing.inTurn(async () => {
        const { git } = standing;
        if (git && git.exitCode === null && git.signalCode === null)
          await new Promise((resolve) => git.on('exit', resolve).stdin.end());
      }),
    );
    await Promise.all(closing);
  }

  #start(ownArgs: readonly string[]): Git | undefined {
    const { cwd } = this.#options;
    const { args, env } = commandOf(ownArgs, this.#options.env);
    // In a group of its own, Ctrl-C cannot cut it short while it saves work.
    const git = spawn('git', args, { cwd, env, stdio: ['pipe', 'pipe', 'ignore'], detached: true });
    git.on('error', () => {}).stdin?.on('error', () => {});
    return git.pid === undefined ? undefined : git;
  }
}
