import { join } from 'node:path';
import { conflictOf, mergeWork, stillMarked } from '../branch/merge-work.ts';
import { workMessage } from '../branch/message/message.ts';
import { pin } from '../branch/pins.ts';
import { heldBy, saveWork } from '../branch/work-branch.ts';
import { ownChecks, withPreludes } from '../checks/check.ts';
import { runChecks } from '../checks/run-checks.ts';
import type { Conflict, Event } from '../engine/events.ts';
import { stateOf, taskOf, type Work, workOf } from '../engine/state.ts';
import type { StepOf } from '../engine/steps.ts';
import type { SavedWork } from '../engine/task-state.ts';
import { lockCommand } from '../packages/package-managers.ts';
import type { Context } from '../workspace/context.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Brings the worktree to the tip, or the candidate ahead, with the work so far on top, and takes the first look at the task's conditions. */
export async function prepare(context: Context, { work }: StepOf<'prepare'>, signal: AbortSignal): Promise<Event> {
  const { state } = context;
  const workspace = new Workspace(context, work, signal);
  const { saved, progress } = stateOf(state, work.task);
  const isLanded = work.ahead?.tasks.every((id) => !workOf(state, id)) ?? true;
  const base = isLanded ? state.tip : (work.ahead?.commit ?? state.tip);
  if (base !== state.tip) await pin(context, work, base);
  const { commit, conflict } =
    saved && heldBy(saved)
      ? await restack(context, workspace, work, saved, base)
      : { commit: base, conflict: undefined };
  const event = { type: 'prepared', task: work.task, base, commit, conflict } as const;
  if (saved?.ready && !conflict) return event;

  if (work.repair) await workspace.renew();
  // If set-up fails on the work so far, mending that is part of the work: the check after the turn will say so.
  const setupFailure = await workspace.show(commit);
  const firstLook = async () => {
    if (setupFailure) return [setupFailure];
    const checks = work.tasks.flatMap((id) => withPreludes(ownChecks(taskOf(state, id))));
    return runChecks(workspace, checks, { outcomes: context.pool.outcomesOn(commit) });
  };
  const results = progress.feedback || conflict || work.repair ? undefined : await firstLook();
  // The agent must not find, and so commit, what the checks or a failed set-up wrote.
  await workspace.restore('remove');
  return { ...event, results };
}

/** Regenerates lockfiles, given from the project's root. Says whether that worked. */
export async function regenerate(workspace: Workspace, lockfiles: readonly string[]): Promise<boolean> {
  for (const lockfile of lockfiles) {
    const command = lockCommand(join(workspace.folder, lockfile));
    if (!command || !(await workspace.execute(command)).ok) return false;
  }
  return true;
}

/** The saved work on top of `tip`. What needs judgement is left as markers. */
async function restack(
  { repo, pool, state, remote }: Context,
  workspace: Workspace,
  work: Work,
  saved: SavedWork,
  tip: string,
): Promise<{ commit: string; conflict?: Conflict }> {
  const { goal } = state;
  if (saved.base === tip) return { commit: saved.commit };
  const message = workMessage(state, work);
  const merge = await mergeWork(repo, state.goal, saved, tip);
  let { tree, files } = merge;

  if (files.length === 0 && merge.lockfiles.length > 0) {
    await workspace.checkOut(await repo.commit(tree, [tip], message));
    if (await regenerate(workspace, merge.lockfiles)) {
      // Only the lockfiles are taken: some package managers install as they lock.
      const written = await workspace.slot.worktree.capture(pool.copies);
      const paths = merge.lockfiles.map((path) => repo.inRepository(path));
      const blobs = await Promise.all(paths.map(async (path) => [path, await repo.entry(written, path)] as const));
      tree = await repo.editTree(tree, new Map(blobs));
    } else {
      files = merge.lockfiles;
    }
  }

  // Markers are counted against `origin`, so that must be a commit from before the first of them was written.
  const marked = await stillMarked(repo, saved);
  const origin = files.length > 0 && marked.length === 0 ? saved.commit : saved.conflict?.origin;
  // While a merge is unresolved, the task's own change stays reachable as a second parent.
  const commit = await repo.commit(tree, origin ? [tip, origin] : [tip], message);
  if (!remote) await saveWork(repo, { goal: goal.id, task: work.task }, saved.commit, commit);
  if (files.length === 0 || !origin) return { commit };
  return { commit, conflict: await conflictOf(repo, { ...merge, origin, files: [...new Set([...files, ...marked])] }) };
}
