// A check that fails at times is excused only if it did so before the work.

import { type Check, checkOf, once } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import {
  type CheckResult,
  type Flake,
  failuresOf,
  flakesAmong,
  isKnownFlake,
  isSameCheck,
  type Review,
} from '../engine/results.ts';
import { stateOf } from '../engine/state.ts';
import { wantedByIds } from '../test-results/narrowing.ts';
import { oneLine, shorten, some } from '../text/text.ts';
import type { Judging, Passing } from './judging.ts';

/** A commit is tried at least this often, and a quick check for this long, before it is taken to be steady. */
const [LEAST_TRIES, MOST_TRIES, PATIENCE_MS] = [4, 20, 10_000];

/** Tries `check` on `commit` until `isSettled` by what has been seen: whether it failed as in `flake`, each time. */
async function sample(site: Site, commit: string, check: Check, flake: Flake, isSettled: (seen: boolean[]) => boolean) {
  const began = performance.now();
  const seen: boolean[] = [];
  while (seen.length < LEAST_TRIES || (seen.length < MOST_TRIES && performance.now() - began < PATIENCE_MS)) {
    const results = await checkCommit(site, commit, [once(check)]);
    const [failure] = failuresOf(results);
    seen.push(!!failure && (flake.tests.length === 0 || !!failure.failing?.some(({ id }) => flake.tests.includes(id))));
    // A run that could not be narrowed counts as the whole one that it was.
    if (check.only && !results.some(({ narrowed }) => narrowed)) return seen.at(-1) ? [false, true] : undefined;
    if (isSettled(seen)) break;
  }
  return seen;
}

/** How the tests of `flake` do on `commit` without the others. Undefined if they cannot run so, or then always fail. */
async function byThemselves(site: Site, commit: string, check: Check, flake: Flake) {
  if (flake.tests.length === 0) return undefined;
  const seen = await sample(site, commit, { ...check, only: wantedByIds(flake.tests) }, flake, isMixed);
  return seen?.includes(false) ? (isMixed(seen) ? 'flaky' : 'steady') : undefined;
}

const isMixed = (seen: boolean[]) => seen.includes(true) && seen.includes(false);

async function failsInWhole(site: Site, commit: string, check: Check, flake: Flake): Promise<boolean> {
  return !!(await sample(site, commit, check, flake, (seen) => seen.includes(true)))?.includes(true);
}

/** Whether `check` ever fails on `commit` as it did in `flake`. Some tests do so only among the others. */
export async function failsAtTimes(site: Site, commit: string, check: Check, flake: Flake): Promise<boolean> {
  return (await byThemselves(site, commit, check, flake)) === 'flaky' || failsInWhole(site, commit, check, flake);
}

export function raceReview(flakes: readonly Flake[]): Review {
  const names = flakes.flatMap(({ key, tests }) => (tests.length > 0 ? tests : key));
  const why = `makes a check fail at times, which was never seen to fail without it: ${some(names.map((name) => shorten(oneLine(name), 120)))}`;
  return { why, tests: [], isRacy: true };
}

/** For a candidate with which a check failed and then passed. */
export async function newRace({ state, site, onto, candidate, checks, results }: Passing): Promise<Review | undefined> {
  const races: Flake[] = [];
  for (const flake of flakesAmong(results)) {
    const check = checkOf(flake, [...checks.own, ...checks.others]);
    if (!check || isKnownFlake(flake, state.flakes)) continue;
    const before = await byThemselves(site, onto, check, flake);
    if (before === 'flaky') continue;
    const isShown = before === 'steady' && (await byThemselves(site, candidate, check, flake)) === 'flaky';
    if (isShown || !(await failsInWhole(site, onto, check, flake))) races.push(flake);
  }
  return races.length > 0 ? raceReview(races) : undefined;
}

/** Tests that failed the last attempt, and pass now on the very same tree, are flaky too. */
export async function withEarlierFailures(
  { state, repo, work, candidate }: Judging,
  results: CheckResult[],
): Promise<CheckResult[]> {
  const { feedback } = stateOf(state, work.task).progress;
  if (feedback?.kind !== 'failed' || !feedback.candidate) return results;
  const failures = feedback.failures.filter(({ tests, failing }) => tests?.ran && failing?.length);
  if (failures.length === 0 || failuresOf(results).length > 0) return results;
  const before = await repo.treeOf(feedback.candidate).catch(() => undefined);
  if (before !== (await repo.treeOf(candidate))) return results;
  return results.map((result) => {
    const failure = failures.find((other) => isSameCheck(other, result));
    return failure ? { ...result, flaky: true, flakyTests: failure.failing?.map(({ id }) => id) } : result;
  });
}
