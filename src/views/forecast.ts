import { reviewerFor } from '../engine/extra-turns.ts';
import type { Goal, Task } from '../engine/goal.ts';
import { graphOf, longestChains, meanOf } from '../engine/graph.ts';
import type { State } from '../engine/state.ts';
import { agentsAlone, playNight } from './play-night.ts';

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

const needsAgent = ({ nature }: Task) => nature !== 'manual' && nature !== 'verify';

/** The agent turns that `tasks` take if each lands at its first attempt, and their cost at the pace so far. */
export function turnsFor(state: State, tasks: readonly Task[]) {
  const units = (wanted: readonly Task[]) =>
    new Set(wanted.map(({ id, batch }) => (batch === undefined ? id : ` ${batch}`))).size;
  const worked = tasks.filter(needsAgent);
  const reviewed = (how: string) => worked.filter((task) => reviewerFor({ ...state, chat: null }, task) === how);
  const { usd, pricedTurns } = state.pace;
  return {
    work: units(worked),
    reviews: units(reviewed('always')),
    possibleReviews: units(reviewed('if unproven')),
    usdEach: pricedTurns > 0 ? usd / pricedTurns : undefined,
  };
}

/** What each kind of check took once, in milliseconds. */
export interface Timings {
  setup: number;
  gates: number;
  /** They have just passed on this tree, so the first check need not run them. */
  gatesPass: boolean;
  /** By task. */
  conditions: ReadonlyMap<string, number>;
  acceptance: number;
  /** The cores that the gates want while they run, and those that the machine has. */
  gateCores: number;
  cores: number;
}

export interface Forecast {
  /** From the run's start to its end, if no task needs a retry. */
  ms: number;
  /** What the turns alone would take. */
  agentsMs: number;
  /** What is taken for a turn of the `tasks` that have no `estimate`. */
  usual?: { ms: number; from: 'pace' | 'estimates' | 'assumption'; tasks: number };
  /** Where the night would not fit: the `batch_gates` with which it does, or else comes closest. */
  proposal?: { batchGates: number; ms: number };
}

const ASSUMED_TURN_MS = 10 * 60_000;
const BATCH_SIZES = [2, 3, 4, 6, 8, 12, 16];
/** A smaller gain is not worth commits on which the gates never ran. */
const LEAST_GAIN = 0.05;

type Planned = Pick<State, 'goal' | 'pace'>;

/** How long a run of `tasks` would take, and what to do if that is more than `availableMs`. */
export function forecastOf(
  { goal, pace }: Planned,
  tasks: readonly Task[],
  ms: Timings,
  availableMs: number,
): Forecast {
  const usual = usualTurn({ goal, pace });
  const turnMs = (batch: readonly Task[]) => {
    const worked = batch.filter(needsAgent);
    const isReviewed = worked.some((task) => reviewerFor({ goal, chat: null }, task) === 'always');
    const turns = Number(worked.some(({ estimateMs }) => estimateMs === undefined)) + Number(isReviewed);
    return worked.reduce((sum, { estimateMs = 0 }) => sum + estimateMs, turns * usual.ms);
  };
  const conditionsMs = (some: readonly Task[]) => some.reduce((sum, { id }) => sum + (ms.conditions.get(id) ?? 0), 0);
  const lengths = {
    // A task's conditions run before its work and after it.
    work: (batch: readonly Task[]) => turnMs(batch) + 2 * conditionsMs(batch),
    setup: ms.setup,
    gates: ms.gates,
    gatesAtOnce: Math.min(goal.checkJobs ?? Number.POSITIVE_INFINITY, Math.max(1, Math.round(ms.cores / ms.gateCores))),
    final: conditionsMs(tasks) + ms.gates + ms.acceptance,
  };
  const first = ms.setup + (ms.gatesPass ? 0 : ms.gates);
  const night = (batchGates: number | undefined) => first + playNight({ ...goal, batchGates }, tasks, lengths);

  const whole = night(goal.batchGates);
  const unestimated = tasks.filter((task) => task.estimateMs === undefined && needsAgent(task)).length;
  return {
    ms: whole,
    agentsMs: agentsAlone(goal, tasks, turnMs),
    usual: unestimated > 0 ? { ...usual, tasks: unestimated } : undefined,
    proposal: whole > availableMs ? propose(goal, night, whole, availableMs) : undefined,
  };
}

function usualTurn({ goal, pace }: Planned): Omit<NonNullable<Forecast['usual']>, 'tasks'> {
  if (pace.turns > 0) return { ms: pace.ms / pace.turns, from: 'pace' };
  const ms = meanOf(goal.tasks.flatMap(({ estimateMs }) => estimateMs ?? []));
  return ms === undefined ? { ms: ASSUMED_TURN_MS, from: 'assumption' } : { ms, from: 'estimates' };
}

function propose(
  goal: Goal,
  night: (size: number) => number,
  whole: number,
  availableMs: number,
): Forecast['proposal'] {
  const options = BATCH_SIZES.filter((size) => size > (goal.batchGates ?? 1)).map((batchGates) => ({
    batchGates,
    ms: night(batchGates),
  }));
  const least = Math.min(...options.map(({ ms }) => ms));
  return (
    options.find(({ ms }) => ms <= availableMs) ??
    options.find(({ ms }) => ms <= least * (1 + LEAST_GAIN) && ms <= whole * (1 - LEAST_GAIN))
  );
}
