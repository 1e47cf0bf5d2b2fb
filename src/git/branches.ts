import { existsSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { listIfThere, readIfThere } from '../files/files.ts';
import { GitError } from './git.ts';
import type { Repository } from './repository.ts';

/** Git holds a ref's lock for milliseconds, and is told to wait this long for it. */
const LOCK_PATIENCE_MS = 1000;

/** The branches that are named `names` or lie under them, and their commits. */
export async function listBranches(repo: Repository, ...names: string[]): Promise<Map<string, string>> {
  const lines = await repo.git([
    'for-each-ref',
    '--format=%(refname:lstrip=2) %(objectname)',
    ...names.map((name) => `refs/heads/${name}`),
  ]);
  return new Map([...lines.matchAll(/^(\S+) (\S+)$/gm)].map(([, name = '', commit = '']) => [name, commit]));
}

export function tipOf(repo: Repository, branch: string): Promise<string | undefined> {
  return repo.commitOf(`refs/heads/${branch}`);
}

/**
 * Moves one of our branches to `to`, or deletes it for null, provided that it is at `from` (null: does not exist).
 * False means that someone else has moved it.
 */
export async function moveBranch(
  repo: Repository,
  branch: string,
  from: string | null,
  to: string | null,
): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  // Nearly every turn ends in this one.
  if (to && !from && (await transact(repo, `create ${ref} ${to}\n`))) return true;
  // Without --no-deref, a branch that was made a symbolic ref would move the one that it points to.
  const update = ['-c', `core.filesRefLockTimeout=${LOCK_PATIENCE_MS}`, 'update-ref', '--no-deref', '-m', 'tillgreen'];
  const args = [...update, ...(to ? [ref, to] : ['-d', ref]), from ?? ''];
  let result = await repo.tryGit(args);
  if (result.code !== 0 && breakStaleLock(join(repo.commonDir, `${ref}.lock`))) result = await repo.tryGit(args);
  if (result.code === 0) return true;
  const now = (await tipOf(repo, branch)) ?? null;
  if (now === to) return true;
  // A failed deletion is no error: it needs packed-refs.lock, which may be the user's, and a leftover branch is harmless.
  if (now !== from || !to) return false;
  throw new GitError(args, result);
}

/** Moves one branch and deletes others with one call, or does neither. Says which. */
export async function moveAndDelete(
  repo: Repository,
  moved: { branch: string; from: string; to: string },
  deleted: readonly { branch: string; from: string }[],
): Promise<boolean> {
  const deletions = deleted.map(({ branch, from }) => `delete refs/heads/${branch} ${from}\n`);
  return transact(repo, `update refs/heads/${moved.branch} ${moved.to} ${moved.from}\n${deletions.join('')}`);
}

/** Makes all these changes to refs, or none. Says which. */
async function transact(repo: Repository, changes: string): Promise<boolean> {
  const session = repo.session(['update-ref', '--no-deref', '-m', 'tillgreen', '--stdin']);
  return (await session.ask(`start\n${changes}commit\n`, 'commit: ok\n')) !== undefined;
}

/** Only the run that holds the goal writes these branches, so an old lock on one was left by a killed git. */
function breakStaleLock(lock: string): boolean {
  if (!existsSync(lock) || Math.abs(Date.now() - statSync(lock).mtimeMs) < LOCK_PATIENCE_MS / 2) return false;
  rmSync(lock, { force: true });
  return true;
}

/** The branches that are checked out somewhere, and where. It is asked before every landing, so it reads files if it can. */
export async function checkedOut(repo: Repository): Promise<Map<string, string>> {
  if (existsSync(join(repo.commonDir, 'reftable'))) {
    const list = await repo.git(['worktree', 'list', '--porcelain']);
    const entries = list.matchAll(/^worktree (.*)\n.*\nbranch refs\/heads\/(.*)$/gm);
    return new Map([...entries].map(([, folder = '', branch = '']) => [branch, resolve(folder)]));
  }
  const found = new Map<string, string>();
  // The user's own checkout comes last, so that it is the one named where a branch is in two places.
  for (const [gitDir, folder] of [...linkedWorktrees(repo), [repo.commonDir, resolve(repo.commonDir, '..')] as const]) {
    const branch = /^ref: refs\/heads\/(.*)/.exec(readIfThere(join(gitDir, 'HEAD')))?.[1];
    if (branch) found.set(branch, folder);
  }
  return found;
}

/** The git directory and the folder of each linked worktree. */
export function linkedWorktrees(repo: Repository): (readonly [gitDir: string, folder: string])[] {
  const folderOf = (gitDir: string) => resolve(gitDir, readIfThere(join(gitDir, 'gitdir')).trim(), '..');
  return listIfThere(join(repo.commonDir, 'worktrees')).map((gitDir) => [gitDir, folderOf(gitDir)]);
}
