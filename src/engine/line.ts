// The queue's candidates that may still pass, each stacked on the one ahead, and how far a run counts on their passing.

import { awaitsReviewer } from './extra-turns.ts';
import type { CheckResult, Verdict } from './results.ts';
import { mustTell } from './reviews.ts';
import { type Candidate, type Queued, redTestsOf, type Stack, type State, stackOf, type Work } from './state.ts';

export interface Place {
  work: Work;
  phase: Queued;
  stack: Candidate;
  /** The tasks between the tip and this candidate. */
  ahead: string[];
  /** The window here. It is smaller behind a candidate that has just failed. */
  window: number;
}

export interface Line {
  places: Place[];
  /** The first work that is not stacked on them. Those further back wait: their base does not exist yet. */
  toStack?: Work;
  /** It failed or conflicted on what has landed. */
  toJudge?: { work: Work; stack: Stack };
}

/**
 * Walks the queue from the tip. A candidate that failed or conflicted steps aside: it is judged once what is beneath it
 * has landed, and stacked again if that never does.
 */
export function lineOf(state: State): Line {
  const line: Line = { places: [] };
  const chain = [state.tip];
  let window = windowOf(state);
  for (const work of state.active) {
    const { phase } = work;
    if (phase.name !== 'queued') continue;
    const { stack } = phase;
    if (stack && cannotLand(state, work)) {
      if (stack.settled) line.toJudge ??= { work, stack };
      if ('verdict' in stack && failsGate(stack.verdict) && chain.includes(stack.onto)) window = halved(state, window);
      if (stack.settled || chain.includes(stack.onto)) continue;
    } else if (!line.toStack && stack && 'candidate' in stack && stack.onto === chain.at(-1)) {
      if (!isOutdated(state, stack.verdict)) {
        line.places.push({ work, phase, stack, window, ahead: line.places.flatMap((place) => place.work.tasks) });
        chain.push(stack.candidate);
        continue;
      }
    }
    line.toStack ??= work;
  }
  return line;
}

export function cannotLand(state: State, work: Work): boolean {
  const stack = stackOf(work);
  if (!stack || 'conflicts' in stack) return stack !== null;
  const { verdict } = stack;
  return !!verdict && (verdict.outcome !== 'passed' || mustTell(state, work, verdict) || awaitsReviewer(state, work));
}

/** The verdict tolerated a red gate or test, and a landing has turned that green since. */
function isOutdated(state: State, verdict: Verdict | null): boolean {
  return (verdict?.results ?? []).some(({ kind, key, tolerated, failing = [] }) => {
    if (!tolerated || kind !== 'gate') return false;
    const red = new Set(redTestsOf(state, key));
    return !state.redGates.includes(key) || (red.size > 0 && failing.some(({ id }) => !red.has(id)));
  });
}

/** Quicker gates hold a worker up for less than another workspace costs. */
export const SLOW_GATES_MS = 500;
/** After this many passes in a row, the window widens quickly. */
const CALM = 15;
/** How many candidates decide whether work goes ahead. */
const RECENT = 9;

export const gatesAreSlow = ({ run }: State): boolean => run.gateMs >= SLOW_GATES_MS;

export const gateTime = (results: readonly CheckResult[]): number =>
  results.reduce((sum, { kind, ms }) => sum + (kind === 'gate' ? ms : 0), 0);

export const failsGate = (verdict: Verdict | null): boolean =>
  verdict?.outcome === 'failed' &&
  verdict.results.some(({ kind, ok, tolerated }) => kind === 'gate' && !ok && !tolerated);

/** Before any has passed, the first failure could waste a run of the gates for every worker. */
const firstWindow = ({ goal }: State) => (goal.gates.length > 0 ? 8 : Number.POSITIVE_INFINITY);

const widest = ({ goal }: State) => Math.max(2, goal.jobs ?? goal.tasks.length);

/** How many candidates may have their gates running at once. All those behind one that fails have run for nothing. */
const windowOf = (state: State) => Math.min(state.run.window ?? firstWindow(state), widest(state));

const halved = (state: State, window: number) => Math.max(1, Math.min(window, state.active.length) / 2);

/** A failure halves the window. Two windows of landings widen it by one, and so does each if none failed lately. */
export function afterGates(state: State, passed: boolean): Partial<State['run']> {
  const window = windowOf(state);
  const isCalm = state.run.gatesPassed.filter(Boolean).length === CALM;
  return {
    window: passed ? window + (isCalm ? 1 : 0.5 / window) : halved(state, window),
    gatesPassed: [...state.run.gatesPassed.slice(1 - CALM), passed],
  };
}

/**
 * Work goes ahead while at most a third of the recent candidates failed their gates. It never does on a cluster, where
 * the gates keep a worker as busy as an agent does, or in a chat, which has one working tree.
 */
export function worksAhead({ goal, branch, run }: State): boolean {
  const recent = run.gatesPassed.slice(-RECENT);
  const failures = recent.filter((passed) => !passed).length;
  return goal.workAhead !== false && branch !== null && !run.cluster && 3 * failures <= recent.length;
}

/** The start of the line, as far as it has passed its own conditions. New work may begin on it, and have its workers. */
export function promising(state: State): Place[] {
  if (!worksAhead(state)) return [];
  const { places } = lineOf(state);
  const awaitsPerson = ({ tasks }: Work) =>
    state.goal.humanGates?.some(({ task, when }) => when === 'after' && tasks.includes(task));
  const end = places.findIndex(
    ({ work, phase, stack }, at) =>
      !((phase.passedConditions && !phase.changesTests) || (at > 0 && stack.verdict)) ||
      work.repair ||
      awaitsPerson(work),
  );
  return end < 0 ? places : places.slice(0, end);
}
