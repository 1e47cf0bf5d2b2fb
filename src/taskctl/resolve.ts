import { Refusal } from '../errors.ts';
import { tipOf } from '../git/branches.ts';
import { GitError } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { checkId, type Layout } from './layout.ts';
import { addWorktree } from './make-layout.ts';
import { isMerging, isOnBranch, statusOf, unmergedIn } from './session.ts';

const RESOLVER = 'resolve-';

/**
 * Opens a session's conflict with the task's branch as one more session, so that `merge` there lands it like any other
 * work. Gives its folder and the files that are not settled yet, or nothing when there is no conflict. A resolution
 * that has not been merged yet is never started over.
 */
export async function openConflict(repo: Repository, layout: Layout, session: string) {
  checkId('session', session);
  // In a resolver's own worktree, this lists what is left to settle there.
  const own = layout.worktreeOf(session);
  if (
    session.startsWith(RESOLVER) &&
    (await isOnBranch(repo, own, layout.branchOf(session))) &&
    (await isMerging(repo, own))
  )
    return { folder: own, files: unmergedIn(await statusOf(repo, own)) };

  const [source, target] = await Promise.all([tipOf(repo, layout.branchOf(session)), tipOf(repo, layout.branch)]);
  if (!source || !target) {
    const missing = source ? layout.branch : layout.branchOf(session);
    throw new Refusal(`There is no branch ${missing}.`, 'Name a session that has joined this task.');
  }
  if ((await repo.merge(target, source)).conflicts.length === 0) return undefined;

  const resolver = RESOLVER + session;
  const [cwd, branch] = [layout.worktreeOf(resolver), layout.branchOf(resolver)];
  await addWorktree(repo, cwd, branch, source);
  const tip = (await tipOf(repo, branch)) ?? source;
  const isInUse =
    (await isMerging(repo, cwd)) ||
    (await statusOf(repo, cwd)).length > 0 ||
    !((await repo.isAncestor(tip, target)) || (await repo.isAncestor(tip, source)));
  if (!isInUse) {
    await repo.git(['reset', '--quiet', '--hard', source], { cwd });
    const args = ['merge', '--no-ff', '--no-commit', '--no-verify-signatures', `refs/heads/${layout.branch}`];
    const result = await repo.tryGit(args, { cwd });
    if (!(await isMerging(repo, cwd))) throw new GitError(args, result);
  }
  return { folder: cwd, files: unmergedIn(await statusOf(repo, cwd)) };
}
