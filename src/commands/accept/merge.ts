// The commit that the user's branch moves to.

import { type BranchHistory, isOurs } from '../../branch/adopt.ts';
import { mergeDraft, mergeMessage } from '../../branch/message/message.ts';
import { describeClash, migrationClashes } from '../../branch/migrations.ts';
import { describeConflicts } from '../../branch/restack.ts';
import { mergeTicks } from '../../branch/ticks.ts';
import { finalChecks } from '../../checks/check.ts';
import { checkCommit } from '../../checks/run-checks.ts';
import { branchOf, isBranchOf } from '../../engine/git-names.ts';
import { describeFailures, failuresOf } from '../../engine/results.ts';
import type { State } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { currentBranch, settleCheckout } from '../../git/checkout.ts';
import type { Repository } from '../../git/repository.ts';
import type { HeldGoal } from '../../run/executor.ts';
import { holdMergeToHook, messageHookOf } from '../../verdict/message-hook.ts';
import { siteOf } from '../held-branch.ts';

export async function targetBranch(repo: Repository, goal: string): Promise<string> {
  await settleCheckout(repo);
  const branch = await currentBranch(repo);
  if (branch !== undefined && !isBranchOf(goal, branch)) return branch;
  throw new Refusal(
    branch === undefined ? 'HEAD is detached.' : `You are on ${branch}, which is the run's own.`,
    'Switch to the branch that should get the work, and accept again.',
  );
}

/** The commit that the user's branch would move to. Making it changes no branch and no file. */
export async function combine(
  repo: Repository,
  state: State,
  { head, into, history, tasks }: { head: string; into: string; history: BranchHistory; tasks: readonly string[] },
): Promise<string> {
  const { goal, base, tip } = state;
  const branch = branchOf(goal.id);
  if (await repo.isAncestor(head, tip)) {
    if (head === base || (await repo.isAncestor(base, head))) return tip;
  } else if (await repo.isAncestor(base, head)) {
    const merge = await repo.mergeAndSettle(head, tip);
    // A person's commit on the branch may have edited the plan, and that must not be dropped.
    const isAllOurs = history.commits.every((commit) => isOurs(state, commit));
    const { tree, conflicts } = isAllOurs ? await mergeTicks(repo, state, merge, head, tasks) : merge;
    const clashes = await migrationClashes(repo, head, await repo.changes(head, tree));
    if (clashes.length > 0) {
      throw new Refusal(
        `${branch} and ${into} have migrations that clash: ${clashes.map(describeClash).join(' ')} Nothing has been changed.`,
        `\`tillgreen update\` restacks it on ${into}, and has an agent renumber the run's. Then accept again.`,
      );
    }
    if (conflicts.length === 0)
      return repo.commit(tree, [head, tip], mergeMessage(mergeDraft(state, into, state.run.convention)));
    throw new Refusal(
      `${branch} conflicts with ${into}: ${await describeConflicts(repo, history.commits, conflicts)}. Nothing has been changed.`,
      `\`tillgreen update\` restacks it on ${into}, and has an agent resolve that. Then accept again.`,
    );
  }
  throw new Refusal(
    `${branch} began at ${base.slice(0, 8)}, which ${into} lacks, so it would bring along commits that are not the run's.`,
    `Switch to the branch that the run began on. Or \`tillgreen update\` restacks its own commits on ${into}.`,
  );
}

/** Where `target` is a merge, it must pass the checks and the commit-msg hook. Gives it with a message that does. */
export async function checkedMerge(
  held: HeldGoal,
  state: State,
  { head, target, into }: { head: string; target: string; into: string },
  signal: AbortSignal,
): Promise<string> {
  if (target === state.tip) return target;
  const { repo } = held;
  const branch = branchOf(state.goal.id);
  const tree = await repo.treeOf(target);
  const site = siteOf(held, signal);
  await site.renew();
  const results = tree === (await repo.treeOf(state.tip)) ? [] : await checkCommit(site, target, finalChecks(state));
  if (failuresOf(results).length > 0) {
    throw new Refusal(
      `${into} has moved, and merged with ${branch} it fails. Nothing has been changed.\n${describeFailures(results)}`,
      `\`tillgreen update\` restacks it on ${into}, and has an agent mend what fails there. Then accept again.`,
    );
  }

  const hook = messageHookOf(repo, state);
  if (!hook) return target;
  const { taken, refusal } = await holdMergeToHook(hook, { state, repo, site, candidate: target, onto: head }, into);
  if (refusal === undefined) return taken ? repo.commit(tree, [head, state.tip], mergeMessage(taken)) : target;
  throw new Refusal(
    `${into} has moved, and the commit-msg hook takes no message for a merge. Nothing has been changed.\n${refusal}`.trim(),
    `\`tillgreen update\` restacks ${branch} on ${into}, so that it needs none. Then accept again.`,
  );
}
