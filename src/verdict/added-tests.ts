// To put a file of Go back costs a whole build. Tests that were only added can be left out of the build that is there.

import { type Check, once } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import { testsIn } from '../test-results/list.ts';
import { wantedByIds } from '../test-results/narrowing.ts';
import { type Concerned, testsRunBy } from './concerned-tests.ts';
import type { Passing } from './judging.ts';

/** Those of `gates` whose old tests in `concerned` pass on the candidate, while none of its new ones runs. */
export async function passWithoutNewTests(
  { site, folder, candidate, results, leftovers }: Passing,
  concerned: readonly Concerned[],
  gates: readonly Check[],
): Promise<Check[]> {
  if (leftovers || !concerned.every(({ addsOnly }) => addsOnly)) return [];
  const added = new Set(concerned.flatMap(({ addsOnly = [] }) => addsOnly));
  const old = new Set(concerned.flatMap(({ names }) => names).filter((name) => !added.has(name)));
  const topOf = ({ name }: { name: string }) => name.split('/')[0] ?? '';
  const passed: Check[] = [];
  for (const gate of gates) {
    const ran = testsRunBy(gate, { folder, results });
    const only = wantedByIds(ran.flatMap(({ id, name }) => (old.has(name) ? id : [])));
    if (only.length === 0) continue;
    const [result] = await checkCommit(site, candidate, [once({ ...gate, only })]);
    if (result?.ok && result.narrowed && !testsIn(folder, result).some((test) => added.has(topOf(test))))
      passed.push(gate);
  }
  return passed;
}
