// Takes landed edits, and later files of tests, out of the tip. What it gives is only ever checked.

import type { ProtectedEdit } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { withoutEdits } from '../protection/edits.ts';
import { testEditsOf, withoutFiles } from './put-back.ts';
import { editsBetween, type Suspect } from './suspects.ts';

/** `tip` less the edits of `suspects`. From the files of those that have `conflicted`, later work goes too. */
export async function undoing(repo: Repository, tip: string, suspects: readonly Suspect[]) {
  const conflicted: Suspect[] = [];
  let commit = tip;
  for (const suspect of suspects.toReversed()) {
    const { landing, edits } = suspect;
    const without = await withoutEdits(repo, landing.tip, edits.open);
    const { tree, conflicts } = await repo.replay(without, landing.tip, commit);
    if (conflicts.length > 0) conflicted.push(suspect);
    commit = await (conflicts.length > 0
      ? withoutEdits(repo, commit, edits.open)
      : repo.commit(tree, [commit], 'With the approved versions put back\n'));
  }
  return { commit, conflicted };
}

/** The files of tests that `commit` has and `since` lacks, but for those into which older tests may have moved. */
export async function newTestFiles(state: State, repo: Repository, since: string, commit: string): Promise<string[]> {
  const { changes, edits } = await editsBetween(state, repo, since, commit);
  const { added, comparison } = await testEditsOf(repo, state.goal, changes, edits);
  const isGone = ({ path, change }: ProtectedEdit) =>
    change !== 'modified' && change !== 'added' && comparison.unread.includes(path);
  if (edits.some(isGone)) return [];
  return added.filter((path) => !comparison.tests.some(({ to }) => to?.path === repo.inProject(path)));
}

export const withoutLaterTests = (repo: Repository, commit: string, paths: readonly string[]): Promise<string> =>
  withoutFiles(repo, commit, paths, 'With the tests of an earlier landing\n');
