// The user's own git calls to a remote, with their settings and their pre-push hook.

import { Refusal } from '../../errors.ts';
import { FETCH } from '../../git/remote.ts';
import type { Repository } from '../../git/repository.ts';
import { AGAIN, call } from '../../github/gh.ts';
import type { HeldGoal } from '../../run/executor.ts';

/** This one branch could not be pushed. Others may be. */
export class NotPushed extends Refusal {}

export interface Line {
  repo: Repository;
  remote: string;
  signal: AbortSignal;
}

async function overLine({ repo, remote, signal }: Line, args: readonly string[]): Promise<string> {
  const { ok, stdout, complaint } = await call({ cwd: repo.top, env: repo.env, signal }, ['git', ...args]);
  if (ok) return stdout.trim();
  const [Failure, what] = args[0] === 'push' ? [NotPushed, 'push to'] : [Refusal, 'read from'];
  throw new Failure(`Could not ${what} ${remote}:\n${complaint('stdout', 'stderr')}`, `Mend that. ${AGAIN}`);
}

/** By ref, the commits of those that match `pattern`, where a push would go. */
export async function remoteTips(line: Line, pattern: string): Promise<Map<string, string>> {
  const url = await overLine(line, ['remote', 'get-url', '--push', '--', line.remote]);
  const listed = await overLine(line, ['ls-remote', '--', url, pattern]);
  return new Map([...listed.matchAll(/^(\w+)\t(\S+)/gm)].map(([, commit = '', ref = '']) => [ref, commit]));
}

/** Gives the commit that `ref` is at there. */
export async function fetchRef(line: Line, ref: string): Promise<string> {
  await overLine(line, [...FETCH, '--write-fetch-head', '--', line.remote, ref]);
  return (await line.repo.git(['rev-parse', '--verify', 'FETCH_HEAD^{commit}'])).trim();
}

/** Replaces `theirs`, which is what the remote was seen to have, and nothing else. */
export async function pushRef(line: Line, ref: string, commit: string, theirs = ''): Promise<void> {
  await overLine(line, [
    'push',
    '--quiet',
    `--force-with-lease=${ref}:${theirs}`,
    '--',
    line.remote,
    `${commit}:${ref}`,
  ]);
}

export async function pushBranch(
  { journal }: HeldGoal,
  line: Line,
  { branch, commit, theirs }: { branch: string; commit: string; theirs: string | undefined },
): Promise<void> {
  const { repo, remote } = line;
  // A reject, or a new beginning at HEAD, rewrites the branch. Only a tip of our own may be replaced.
  if (theirs && !journal.state.pushed.includes(theirs) && !(await repo.isAncestor(theirs, commit))) {
    throw new NotPushed(
      `${branch} on ${remote} has commits that tillgreen did not push, and they would be lost.`,
      `Merge them into your ${journal.state.branch}, or delete that branch on ${remote}, and accept again.`,
    );
  }
  journal.append({ type: 'pushing', remote, commit });
  journal.sync();
  await pushRef(line, `refs/heads/${branch}`, commit, theirs);
}
