// Starts git. On Linux, Node starts a program by copying its whole process. That holds up the event loop for 3 ms, and
// for longer as the heap grows, and a task takes many calls of git. So small shells are kept at hand, and they start it.

import { type ChildProcessWithoutNullStreams as Child, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { quietly } from '../files/files.ts';
import { Timeout } from '../process/awake.ts';
import type { Env } from '../process/environment.ts';
import { quoteForSh } from '../text/shell-words.ts';
import { duration } from '../text/text.ts';

export interface GitOptions {
  cwd: string;
  env: Env;
  input?: string | Buffer;
  /** Of the output. `latin1` keeps every byte. */
  encoding?: 'utf8' | 'latin1';
  /** Output beyond this many bytes is dropped. */
  maxBytes?: number;
  /** After this, git and what it started are killed, and the call rejects. */
  timeoutMs?: number;
  /** For a call that waits on a network. It rejects when this aborts. */
  signal?: AbortSignal;
}

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** These are given with each call. A shell starts with the other variables, and serves only calls with the same. */
const PER_CALL = /^(?:GIT|TILLGREEN_MARK)_\w+$/;
const IDLE_MS = 30_000;
const MOST_INPUT = 16_384;
/** What a shell gives for a program that it could not start. */
const NOT_STARTED = [126, 127];
const STDERR_BYTES = 1 << 20;
const STDERR_LENGTH = 4000;
/** With the exit code after it, this ends a shell's answer on both streams. It is random, so that no repository holds it. */
const END = `end-${Math.random()}-${Math.random()}`;
const END_LENGTH = END.length + 3;

/** The shells that wait for a call, each with the timer that ends it. */
const idle = new Map<Child, { key: string; timer: NodeJS.Timeout }>();

export async function startGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const result = await throughShell(args, options);
  if (result && !NOT_STARTED.includes(result.code)) return result;
  // Spawning works for any input, and gives a proper error.
  const { cwd, env, input, signal } = options;
  // In a group of its own, Ctrl-C cannot cut it short while it saves work.
  const child = spawn('git', args, { cwd, env, detached: process.platform !== 'win32', windowsHide: true, signal });
  await once(child, 'spawn');
  child.stdin.on('error', () => {}).end(input);
  const [[code], answer] = await Promise.all([once(child, 'close'), answerOf(child, options)]);
  return { ...answer, code: code ?? 128 };
}

/** Undefined for a call that a shell cannot make. */
async function throughShell(args: readonly string[], options: GitOptions): Promise<GitResult | undefined> {
  const { cwd, env, input = '', signal } = options;
  if (process.platform !== 'linux' || signal || typeof input !== 'string' || input.length > MOST_INPUT)
    return undefined;
  const variables = Object.entries(env);
  // A simple command, since a shell starts that without copying itself.
  const git = [
    ...variables.filter(([name]) => PER_CALL.test(name)).map(([name, value]) => `${name}=${quoteForSh(value)}`),
    ...['git', ...args].map(quoteForSh),
  ].join(' ');
  const fed = input === '' ? `${git} </dev/null` : `printf %s ${quoteForSh(input)} | ${git}`;
  const command = `if cd -P ${quoteForSh(resolve(cwd))}; then ${fed}; else (exit 127); fi`;
  if (command.includes('\0')) return undefined;

  const own = variables.filter(([name]) => !PER_CALL.test(name));
  const key = own.flat().join('\0');
  const [shell = startShell(Object.fromEntries(own)), rest] = [...idle].find(([, other]) => other.key === key) ?? [];
  if (shell.pid === undefined) return undefined;
  idle.delete(shell);
  clearTimeout(rest?.timer);
  const handles = [shell, ...([shell.stdin, shell.stdout, shell.stderr] as Socket[])];
  for (const handle of handles) handle.ref();
  // If we are killed while writing this, the unclosed brace keeps the shell from running half a command.
  shell.stdin.write(`{ ${command}; printf '${END}%03d' $?; cd /; printf '${END}000' >&2; }\n`);
  const { code, ...answer } = await answerOf(shell, options).finally(() => {
    for (const handle of handles) handle.unref();
  });
  const retire = () => idle.delete(shell) && shell.stdin.end();
  if (code !== undefined) idle.set(shell, { key, timer: setTimeout(retire, IDLE_MS).unref() });
  return { ...answer, code: code ?? 128 };
}

/** It runs one command at a time. It ends with its input, so it cannot outlive this process. */
function startShell(env: Env): Child {
  const shell = spawn('/bin/sh', { cwd: '/', env, detached: true });
  shell.on('error', () => {}).on('exit', () => idle.delete(shell));
  // Bash takes options and functions from the environment.
  shell.stdin?.on('error', () => {}).write('set +euvx; unset -f git cd printf\n');
  return shell;
}

/** What git or a shell prints for one call. Only a shell that is still there gives a `code`. */
function answerOf(child: Child, { encoding, maxBytes = 1 << 28, timeoutMs }: GitOptions) {
  const streams = Promise.all([readAnswer(child.stdout, maxBytes), readAnswer(child.stderr, STDERR_BYTES)]);
  return inTime(streams, child, timeoutMs).then(([output, errors]) => ({
    code: errors.code === undefined ? undefined : output.code,
    stdout: output.bytes.toString(encoding),
    stderr: errors.bytes.toString().slice(-STDERR_LENGTH),
  }));
}

/** At most `maxBytes` of what comes before END, or before the stream closes. */
function readAnswer(stream: Readable, maxBytes: number): Promise<{ bytes: Buffer; code?: number }> {
  const chunks: Buffer[] = [];
  let [size, last] = [0, ''];
  return new Promise((resolve) => {
    const finish = (length: number, code?: number) => {
      stream.off('data', onData).off('close', onClose);
      resolve({ bytes: Buffer.concat(chunks, Math.min(length, maxBytes)), code });
    };
    const onClose = () => finish(size);
    const onData = (chunk: Buffer) => {
      if (size < maxBytes) chunks.push(chunk);
      size += chunk.length;
      last = (last + chunk.subarray(-END_LENGTH).toString('latin1')).slice(-END_LENGTH);
      if (last.length === END_LENGTH && last.startsWith(END)) finish(size - END_LENGTH, Number(last.slice(END.length)));
    };
    if (stream.closed) onClose();
    else stream.on('data', onData).on('close', onClose);
  });
}

/** `reply`, unless it takes longer than `ms`. Then `leader` is killed with its group, and this rejects. */
function inTime<T>(reply: Promise<T>, leader: Child, ms: number | undefined): Promise<T> {
  if (ms === undefined) return reply;
  return new Promise((resolve, reject) => {
    const timer = new Timeout(ms, () => {
      // Windows has no groups.
      if (!quietly(() => process.kill(-Number(leader.pid), 'SIGKILL'))) leader.kill('SIGKILL');
      reject(new Error(`git gave no answer in ${duration(ms)}`));
    });
    reply.then(resolve, reject).finally(() => timer.clear());
  });
}
