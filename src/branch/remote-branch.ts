import { branchOf } from '../engine/git-names.ts';
import type { State } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { isOurs, readBranch } from './adopt.ts';

/**
 * The run's branch as it was last fetched from a remote, if nothing has been done for the goal in this clone. Of
 * several, it is the newest that holds work on this goal's tasks.
 */
export async function fetchedBranch(
  repo: Repository,
  state: State,
  head: string,
): Promise<{ name: string; tip: string } | undefined> {
  const isBegun = state.tip !== state.base || state.tasks.some(({ commit, spent }) => commit || spent.attempts > 0);
  if (isBegun || !repo.localSettings.some(([key]) => key.startsWith('remote.'))) return undefined;
  const refs = await repo.git([
    'for-each-ref',
    '--sort=-committerdate',
    '--format=%(refname:lstrip=2) %(objectname)',
    `refs/remotes/**/${branchOf(state.goal.id)}`,
  ]);
  let best: { name: string; tip: string } | undefined;
  for (const [, name = '', tip = ''] of refs.matchAll(/^(\S+) (\S+)$/gm)) {
    if (best ? !(await repo.isAncestor(best.tip, tip)) : !(await repo.mergeBase(tip, head))) continue;
    const { commits } = await readBranch(repo, state, tip, head);
    if (commits.some((commit) => isOurs(state, commit))) best = { name, tip };
  }
  return best;
}
