import { type Availability, availability } from './agent-choice.ts';
import type { Ahead, Ending, Event } from './events.ts';
import { nextRole, nextStep } from './extra-turns.ts';
import { agentName, isLasting, type Task } from './goal.ts';
import { advanceQueue, awaitsQueue, dueLanding, isStranded } from './landing-queue.ts';
import type { ReachedLimit } from './limits.ts';
import { isPastDeadline, limitOn } from './limits.ts';
import { gatesAreSlow, type Place, promising, SLOW_GATES_MS, worksAhead } from './line.ts';
import { dueQuestion, obstacleQuestion, obstacleToTurn, whatIsLeft } from './questions.ts';
import { isRepairable } from './repairs.ts';
import {
  type CheckResult,
  describeCheck,
  failsEveryTask,
  isObstacle,
  type TracedFailure,
  unrepaired,
} from './results.ts';
import { asIfLanded, batchOf, fitsIn, freeWorker, hasRoom, leftOut, readyTasks } from './schedule.ts';
import { isAwaited, openReviews, type State, stateOf, taskOf, turnOf, type Work } from './state.ts';
import { beginsWithChecks, hasUnheard } from './steering.ts';
import { type Decision, prepareKey, type Step, turnKey } from './steps.ts';
import type { TaskState } from './task-state.ts';
import { evidenceOf, failureCount, isDone, isPending, isSettled, recheckOf } from './task-state.ts';

/** Why a turn cannot begin now. */
type Delay = Exclude<Availability, { kind: 'ready' }> | ReachedLimit;

/** What to do next in a run that has started and not ended. */
export function decide(state: State, now: number): Decision {
  const question = dueQuestion(state);
  if (question) return { event: question };
  // At the deadline the turns that still run are stopped, with their work kept, and no pause holds the end up.
  const deadline = isPastDeadline(state, now) ? undefined : state.run.deadline;
  const paused = !isPastDeadline(state, now) && state.paused;
  const halted = state.run.stopping !== null || paused === 'now';
  const steps: Step[] = [];

  for (const work of state.active) {
    const next = advanceWork(state, work, halted, now);
    if (next && 'type' in next) return { event: next };
    if (next) steps.push(next);
  }
  if (halted) {
    const { stopping } = state.run;
    return stopping && state.active.length === 0 ? end(stopping) : { steps, wakeAt: deadline };
  }

  if (awaitsTipCheck(state)) return checkTip(state, steps, now);
  const [obstacle] = state.run.obstacles;
  if (obstacle) return { event: { type: 'run-stopping', ending: obstructed(obstacle) } };

  const queue = advanceQueue(state);
  if (!Array.isArray(queue)) return { event: queue };
  steps.push(...queue);
  if (paused) return { steps, wakeAt: deadline };

  const delays: Delay[] = [];
  const ahead = promising(state);
  const picked = state.tipIsRed ? undefined : pickNext(state, ahead, delays, now);
  if (picked) return picked;
  steps.push(...finalCheckAhead(state, ahead));
  const wakeAt = earliest(delays);
  if (state.active.length > 0 || wakeAt !== undefined) return { steps, wakeAt: wakeAt ?? deadline };
  return conclude(state, delays, now);
}

/** A check of the whole branch begins again when a person changes the goal. */
const revisionOf = ({ run }: State) => (run.revision ? ` since ${run.revision}` : '');

function awaitsTipCheck(state: State): boolean {
  return !state.run.tipChecked && state.tasks.some((task) => needsTipChecked(state, task));
}

/** While slow gates run on the tip, the first tasks get as far as their turns, which a red gate would waste. */
function checkTip(state: State, steps: Step[], now: number): Decision {
  const worker = freeWorker(state);
  const wanted: Step[] = [...steps, { name: 'check-tip', key: `check-tip ${state.tip}${revisionOf(state)}`, worker }];
  // The last of several workers waits for the check's own worktree, which is set up by then.
  const isFull = state.active.length >= Math.max(1, (state.goal.jobs ?? 1) - 1);
  if (isFull || !worksAhead(state) || state.paused || state.goal.gates.length === 0 || state.tasks.some(recheckOf))
    return { steps: wanted };
  const wakeAt = Date.parse(state.run.startedAt) + SLOW_GATES_MS;
  return now < wakeAt ? { steps: wanted, wakeAt } : (pickNext(state, [], [], now, worker) ?? { steps: wanted });
}

/** Picks the first ready task that can begin, on the last of the candidates `ahead`. Adds to `delays` why others cannot. */
function pickNext(state: State, ahead: readonly Place[], delays: Delay[], now: number, reserved?: number) {
  if (!hasRoom(state, ahead)) return undefined;
  const base = baseOn(ahead);
  const expected = asIfLanded(state, base?.tasks ?? []);
  for (const task of readyTasks(expected)) {
    if (!fitsIn(state, task, ahead)) continue;
    // The last turn that a limit allows must be left for mending the work ahead, without which this may never land.
    const delay = delayOf(state, task, now, Math.min(1, ahead.length));
    // A resolver waits for the queue, and begins on the tip.
    const on = base && stateOf(state, task.id).saved?.clashes ? { ...base, commit: state.tip } : base;
    if (delay) {
      delays.push(delay);
      continue;
    }
    const tasks = batchOf(expected, task);
    // A batch shares its fate, so a member that needs nothing of the work ahead must not be tied to one that does.
    const needs = tasks.map((id) =>
      taskOf(state, id)
        .dependsOn.filter((other) => base?.tasks.includes(other))
        .sort()
        .join(),
    );
    return new Set(needs).size > 1 ? undefined : pick(state, tasks, false, on, reserved);
  }
  return undefined;
}

function baseOn(places: readonly Place[]): Ahead | undefined {
  const last = places.at(-1);
  return last && { commit: last.stack.candidate, tasks: [...last.ahead, ...last.work.tasks] };
}

/** The final check begins beside the gates of the last candidates. It has the key that it will have once they land. */
function finalCheckAhead(state: State, places: readonly Place[]): Step[] {
  const ahead = places.length === state.active.length ? baseOn(places) : undefined;
  const { prechecked, gatesPassed } = state.run;
  if (!ahead || !gatesAreSlow(state) || !gatesPassed.at(-1) || prechecked?.commit === ahead.commit) return [];
  if (readyTasks(asIfLanded(state, ahead.tasks)).length > 0) return [];
  return [
    { name: 'final-check', key: `final-check ${ahead.commit}${revisionOf(state)}`, worker: freeWorker(state), ahead },
  ];
}

function needsTipChecked(state: State, task: TaskState): boolean {
  return (isPending(task) && !task.question) || (recheckOf(task) !== undefined && isCheckable(state, task));
}

/** A task that only its plan calls done has no work here for the gates to judge, so it needs a lasting condition. */
function isCheckable(state: State, task: TaskState): boolean {
  return evidenceOf(task) !== 'imported' || taskOf(state, task.id).conditions.some(isLasting);
}

/** The next step of work that is not in the landing queue yet. When halted, only saving it is left to do. */
function advanceWork(state: State, work: Work, halted: boolean, now: number): Event | Step | undefined {
  const { phase, task } = work;
  const release = { type: 'task-released', task, why: 'stopping' } as const;
  const isOverruled = work.revised || (phase.name === 'queued' && hasUnheard(state, work));
  if (isOverruled && !turnOf(work)) return { ...release, why: 'waiting' };
  switch (phase.name) {
    case 'preparing':
      if (halted) return release;
      if (isStranded(state, work)) return { ...release, why: 'waiting' };
      return awaitsQueue(state, work) ? undefined : { name: 'prepare', key: prepareKey(work), work };
    case 'prepared': {
      if (awaitsTipCheck(state) && !halted) return undefined;
      if (state.run.obstacles.length > 0 || (state.tipIsRed && !work.repair) || isStranded(state, work))
        return { ...release, why: 'waiting' };
      const obstacle = obstacleToTurn(state, task);
      if (obstacle) return obstacleQuestion(state, work, obstacle);
      return (halted || state.paused ? undefined : startTurn(state, work, now)) ?? release;
    }
    case 'working':
      return {
        name: 'turn',
        key: turnKey(phase.turn),
        work,
        turn: phase.turn,
        cancelled: halted || work.revised === 'dropped' || isPastDeadline(state, now),
      };
    case 'capturing':
      return { name: 'capture', key: `capture ${phase.turn.seq}`, work, turn: phase.turn };
    case 'queued':
      return state.run.stopping ? (lastLanding(state, work) ?? release) : undefined;
  }
}

/** A landing that is due may be half done, so even a run that is stopping completes it. */
function lastLanding(state: State, work: Work): Step | undefined {
  const landing = state.run.stopping?.state === 'interrupted' ? dueLanding(state) : undefined;
  return landing && [landing, ...landing.before].some((one) => one.work === work) ? landing : undefined;
}

function startTurn(state: State, work: Work, now: number): Event | undefined {
  const { task, repair, worker } = work;
  const turns = state.active.filter(turnOf).length;
  const available = availability(state, taskOf(state, task), now);
  if (available.kind !== 'ready' || limitOn(state, taskOf(state, task), turns, now)) return undefined;
  const own = stateOf(state, task);
  const { session, steps } = own.progress;
  const agent = agentName(available.agent);
  const role = nextRole(state, work);
  // The first retry, or a message before it, goes on with the conversation. After that, what the agent believes is more likely the trouble.
  const resumes =
    (failureCount(own) === 1 || (failureCount(own) === 0 && hasUnheard(state, work))) &&
    role === 'worker' &&
    !taskOf(state, task).reAct &&
    session?.agent === agent &&
    session.worker === worker;
  return {
    type: 'turn-started',
    task,
    attempt: own.spent.attempts + (steps.length > 0 ? 0 : 1),
    step: role === 'worker' ? nextStep(state, { task, repair })?.step : undefined,
    role,
    agent,
    model: available.model,
    resume: resumes || undefined,
  };
}

function delayOf(state: State, task: Task, now: number, kept = 0): Delay | undefined {
  const own = stateOf(state, task.id);
  const needsNoTurn = own.saved?.ready || (isPending(own) && beginsWithChecks(state, task.id));
  if (needsNoTurn) return undefined;
  const promised = state.active.filter(({ phase }) => phase.name !== 'queued').length;
  const limit = limitOn(state, task, promised + kept, now);
  if (limit) return limit;
  const available = availability(state, task, now);
  return available.kind === 'ready' ? undefined : available;
}

function pick(state: State, tasks: string[], repair: boolean, ahead?: Ahead, reserved?: number): Decision {
  const [task = ''] = tasks;
  const worker = freeWorker(state, stateOf(state, task).worker, reserved);
  const without = repair ? [] : leftOut(state, task, tasks);
  return { event: { type: 'task-picked', task, tasks, worker, repair, ahead, ...(without.length > 0 && { without }) } };
}

/** Nothing is active, and nothing more can be picked: the final check, its repairs, and then the end. */
function conclude(state: State, delays: Delay[], now: number): Decision {
  const stops = () => delays.filter((delay) => delay.kind === 'stopped');
  const { isOutdated, confirmed } = state.final ?? {};
  // Between two repairs, it tries only what the next is to mend: the last may have mended that too.
  const failures = (state.final?.failures ?? []).filter(
    (failure) => !isOutdated || (failure.culprit === confirmed && isRepairable(state, failure)),
  );
  if (isOutdated && failures.length === 0) {
    const key = `final-check ${state.tip}${revisionOf(state)} after ${confirmed ?? 'a repair'}`;
    return { steps: [{ name: 'final-check', key, worker: freeWorker(state) }] };
  }
  if (
    !state.final &&
    (state.tipIsRed ||
      state.tasks.some((task) => isDone(task) && isCheckable(state, task)) ||
      (state.goal.acceptance.length > 0 && state.tasks.every(isSettled)))
  ) {
    return {
      steps: [{ name: 'final-check', key: `final-check ${state.tip}${revisionOf(state)}`, worker: freeWorker(state) }],
    };
  }

  for (const failure of failures) {
    const next = mend(state, failure, now);
    if (next && 'kind' in next) delays.push(next);
    else if (next) return next;
  }
  const wakeAt = earliest(delays);
  if (wakeAt !== undefined) return { steps: [], wakeAt };

  const obstacle = failures.find(
    ({ result, culprit }) => isObstacle(result) || (culprit === null && failsEveryTask(result)),
  );
  if (obstacle) return end(obstructed(obstacle.result));
  const stop = stops().find(({ reason }) => reason === 'agent') ?? stops()[0];
  // An answer may yet free a task that is short enough.
  const awaitsAnswer = state.run.wait && state.questions.some(isAwaited) && !isPastDeadline(state, now);
  if (stop && !(awaitsAnswer && stop.reason === 'deadline'))
    return end({ state: 'stopped', reason: stop.reason, detail: stop.detail });
  if (failures.length === 0 && state.tasks.every(isSettled))
    return end({ state: openReviews(state).length > 0 ? 'review' : 'done' });
  if (awaitsAnswer) return { steps: [], wakeAt: state.run.deadline };
  if (state.run.wait && state.questions.some(isAwaited)) {
    return end({ state: 'stopped', reason: 'deadline', detail: whatIsLeft(state) });
  }
  return end({ state: 'blocked', detail: whatIsLeft(state) });
}

function mend(state: State, failure: TracedFailure, now: number): Decision | Delay | undefined {
  const { result, culprit } = failure;
  if (culprit !== null && isRepairable(state, failure))
    return delayOf(state, taskOf(state, culprit), now) ?? pick(state, [culprit], true);
  if ((culprit !== null && stateOf(state, culprit).question) || isObstacle(result) || result.task === undefined)
    return undefined;
  return { event: { type: 'task-blocked', task: result.task, reason: unrepaired(result, result.task) } };
}

function obstructed(result: CheckResult): Ending {
  const how = isObstacle(result) ? 'for a cause that no agent can mend' : "without any task's work";
  const detail = `${describeCheck(result)} fails ${how}.\n${result.output ?? ''}`.trimEnd();
  return { state: 'stopped', reason: result.kind === 'setup' ? 'setup' : 'gate', detail };
}

function earliest(delays: readonly Delay[]): number | undefined {
  return delays.reduce<number | undefined>(
    (time, delay) => (delay.kind === 'waiting' ? Math.min(time ?? delay.until, delay.until) : time),
    undefined,
  );
}

function end(ending: Ending): Decision {
  return { event: { type: 'run-ended', ending } };
}
