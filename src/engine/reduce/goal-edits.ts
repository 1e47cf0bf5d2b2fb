import { branchOf } from '../git-names.ts';
import type { Goal, Task } from '../goal.ts';
import { conditionKey } from '../goal.ts';
import { graphOf } from '../graph.ts';
import { isGate } from '../questions.ts';
import type { State } from '../state.ts';
import { changed, hasTask, stateOf, taskOf } from '../state.ts';
import type { TaskState } from '../task-state.ts';
import {
  evidenceOf,
  failureCount,
  isDone,
  isPending,
  isUnfinished,
  needingTurn,
  newTask,
  pending,
  recheckOf,
} from '../task-state.ts';
import { withdraw, withoutKeptGates } from './questions.ts';

/** Carries the state over to a goal that may have been edited. Tasks are matched by id. */
export function withGoal(state: State, goal: Goal): State {
  const known = new Map(state.retired.map((entry) => [entry.task.id, entry]));
  state.goal.tasks.forEach((task, at) => {
    known.set(task.id, { task, state: state.tasks[at] ?? newTask(task.id) });
  });
  const rulesChanged = differ(state.goal, goal, ['protection', 'protect', 'mayChange']);
  const edited = goal.tasks.map((task) => {
    const before = known.get(task.id);
    known.delete(task.id);
    if (!before) return asPlanned(newTask(task.id), undefined, task);
    const isSameTask = !differ(before.task, task, ['title', 'reopened']);
    const next = isSameTask
      ? asPlanned(carryOver(before.state, before.task, task, goal), before.task, task)
      : asPlanned(retitled(before.state), undefined, task);
    return rulesChanged && isAboutEdit(state, next.question) ? { ...next, question: null } : next;
  });
  const tasks = freeBatches(state, goal, edited);
  // An edit of a task makes its questions moot, but not its gates.
  const freed = new Set(tasks.flatMap((task) => (task.question === null ? [task.id] : [])));
  const isAsChecked = (task: TaskState, before: TaskState | undefined) =>
    task.id === before?.id && task.standing.status === before.standing.status && !recheckOf(task);
  const sameChecks =
    !differ(state.goal, goal, ['gates', 'acceptance', 'setup', 'copy', 'shell']) &&
    tasks.length === state.tasks.length &&
    tasks.every((task, at) => isAsChecked(task, state.tasks[at]));
  const next = {
    ...state,
    goal,
    branch: state.chat ? null : branchOf(goal.id),
    tasks,
    retired: [...known.values()].map((entry) => ({ ...entry, state: { ...entry.state, question: null } })),
    final: sameChecks ? state.final : null,
  };
  const rewritten = goal.tasks.flatMap((task) =>
    hasTask(state, task.id) && differ(taskOf(state, task.id), task, ['title', 'description']) ? task.id : [],
  );
  return withdraw(
    withoutKeptGates(next, rewritten),
    (question) => !isGate(question) && question.kind !== 'review' && question.tasks.some((id) => freed.has(id)),
  );
}

/** The id may now stand for another task altogether. What was paid for stays on the bill, and on its work branch. */
function retitled(state: TaskState): TaskState {
  return {
    ...newTask(state.id),
    spent: { ...state.spent, attempts: 0 },
    // Without these, the rejected commit on that branch would be taken for work to build on.
    rejections: isDone(state) ? [] : state.rejections,
    saved: needingTurn(state.saved),
    messages: state.messages.slice(state.heard),
  };
}

function carryOver(state: TaskState, before: Task, task: Task, goal: Goal): TaskState {
  const { standing } = state;
  const conditionsChanged = differ(before, task, ['conditions']);
  if (standing.status === 'done') {
    if (!conditionsChanged) return state;
    const old = new Set(before.conditions.map(conditionKey));
    const added = task.conditions.map(conditionKey).filter((key) => !old.has(key));
    return { ...state, standing: { ...standing, recheck: [...(standing.recheck ?? []), ...added] } };
  }
  if (conditionsChanged || differ(before, task, ['description', 'files', 'mayChange'])) {
    const reopened = {
      ...state,
      standing: standing.status === 'skipped' ? standing : pending(standing),
      question: null,
    };
    const next = conditionsChanged ? withoutFeedback(reopened) : reopened;
    return before.description === task.description ? next : reworded(next);
  }
  // The goal now allows more retries than the task has used.
  return standing.status === 'blocked' && standing.failures <= goal.maxRetries
    ? { ...state, standing: pending(standing, standing.failures) }
    : state;
}

/** What the plan itself says of a task counts when it changes, and never undoes what a run has done. */
function asPlanned(state: TaskState, before: Task | undefined, { status }: Task): TaskState {
  if (status === before?.status || (isDone(state) && evidenceOf(state) !== 'imported')) return state;
  const next = { ...state, question: null };
  if (status === 'done') return { ...next, standing: { status, evidence: 'imported', recheck: [] }, saved: null };
  return { ...next, standing: status === 'skipped' ? { status } : pending(state.standing) };
}

/** A batch fails as one. So where an edit of the goal gives one member its retries back, or takes it out, all get theirs. */
function freeBatches(before: State, goal: Goal, edited: readonly TaskState[]): TaskState[] {
  const tasks = edited.slice();
  const placeOf = (id: string) => graphOf(goal).index.get(id) ?? -1;
  for (const lead of before.tasks) {
    if (!lead.saved || lead.saved.tasks.length < 2 || isDone(lead)) continue;
    const members = lead.saved.tasks.filter((id) => hasTask(before, id) && !isDone(stateOf(before, id)));
    const mended = members
      .filter((id) => failureCount(stateOf(before, id)) > 0)
      .map((id) => edited[placeOf(id)])
      .filter((task) => failureCount(task) === 0);
    const isFeedbackOutdated = mended.some((task) => !isPending(task) || !task?.progress.feedback);
    const isReworded = members.some((id) => {
      const now = goal.tasks[placeOf(id)];
      return now && differ(taskOf(before, id), now, ['title', 'description']);
    });
    for (const at of members.map(placeOf)) {
      let task = tasks[at];
      if (!task || !isUnfinished(task)) continue;
      if (mended.length > 0) task = { ...task, standing: pending(task.standing) };
      if (isFeedbackOutdated) task = withoutFeedback(task);
      tasks[at] = isReworded && task.saved ? reworded(task) : task;
    }
  }
  return tasks;
}

/** A conflict must still be resolved, whatever the task's checks now are. */
function withoutFeedback(task: TaskState): TaskState {
  return task.progress.feedback?.kind === 'conflict' ? task : changed(task, { progress: { feedback: null } });
}

/** An agent must see the new words before the saved work may land, and a reviewer after that. */
function reworded(task: TaskState): TaskState {
  return changed(task, { saved: needingTurn(task.saved), progress: { review: null, doubt: null, session: null } });
}

function isAboutEdit(state: State, id: string | null): boolean {
  return id !== null && state.questions.some(({ question, kind }) => question === id && kind === 'protected-edit');
}

export function differ<T>(a: T, b: T, keys: readonly (keyof T)[]): boolean {
  return keys.some((key) => JSON.stringify(a[key]) !== JSON.stringify(b[key]));
}
