import { posix } from 'node:path';
import type { Check } from '../checks/check.ts';
import { failuresOf, isSameCheck } from '../engine/results.ts';
import { stateOf } from '../engine/state.ts';
import { escapeRegExp } from '../text/text.ts';
import { checkBeneathWith, type Passing } from './judging.ts';
import { assertNothing, isTestCode, readChanges, splitChange } from './new-tests.ts';

/** The tasks whose conditions failed before only because their test was not written yet, where it asserts nothing. */
export async function vacuousTasks(passing: Passing): Promise<string[]> {
  const { state, repo, work, checks, results } = passing;
  const tests = splitChange(passing).tests.filter(isTestCode);
  // Without its ending, since a command may name it as a module or a class.
  const names = tests.flatMap(({ path, before }) => (before ? [] : escapeRegExp(posix.parse(path).name)));
  const namesNewTest = ({ name }: Check) => names.some((one) => new RegExp(`(?<![\\w-])${one}(?![\\w/-])`).test(name));
  const runsTests = (check: Check) => results.some((result) => result.tests && isSameCheck(check, result));
  const conditionsOf = (id: string) => checks.own.filter(({ task }) => task === id);
  const suspects = work.tasks.filter(
    (id) => stateOf(state, id).failedBefore && conditionsOf(id).some((one) => namesNewTest(one) || runsTests(one)),
  );
  if (suspects.length === 0 || !(await assertNothing(await readChanges(repo, tests)))) return [];

  const others = suspects.flatMap(conditionsOf).filter((check) => !namesNewTest(check));
  const failedOfItself = failuresOf(await checkBeneathWith(passing, new Map(), others)).filter(
    // A filter that matched no test has found no fault.
    ({ tests: before, failing }) => before?.ran !== 0 || failing?.length,
  );
  return suspects.filter((id) => !failedOfItself.some(({ task }) => task === id));
}
