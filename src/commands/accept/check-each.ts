// For `--each`: puts each group of tasks on the base without the others, and checks it there. It needs no network.

import type { BranchHistory } from '../../branch/adopt.ts';
import type { Offer } from '../../engine/events.ts';
import { branchOf, offerBranchOf } from '../../engine/git-names.ts';
import { restacked } from '../../engine/reduce/rejection.ts';
import { describeFailures } from '../../engine/results.ts';
import type { State } from '../../engine/state.ts';
import { digestOf } from '../../files/files.ts';
import { bisect } from '../../git/bisect.ts';
import { type LoggedCommit, notTaken } from '../../git/history.ts';
import type { Repository } from '../../git/repository.ts';
import type { HeldGoal } from '../../run/executor.ts';
import { some } from '../../text/text.ts';
import { ownersOf, restack } from '../restack.ts';
import { connectedGroups, joined } from './groups.ts';
import { refuseBroken } from './ready.ts';
import { signedCopy } from './sign.ts';
import { checkAlone, withoutTasks } from './some-tasks.ts';

export interface Splitting {
  history: BranchHistory;
  /** The commit that each pull request is built on. */
  onto: string;
  /** Only the groups that hold one of these. Default: all. */
  named?: readonly string[];
  signal: AbortSignal;
}

/** What a group is on the base alone. With no `commit`, the base has its work already. */
type Trial = { commit?: string } | { fault: string };

/** Records an offer for each group that passes, and gives those. A group that needs another is joined with it. */
export async function checkEach(held: HeldGoal, splitting: Splitting): Promise<{ offers: Offer[]; faults: string[] }> {
  const { repo, journal } = held;
  const { history, onto, named = [] } = splitting;
  refuseBroken(journal.state);
  const left = await notTaken(repo, history.commits, onto);
  const isLeft = (commit: string | null) => commit === null || left.some((one) => one.commit === commit);
  const tasks = [...new Set(journal.state.landings.flatMap((one) => (isLeft(one.commit) ? one.tasks : [])))];
  const commitsOf = (group: readonly string[]) =>
    left.filter((one) => ownersOf(journal.state, one).some((id) => group.includes(id)));
  const trials = new Map<string, Trial>();
  const attempt = async (group: readonly string[]) => {
    const key = group.toSorted().join();
    const trial = trials.get(key) ?? (await tryAlone(held, splitting, group, commitsOf(group)));
    trials.set(key, trial);
    return trial;
  };

  let groups = connectedGroups(journal.state, tasks).filter((group) => commitsOf(group).length > 0);
  const outcomes = new Map<string, Offer | string | undefined>();
  const isDue = (group: string[]) =>
    !outcomes.has(group.join()) && (named.length === 0 || group.some((id) => named.includes(id)));
  for (let group = groups.find(isDue); group; group = groups.find(isDue)) {
    const own = group;
    const digest = await digestOfChanges(repo, commitsOf(own));
    const earlier = journal.state.offers.find((offer) => offer.tasks.some((id) => own.includes(id)));
    if (earlier && (await stillStands(repo, earlier, { tasks: own, digest, onto }))) {
      outcomes.set(own.join(), earlier);
      continue;
    }
    const trial = await attempt(own);
    if (!('fault' in trial)) {
      const branch = earlier?.branch ?? freeBranch(journal.state, own[0] ?? '', digest);
      const commit = trial.commit && (await signedCopy(repo, onto, trial.commit, splitting.signal));
      const offer = commit ? { branch, tasks: own, digest, onto, commit } : undefined;
      if (offer) journal.append({ type: 'offered', offer });
      outcomes.set(own.join(), offer);
      continue;
    }
    const others = groups.filter((other) => other !== own);
    const passesWith = async (count: number) => !('fault' in (await attempt([own, ...others.slice(0, count)].flat())));
    const needed = others[(await leastThatPasses(others.length, passesWith)) - 1];
    if (needed) groups = joined([...groups, [...own, ...needed]], tasks).filter((one) => commitsOf(one).length > 0);
    else outcomes.set(own.join(), `${some(own, 10)} ${trial.fault}`);
  }

  const results = groups.map((group) => outcomes.get(group.join()));
  const foreign = left
    .filter((one) => ownersOf(journal.state, one).length === 0)
    .map(({ commit }) => commit.slice(0, 8));
  if (foreign.length > 0)
    journal.warn(`No task made ${some(foreign)} on ${branchOf(journal.state.goal.id)}, so no pull request has that.`);
  return {
    offers: results.filter((one) => typeof one === 'object'),
    faults: results.filter((one) => typeof one === 'string'),
  };
}

/** After a rejection, the branch that has a task's name may go on with the rest of its group. */
function freeBranch({ goal, offers }: State, task: string, digest: string): string {
  const plain = offerBranchOf(goal.id, task);
  return offers.some(({ branch }) => branch === plain) ? `${plain}-${digest.slice(0, 6)}` : plain;
}

/** One that is out is left alone until its work changes. One that has only been checked holds for that base. */
async function stillStands(repo: Repository, offer: Offer, now: Pick<Offer, 'tasks' | 'digest' | 'onto'>) {
  if (offer.digest !== now.digest || !now.tasks.every((id) => offer.tasks.includes(id))) return false;
  return offer.url !== undefined || (offer.onto === now.onto && (await repo.commitOf(offer.commit)) !== undefined);
}

/** The least count, from 1 to `most`, that passes. 0 if not even `most` does. */
async function leastThatPasses(most: number, passes: (count: number) => Promise<boolean>): Promise<number> {
  return most > 0 && (await passes(most)) ? bisect(0, most, passes) : 0;
}

async function tryAlone(
  held: HeldGoal,
  { history, onto, signal }: Splitting,
  group: readonly string[],
  commits: readonly LoggedCommit[],
): Promise<Trial> {
  const { repo, journal } = held;
  const { state } = journal;
  signal.throwIfAborted();
  const stack = await restack(repo, state, { history: { ...history, base: onto }, commits });
  if ('files' in stack) return { fault: `conflicts with its base in ${some(stack.files)}.` };
  if ((await repo.treeOf(stack.tip)) === (await repo.treeOf(onto))) return {};
  const next = restacked(state, stack);
  const others = state.landings.flatMap(({ tasks }) => tasks.filter((id) => !group.includes(id)));
  const changed = new Set((await repo.changes(onto, stack.tip)).map(({ path }) => repo.inProject(path)));
  const alone = {
    ...withoutTasks(next, others),
    base: onto,
    edits: next.edits.filter(({ path }) => changed.has(path)),
  };
  const failed = await checkAlone(held, alone, signal);
  return failed ? { fault: `fails on its base:\n${describeFailures(failed)}` } : { commit: stack.tip };
}

/** The same for the same changed lines, whatever lies around them. */
export async function digestOfChanges(repo: Repository, commits: readonly { commit: string }[]): Promise<string> {
  const input = commits.map(({ commit }) => `${commit}\n`).join('');
  const args = ['diff-tree', '--stdin', '--no-commit-id', '--patch', '--binary', '--unified=0'];
  return digestOf((await repo.git(args, { input, encoding: 'latin1' })).replace(/^(?:index |@@ ).*\n/gm, ''), 16);
}
