import { describeCondition, type Goal, type Task } from '../goal.ts';
import { graphOf } from '../graph.ts';
import { isGate } from '../questions.ts';
import { newTask, type State, stateOf, type TaskState, taskOf } from '../state.ts';
import { withdraw } from './questions.ts';

/** Carries the state over to a goal that may have been edited. Tasks are matched by id. */
export function loadGoal(state: State, goal: Goal): State {
  const known = new Map(state.retired.map((entry) => [entry.task.id, entry]));
  state.goal.tasks.forEach((task, at) => {
    known.set(task.id, { task, state: state.tasks[at] ?? newTask(task.id) });
  });

  const rulesChanged = differ(state.goal, goal, ['protection', 'protect', 'mayChange']);
  const edited = goal.tasks.map((task) => {
    const before = known.get(task.id);
    known.delete(task.id);
    if (!before) return asPlanned(newTask(task.id), undefined, task);
    const next = asPlanned(
      carryOver(before.state, before.task, task, goal),
      before.task.title === task.title ? before.task : undefined,
      task,
    );
    return rulesChanged && isAboutEdit(state, next.question) ? { ...next, question: null } : next;
  });
  const tasks = freeBatches(state, goal, edited);

  // An edit of a task makes its questions moot, but not its gates.
  const freed = new Set(tasks.flatMap((task) => (task.question === null ? [task.id] : [])));
  const sameChecks =
    !differ(state.goal, goal, ['gates', 'acceptance', 'setup', 'copy', 'shell']) &&
    tasks.length === state.tasks.length &&
    tasks.every(
      (task, at) => task.id === state.tasks[at]?.id && task.status === state.tasks[at].status && !task.doubted,
    );
  const next = {
    ...state,
    goal,
    tasks,
    retired: [...known.values()].map((entry) => ({ ...entry, state: { ...entry.state, question: null } })),
    final: sameChecks ? state.final : null,
  };
  return withdraw(next, (question) => !isGate(question) && question.tasks.some((id) => freed.has(id)));
}

function carryOver(state: TaskState, before: Task, task: Task, goal: Goal): TaskState {
  if (before.title !== task.title) {
    // The id may now stand for another task altogether. What was paid for stays on the bill, and on its work branch.
    return {
      ...newTask(task.id),
      ms: state.ms,
      bill: state.bill,
      // Without these, the rejected commit on that branch would be taken for work to build on.
      rejections: state.status === 'done' ? [] : state.rejections,
      work: state.work && { ...state.work, ready: false },
    };
  }
  const conditionsChanged = differ(before, task, ['conditions']);
  if (state.status === 'done') {
    if (!conditionsChanged) return state;
    const old = new Set(before.conditions.map(describeCondition));
    const added = task.conditions.map(describeCondition).filter((condition) => !old.has(condition));
    return { ...state, doubted: [...(state.doubted ?? []), ...added] };
  }
  if (conditionsChanged || differ(before, task, ['description', 'files', 'mayChange'])) {
    return {
      ...state,
      status: 'pending',
      reason: null,
      question: null,
      failures: 0,
      ...(conditionsChanged && state.feedback?.kind !== 'conflict' && { feedback: null }),
      // A new description is for a worker first, and then for a new review.
      review: before.description === task.description ? state.review : null,
      work: state.work && before.description !== task.description ? { ...state.work, ready: false } : state.work,
    };
  }
  return state.status === 'blocked' && state.failures <= goal.maxRetries
    ? { ...state, status: 'pending', reason: null }
    : state;
}

/** What the plan itself says of a task counts when it changes, and never undoes what a run has done. */
function asPlanned(state: TaskState, before: Task | undefined, { status }: Task): TaskState {
  if (status === before?.status || (state.status === 'done' && state.evidence !== 'imported')) return state;
  const settled = { ...state, reason: null, question: null, failures: 0 };
  return status === 'done'
    ? { ...settled, status, evidence: 'imported', work: null, doubted: [] }
    : { ...settled, status: status ?? 'pending', evidence: null, doubted: null };
}

function isAboutEdit(state: State, id: string | null): boolean {
  return id !== null && state.questions.some(({ question, kind }) => question === id && kind === 'protected-edit');
}

function differ<T>(a: T, b: T, keys: readonly (keyof T)[]): boolean {
  return keys.some((key) => JSON.stringify(a[key]) !== JSON.stringify(b[key]));
}

/** A batch fails as one. So where an edit of the goal gives one member its retries back, or takes it out, all get theirs. */
export function freeBatches(before: State, goal: Goal, edited: readonly TaskState[]): TaskState[] {
  const tasks = edited.slice();
  const placeOf = (id: string) => graphOf(goal).index.get(id) ?? -1;
  const known = graphOf(before.goal).index;
  for (const lead of before.tasks) {
    if (!lead.work || lead.work.tasks.length < 2 || lead.status === 'done') continue;
    const members = lead.work.tasks.filter((id) => known.has(id) && stateOf(before, id).status !== 'done');
    const mended = members.filter((id) => stateOf(before, id).failures > 0 && !edited[placeOf(id)]?.failures);
    const isOutdated = mended.some((id) => edited[placeOf(id)]?.status !== 'pending' || !edited[placeOf(id)]?.feedback);
    const asksAnew = members.some((id) => {
      const [old, now] = [taskOf(before, id), goal.tasks[placeOf(id)]];
      return now && (old.title !== now.title || old.description !== now.description);
    });
    for (const at of members.map(placeOf)) {
      const task = tasks[at];
      if (task?.status !== 'pending' && task?.status !== 'blocked') continue;
      tasks[at] = {
        ...task,
        ...(mended.length > 0 && { status: 'pending', reason: null, failures: 0 }),
        ...(isOutdated && task.feedback?.kind !== 'conflict' && { feedback: null }),
        ...(asksAnew && task.work && { work: { ...task.work, ready: false }, review: null }),
      };
    }
  }
  return tasks;
}
