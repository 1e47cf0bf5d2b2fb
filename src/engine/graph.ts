import type { Goal } from './goal.ts';

/** Adds `value` to the list that `key` has, which it begins if need be. */
export function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/** Undefined of no numbers. */
export function meanOf(numbers: readonly number[]): number | undefined {
  return numbers.length > 0 ? numbers.reduce((sum, one) => sum + one) / numbers.length : undefined;
}

/** What follows from a goal's tasks alone. Tasks are named by their position in the goal. */
export interface Graph {
  index: ReadonlyMap<string, number>;
  dependsOn: readonly (readonly number[])[];
  after: readonly (readonly number[])[];
  /** Both of those: all that each task waits for. */
  earlier: readonly (readonly number[])[];
  /** Those that depend on each directly. */
  dependants: readonly (readonly number[])[];
  /** Every task, after all that it waits for. */
  sorted: readonly number[];
  /** Every task, in the order in which ready ones are picked. */
  priority: readonly number[];
}

const graphs = new WeakMap<Goal, Graph>();

export function graphOf(goal: Goal): Graph {
  let graph = graphs.get(goal);
  if (!graph) {
    graph = build(goal);
    graphs.set(goal, graph);
  }
  return graph;
}

function build({ tasks, jobs }: Goal): Graph {
  const index = new Map(tasks.map((task, at) => [task.id, at]));
  const positions = (ids: string[]) => ids.flatMap((id) => index.get(id) ?? []);
  const dependsOn = tasks.map((task) => positions(task.dependsOn));
  const after = tasks.map((task) => positions(task.after));

  const earlier = tasks.map((task) => positions([...task.dependsOn, ...task.after]));
  const { sorted, followers } = inOrder(earlier);

  const priority = tasks.map((_, at) => at);
  if (jobs !== undefined) {
    const usual = meanOf(tasks.flatMap((task) => task.estimateMs ?? [])) ?? 1;
    const backwards = { sorted: sorted.toReversed(), earlier: followers };
    const remaining = longestChains(backwards, (at) => tasks[at]?.estimateMs ?? usual);
    priority.sort((a, b) => (remaining[b] ?? 0) - (remaining[a] ?? 0) || a - b);
  }
  return { index, dependsOn, after, earlier, dependants: inOrder(dependsOn).followers, sorted, priority };
}

/** Given what each position waits for: what waits for each, and an order in which none comes too early. */
export function inOrder(earlier: readonly (readonly number[])[]): { sorted: number[]; followers: number[][] } {
  const followers = earlier.map((): number[] => []);
  const waiting = earlier.map((others, at) => {
    const before = new Set(others);
    for (const other of before) followers[other]?.push(at);
    return before.size;
  });
  const sorted = waiting.flatMap((count, at) => (count === 0 ? [at] : []));
  for (const at of sorted) {
    for (const follower of followers[at] ?? []) {
      waiting[follower] = (waiting[follower] ?? 0) - 1;
      if (waiting[follower] === 0) sorted.push(follower);
    }
  }
  return { sorted, followers };
}

/** For each position, the length of the longest chain that ends with it. One that `sorted` leaves out breaks a chain. */
export function longestChains(
  { sorted, earlier }: Pick<Graph, 'sorted' | 'earlier'>,
  lengthOf: (at: number) => number,
): number[] {
  const chains = earlier.map(() => 0);
  for (const at of sorted)
    chains[at] = lengthOf(at) + (earlier[at] ?? []).reduce((most, other) => Math.max(most, chains[other] ?? 0), 0);
  return chains;
}

/** The tasks that depend on any of `ids`, directly or not. */
export function dependantsOf(goal: Goal, ids: readonly string[]): string[] {
  const { sorted, dependsOn, index } = graphOf(goal);
  const reached = new Set(ids.map((id) => index.get(id)));
  const dependants: string[] = [];
  for (const at of sorted) {
    if (reached.has(at) || !dependsOn[at]?.some((dependency) => reached.has(dependency))) continue;
    reached.add(at);
    dependants.push(goal.tasks[at]?.id ?? '');
  }
  return dependants;
}
