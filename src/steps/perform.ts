import { followBranch } from '../branch/run-branch.ts';
import type { Event } from '../engine/events.ts';
import { failuresOf } from '../engine/results.ts';
import { type Step, workerOf } from '../engine/steps.ts';
import { oneLine, shorten } from '../text/text.ts';
import { checkTip, finalCheck } from '../verdict/final-check.ts';
import type { Context } from '../workspace/context.ts';
import { Workspace } from '../workspace/workspace.ts';
import { capture, openTurn } from './capture.ts';
import { isOutOfSpace, throwIfDiskIsFull } from './disk.ts';
import { check, land, stack } from './landing.ts';
import { prepare } from './prepare.ts';
import { takeTurn } from './turn.ts';

/** Carries out a step, and gives the event that reports it: none if it was cancelled and has nothing to report. */
export async function perform(context: Context, step: Step, signal: AbortSignal): Promise<Event | undefined> {
  try {
    const event = await despiteDeletion(context, step, signal);
    if (reportsFailure(event)) throwIfDiskIsFull(context);
    const hasHappened = step.name === 'turn' || step.name === 'capture' || step.name === 'land';
    return hasHappened || !signal.aborted ? event : undefined;
  } catch (error) {
    if (signal.aborted && error === signal.reason) return undefined;
    throwIfDiskIsFull(context);
    if (!('work' in step) || step.name === 'land' || !(error instanceof Error) || isOutOfSpace(error)) throw error;

    // Something in this task's files is more than git can take. That must stop neither the others nor the next run.
    const slot = context.pool.slot(step.work.worker);
    const kept =
      openTurn(slot.worktree) && slot.worktree.hasFiles ? ` Its files are in ${await slot.worktree.setAside()}.` : '';
    slot.commit = undefined;
    return {
      type: 'task-blocked',
      task: step.work.task,
      reason: `its ${step.name} step failed: ${shorten(oneLine(error.message), 300)}${kept}`,
    };
  }
}

function reportsFailure(event: Event): boolean {
  if (event.type === 'checked') return event.verdict.outcome !== 'passed';
  return 'results' in event && failuresOf(event.results ?? []).length > 0;
}

/** What checks gave in a worktree that was deleted under them is nobody's fault, so such a step is done once more. */
async function despiteDeletion(context: Context, step: Step, signal: AbortSignal): Promise<Event> {
  const effect = () => effectOf(context, step, signal);
  const worker = workerOf(step);
  if (worker === undefined || step.name === 'turn' || step.name === 'capture') return effect();

  const slot = context.pool.slot(worker);
  await slot.opening;
  const isGone = () => slot.commit !== undefined && !slot.worktree.isIntact;
  if (isGone()) slot.commit = undefined;
  slot.wasLost = false;
  const first = effect();
  await first.catch(() => {});
  if (signal.aborted || !(slot.wasLost || isGone())) return first;
  slot.commit = undefined;
  context.pool.forgetOutcomes();
  return effect();
}

async function effectOf(context: Context, step: Step, signal: AbortSignal): Promise<Event> {
  const { repo, pool } = context;
  const { state } = context.journal;
  switch (step.name) {
    case 'check-tip': {
      const results = await checkTip(
        state,
        repo,
        new Workspace(context, step.worker, signal),
        pool.outcomesOn(state.tip, new Map()),
      );
      return { type: 'tip-checked', commit: state.tip, results };
    }
    case 'prepare':
      return prepare(context, step, signal);
    case 'turn':
      return takeTurn(context, step, signal);
    case 'capture':
      return capture(context, step);
    case 'stack':
      return stack(context, step);
    case 'check':
      return check(context, step, signal);
    case 'land':
      return land(context, step);
    case 'final-check': {
      const checked = await finalCheck(state, repo, new Workspace(context, step.worker, signal));
      const moved = context.movesNoBranch ? undefined : await followBranch(repo, state);
      return moved ?? { type: 'final-checked', commit: state.tip, ...checked };
    }
  }
}
