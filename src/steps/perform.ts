import { existsSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { followBranch } from '../branch/run-branch.ts';
import { type Event, resultsIn } from '../engine/events.ts';
import { failuresOf } from '../engine/results.ts';
import { asIfLanded } from '../engine/schedule.ts';
import { type Step, workerOf } from '../engine/steps.ts';
import { Refusal } from '../errors.ts';
import { despitePruning, lacksObject } from '../git/gc.ts';
import { GitError } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { Stopwatch } from '../process/awake.ts';
import { oneLine, shorten } from '../text/text.ts';
import { checkAfresh, checkTip, finalCheck } from '../verdict/final-check.ts';
import type { Context } from '../workspace/context.ts';
import { Meter } from '../workspace/meter.ts';
import { keepPassedGates, passedGates } from '../workspace/passed-gates.ts';
import { Workspace } from '../workspace/workspace.ts';
import { capture, openTurn } from './capture.ts';
import { check } from './check.ts';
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
  const meter = new Meter(step, context.state.goal.gates);
  const event = await eventOf({ ...context, meter }, step, signal, agents);
  const spent = meter.stretches;
  if (event) return spent.length > 0 ? { ...event, spent } : event;
  // A cluster's coordinator takes nothing from an order that was cancelled.
  if (context.remote || spent.every(({ use }) => use === 'setup')) return undefined;
  return { type: 'step-cancelled', step: step.name, ...('work' in step && { task: step.work.task }), spent };
}

async function eventOf(context: Context, step: Step, signal: AbortSignal, agents: Agents): Promise<Event | undefined> {
  const hasHappened = step.name === 'turn' || step.name === 'capture' || step.name === 'land';
  try {
    const event = await despiteMishaps(context, step, signal, () => effectOf(context, agents, step, signal));
    if (reportsFailure(event)) throwIfMachineFails(context);
    return hasHappened || !signal.aborted ? event : undefined;
  } catch (error) {
    if (signal.aborted && (error === signal.reason || (!hasHappened && lacksObject(error)))) return undefined;
    throwIfMachineFails(context);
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

const MOST_SLEEPS = 4;

/**
 * A step is done again after what is nobody's fault: its worktree was deleted under it, `git gc` took an object that
 * it had just made, or set-up failed across a sleep.
 */
async function despiteMishaps(
  context: Context,
  step: Step,
  signal: AbortSignal,
  effect: () => Promise<Event>,
): Promise<Event> {
  if (step.name === 'turn' || step.name === 'capture') return effect();
  const worker = workerOf(step);
  const slot = worker === undefined ? undefined : context.pool.slot(worker);
  await slot?.opening;
  const isGone = () => slot?.commit !== undefined && !slot.worktree.isIntact;
  const forget = () => {
    context.repo.forget();
    context.pool.forgetOutcomes();
    if (slot) slot.commit = undefined;
  };

  for (let sleeps = 0; ; sleeps++) {
    if (slot && isGone()) slot.commit = undefined;
    if (slot) slot.wasLost = false;
    const watch = new Stopwatch();
    const tried = despitePruning(effect, forget, signal);
    const results = await tried.then(resultsIn, () => []);
    const failedAsleep =
      watch.hasSlept && sleeps < MOST_SLEEPS && results.some(({ kind, ok }) => kind === 'setup' && !ok);
    if (signal.aborted || !(failedAsleep || slot?.wasLost || isGone())) return tried;
    forget();
    // A check that deletes its own worktree would do so every time.
    if (!failedAsleep) return effect();
  }
}

async function effectOf(context: Context, agents: Agents, step: Step, signal: AbortSignal): Promise<Event> {
  const { state, repo, pool } = context;
  switch (step.name) {
    case 'check-tip': {
      const site = new Workspace(context, step.worker, signal);
      const gates = await passedGates(context, state.tip);
      const unknown = gates ? { ...state, goal: { ...state.goal, gates: [] } } : state;
      const checked = await checkTip(unknown, repo, site, pool.outcomesOn(state.tip, new Map()));
      if (unknown.goal.gates.length > 0) await site.noteWhatGatesBuilt();
      if (!gates) await keepPassedGates(context, state.tip, checked.results);
      return { ...checked, results: [...(gates ?? []), ...checked.results] };
    }
    case 'prepare':
      return prepare(context, step, signal);
    case 'turn':
      return takeTurn(context, agents, step, signal);
    case 'capture':
      return capture(context, step);
    case 'stack':
      return stack(context, step);
    case 'check':
      return check(context, step, signal);
    case 'land':
      return land(context, step);
    case 'final-check': {
      if (step.ahead) {
        const { commit, tasks } = step.ahead;
        const expected = { ...asIfLanded(state, tasks), tip: commit };
        const site = new Workspace({ ...context, state: expected }, step.worker, signal);
        return { type: 'final-prechecked', commit, results: await checkAfresh(expected, site) };
      }
      const checked = await finalCheck(state, repo, new Workspace(context, step.worker, signal));
      await keepPassedGates(context, state.tip, checked.results);
      return (context.remote ? undefined : await followBranch(repo, state)) ?? checked;
    }
  }
}

const LEAST_BYTES = 1 << 20;
const LEAST_FILES = 16;

/** On a full disk, or once the project has been moved, everything fails, and no task is to blame. The next run recovers. */
export function throwIfMachineFails({ repo, pool, folder }: Context): undefined {
  throwIfMoved(repo);
  for (const path of [repo.commonDir, pool.root.folder, folder, tmpdir()]) {
    if (isFull(path)) throw Object.assign(new Error(`No space is left on the disk of ${path}`), { code: 'ENOSPC' });
  }
  return undefined;
}

export function throwIfMoved({ top, commonDir }: Repository): void {
  if (existsSync(top) && existsSync(commonDir)) return;
  throw new Refusal(
    `${top} has been moved or deleted during the run.`,
    'Run again in its new place. The work so far is kept.',
  );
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
