import { reviewerFor } from '../engine/extra-turns.ts';
import type { Goal, Task } from '../engine/goal.ts';
import { graphOf, longestChains } from '../engine/graph.ts';
import type { State } from '../engine/state.ts';

/** How many of `tasks` could work side by side if each took as long as the next, and how many the goal lets. */
export function widthOf(goal: Goal, tasks: readonly Task[]): { possible: number; allowed: number } {
  const { index, earlier, sorted } = graphOf(goal);
  const wanted = new Map(tasks.map((task) => [index.get(task.id), task]));
  const chains = longestChains({ earlier, sorted: sorted.filter((at) => wanted.has(at)) }, () => 1);
  const waves: Task[][] = [];
  for (const at of sorted) {
    const task = wanted.get(at);
    if (!task) continue;
    const depth = (chains[at] ?? 1) - 1;
    waves[depth] ??= [];
    waves[depth].push(task);
  }

  let [possible, grouped] = [0, 0];
  for (const wave of waves) {
    const groups = new Map<string, number>();
    const batches = new Set<string>();
    let turns = 0;
    for (const { batch, parallelGroup } of wave) {
      if (batch !== undefined && batches.size === batches.add(batch).size) continue;
      turns++;
      if (parallelGroup !== undefined) groups.set(parallelGroup, (groups.get(parallelGroup) ?? 0) + 1);
    }
    possible = Math.max(possible, turns);
    grouped = Math.max(grouped, 1, ...groups.values());
  }
  return { possible, allowed: Math.min(possible, goal.jobs ?? grouped) };
}

/** The agent turns that `tasks` take if each lands at its first attempt, and their cost at the pace so far. */
export function turnsFor(state: State, tasks: readonly Task[]) {
  const units = (wanted: readonly Task[]) =>
    new Set(wanted.map(({ id, batch }) => (batch === undefined ? id : ` ${batch}`))).size;
  const worked = tasks.filter(({ nature }) => nature !== 'manual');
  const reviewed = (how: string) => worked.filter((task) => reviewerFor({ ...state, chat: null }, task) === how);
  const { usd, pricedTurns } = state.pace;
  return {
    work: units(worked),
    reviews: units(reviewed('always')),
    possibleReviews: units(reviewed('if unproven')),
    usdEach: pricedTurns > 0 ? usd / pricedTurns : undefined,
  };
}

/** What each kind of check took once. `conditions` is the sum over the tasks. */
export interface Timings {
  setup: number;
  gates: number;
  conditions: number;
  acceptance: number;
}

/** The time that set-up and checks alone take, when `workers` land `tasks` tasks at the first attempt. */
export function checkingTime(goal: Goal, ms: Timings, { tasks, workers }: { tasks: number; workers: number }): number {
  const atOnce = Math.max(1, Math.min(workers, goal.checkJobs ?? workers));
  const before = ms.setup + ms.gates;
  // A task's conditions run before its work and after it.
  const during = (workers > 1 ? ms.setup : 0) + (2 * ms.conditions + tasks * ms.gates) / atOnce;
  const final = ms.setup + ms.conditions + ms.gates + ms.acceptance;
  return before + during + final;
}
