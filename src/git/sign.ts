import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { Refusal } from '../errors.ts';
import { cleanEnv } from '../process/environment.ts';
import { commitTreeArgs } from './commit-writer.ts';
import type { Authorship } from './recommit.ts';
import type { Repository } from './repository.ts';

export const signsCommits = (repo: Repository): boolean =>
  /^(?:true|yes|on|[1-9]\d*)$/i.test(repo.setting('commit.gpgsign') ?? '');

export class CannotSign extends Refusal {}

/** Makes a commit with the user's key. Unlike our other calls of git, it keeps their terminal, to ask for a passphrase. */
export async function commitSigned(
  repo: Repository,
  { tree, parents, message, author }: Authorship,
  signal: AbortSignal,
): Promise<string> {
  const child = spawn('git', ['-c', 'i18n.commitEncoding=UTF-8', ...commitTreeArgs(tree, parents, 'signed')], {
    cwd: repo.top,
    // Without the marks of our processes, so that an agent of gpg's or ssh's that it starts is not ended as an orphan.
    env: { ...cleanEnv(process.env), ...author },
    signal,
  });
  child.stdin.on('error', () => {}).end(message);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).finally(
    () => signal.throwIfAborted(),
  );
  if (child.exitCode === 0) return stdout.trim();
  throw new CannotSign(
    `Your commits are signed (commit.gpgSign), but git could not sign. Nothing has been changed.\n${stderr.trim()}`,
    'Unlock the key, or mend user.signingKey, and try again in a terminal. For gpg, `export GPG_TTY=$(tty)` lets it ask.',
  );
}
