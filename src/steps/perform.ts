import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { followBranch } from '../branch/run-branch.ts';
import type { Event } from '../engine/events.ts';
import { planPath } from '../engine/goal.ts';
import { failuresOf } from '../engine/results.ts';
import { type Step, workerOf } from '../engine/steps.ts';
import { GitError } from '../git/git.ts';
import { oneLine, shorten } from '../text/text.ts';
import { checkTip, finalCheck } from '../verdict/final-check.ts';
import { verdictOn } from '../verdict/verdict.ts';
import type { Context } from '../workspace/context.ts';
import { Workspace } from '../workspace/workspace.ts';
import { capture, openTurn } from './capture.ts';
import { land, stack } from './landing.ts';
import { prepare } from './prepare.ts';
import { type Agents, takeTurn } from './turn.ts';

/** Carries out a step, and gives the event that reports it: none if it was cancelled and has nothing to report. */
export async function perform(
  context: Context,
  step: Step,
  signal: AbortSignal,
  agents: Agents = new Map(),
): Promise<Event | undefined> {
  try {
    const event = await despiteDeletion(context, step, signal, () => effectOf(context, agents, step, signal));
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
async function despiteDeletion(
  context: Context,
  step: Step,
  signal: AbortSignal,
  effect: () => Promise<Event>,
): Promise<Event> {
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

async function effectOf(context: Context, agents: Agents, step: Step, signal: AbortSignal): Promise<Event> {
  const { state, repo, pool } = context;
  switch (step.name) {
    case 'check-tip': {
      const site = new Workspace(context, step.worker, signal);
      const checked = await checkTip(state, repo, site, pool.outcomesOn(state.tip, new Map()));
      if (state.goal.gates.length > 0) await site.noteWhatGatesBuilt();
      return checked;
    }
    case 'prepare':
      return prepare(context, step, signal);
    case 'turn':
      return takeTurn(context, agents, step, signal);
    case 'capture':
      return capture(context, step);
    case 'stack':
      return stack(context, step);
    case 'check': {
      // Nothing from before a worker's turn is reused: the agent may have changed what lies outside the tree.
      const wasRead = step.work.phase.name === 'queued' && step.work.phase.wasRead;
      const outcomes = new Map(wasRead ? pool.outcomesOn(step.candidate) : []);
      const site = new Workspace(context, step.work, signal);
      const verdict = await verdictOn({
        ...step,
        state,
        repo,
        site,
        folder: context.folder,
        outcomes,
        beneath: pool.outcomesOn(step.onto),
        ownFile: planPath(state.goal),
      });
      if (verdict.outcome === 'passed') pool.outcomesOn(verdict.fixed ?? step.candidate, outcomes);
      return { type: 'checked', task: step.work.task, candidate: step.candidate, verdict };
    }
    case 'land':
      return land(context, step);
    case 'final-check': {
      const checked = await finalCheck(state, repo, new Workspace(context, step.worker, signal));
      return (context.remote ? undefined : await followBranch(repo, state)) ?? checked;
    }
  }
}

const LEAST_BYTES = 1 << 20;
const LEAST_FILES = 16;

/** On a full disk everything fails, and no task is to blame. The run ends, and the next one recovers its work. */
export function throwIfDiskIsFull({ repo, pool, folder }: Context): undefined {
  for (const path of [repo.commonDir, pool.root.folder, folder, tmpdir()]) {
    if (isFull(path)) throw Object.assign(new Error(`No space is left on the disk of ${path}`), { code: 'ENOSPC' });
  }
  return undefined;
}

function isOutOfSpace(error: Error): boolean {
  if (error instanceof GitError) return /Out of diskspace|No space left|quota exceeded/i.test(error.message);
  return 'code' in error && /^(?:ENOSPC|EDQUOT|EFBIG)$/.test(String(error.code));
}

/** A file system that sets no limit gives a total of 0. */
function isFull(path: string): boolean {
  try {
    const { bavail, bsize, blocks, ffree, files } = statfsSync(path);
    return (blocks > 0 && bavail * bsize < LEAST_BYTES) || (files > 0 && ffree < LEAST_FILES);
  } catch {
    return false;
  }
}
