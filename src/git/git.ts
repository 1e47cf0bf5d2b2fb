import { devNull } from 'node:os';
import type { Env } from '../process/environment.ts';
import { type GitOptions, type GitResult, startGit } from './launcher.ts';
import { Session } from './session.ts';

export type { GitOptions, GitResult };

export class GitError extends Error {
  override readonly name = 'GitError';

  constructor(args: readonly string[], { code, stderr }: GitResult) {
    const command = args.find((arg, at) => !arg.startsWith('-') && args[at - 1] !== '-c');
    super(`git ${command} failed (exit ${code}): ${stderr.trim()}`);
  }
}

/** An agent with no sandbox can write the repository's config, so it may neither run hooks for us nor hide a change from us. */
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

const FIXED = {
  LC_ALL: 'C',
  GIT_FLUSH: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
};

/** Runs git, and gives its output whatever it exits with. */
export function tryGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  return startGit([...SETTINGS, ...args], { ...options, env: { ...options.env, ...FIXED } });
}

export function gitSession(args: readonly string[], { cwd, env }: GitOptions): Session {
  return new Session([...SETTINGS, ...args], cwd, { ...env, ...FIXED });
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

/** `env`, with more settings for any git that is started in it. */
export function withSettings(env: Env, settings: Readonly<Record<string, string>>): Env {
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const pairs = Object.entries(settings);
  if (pairs.length === 0) return env;
  const variables = pairs.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${first + at}`, key],
    [`GIT_CONFIG_VALUE_${first + at}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + pairs.length) };
}
