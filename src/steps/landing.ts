import { workMessage } from '../branch/message/message.ts';
import { clashingFiles, migrationClashes } from '../branch/migrations.ts';
import { pin } from '../branch/pins.ts';
import { followBranch } from '../branch/run-branch.ts';
import { replayWork, withTicks } from '../branch/ticks.ts';
import { heldBy } from '../branch/work-branch.ts';
import type { Event } from '../engine/events.ts';
import { branchOf, workBranchOf } from '../engine/git-names.ts';
import { groupOf, stateOf, verdictOf, type Work } from '../engine/state.ts';
import type { StepOf } from '../engine/steps.ts';
import { checkedOut, moveAndDelete, moveBranch } from '../git/branches.ts';
import { losesTests } from '../verdict/shared-gates.ts';
import type { Context } from '../workspace/context.ts';

/** Makes the candidate: the task's change as one commit on `onto`, or `onto` itself if that leaves nothing to change. */
export async function stack({ repo, state }: Context, { work, onto, contested }: StepOf<'stack'>): Promise<Event> {
  const { task } = work;
  const { commit = onto, base = onto } = stateOf(state, task).saved ?? {};
  const { tree: merged, conflicts } = await replayWork(repo, state.goal, { commit, base }, onto);
  if (conflicts.length > 0)
    return { type: 'conflicted', task, onto, files: conflicts.map((path) => repo.inProject(path)) };
  const tree = await withTicks(repo, state.goal, merged, work.tasks);
  const candidate =
    tree === (await repo.treeOf(onto)) ? onto : await repo.commit(tree, [onto], workMessage(state, work));
  // A clash with what the agent had before its eyes is no conflict, but a fault that the verdict finds.
  const clashes = base === onto ? [] : await migrationClashes(repo, onto, await repo.changes(onto, candidate));
  if (clashes.length > 0) return { type: 'conflicted', task, onto, files: clashingFiles(clashes) };
  const changes = contested.length > 0 ? await repo.changes(onto, candidate) : [];
  const files = changes.map(({ path }) => repo.inProject(path)).filter((path) => contested.includes(path));
  if (files.length > 0) return { type: 'conflicted', task, onto, files };
  if (candidate !== commit && candidate !== onto) await pin({ repo, state }, work, candidate);
  return { type: 'stacked', task, onto, candidate };
}

/** Moves the branch to a candidate that passed. It may be repeated after a kill. */
export async function land(context: Context, step: StepOf<'land'>): Promise<Event> {
  const { repo, state } = context;
  const { work, candidate, before } = step;
  const verdict = verdictOf(work);
  // Which tests run beneath it was not known when it was checked. What its commands gave is kept for the new verdict.
  if (verdict?.early && !groupOf(work) && losesTests(context, verdict.results))
    return { type: 'stacked', task: work.task, onto: state.tip, candidate };
  const branch = branchOf(state.goal.id);
  const places = await checkedOut(repo);
  const place = places.get(branch);
  if (place !== undefined) {
    const detail = `${branch} is checked out in ${place}, and moving it would change that checkout. Switch away from it, and run again.`;
    return { type: 'run-stopping', ending: { state: 'stopped', reason: 'branch', detail } };
  }
  const workBranch = ({ task }: Work) => {
    const [branch, from] = [workBranchOf(state.goal.id, task), heldBy(stateOf(state, task).saved)];
    return from && !places.has(branch) ? { branch, from } : [];
  };
  const spent = [...before, step].flatMap((one) => workBranch(one.work));
  // Every task waits for the landings ahead of it, so the usual one takes a single call.
  if (!(await moveAndDelete(repo, { branch, from: state.tip, to: candidate }, spent))) {
    if (!(await moveBranch(repo, branch, state.tip, candidate)))
      return (await followBranch(repo, state)) ?? land(context, step);
    for (const { branch, from } of spent) await moveBranch(repo, branch, from, null);
  }
  for (const one of [...before, step]) context.pool.lastChecked.delete(one.work.task);
  for (const one of before) context.record?.({ type: 'landed', task: one.work.task, commit: one.candidate });
  return { type: 'landed', task: work.task, commit: candidate };
}
