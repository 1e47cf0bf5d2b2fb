import { keptBranchOf, workBranchOf } from '../engine/git-names.ts';
import type { SavedWork } from '../engine/task-state.ts';
import { checkedOut, moveBranch, tipOf } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';

/** Where a task's work branch should be. Work that changes nothing has none. */
export function heldBy(saved: Pick<SavedWork, 'commit' | 'base'> | null): string | null {
  return saved && saved.commit !== saved.base ? saved.commit : null;
}

/** Moves a task's work branch. Whatever else someone has put on it is kept under a name of its own. */
export async function saveWork(
  repo: Repository,
  { goal, task }: { goal: string; task: string },
  from: string | null,
  to: string,
): Promise<void> {
  const branch = workBranchOf(goal, task);
  // Moving it under a person who is looking at it would change their checkout.
  if ((await checkedOut(repo)).has(branch)) return keepCommit(repo, goal, to);
  for (let expected = from; !(await moveBranch(repo, branch, expected, to)); ) {
    expected = (await tipOf(repo, branch)) ?? null;
    if (expected && (await repo.treeOf(expected)) !== (await repo.treeOf(to))) await keepCommit(repo, goal, expected);
  }
}

/** Puts a commit that nothing else would hold on a branch. */
export async function keepCommit(repo: Repository, goal: string, commit: string): Promise<void> {
  await moveBranch(repo, keptBranchOf(goal, commit), null, commit);
}
