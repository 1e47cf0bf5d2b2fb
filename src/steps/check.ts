import { pin } from '../branch/pins.ts';
import type { Event } from '../engine/events.ts';
import { planPath } from '../engine/goal.ts';
import { gatesAreSlow, SLOW_GATES_MS, worksAhead } from '../engine/line.ts';
import { type CheckResult, failuresOf } from '../engine/results.ts';
import { groupOf, stateOf, type Work } from '../engine/state.ts';
import type { StepOf } from '../engine/steps.ts';
import { failureCount } from '../engine/task-state.ts';
import type { Judging } from '../verdict/judging.ts';
import { checkSharedGates } from '../verdict/shared-gates.ts';
import { verdictOn } from '../verdict/verdict.ts';
import type { Context } from '../workspace/context.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Checks a candidate, or the part of that which the step asks for. */
export async function check(context: Context, step: StepOf<'check'>, signal: AbortSignal): Promise<Event> {
  const { state, repo, pool, folder } = context;
  const { work, candidate } = step;
  const phase = work.phase.name === 'queued' ? work.phase : undefined;
  // Nothing from before a worker's turn is reused: the agent may have changed what lies outside the tree.
  const key = `${phase?.seq} ${candidate}`;
  const last = pool.lastChecked.get(work.worker);
  const outcomes = last?.key === key ? last.outcomes : new Map(phase?.wasRead ? pool.outcomesOn(candidate) : []);
  const conditionsPassed = { type: 'conditions-passed', task: work.task, candidate } as const;
  const share = (commit = candidate) => pool.outcomesOn(commit, new Map(outcomes));
  // On a cluster, the second try might fall to a machine that knows nothing of the first.
  const isHasty = step.ahead.length > 0 && !groupOf(work) && !context.remote;
  let hasPassedConditions = false;
  let timer: NodeJS.Timeout | undefined;
  const judging: Judging = {
    ...step,
    state,
    repo,
    site: new Workspace(context, work, signal),
    folder,
    outcomes,
    beneath: pool.outcomesOn(step.onto),
    ownFile: planPath(state.goal),
    gates: groupOf(work)?.results ?? [],
    failed: failedGates(context, work, candidate),
    isHasty,
    onConditionsPassed() {
      hasPassedConditions = true;
      if (timer || phase?.passedConditions || !worksAhead(state)) return;
      const tell = () => {
        share();
        if (!signal.aborted) context.record?.(conditionsPassed);
      };
      timer = setTimeout(tell, gatesAreSlow(state) ? 0 : SLOW_GATES_MS);
    },
  };
  if (step.only === 'gates') return checkSharedGates(judging);
  const verdict = await verdictOn(judging).finally(() => clearTimeout(timer));
  const isDeferred = isHasty && hasPassedConditions && verdict.outcome === 'failed';
  if (verdict.fixed === undefined || (verdict.outcome === 'passed' && !step.only)) {
    if (verdict.outcome === 'passed') share(verdict.fixed);
    if (verdict.outcome === 'passed' || isDeferred)
      pool.lastChecked.set(work.worker, { key: `${phase?.seq} ${verdict.fixed ?? candidate}`, outcomes });
  }
  if (isDeferred) return { type: 'check-deferred', task: work.task, candidate };
  if (verdict.outcome === 'passed' && step.only) return conditionsPassed;
  if (verdict.outcome === 'failed') pool.failed.set(work.task, circumstances(context, candidate));
  if (verdict.fixed) await pin(context, work, verdict.fixed);
  return {
    type: 'checked',
    task: work.task,
    candidate,
    verdict: step.ahead.length > 0 ? { ...verdict, early: true } : verdict,
  };
}

/** A person who has answered may have mended something outside the tree. */
const circumstances = ({ state }: Context, candidate: string) =>
  `${candidate} ${state.questions.filter(({ answer }) => answer !== null).length}`;

/**
 * The gates that failed twice on this very commit at the last attempt, and passed beneath it. Where tests failed by name,
 * or the gate is known to be flaky, it is worth another try.
 */
function failedGates(context: Context, { task }: Work, candidate: string): CheckResult[] {
  const { state, pool } = context;
  const own = stateOf(state, task);
  const { feedback } = own.progress;
  if (
    feedback?.kind !== 'failed' ||
    failureCount(own) === 0 ||
    pool.failed.get(task) !== circumstances(context, candidate)
  )
    return [];
  const isCertain = ({ kind, key, cause, tests }: CheckResult) =>
    kind === 'gate' && cause?.type === 'exit' && !tests?.ran && !state.flakes.some((flake) => flake.key === key);
  const failures = failuresOf(feedback.failures);
  return feedback.candidate === candidate && failures.every(isCertain)
    ? failures.map((one) => ({ ...one, ms: 0 }))
    : [];
}
