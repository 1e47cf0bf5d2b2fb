// A worker pushes its work to a remote that others read. What a person must see first stays in its own clone.

import { hostname } from 'node:os';
import { workMessage } from '../../branch/message/message.ts';
import type { Event, Withheld } from '../../engine/events.ts';
import { workBranchOf } from '../../engine/git-names.ts';
import { brokenRule } from '../../engine/results.ts';
import { type State, stateOf } from '../../engine/state.ts';
import type { StepOf } from '../../engine/steps.ts';
import type { Repository } from '../../git/repository.ts';
import { perform } from '../../steps/perform.ts';
import { some } from '../../text/text.ts';
import { leaksBetween, withFilesOf } from '../../verdict/leaks.ts';
import type { Context } from '../../workspace/context.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { REFS } from './transport.ts';

type Captured = Extract<Event, { type: 'captured' }>;

export const keptRefOf = (commit: string) => `${REFS}/kept/${commit.slice(0, 12)}`;

/** A capture whose commits can be pushed. The files that hold a leak are in them as they were before the task. */
export async function withoutLeaks(
  context: Context,
  { work, turn }: StepOf<'turn'>,
  event: Captured,
): Promise<Captured> {
  const { repo, state } = context;
  const { approved, saved } = stateOf(state, work.task);
  const keep = (commit: string) => repo.git(['update-ref', keptRefOf(commit), commit]);
  let { leftOut } = event;
  if (leftOut && (await leaksBetween(repo, await repo.emptyTree(), leftOut.commit)).length > 0) {
    await keep(leftOut.commit);
    context.warn(
      `Ignored files that ${work.task} wrote hold a secret, so they are only on ${hostname()}, as ${keptRefOf(leftOut.commit)}.`,
    );
    leftOut = { ...leftOut, commit: await repo.commit(await repo.emptyTree(), [], 'Kept on a worker\n') };
  }
  const leaks = await leaksBetween(repo, turn.base, event.commit, approved);
  if (leaks.length === 0) return { ...event, leftOut };

  await keep(event.commit);
  const tree = await withFilesOf(repo, event.commit, leaks, turn.base);
  const parents = [turn.base, saved?.conflict?.origin ?? []].flat();
  const isSame = tree === (await repo.treeOf(turn.commit));
  const commit = isSame ? turn.commit : await repo.commit(tree, parents, workMessage(state, work));
  return {
    ...event,
    leftOut,
    commit,
    changed: !isSame,
    withheld: { commit: event.commit, machine: hostname(), leaks },
  };
}

/** Gives the agent its withheld files back, if this is the machine that has them. */
export async function restoreWithheld({ repo, state }: Context, { work }: StepOf<'turn'>, workspace: Workspace) {
  const withheld = stateOf(state, work.task).saved?.withheld;
  if (!withheld || !(await repo.commitOf(withheld.commit))) return;
  const empty = await repo.emptyTree();
  await workspace.slot.worktree.overlay(await withFilesOf(repo, empty, withheld.leaks, withheld.commit));
}

/** A check. Once a person has approved the withheld files, it is of the candidate with them in it. */
export async function checkWithWithheld(context: Context, step: StepOf<'check'>, signal: AbortSignal) {
  const { repo, state } = context;
  const { saved, approved } = stateOf(state, step.work.task);
  const withheld = saved?.withheld;
  if (!withheld?.leaks.every(({ digest }) => approved.includes(digest))) return perform(context, step, signal);
  const { candidate, onto, work } = step;
  const merged = await wholeWork(context, withheld, onto);
  if (!merged) {
    const why = `The user has approved ${withheld.leaks.map(({ what }) => what).join(', ')}. If that is not in this worktree, write it again.`;
    const verdict = { outcome: 'failed' as const, results: [brokenRule('withheld', why)], edits: [], suppressions: [] };
    return { type: 'checked', task: work.task, candidate, verdict } satisfies Event;
  }
  const whole = await repo.commit(merged, [onto], workMessage(state, work));
  const event = await perform(context, { ...step, candidate: whole }, signal);
  if (event?.type !== 'checked') return event;
  return { ...event, candidate, verdict: { ...event.verdict, fixed: event.verdict.fixed ?? whole } };
}

/** The tree of the work as its agent left it, on `onto`. Undefined if another machine has it, or it conflicts. */
async function wholeWork({ repo }: Context, { commit }: Withheld, onto: string): Promise<string | undefined> {
  const base = await repo.commitOf(`${commit}~`);
  const merge = base === undefined ? undefined : await repo.replay(commit, base, onto);
  return merge?.conflicts.length === 0 ? merge.tree : undefined;
}

/** Blocks a task whose work so far was done on this machine, and could not be sent to a worker without its leaks. */
export async function blockIfLeaky(repo: Repository, state: State, task: string): Promise<Event | undefined> {
  const { saved, approved } = stateOf(state, task);
  const leaks = saved ? await leaksBetween(repo, saved.base, saved.commit, approved) : [];
  if (leaks.length === 0) return undefined;
  const reason = `its work so far adds ${some(leaks.map(({ what }) => what))}, which must not go to the remote. Take that out on ${workBranchOf(state.goal.id, task)}, or run without --temporal`;
  return { type: 'task-blocked', task, reason };
}
