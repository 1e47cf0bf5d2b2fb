import type { Goal, Task } from './goal.ts';
import { graphOf } from './graph.ts';
import { hasTask, type State, stateOf, type TaskState, taskOf } from './state.ts';

// The saved work of a batch is one commit, kept by its lead. It holds the share of every member.

/** By position in the goal: for each open task of a batch with saved work, all that batch's open tasks, lead first. */
export function savedBatches({ goal, tasks }: State): Map<number, number[]> {
  const { index } = graphOf(goal);
  const batches = new Map<number, number[]>();
  const isMember = (at: number) =>
    tasks[at]?.status === 'pending' && !tasks[at].work && goal.tasks[at]?.nature !== 'manual' && !batches.has(at);
  tasks.forEach(({ status, work }, lead) => {
    if (status !== 'pending' || !work || work.tasks.length < 2) return;
    const batch = [lead, ...work.tasks.flatMap((id) => index.get(id) ?? []).filter(isMember)];
    for (const at of batch) batches.set(at, batch);
  });
  return batches;
}

/** The tasks whose shares would land unasked, if the saved work of `lead` went on for `tasks` alone. */
export function leftOut(state: State, lead: string, tasks: readonly string[]): string[] {
  const { work } = stateOf(state, lead);
  if (!work) return [];
  const picked = new Set(tasks);
  return [...new Set([...work.tasks, ...(work.without ?? [])])].filter(
    (id) => !picked.has(id) && !(hasTask(state, id) && stateOf(state, id).status === 'done'),
  );
}

export function isBlocked(task: TaskState): boolean {
  return task.status === 'blocked' || task.question !== null;
}

/** Nothing more is to be done for it. A result that a person has yet to approve is not built on. */
export function isSettled(task: TaskState | undefined): boolean {
  return (task?.status === 'done' || task?.status === 'skipped') && task.question === null;
}

/**
 * The tasks that could begin now if a worker were free, in the order in which they should. With `batch`, those of that
 * batch, where coming after another of them does not count: they share a turn.
 */
export function readyTasks(state: State, batch?: string): Task[] {
  const { priority, sorted } = graphOf(state.goal);
  const batches = savedBatches(state);
  const stuck = stuckTasks(state, batches);
  const busy = new Set(state.active.flatMap((work) => work.tasks));
  const [begun, fresh, stumbled, needy, apart]: [Task[], Task[], Task[], Task[], Task[]] = [[], [], [], [], []];
  const joined = new Set<number>();
  for (const at of batch === undefined ? priority : sorted) {
    const [task, progress] = [state.goal.tasks[at], state.tasks[at]];
    if (!task || progress?.status !== 'pending' || busy.has(task.id)) continue;
    if (batch !== undefined && (task.batch !== batch || task.nature === 'manual')) continue;
    const saved = batch === undefined ? batches.get(at) : undefined;
    const together = saved?.[0] === at ? new Set(saved) : undefined;
    if (saved && !(together && mayAllBegin(state, together, stuck))) {
      if (!stuck.has(at) && mayBegin(state, at, stuck)) apart.push(task);
      continue;
    }
    if (!together && !mayBegin(state, at, stuck, joined)) continue;
    if ((saved ?? [at]).some((one) => lacks(state, one).some((other) => !together?.has(other)))) {
      if (!stuck.has(at) && batch === undefined) needy.push(task);
      continue;
    }
    if (batch !== undefined) joined.add(at);
    // Begun work goes stale as others land. A task on which the agent died goes last: the next shows whose fault it was.
    const diedOn = progress.stumbledAt !== null && !progress.work?.ready;
    (diedOn ? stumbled : progress.work ? begun : fresh).push(task);
  }
  stumbled.sort((a, b) => (stateOf(state, a.id).stumbledAt ?? 0) - (stateOf(state, b.id).stumbledAt ?? 0));
  const ready = [...begun, ...fresh, ...stumbled];
  if (ready.length > 0 || busy.size > 0) return ready;
  // The goal may have a task wait for one that needs it, or for a part of a batch that does. That must be no deadlock.
  return needy.length > 0 ? needy : apart;
}

type Positions = ReadonlySet<number>;

/** Whether the goal's order lets a task begin, in one turn with those that have `joined`. */
function mayBegin(state: State, at: number, stuck: Positions, joined?: Positions): boolean {
  const { dependsOn, after } = graphOf(state.goal);
  const isDone = (other: number) => isSettled(state.tasks[other]);
  return (
    state.tasks[at]?.question === null &&
    (dependsOn[at] ?? []).every(isDone) &&
    (after[at] ?? []).every((other) => isDone(other) || stuck.has(other) || joined?.has(other))
  );
}

/** The same for tasks that land in one commit, and so need not wait for one another. */
function mayAllBegin(state: State, together: Positions, stuck: Positions): boolean {
  const { dependsOn, after } = graphOf(state.goal);
  const isMet = (other: number) => isSettled(state.tasks[other]) || together.has(other);
  return [...together].every(
    (at) =>
      state.tasks[at]?.question === null &&
      dependsOn[at]?.every(isMet) &&
      after[at]?.every((other) => isMet(other) || stuck.has(other)),
  );
}

function lacks({ goal, tasks }: State, at: number): number[] {
  const { index } = graphOf(goal);
  return (tasks[at]?.needs ?? []).flatMap((id) => index.get(id) ?? []).filter((other) => !isSettled(tasks[other]));
}

/** The tasks that cannot land until a person steps in. */
function stuckTasks(state: State, batches: ReadonlyMap<number, number[]>): Positions {
  const stuck = new Set<number>();
  if (!state.tasks.some(isBlocked)) return stuck;
  const { dependants } = graphOf(state.goal);
  const neededBy = new Map<number, number[]>();
  state.tasks.forEach((task, at) => {
    if (isBlocked(task)) stuck.add(at);
    if (task.needs.length === 0) return;
    for (const other of lacks(state, at)) neededBy.get(other)?.push(at) ?? neededBy.set(other, [at]);
  });
  const holdUp = (others: readonly number[] = []) => {
    for (const other of others) if (!isSettled(state.tasks[other])) stuck.add(other);
  };
  for (const at of stuck) {
    holdUp(dependants[at]);
    holdUp(neededBy.get(at));
    // By way of the lead, so that a batch is walked once.
    const batch = batches.get(at);
    if (batch) holdUp(batch[0] === at ? batch : batch.slice(0, 1));
  }
  return stuck;
}

/** Whether any task at all could get a worker now. */
export function hasRoom(state: State): boolean {
  const [first] = state.active;
  if (!first) return true;
  if (state.goal.jobs !== undefined) return state.active.length < state.goal.jobs;
  return !first.repair && taskOf(state, first.task).parallelGroup !== undefined;
}

/** Whether a ready task may run beside those that are active. */
export function fitsIn(state: State, task: Task): boolean {
  const [first] = state.active;
  if (!first) return true;
  if (state.goal.jobs === undefined && task.parallelGroup !== taskOf(state, first.task).parallelGroup) return false;
  // One resolver at a time for a file: whichever landed first would put the others in conflict again.
  const clashes = stateOf(state, task.id).work?.clashes;
  return !state.active.some((work) => {
    const other = stateOf(state, work.task).work;
    return (other?.clashes ?? other?.conflict?.files)?.some((file) => clashes?.includes(file));
  });
}

/** The ready tasks that share a turn with `lead`, which comes first. */
export function batchOf(state: State, lead: Task): string[] {
  const saved = stateOf(state, lead.id).work;
  if (lead.nature === 'manual' || (lead.batch === undefined && (saved?.tasks.length ?? 0) < 2)) return [lead.id];
  const { index } = graphOf(state.goal);
  const placeOf = (id: string) => index.get(id) ?? -1;
  const batches = savedBatches(state);
  const own = saved ? batches.get(placeOf(lead.id)) : undefined;
  const joins = ({ id }: Task) => {
    const held = batches.get(placeOf(id));
    return held ? held === own : stateOf(state, id).work === null && !saved?.ready;
  };
  const ready = lead.batch === undefined ? [] : readyTasks(state, lead.batch);
  // One that keeps out, for work of its own, keeps out those that come after it too.
  const apart = new Set(ready.filter((task) => task !== lead && !joins(task)).map(({ id }) => id));
  for (const task of ready) if (task.after.some((id) => apart.has(id))) apart.add(task.id);
  const members = own && mayAllBegin(state, new Set(own), stuckTasks(state, batches)) ? own : [];
  const others = new Set([...members, ...ready.flatMap(({ id }) => (apart.has(id) ? [] : placeOf(id)))]);
  others.delete(placeOf(lead.id));
  return [lead.id, ...[...others].sort((a, b) => a - b).flatMap((at) => state.tasks[at]?.id ?? [])];
}

/** A worker that nothing holds: `preferred` if it can be, since its worktree is warm for the task. */
export function freeWorker(state: State, preferred: number | null = null): number {
  const isFree = (worker: number) => !state.active.some((work) => work.worker === worker);
  if (preferred !== null && preferred <= (state.goal.jobs ?? preferred) && isFree(preferred)) return preferred;
  let worker = 1;
  while (!isFree(worker)) worker++;
  return worker;
}

/** At a limit it is asked for every ready task, in every decision. */
const roundLimits = new WeakMap<Goal, number>();

export function roundLimit({ goal }: State): number {
  const limit = roundLimits.get(goal) ?? goal.maxRounds ?? defaultRoundLimit(goal);
  roundLimits.set(goal, limit);
  return limit;
}

/** Every attempt of every task and of its repair, its steps, its review, and a resolver for each task beside it. */
function defaultRoundLimit(goal: Goal): number {
  const grouped = goal.jobs ?? goal.tasks.reduce((sum, task) => sum + (task.parallelGroup === undefined ? 0 : 1), 0);
  const neighbours = Math.max(0, Math.min(grouped, goal.tasks.length) - 1);
  const turns = ({ review, reAct }: Task) => (review ? 2 : 0) + ((reAct?.maxSteps ?? 1) - 1) * (goal.maxRetries + 1);
  const extra = goal.tasks.reduce((sum, task) => sum + turns(task), 0);
  return goal.tasks.length * (2 * (goal.maxRetries + 1) + neighbours) + extra;
}
