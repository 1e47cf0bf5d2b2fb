import type { ProtectedEdit } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { protectedEdits } from './edits.ts';

/**
 * Approves those of `edits` that are exactly what git makes of an approved edit, on top of what has landed in the same
 * file since. Comparing the changed lines instead would also approve them in another place.
 */
export async function carryApprovals(
  repo: Repository,
  { goal, questions }: State,
  { onto, candidate, approved }: { onto: string; candidate: string; approved: readonly string[] },
  edits: ProtectedEdit[],
): Promise<ProtectedEdit[]> {
  const open = new Set(edits.flatMap((edit) => (edit.approved ? [] : edit.path)));
  if (approved.length === 0 || open.size === 0) return edits;
  for (const { shown, edits: digests = [] } of questions) {
    if (!shown || !digests.some((digest) => approved.includes(digest))) continue;
    // No branch holds an old candidate, so it may have been pruned, or lie on another machine.
    if (!(await repo.commitOf(shown.candidate)) || !(await repo.commitOf(shown.onto))) continue;
    const changes = await repo.changes(shown.onto, shown.candidate);
    const allowances = { mayChange: [], approved };
    const then = await protectedEdits(repo, goal, { approved: shown.onto, changes, allowances });
    // A chat's snapshot has no parent to merge from.
    const commit = await repo.commit(await repo.treeOf(shown.candidate), [shown.onto], 'As it was approved\n');
    const { tree, conflicts } = await repo.replay(commit, shown.onto, onto);
    const differing = new Set([...conflicts, ...(await repo.changes(tree, candidate)).map(({ path }) => path)]);
    for (const edit of then) if (edit.approved && !differing.has(repo.inRepository(edit.path))) open.delete(edit.path);
  }
  return edits.map((edit) => ({ ...edit, approved: !open.has(edit.path) }));
}
