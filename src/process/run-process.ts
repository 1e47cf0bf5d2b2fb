import { type ChildProcess, type SpawnOptions, type StdioOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, existsSync, constants as modes } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import spawnProgram from 'cross-spawn';
import { quietly } from '../files/files.ts';
import { Timeout } from './awake.ts';
import { type Argv, type Confinement, confinementAt, type Needs } from './confinement.ts';
import { type Env, findProgram } from './environment.ts';
import { record } from './ledger.ts';
import { ProcessTree } from './process-tree.ts';
import { withStdio } from './stdio.ts';

export interface ProcessOptions {
  /** A string runs in a shell. A list runs directly, looked up on the PATH of `env`. */
  command: string | Argv;
  /** By default the one that npm scripts use. */
  shell?: string | undefined;
  cwd: string;
  /** The whole environment. */
  env: Env;
  /** All that it can read from stdin. A stream is passed on as it comes. */
  input?: string | Readable | undefined;
  signal?: AbortSignal | undefined;
  timeoutMs?: number | undefined;
  /** For one that starts in a workspace, and so in its sandbox. */
  needs?: Needs | undefined;
  /** It has permissions that only the sandbox makes safe, so it must not start if that has stopped working. */
  onlyInSandbox?: boolean;
  onStart?(pid: number): void;
  onOutput?(text: string, stream: 'stdout' | 'stderr'): void;
}

export type ProcessEnd =
  /** The code is 128 + n after signal n. */
  | { how: 'exited'; code: number }
  | { how: 'timeout' }
  | { how: 'aborted' }
  /** It could not be started. */
  | { how: 'missing'; message: string };

/** For a filter that the command left behind, as in `> >(tee log)`, to pass on what it holds. */
const FLUSH_MS = 100;
/** For the pipes to close once the tree is gone. Only a process that escaped the tree keeps them open. */
const DRAIN_MS = 500;
/** Listing processes would add much to a command this quick. `supervised` ends its leftovers later. */
const QUICK_MS = 1000;
/** How a sandbox says that it did not start its command. */
const SANDBOX_ERROR = /^(?:bwrap|sandbox-exec): /;

/**
 * Runs a command. When this resolves, its output has been delivered and every process that it started is gone. Only a
 * daemon of a quick command lasts longer: until the work around it ends, where that is `supervised`.
 */
export async function runProcess(given: ProcessOptions): Promise<ProcessEnd> {
  const confinement = confinementAt(given.cwd);
  if (!confinement || !(await confinement.isOn())) return given.onlyInSandbox ? { how: 'aborted' } : run(given);
  const fault = faultOfProgram(given);
  if (fault) return notStarted(given, fault);
  let first: string | undefined;
  const onOutput: ProcessOptions['onOutput'] = (text, stream) => {
    first ??= text;
    given.onOutput?.(text, stream);
  };
  const end = await run(await confined({ ...given, onOutput }, confinement));
  if (end.how !== 'missing' && !(end.how === 'exited' && end.code !== 0 && SANDBOX_ERROR.test(first ?? ''))) return end;
  await confinement.tryAgain();
  // A stream has been used up.
  return typeof given.input === 'object' || given.onlyInSandbox || (await confinement.isOn()) ? end : run(given);
}

function argvOf({ command, shell = '/bin/sh' }: ProcessOptions): Argv {
  return typeof command === 'string' ? [shell, '-c', command] : command;
}

async function confined(options: ProcessOptions, confinement: Confinement): Promise<ProcessOptions> {
  const launch = await confinement.wrap({ argv: argvOf(options), cwd: options.cwd, env: options.env }, options.needs);
  return launch ? { ...options, command: launch.argv, env: launch.env } : options;
}

/** A sandbox that cannot start its command just exits with 1, as the command itself might. */
function faultOfProgram(options: ProcessOptions): Error | undefined {
  const [program] = argvOf(options);
  try {
    accessSync(options.cwd);
    accessSync(
      program.includes('/') ? resolve(options.cwd, program) : (findProgram(program, options.env) ?? ''),
      modes.X_OK,
    );
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

async function run(options: ProcessOptions): Promise<ProcessEnd> {
  if (options.signal?.aborted) return { how: 'aborted' };
  const tree = ProcessTree.begin();
  const spawnedAt = Date.now();
  let started: ReturnType<typeof withStdio>;
  try {
    started = withStdio(options.input ?? '', (stdio) => start(options, stdio, tree.marks));
    if (started.child.pid === undefined) await once(started.child, 'spawn');
  } catch (error) {
    tree.release();
    return notStarted(options, error as Error);
  }
  const { child, stdout, stderr } = started;
  const pid = Number(child.pid);
  const forget = record(options.env, tree, tree.adopt(pid, spawnedAt));
  options.onStart?.(pid);
  const closed = Promise.all(
    [child, stdout, stderr].map((part) => part && new Promise((resolve) => part.once('close', resolve))),
  );

  let settle: (end: ProcessEnd) => void = () => {};
  const settled = new Promise<ProcessEnd>((resolve) => {
    settle = resolve;
  });
  const abort = () => settle({ how: 'aborted' });
  options.signal?.addEventListener('abort', abort);
  const timer =
    options.timeoutMs === undefined ? undefined : new Timeout(options.timeoutMs, () => settle({ how: 'timeout' }));
  child.on('exit', (code, signal) =>
    settle({ how: 'exited', code: code ?? 128 + ((signal && constants.signals[signal]) || 0) }),
  );
  // On Windows a missing program shows only now, when the shell that looked for it exits.
  child.on('error', (error) => settle(notStarted(options, error)));

  const thrown: unknown[] = [];
  for (const name of ['stdout', 'stderr'] as const) {
    started[name]?.setEncoding('utf8').on('error', () => {});
    started[name]?.on('data', (text: string) => {
      try {
        if (thrown.length === 0) options.onOutput?.(text, name);
      } catch (error) {
        thrown.push(error);
        abort();
      }
    });
  }

  const end = await settled;
  timer?.clear();
  options.signal?.removeEventListener('abort', abort);
  try {
    const closedInTime = end.how === 'exited' && (await within(FLUSH_MS, closed));
    const quick = Date.now() - spawnedAt < QUICK_MS;
    if (forget && closedInTime && quick && isEmptyGroup(pid)) tree.release();
    else await tree.end();
    if (!closedInTime) await within(DRAIN_MS, closed);
  } finally {
    // Does nothing once the child has exited; it is for a system whose process table cannot be read.
    child.kill('SIGKILL');
    for (const stream of [child.stdin, stdout, stderr]) stream?.destroy();
    forget?.();
  }
  if (thrown.length > 0) throw thrown[0];
  return end;
}

function start({ command, shell, cwd, env }: ProcessOptions, stdio: StdioOptions, marks: Env): ChildProcess {
  // A session of its own ties the descendants together, and keeps the terminal's Ctrl-C for us to pass on.
  const detached = process.platform !== 'win32';
  const options: SpawnOptions = { cwd, env: { ...env, ...marks }, stdio, detached, windowsHide: true };
  if (typeof command === 'string') return spawn(command || 'exit 0', { ...options, shell: shell ?? true });
  return spawnProgram(command[0], command.slice(1), options);
}

function notStarted({ command, shell, cwd }: ProcessOptions, error: NodeJS.ErrnoException): ProcessEnd {
  const program = typeof command === 'string' ? (shell ?? 'the shell') : command[0];
  const causes: Record<string, string> = {
    ENOENT: existsSync(cwd) ? 'it was not found' : `the folder ${cwd} does not exist`,
    EACCES: 'permission was denied',
    E2BIG: 'the command or its environment is too long',
  };
  return { how: 'missing', message: `Could not start ${program}: ${causes[error.code ?? ''] ?? error.message}.` };
}

/** Whether `event` comes in time. Pending output gets one more turn first, in case the event loop was held up. */
function within(ms: number, event: Promise<unknown>): Promise<boolean> {
  let timer: NodeJS.Timeout;
  const late = new Promise<boolean>((resolve) => {
    timer = setTimeout(() => setImmediate(resolve, false), ms);
  });
  return Promise.race([event.then(() => true), late]).finally(() => clearTimeout(timer));
}

/** Always false on Windows, which has no groups, and where `supervised` cannot find leftovers by their mark. */
function isEmptyGroup(leader: number): boolean {
  return process.platform !== 'win32' && !quietly(() => process.kill(-leader, 0));
}
