// A check that fails at times is excused only if it did so before the work.

import { type Check, checkOf } from '../checks/check.ts';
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
import { oneLine, shorten, some } from '../text/text.ts';
import type { Judging, Passing } from './judging.ts';

/** A commit is tried at least this often, and a quick check for this long, before it is taken to be steady. */
const [LEAST_TRIES, MOST_TRIES, PATIENCE_MS] = [4, 20, 10_000];

/** Whether `check` ever fails on `commit` as it did in `flake`. */
export async function failsAtTimes(site: Site, commit: string, check: Check, flake: Flake): Promise<boolean> {
  const began = performance.now();
  for (let tries = 0; tries < LEAST_TRIES || (tries < MOST_TRIES && performance.now() - began < PATIENCE_MS); tries++) {
    const [failure] = failuresOf(await checkCommit(site, commit, [{ ...check, shouldPass: false }]));
    if (failure && (flake.tests.length === 0 || failure.failing?.some(({ id }) => flake.tests.includes(id))))
      return true;
  }
  return false;
}

export function raceReview(flakes: readonly Flake[]): Review {
  const names = flakes.flatMap(({ key, tests }) => (tests.length > 0 ? tests : key));
  const why = `makes a check fail at times, which was never seen to fail without it: ${some(names.map((name) => shorten(oneLine(name), 120)))}`;
  return { why, tests: [], isRacy: true };
}

/** For a candidate with which a check failed and then passed. */
export async function newRace({ state, site, onto, checks, results }: Passing): Promise<Review | undefined> {
  const races: Flake[] = [];
  for (const flake of flakesAmong(results)) {
    const check = checkOf(flake, [...checks.own, ...checks.others]);
    if (!check || isKnownFlake(flake, state.flakes)) continue;
    if (!(await failsAtTimes(site, onto, check, flake))) races.push(flake);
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
