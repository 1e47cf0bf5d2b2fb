import { count, some } from '../text/text.ts';
import type { Event } from './events.ts';
import { hasStepsLeft } from './extra-turns.ts';
import { describeLeftOut } from './git-names.ts';
import { cannotLand, gatesAreSlow, lineOf, type Place, worksAhead } from './line.ts';
import { obstacleQuestion, questionAsked } from './questions.ts';
import { describeFailure, failuresOf, isObstacle } from './results.ts';
import { editQuestion, mustTell } from './reviews.ts';
import { groupIn, nextGroup, sharesGates } from './shared-gates.ts';
import { hasTask, isFree, type Stack, type State, stateOf, taskOf, type Work, workOf } from './state.ts';
import { checkKey, type Step, type StepOf } from './steps.ts';
import { failureCount, isSettled } from './task-state.ts';

/** How often a task may go unblamed for a gate that also fails beneath it. The gate may fail only in its worktree. */
const MOST_UNBLAMED = 2;

const CUT_SHORT = {
  timeout: 'timed out',
  idle: 'timed out in silence',
  failed: 'ended with an error',
  interrupted: 'was interrupted',
};

/** What the queue needs next: a judgement, or the steps that stack, check and land. */
export function advanceQueue(state: State): Event | Step[] {
  const { places, toStack, toJudge } = lineOf(state);
  if (toJudge) return judge(state, toJudge.work, toJudge.stack);
  const stranded = state.active.find((work) => work.phase.name === 'queued' && isStranded(state, work));
  if (stranded) return { type: 'task-released', task: stranded.task, why: 'waiting' };

  const checks = sharesGates(state, places) ? sharedChecks(state, places) : windowChecks(state, places);
  if (!Array.isArray(checks)) return checks;
  const landing = dueLanding(state, places);
  const steps: Step[] = landing ? [landing, ...checks] : checks;
  if (!toStack) return steps;
  const onto = places.at(-1)?.stack.candidate ?? state.tip;
  const contested = contestedFiles(state, toStack, places);
  return [...steps, { name: 'stack', key: `stack ${toStack.picked} ${onto}`, work: toStack, onto, contested }];
}

export function dueLanding(state: State, places = lineOf(state).places): StepOf<'land'> | undefined {
  const due = sharesGates(state, places) ? groupIn(places) : places.slice(0, 1);
  const last = due.at(-1);
  if (!last || due.some(({ stack }) => !stack.verdict)) return undefined;
  const before = due.slice(0, -1).map(({ work, stack }) => ({ work, candidate: stack.candidate }));
  return { name: 'land', key: `land ${last.stack.seq}`, work: last.work, candidate: last.stack.candidate, before };
}

/** All of a candidate's checks have one key, so that one which has begun is left to finish. */
function checkStep({ work, stack, ahead }: Place, part: Partial<StepOf<'check'>> = {}): Step {
  return {
    name: 'check',
    key: checkKey(stack),
    work,
    candidate: stack.candidate,
    onto: stack.onto,
    ahead,
    ...part,
  };
}

/** Beyond the window, which ends at a candidate that seems to fail, only a candidate's own conditions are tried, so that its worker can go on. */
function windowChecks(state: State, places: readonly Place[]): Step[] {
  const open = places.filter(({ stack }) => !stack.verdict);
  const end = open.findIndex(({ window }, at) => at + 1 > window || open[at - 1]?.stack.isDeferred);
  const [within, waiting] = end < 0 ? [open, []] : [open.slice(0, end), open.slice(end)];
  return [
    ...within.flatMap((place) => (place.stack.isDeferred && place.ahead.length > 0 ? [] : checkStep(place))),
    ...(worksAhead(state) && gatesAreSlow(state) ? conditionChecks(waiting) : []),
  ];
}

function conditionChecks(places: readonly Place[]): Step[] {
  return places.flatMap((place) => (place.phase.passedConditions ? [] : checkStep(place, { only: 'conditions' })));
}

function sharedChecks(state: State, places: readonly Place[]): Event | Step[] {
  const members = groupIn(places);
  const last = members.at(-1);
  const others = conditionChecks(places.slice(members.length));
  if (!last) return nextGroup(state, places) ?? others;
  if (!last.stack.group?.results) return [checkStep(last, { only: 'gates' }), ...others];
  return [...members.flatMap((place) => (place.stack.verdict ? [] : checkStep(place))), ...others];
}

/** It began on work that has since dropped out of the queue. After its turn, only work that it must follow counts. */
export function isStranded(state: State, work: Work): boolean {
  const isInOrder = work.phase.name !== 'queued' || (state.goal.jobs ?? 1) === 1;
  const follows = (id: string) =>
    work.tasks.some((own) => taskOf(state, own).dependsOn.includes(id) || taskOf(state, own).after.includes(id));
  return (work.ahead?.tasks ?? []).some((id) => {
    if (!hasTask(state, id) || isSettled(stateOf(state, id)) || !(isInOrder || follows(id))) return false;
    const other = workOf(state, id);
    const isBehind = other && work.phase.name === 'queued' && queuedAt(other) > work.phase.seq;
    return other?.phase.name !== 'queued' || cannotLand(state, other) || isBehind;
  });
}

const queuedAt = ({ phase }: Work) => (phase.name === 'queued' ? phase.seq : Number.POSITIVE_INFINITY);

// Each landing in a file can put a task that is being resolved in conflict again, and each conflict is a paid turn. So
// a resolver begins once all that was queued before its pick has left, and later work in its files waits for it.

export function awaitsQueue(state: State, work: Work): boolean {
  return !!stateOf(state, work.task).saved?.clashes && state.active.some((other) => queuedAt(other) < work.picked);
}

function contestedFiles(state: State, work: Work, places: readonly Place[]): string[] {
  if (stateOf(state, work.task).saved?.conflict) return [];
  return state.active.flatMap((other) => {
    if (other === work || other.picked > queuedAt(work) || places.some((place) => place.work === other)) return [];
    const { saved } = stateOf(state, other.task);
    return saved?.clashes ?? saved?.conflict?.files ?? [];
  });
}

function judge(state: State, work: Work, stack: Stack): Event {
  const { task } = work;
  if ('conflicts' in stack || !stack.verdict) return { type: 'task-released', task, why: 'conflict' };
  const { verdict } = stack;
  if (mustTell(state, work, verdict)) return { type: 'task-released', task, why: 'told' };
  if (verdict.outcome === 'passed') return { type: 'task-released', task, why: 'review' };
  const own = stateOf(state, task);
  if (verdict.outcome === 'needs-approval')
    return questionAsked(state, editQuestion('protected-edit', work.tasks, verdict, own.account));
  const obstacle = verdict.outcome === 'obstructed' && verdict.results.find(isObstacle);
  if (obstacle) return obstacleQuestion(state, work, obstacle);
  const timesUnblamed = state.run.unblamed.filter((id) => id === task).length;
  if (verdict.outcome === 'gate-broken' && !work.repair && timesUnblamed < MOST_UNBLAMED) {
    return { type: 'task-released', task, why: 'gate-broken' };
  }

  if (verdict.outcome === 'failed' && hasStepsLeft(state, work))
    return { type: 'task-released', task, why: 'observed' };
  const wasLast = (work.repair ? own.repairs : failureCount(own) + (isFree(work) ? 0 : 1)) > state.goal.maxRetries;
  // Nobody asked for these tasks to share a fate, so one that is stuck must not block the others.
  const wasGrouped = !work.repair && work.tasks.length > 1 && taskOf(state, task).autoBatched;
  if (wasGrouped && (wasLast || failureCount(own) > 0)) return { type: 'task-released', task, why: 'split' };
  // A repair that runs out of retries is settled by the final check, which knows whose conditions fail.
  if (!wasLast || work.repair) return { type: 'task-released', task, why: 'failed' };

  const why = own.saved?.cutShort ? `the agent ${CUT_SHORT[own.saved.cutShort]}; ` : '';
  const failed = failuresOf(verdict.results).map((result) => describeFailure(result, work.tasks));
  const { leftOut } = own.saved ?? {};
  const ignored = leftOut?.ignored.length
    ? `; git ignores what it wrote in ${describeLeftOut(state.goal.id, leftOut.commit, leftOut.ignored)}`
    : '';
  return {
    type: 'task-blocked',
    task,
    reason: `after ${count(own.spent.attempts, 'attempt')}, ${why}still failing: ${some(failed, 3)}${ignored}`,
  };
}
