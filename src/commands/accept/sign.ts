import { branchOf } from '../../engine/git-names.ts';
import { Refusal } from '../../errors.ts';
import { authorshipOf } from '../../git/recommit.ts';
import type { Repository } from '../../git/repository.ts';
import { commitSigned, signsCommits } from '../../git/sign.ts';
import { refuseCheckedOut } from '../../run/admit.ts';
import type { HeldGoal } from '../../run/executor.ts';
import { rewriteBranch } from '../held-branch.ts';

/**
 * Where the user's commits are signed, signs those of `target` that `head` lacks, and gives what it then is. The run's
 * branch takes the signed commits too, so that it is known as taken. Nothing moves until all are signed.
 */
export async function signed(
  held: HeldGoal,
  { head, target }: { head: string; target: string },
  signal: AbortSignal,
): Promise<string> {
  const { repo, journal } = held;
  if (!signsCommits(repo)) return target;
  const { goal, base, tip } = journal.state;
  const ids = new Map<string, string>();
  const signUpTo = (last: string) => signAll(repo, [last, '--not', head, base], ids, signal);
  await signUpTo(target);
  const shared = await repo.mergeBase(target, tip);
  if (shared && ids.has(shared)) {
    await refuseCheckedOut(repo, goal.id);
    await signUpTo(tip);
    if (!(await rewriteBranch(held, { type: 'signed', commits: [...ids] })))
      throw new Refusal(`${branchOf(goal.id)} was moved while its commits were signed.`, 'Accept again.');
  }
  return ids.get(target) ?? target;
}

/** Likewise for the commits from `base` to `tip`, which are on no branch. */
export async function signedCopy(repo: Repository, base: string, tip: string, signal: AbortSignal): Promise<string> {
  const ids = new Map<string, string>();
  if (signsCommits(repo)) await signAll(repo, [tip, '--not', base], ids, signal);
  return ids.get(tip) ?? tip;
}

/** Adds to `ids` what each commit of `range` becomes. */
async function signAll(repo: Repository, range: readonly string[], ids: Map<string, string>, signal: AbortSignal) {
  const list = await repo.git(['rev-list', '--reverse', '--topo-order', ...range]);
  for (const commit of list.split('\n').filter((one) => one && !ids.has(one))) {
    const old = await authorshipOf(repo, commit);
    const parents = old.parents.map((parent) => ids.get(parent) ?? parent);
    const [header = ''] = (await repo.git(['cat-file', 'commit', commit])).split('\n\n');
    if (parents.join() === old.parents.join() && /^gpgsig/m.test(header)) continue;
    ids.set(commit, await commitSigned(repo, { ...old, parents }, signal));
  }
}
