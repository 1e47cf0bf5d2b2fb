// What a person changes while work may be under way. Work that it concerns is marked, and `decide` then puts it back.

import { count } from '../../text/text.ts';
import type { EventOf } from '../events.ts';
import { conditionKey, type Goal, type Task } from '../goal.ts';
import { whatIsLeft } from '../questions.ts';
import { hasTask, type State, stateOf, taskOf, tasksLeft, updateRun, updateTasks, type Work } from '../state.ts';
import { asSkipped, RELOAD_ADVICE } from '../steering.ts';
import { isDone, isOutOfRetries, isPending, isSettled, needingTurn, pending, recheckOf } from '../task-state.ts';
import { differ, withGoal } from './goal-edits.ts';
import { withoutKeptGates } from './questions.ts';

const GATES: (keyof Goal)[] = ['gates', 'gateInputs'];
/** What decides whether any task's work may land. */
const RULES: (keyof Goal)[] = [
  ...GATES,
  'protect',
  'mayChange',
  'protection',
  'proof',
  'commitHooks',
  'checkTimeoutMs',
  'humanGates',
];

export function taskAdded(state: State, { added }: EventOf<'task-added'>): State {
  return revised(state, withGoal(state, { ...state.goal, tasks: [...state.goal.tasks, added] }));
}

export function taskSkipped(state: State, { type, task: id }: EventOf<'task-skipped' | 'task-unskipped'>): State {
  const unskipped = ({ status: _status, skippedByHand: _byHand, ...task }: Task) => task;
  const change = type === 'task-skipped' ? asSkipped : unskipped;
  const tasks = state.goal.tasks.map((task) => (task.id === id ? change(task) : task));
  return revised(state, withGoal(state, { ...state.goal, tasks }));
}

export function reloaded(before: State, after: State): State {
  const warnings = after.run.warnings.filter((text) => !text.includes(RELOAD_ADVICE));
  return revised(before, updateRun(after, { warnings }));
}

export function taskTold(state: State, { task, text }: EventOf<'task-told'>): State {
  const lead = state.tasks.find((own) => !isDone(own) && own.saved?.tasks.includes(task));
  let next = updateTasks(state, [task], ({ messages }) => ({ messages: [...messages, text] }));
  // Like an answer, it is always worth one more attempt.
  next = updateTasks(
    next,
    lead?.saved?.tasks ?? [task],
    (own) => isOutOfRetries(own) && { standing: pending(own.standing, state.goal.maxRetries) },
  );
  next = updateTasks(next, lead ? [lead.id] : [], ({ saved }) => ({
    saved: needingTurn(saved),
    progress: { review: null },
  }));
  // Work that needed no turn is not being checked out for one.
  const active = next.active.map(
    (work): Work =>
      work.task === lead?.id && work.phase.name === 'preparing' ? { ...work, revised: work.revised ?? 'words' } : work,
  );
  return afterSteering(withoutKeptGates({ ...next, active }, [task]));
}

/** The default limit on rounds is there to end a run that goes in circles, so it counts from a person's last word. */
export function afterSteering(state: State): State {
  const { rounds, ending } = state.run;
  const next = updateRun(state, { steeredAtRound: rounds + state.active.length });
  const wasFinished = ending?.state === 'done' || ending?.state === 'review';
  const left = tasksLeft(state).length;
  if (wasFinished ? left === 0 && state.final : ending?.state !== 'blocked') return next;
  const detail =
    whatIsLeft(state) || (left > 0 ? `${count(left, 'task')} left to do.` : 'The final check is left to do.');
  const chat = state.chat && ending?.state === 'done' ? { ...state.chat, wasDone: true as const } : state.chat;
  return updateRun({ ...next, chat }, { ending: { state: 'blocked', detail } });
}

function revised(before: State, after: State): State {
  const active = after.active.map((work) => ({ ...work, revised: revisionOf(before, after, work) }));
  // A condition that is gone may be the only one that failed before the work.
  const next = updateTasks(
    after,
    after.tasks.flatMap((task) => (task.failedBefore && !isDone(task) && hasTask(before, task.id) ? task.id : [])),
    ({ id }) => {
      const now = taskOf(after, id).conditions.map(conditionKey);
      return taskOf(before, id).conditions.some((one) => !now.includes(conditionKey(one))) && { failedBefore: false };
    },
  );
  const isTipInDoubt = differ(before.goal, after.goal, GATES) || after.tasks.some(recheckOf);
  return afterSteering(
    updateRun(
      { ...next, active },
      { revision: before.seq + 1, prechecked: undefined, tipChecked: after.run.tipChecked && !isTipInDoubt },
    ),
  );
}

function revisionOf(before: State, after: State, work: Work): Work['revised'] {
  const edited = (keys?: (keyof Task)[]) =>
    work.tasks.some((id) => {
      const [was, now] = [taskOf(before, id), taskOf(after, id)];
      return keys ? differ(was, now, keys) : JSON.stringify(was) !== JSON.stringify(now);
    });
  if (work.revised === 'dropped' || (!work.repair && work.tasks.some((id) => !isPending(stateOf(after, id)))))
    return 'dropped';
  if (work.revised === 'words' || edited(['title', 'description'])) return 'words';
  const beneath = [...(work.ahead?.tasks ?? []), ...work.tasks.flatMap((id) => taskOf(before, id).dependsOn)];
  const hasMoved = (id: string) =>
    hasTask(before, id) && hasTask(after, id) && isSettled(stateOf(before, id)) !== isSettled(stateOf(after, id));
  const isOutdated = edited() || differ(before.goal, after.goal, RULES) || (work.repair && !after.final);
  return isOutdated || beneath.some(hasMoved) ? 'checks' : work.revised;
}
