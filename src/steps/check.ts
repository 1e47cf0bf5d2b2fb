import { pin } from '../branch/pins.ts';
import type { Outcomes } from '../checks/run-checks.ts';
import type { Event } from '../engine/events.ts';
import { gatesAreSlow, SLOW_GATES_MS, worksAhead } from '../engine/line.ts';
import { type CheckResult, failuresOf } from '../engine/results.ts';
import { groupOf, stateOf, type Work } from '../engine/state.ts';
import type { StepOf } from '../engine/steps.ts';
import { failureCount } from '../engine/task-state.ts';
import { oneLine, shorten } from '../text/text.ts';
import type { Judging } from '../verdict/judging.ts';
import { holdToHook, messageHookOf } from '../verdict/message-hook.ts';
import { checkSharedGates } from '../verdict/shared-gates.ts';
import { verdictOn } from '../verdict/verdict.ts';
import type { Context } from '../workspace/context.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Checks a candidate, or the part of that which the step asks for. */
export async function check(context: Context, step: StepOf<'check'>, signal: AbortSignal): Promise<Event> {
  const { state, repo, pool, folder } = context;
  const { work, candidate, onto } = step;
  const { task } = work;
  const phase = work.phase.name === 'queued' ? work.phase : undefined;
  const keyOf = async (commit: string) => `${await repo.treeOf(onto)} ${await repo.treeOf(commit)}`;
  const last = pool.lastChecked.get(task);
  // Only a pass outlives a turn: the agent may have mended what lies outside the tree.
  const isKnown = last?.key === (await keyOf(candidate)) && (last.hasPassed || last.queued === phase?.seq);
  // A copy, since a formatter may turn them into another tree's, and this step be cancelled before it has said so.
  const outcomes: Outcomes = new Map(isKnown ? last.outcomes : []);
  const share = (commit = candidate) => pool.outcomesOn(commit, new Map(outcomes));
  // A second try that is put off would lack what the gates built. On a cluster, it might fall to another machine.
  const isHasty = step.ahead.length > 0 && !groupOf(work) && !context.remote && !pool.gatesBuild;
  let conditionsPassed: Event | undefined;
  let timer: NodeJS.Timeout | undefined;
  const site = new Workspace(context, work, signal);
  const judging: Judging = {
    ...step,
    state,
    repo,
    site,
    folder,
    outcomes,
    beneath: () => pool.outcomesOn(onto),
    isTicked: true,
    gates: groupOf(work)?.results ?? [],
    failed: failedGates(context, work, candidate),
    isHasty,
    onConditionsPassed(changesTests) {
      const event = { type: 'conditions-passed', task, candidate, ...(changesTests && { changesTests }) } as const;
      conditionsPassed = event;
      if (timer || step.only || phase?.passedConditions || !worksAhead(state)) return;
      const tell = () => {
        share();
        if (!signal.aborted) context.record?.(event);
      };
      timer = setTimeout(tell, gatesAreSlow(state) ? 0 : SLOW_GATES_MS);
    },
  };
  if (step.only === 'gates') return checkSharedGates(judging);
  const hook = candidate !== onto && messageHookOf(repo, state);
  if (hook) {
    // Before any check, since others begin to build on the candidate once its conditions pass.
    const { wording, fault } = await holdToHook(hook, { state, repo, site, work, candidate, onto });
    if (wording) return { type: 'reworded', task, wording };
    if (fault)
      context.warn(
        `The commit-msg hook cannot run in a worktree, so it checks nothing: ${shorten(oneLine(fault), 200)}`,
      );
  }
  const verdict = await verdictOn(judging).finally(() => clearTimeout(timer));
  const { outcome, fixed = candidate } = verdict;
  const hasPassed = !step.only && (outcome === 'passed' || outcome === 'needs-approval');
  pool.lastChecked.set(task, { key: await keyOf(fixed), queued: phase?.seq, hasPassed, outcomes });
  if (outcome === 'passed') share(fixed);
  if (conditionsPassed && step.only && outcome === 'passed') return conditionsPassed;
  if (conditionsPassed && isHasty && outcome === 'failed') return { type: 'check-deferred', task, candidate };
  if (outcome === 'failed') pool.failed.set(task, circumstances(context, candidate));
  if (verdict.fixed) await pin(context, work, fixed);
  return { type: 'checked', task, candidate, verdict: step.ahead.length > 0 ? { ...verdict, early: true } : verdict };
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
