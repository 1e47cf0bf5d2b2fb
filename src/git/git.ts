import { spawn } from 'node:child_process';
import { devNull } from 'node:os';
import type { Env } from '../process/environment.ts';
import { type Call, inTime, launch, type Reply } from './launcher.ts';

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

export class GitError extends Error {
  override readonly name = 'GitError';

  constructor(args: readonly string[], { code, stderr }: GitResult) {
    const command = args.find((arg, at) => !arg.startsWith('-') && args[at - 1] !== '-c');
    super(`git ${command} failed (exit ${code}): ${stderr.trim()}`);
  }
}

/** Agents can write the repository's config, so it may neither run hooks for us nor hide a change from us. */
const SETTINGS = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'core.untrackedCache=false',
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'core.quotePath=false',
  'core.safecrlf=false',
  'core.longpaths=true',
  'commit.gpgSign=false',
  'log.showSignature=false',
  'i18n.commitEncoding=UTF-8',
  'i18n.logOutputEncoding=UTF-8',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
  // It would upgrade the repository to a format that older versions of git refuse.
  'worktree.useRelativePaths=false',
].flatMap((setting) => ['-c', setting]);

const STDERR_LENGTH = 4000;

const FIXED = { LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', GIT_NO_REPLACE_OBJECTS: '1' };

/** Runs git, and gives its output whatever it exits with. */
export async function tryGit(
  args: readonly string[],
  { cwd, env, input, encoding = 'utf8', maxBytes = 1 << 28, timeoutMs, signal }: GitOptions,
): Promise<GitResult> {
  const call = {
    args: [...SETTINGS, ...args],
    env: { ...env, ...FIXED },

    cwd,
    input,
    maxBytes,
    timeoutMs,
  };
  const { code, stdout, stderr } = (signal ? undefined : await launch(call)) ?? (await spawnGit(call, signal));
  return { code, stdout: stdout.toString(encoding, 0, maxBytes), stderr: stderr.slice(-STDERR_LENGTH) };
}

async function spawnGit({ args, cwd, env, input, maxBytes, timeoutMs }: Call, signal?: AbortSignal): Promise<Reply> {
  const child = spawn('git', args, {
    cwd,
    env,
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    // In a group of its own, Ctrl-C cannot cut it short while it saves work.
    detached: process.platform !== 'win32',
    windowsHide: true,
    signal,
  });
  const reply = new Promise<Reply>((resolve, reject) => {
    const stdout: Buffer[] = [];
    let [size, stderr] = [0, ''];
    child.stdout?.on('data', (chunk: Buffer) => {
      if (size < maxBytes) stdout.push(chunk);
      size += chunk.length;
    });
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-STDERR_LENGTH);
    });
    child.stdin?.on('error', () => {}).end(input);
    child.on('error', reject);
    child.on('close', (code) => resolve({ code: code ?? 128, stdout: Buffer.concat(stdout), stderr }));
  });
  return inTime(reply, child, timeoutMs);
}

export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  const result = await tryGit(args, options);
  if (result.code !== 0) throw new GitError(args, result);
  return result.stdout;
}

/** The fields of output that was asked for with `-z`. */
export function fields(output: string): string[] {
  return output.split('\0').slice(0, -1);
}
