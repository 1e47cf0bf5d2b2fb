import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../files/files.ts';
import { fields } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { learnSecrets } from '../secrets/known.ts';
import { some } from '../text/text.ts';
import { leaksBetween } from '../verdict/leaks.ts';
import type { Layout } from './layout.ts';
import { MergeFailure } from './result.ts';

const MARKERS = /^(?:<{7}|>{7}) /m;

export async function isOnBranch(repo: Repository, cwd: string, branch: string): Promise<boolean> {
  if (!existsSync(join(cwd, '.git'))) return false;
  return (await repo.tryGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd })).stdout.trim() === `refs/heads/${branch}`;
}

/** The changed and untracked files of a worktree, each after git's two letters for its state. */
export async function statusOf(repo: Repository, cwd: string): Promise<string[]> {
  return fields(await repo.git(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal'], { cwd }));
}

export async function isMerging(repo: Repository, cwd: string): Promise<boolean> {
  return (await repo.tryGit(['rev-parse', '--quiet', '--verify', 'MERGE_HEAD'], { cwd })).code === 0;
}

export const unmergedIn = (status: readonly string[]): string[] =>
  status.filter((entry) => /^(?:U.|.U|AA|DD)/.test(entry)).map((entry) => entry.slice(3));

/** Commits all that is not ignored in a session's worktree, and gives the tip of its branch. */
export async function commitSession(repo: Repository, layout: Layout, session: string): Promise<string> {
  const [cwd, branch] = [layout.worktreeOf(session), layout.branchOf(session)];
  if (!(await isOnBranch(repo, cwd, branch)))
    throw new MergeFailure(
      'source_missing',
      `The worktree of ${session} is not on ${branch}. Switch it to that branch.`,
    );

  const [status, merging] = await Promise.all([statusOf(repo, cwd), isMerging(repo, cwd)]);
  const unsettled = new Set([...unmergedIn(status), ...(merging ? await stillMarked(repo, cwd) : [])]);
  if (unsettled.size > 0) {
    const advice = 'Settle each, remove its markers, `git add` it, and merge again.';
    throw new MergeFailure('commit_failed', `A conflict is still open in ${some([...unsettled])}. ${advice}`);
  }
  if (status.length > 0) await repo.git(['add', '--all'], { cwd });
  // A submodule with changes of its own shows in the status, and leaves nothing to commit.
  const staged = status.length > 0 && (await repo.tryGit(['diff', '--cached', '--quiet'], { cwd })).code !== 0;
  if (staged) await refuseLeaks(repo, cwd, merging ? ['HEAD', 'MERGE_HEAD'] : ['HEAD']);
  if (staged || merging) {
    const message = merging ? `Settle a merge in ${session}` : `Work of ${session} on ${layout.task}`;
    await repo.git(['commit', '--quiet', '--message', message], { cwd });
  }
  return (await repo.git(['rev-parse', '--verify', 'HEAD'], { cwd })).trim();
}

/** What a session has committed by itself is its own choice. */
async function refuseLeaks(repo: Repository, cwd: string, parents: readonly string[]): Promise<void> {
  learnSecrets({ root: repo.top, env: repo.env });
  const tree = (await repo.git(['write-tree'], { cwd })).trim();
  const commits = (await repo.git(['rev-parse', ...parents], { cwd })).trim().split('\n');
  const [ours = [], theirs = ours] = await Promise.all(commits.map((commit) => leaksBetween(repo, commit, tree)));
  const leaks = ours.filter(({ digest }) => theirs.some((other) => other.digest === digest));
  if (leaks.length === 0) return;
  const paths = leaks.map(({ path }) => path);
  await repo.git(['--literal-pathspecs', 'reset', '--quiet', '--', ...paths], { cwd });
  const advice = 'Take that out or have git ignore it, and merge again. If it belongs, commit it yourself.';
  throw new MergeFailure('commit_failed', `This would commit ${some(leaks.map(({ what }) => what))}. ${advice}`);
}

/** `git add` takes a file with its markers, so the files that conflicted are read. */
async function stillMarked(repo: Repository, cwd: string): Promise<string[]> {
  const [ours = '', theirs = ''] = (await repo.git(['rev-parse', 'HEAD', 'MERGE_HEAD'], { cwd })).split('\n');
  return (await repo.merge(ours, theirs)).conflicts.filter((path) => MARKERS.test(readIfThere(join(cwd, path))));
}
