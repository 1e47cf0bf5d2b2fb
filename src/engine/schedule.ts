import { reviewerFor } from './extra-turns.ts';
import type { Goal, Task } from './goal.ts';
import { addTo, graphOf } from './graph.ts';
import type { Place } from './line.ts';
import { hasTask, quickFailureOn, type State, stateOf, taskOf, updateTasks, type Work } from './state.ts';
import { beginsWithChecks } from './steering.ts';
import { isBlocked, isDone, isPending, isSettled, type TaskState } from './task-state.ts';

// The saved work of a batch is one commit, kept by its lead. It holds the share of every member.

/** By position in the goal: for each open task of a batch with saved work, all that batch's open tasks, lead first. */
function savedBatches({ goal, tasks }: State): Map<number, number[]> {
  const { index } = graphOf(goal);
  const batches = new Map<number, number[]>();
  const isMember = (at: number) =>
    isPending(tasks[at]) && !tasks[at]?.saved && goal.tasks[at]?.nature !== 'manual' && !batches.has(at);
  tasks.forEach(({ standing, saved }, lead) => {
    if (standing.status !== 'pending' || !saved || saved.tasks.length < 2) return;
    const batch = [lead, ...saved.tasks.flatMap((id) => index.get(id) ?? []).filter(isMember)];
    for (const at of batch) batches.set(at, batch);
  });
  return batches;
}

/** The members of a batch whose changes are in the saved commit of `lead`, but who are not among `tasks`. */
export function leftOut(state: State, lead: string, tasks: readonly string[]): string[] {
  const { saved } = stateOf(state, lead);
  if (!saved) return [];
  const picked = new Set(tasks);
  return [...new Set([...saved.tasks, ...(saved.without ?? [])])].filter(
    (id) => !picked.has(id) && !(hasTask(state, id) && isDone(stateOf(state, id))),
  );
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
  const [begun, fresh, agentDiedOn]: [Task[], Task[], Task[]] = [[], [], []];
  // The goal's order would let these begin, but they wait for a task that they need, or for the rest of a saved batch.
  const [waitingForNeed, waitingForBatch]: [Task[], Task[]] = [[], []];
  const joined = new Set<number>();
  for (const at of batch === undefined ? priority : sorted) {
    const [task, own] = [state.goal.tasks[at], state.tasks[at]];
    if (!task || !own || !isPending(own) || busy.has(task.id) || isLeftForRun(state, at, batches)) continue;
    if (batch !== undefined && (task.batch !== batch || task.nature === 'manual' || own.unbatched)) continue;
    const members = batch === undefined ? batches.get(at) : undefined;
    const together = members?.[0] === at ? new Set(members) : undefined;
    if (members && !(together && mayAllBegin(state, together, stuck))) {
      if (!stuck.has(at) && mayBegin(state, at, stuck)) waitingForBatch.push(task);
      continue;
    }
    if (!together && !mayBegin(state, at, stuck, joined)) continue;
    const lacksNeed = (members ?? [at]).some((one) => unmetNeeds(state, one).some((other) => !together?.has(other)));
    if (lacksNeed || awaitsWorkBeneath(state, own, stuck)) {
      if (!stuck.has(at) && batch === undefined) waitingForNeed.push(task);
      continue;
    }
    if (batch !== undefined) joined.add(at);
    if (quickFailureOn(state, task.id) !== undefined && !own.saved?.ready) agentDiedOn.push(task);
    else (own.saved ? begun : fresh).push(task);
  }
  agentDiedOn.sort((a, b) => (quickFailureOn(state, a.id) ?? 0) - (quickFailureOn(state, b.id) ?? 0));
  // Begun work goes first, since it goes stale as others land. A task on which the agent died goes last, since a turn on
  // another shows whether the agent or the task is at fault.
  const ready = [...begun, ...fresh, ...agentDiedOn];
  if (ready.length > 0 || busy.size > 0) return ready;
  // What they wait for may itself wait for them, by the goal's order. Letting them begin breaks that deadlock.
  return waitingForNeed.length > 0 ? waitingForNeed : waitingForBatch;
}

type Positions = ReadonlySet<number>;

/** Whether the goal's order lets a task begin, in one turn with those that have `joined`. */
function mayBegin(state: State, at: number, stuck: Positions, joined?: Positions): boolean {
  const { dependsOn, after } = graphOf(state.goal);
  const isMet = (other: number) => isSettled(state.tasks[other]);
  return (
    state.tasks[at]?.question === null &&
    (dependsOn[at] ?? []).every((other) => isMet(other) || (state.goal.tasks[at]?.autoBatched && joined?.has(other))) &&
    (after[at] ?? []).every((other) => isMet(other) || stuck.has(other) || joined?.has(other))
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

function unmetNeeds({ goal, tasks }: State, at: number): number[] {
  const { index } = graphOf(goal);
  return (tasks[at]?.needs ?? []).flatMap((id) => index.get(id) ?? []).filter((other) => !isSettled(tasks[other]));
}

/** An update lands only what had landed before. */
function isLeftForRun({ run, tasks }: State, at: number, batches: ReadonlyMap<number, number[]>): boolean {
  return !!run.onlyCarried && isPending(tasks[at]) && !tasks[batches.get(at)?.[0] ?? at]?.saved?.carried;
}

/** Restacked work may build on the lines of what lay beneath it, so in another order it would conflict for nothing. */
function awaitsWorkBeneath({ goal, tasks }: State, { saved }: TaskState, stuck: Positions): boolean {
  const at = graphOf(goal).index.get(saved?.restacked?.after ?? '');
  return at !== undefined && !!tasks[at]?.saved?.carried && isPending(tasks[at]) && !stuck.has(at);
}

/** The tasks that cannot land until a person steps in. */
function stuckTasks(state: State, batches: ReadonlyMap<number, number[]>): Positions {
  const stuck = new Set<number>();
  if (!state.tasks.some(isBlocked) && !state.run.onlyCarried) return stuck;
  const { dependants } = graphOf(state.goal);
  const neededBy = new Map<number, number[]>();
  state.tasks.forEach((task, at) => {
    if (isBlocked(task) || isLeftForRun(state, at, batches)) stuck.add(at);
    if (task.needs.length === 0) return;
    for (const other of unmetNeeds(state, at)) addTo(neededBy, other, at);
  });
  const markStuck = (others: readonly number[] = []) => {
    for (const other of others) if (!isSettled(state.tasks[other])) stuck.add(other);
  };
  for (const at of stuck) {
    markStuck(dependants[at]);
    markStuck(neededBy.get(at));
    // A member marks only its lead, and the lead all members, so that a batch is walked once.
    const batch = batches.get(at);
    if (batch) markStuck(batch[0] === at ? batch : batch.slice(0, 1));
  }
  return stuck;
}

/** The state as it will be once `tasks` have landed, as far as the choice of tasks and checks goes. */
export function asIfLanded(state: State, tasks: readonly string[]): State {
  if (tasks.length === 0) return state;
  return updateTasks(state, tasks, () => ({ standing: { status: 'done', evidence: 'checked' }, saved: null }));
}

/** The work that has one of the `jobs`. What is `promising` keeps only its workspace. */
function holders({ active }: State, promising: readonly Place[]): Work[] {
  return active.filter((work) => !promising.some((place) => place.work === work));
}

/** Whether any task at all could get a worker now. Work runs no further ahead of the gates than keeps them busy. */
export function hasRoom(state: State, promising: readonly Place[]): boolean {
  const { jobs, batchGates = 1 } = state.goal;
  const holding = holders(state, promising);
  const [first] = holding;
  if (jobs === undefined && first) return !first.repair && taskOf(state, first.task).parallelGroup !== undefined;
  return holding.length < (jobs ?? 1) && promising.length <= Math.max(jobs ?? 1, 2 * batchGates);
}

/** Whether a ready task may run beside those that are active. */
export function fitsIn(state: State, task: Task, promising: readonly Place[]): boolean {
  // A person is asked for a manual step only once all before it has landed.
  if (task.nature === 'manual' && promising.length > 0) return false;
  const isOfOtherGroup = (work: Work) => task.parallelGroup !== taskOf(state, work.task).parallelGroup;
  if (state.goal.jobs === undefined && holders(state, promising).some(isOfOtherGroup)) return false;
  // One resolver at a time for a file: whichever landed first would put the others in conflict again.
  const clashes = stateOf(state, task.id).saved?.clashes;
  return !state.active.some((work) => {
    const other = stateOf(state, work.task).saved;
    return (other?.clashes ?? other?.conflict?.files)?.some((file) => clashes?.includes(file));
  });
}

/** The ready tasks that share a turn with `lead`, which comes first. */
export function batchOf(state: State, lead: Task): string[] {
  const { saved, unbatched } = stateOf(state, lead.id);
  const isAlone = lead.nature === 'manual' || unbatched || beginsWithChecks(state, lead.id);
  if (isAlone || (lead.batch === undefined && (saved?.tasks.length ?? 0) < 2)) return [lead.id];
  const { index } = graphOf(state.goal);
  const placeOf = (id: string) => index.get(id) ?? -1;
  const batches = savedBatches(state);
  const own = saved ? batches.get(placeOf(lead.id)) : undefined;
  const joins = ({ id }: Task) => {
    const other = batches.get(placeOf(id));
    return other ? other === own : stateOf(state, id).saved === null && !saved?.ready;
  };
  const ready = lead.batch === undefined ? [] : readyTasks(state, lead.batch);
  // A task with saved work of its own cannot join, and then neither can those that must come after it.
  const apart = new Set(ready.filter((task) => task !== lead && !joins(task)).map(({ id }) => id));
  for (const task of ready) if ([...task.after, ...task.dependsOn].some((id) => apart.has(id))) apart.add(task.id);
  const members = own && mayAllBegin(state, new Set(own), stuckTasks(state, batches)) ? own : [];
  const others = new Set([...members, ...ready.flatMap(({ id }) => (apart.has(id) ? [] : placeOf(id)))]);
  others.delete(placeOf(lead.id));
  return [lead.id, ...[...others].sort((a, b) => a - b).flatMap((at) => state.tasks[at]?.id ?? [])];
}

/** A worker that nothing holds: `preferred` if it can be, since its worktree is warm for the task. */
export function freeWorker(state: State, preferred: number | null = null, reserved?: number): number {
  const isFree = (worker: number) => worker !== reserved && !state.active.some((work) => work.worker === worker);
  const most = Math.max(state.goal.jobs ?? Number.POSITIVE_INFINITY, state.run.workers);
  if (preferred !== null && preferred <= most && isFree(preferred)) return preferred;
  let worker = 1;
  while (!isFree(worker)) worker++;
  return worker;
}

/** Cached, because a run that is at its limit asks for every ready task, in every decision. */
const roundLimits = new WeakMap<Goal, number>();

export function roundLimit({ goal, run }: State): number {
  const limit = roundLimits.get(goal) ?? defaultRoundLimit(goal);
  roundLimits.set(goal, limit);
  return goal.maxRounds ?? limit + (run.steeredAtRound ?? 0);
}

/** Every attempt of every task and of its repair, its steps, its review, and a resolver for each task beside it. */
function defaultRoundLimit(goal: Goal): number {
  const grouped = goal.jobs ?? goal.tasks.reduce((sum, task) => sum + (task.parallelGroup === undefined ? 0 : 1), 0);
  const neighbours = Math.max(0, Math.min(grouped, goal.tasks.length) - 1);
  const turns = (task: Task) =>
    (reviewerFor({ goal, chat: null }, task) === 'never' ? 0 : 2) +
    ((task.reAct?.maxSteps ?? 1) - 1) * (goal.maxRetries + 1);
  const extra = goal.tasks.reduce((sum, task) => sum + turns(task), 0);
  return goal.tasks.length * (2 * (goal.maxRetries + 1) + neighbours) + extra;
}
