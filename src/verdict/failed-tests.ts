// What has failed is tried again by itself: on the next attempt, and on the tree beneath.

import { type Check, checkOf, once } from '../checks/check.ts';
import type { Checks } from '../checks/checks-for.ts';
import { checkCommit } from '../checks/run-checks.ts';
import { type CheckResult, failsTest, failuresOf, isSameCheck } from '../engine/results.ts';
import { stateOf } from '../engine/state.ts';
import { failureCount } from '../engine/task-state.ts';
import { onlyLints } from '../test-results/chain.ts';
import { idsOf, readTestList, testsIn } from '../test-results/list.ts';
import { isAmong, wantedByIds } from '../test-results/narrowing.ts';
import type { Judging } from './judging.ts';

/** `checks`, set to try first the tests that failed the last attempt. */
export function withFailedFirst({ state, work, folder }: Judging, { own, others }: Checks): Checks {
  const task = stateOf(state, work.task);
  const { feedback } = task.progress;
  const failures = feedback?.kind === 'failed' ? feedback.failures.filter(failsTest) : [];
  if (failures.length === 0) return { own, others };
  // A test may fail by itself only for want of another. So only a failure that a whole run has shown can block a task.
  const isLast = (work.repair ? task.repairs : failureCount(task)) >= state.goal.maxRetries;
  const mark = (check: Check): Check => {
    const { failing = [], tests, narrowed } = failures.find((failure) => isSameCheck(check, failure)) ?? {};
    const wanted = wantedByIds(failing.map(({ id }) => id));
    const ran = tests?.list && !narrowed ? readTestList(folder, tests.list) : undefined;
    if (failing.length === 0 || ran?.every((test) => wanted.some((one) => isAmong(test, one)))) return check;
    if (isLast) return narrowed ? check : { ...check, tryFirst: failing };
    return { ...check, tryFirst: failing.map(({ id }) => ({ id })) };
  };
  // Any other gate may build what the tests need, and keeps its place.
  const waits = ({ kind, key }: Check) => Number(kind !== 'gate' || onlyLints(key));
  return { own: own.map(mark), others: others.map(mark).sort((a, b) => waits(a) - waits(b)) };
}

/** Whether each of `failures`, which are those of gates or of set-up, fails on what is beneath the candidate too. */
export async function allFailBeneath(
  { state, site, folder, onto }: Pick<Judging, 'state' | 'site' | 'folder' | 'onto'>,
  checks: readonly Check[],
  failures: readonly CheckResult[],
): Promise<boolean> {
  const gates = failures.flatMap((failure) => checkOf(failure, checks) ?? []).map(({ tryFirst: _, ...gate }) => gate);
  for (const failure of failures.filter(failsTest)) {
    const gate = checkOf(failure, gates);
    if (!gate) continue;
    const older = idsOf(
      testsIn(
        folder,
        state.gateTests.find((one) => one.gate === gate.key),
      ),
    );
    const ids = failure.failing?.map(({ id }) => id) ?? [];
    const old = ids.filter((id) => older.has(id));
    if (old.length === 0) {
      // Only new tests fail, and others pass beside them.
      const ran = idsOf(testsIn(folder, failure));
      if (older.size > 0 && ids.every((id) => ran.has(id)) && (failure.narrowed || ran.size > ids.length)) return false;
      continue;
    }
    const narrowed = once({ ...gate, only: wantedByIds(old) });
    if (failuresOf(await checkCommit(site, onto, [narrowed])).length === 0) return false;
  }
  return failuresOf(await checkCommit(site, onto, gates)).length >= failures.length;
}
