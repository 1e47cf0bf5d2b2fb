// What the tip's code fails without the edits of one landing, and for no other reason.

import { type Check, once } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import { type CheckResult, type Failing, failuresOf, isSameCheck } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { withoutEdits } from '../protection/edits.ts';
import { checkPutBack } from './put-back.ts';
import { editsBetween, type Suspect } from './suspects.ts';
import { newTestFiles, undoing, withoutLaterTests } from './undoing.ts';

/** The suspects after it that could stand in for it. */
interface Others {
  later: readonly Suspect[];
  isNeeded(suspect: Suspect): Promise<boolean>;
}

/**
 * Tries the tip's code with the tests as they were just before the landing, and as they were just after it. Later tasks'
 * tests are in neither, so what only the first fails is that landing's doing, and no other's.
 */
export async function failuresWithout(
  state: State,
  place: { repo: Repository; site: Site },
  suspect: Suspect,
  checks: readonly Check[],
  others: Others,
): Promise<CheckResult[]> {
  const { repo, site } = place;
  const { landing, edits } = suspect;
  const seen = new Set<string>();
  for await (const commit of withFewerUndone(state, repo, suspect, others)) {
    const after = await withoutLaterTests(repo, commit, await newTestFiles(state, repo, landing.tip, commit));
    const tree = await repo.treeOf(after);
    if (seen.has(tree)) continue;
    seen.add(tree);
    // The edited files have run here, and may have left ignored ones that do their work for them.
    await site.renew();
    const failures = failuresOf(await checkPutBack(place, after, edits, checks.map(once)));
    if (failures.length === 0 || tree === (await repo.treeOf(state.tip))) return failures;
    const again = checks.map(once).flatMap((check) => {
      const failure = failures.find((one) => one.kind === 'setup' || isSameCheck(check, one));
      // The two runs are compared, so they must have the same tests.
      return failure ? { ...check, only: failure.narrowed && check.only } : [];
    });
    const anyway = failuresOf(await checkCommit(site, after, again));
    const own = failures.filter((failure) => {
      const same = anyway.find((other) => other.kind === 'setup' || isSameCheck(other, failure));
      const failsAnyway = (test: Failing) => same?.failing?.some((other) => isSameTest(suspect, test, other));
      return !same || (same.failing && failure.failing?.some((test) => !failsAnyway(test)));
    });
    // A check that names no tests fails both ways if it needs a later edit, and that would hide this one.
    if (own.length > 0 || anyway.every(({ failing }) => failing)) return own;
  }
  return [];
}

/** The tip less all later edits, and then less ever fewer of them. Those to the suspect's own files are always gone. */
async function* withFewerUndone(
  state: State,
  repo: Repository,
  { landing, edits }: Suspect,
  { later, isNeeded }: Others,
) {
  const { edits: all } = await editsBetween(state, repo, landing.tip, state.tip);
  const toItsFiles = all.filter(({ path }) => edits.open.some((edit) => edit.path === path));
  const without = async (some: readonly Suspect[]) =>
    withoutEdits(repo, (await undoing(repo, state.tip, some)).commit, toItsFiles);
  yield withoutEdits(repo, state.tip, all);
  yield without(later);
  const unneeded: Suspect[] = [];
  for (const one of later) if (!(await isNeeded(one))) unneeded.push(one);
  yield without(unneeded);
  yield without([]);
}

/** A test that the suspect has moved has another id after it. */
function isSameTest({ edits }: Suspect, before: Failing, after: Failing): boolean {
  const has = ({ id }: Failing, name: string) => `${id}/`.includes(` > ${name}/`);
  return (
    before.id === after.id ||
    edits.comparison.tests.some(
      ({ change, name, to }) => change === 'moved' && to && has(before, name) && has(after, to.name),
    )
  );
}
