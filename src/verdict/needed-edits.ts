// An edit that passed both ways when it landed may be needed by the end: one task loosens a test, and another breaks it.

import { type Check, once } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import type { Unasked } from '../engine/events.ts';
import { type CheckResult, describeFailure, failuresOf, isSameCheck } from '../engine/results.ts';
import { editQuestion } from '../engine/reviews.ts';
import { hasTask, type State, stateOf } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { protectedEdits, withoutEdits } from '../protection/edits.ts';
import { some } from '../text/text.ts';
import { changedTests, showEdits, withFailing } from './describe-edits.ts';
import { narrowedGates, tryTogether, withoutLaterTests } from './edits-together.ts';
import { changesBesidePlan } from './judging.ts';
import { checkPutBack, failsOldTest } from './put-back.ts';
import { type Suspect, suspectsOf } from './suspects.ts';

/** The tasks whose unapproved edits `checks` need on the tip, where they pass, with a review for each. */
export async function neededEdits(
  state: State,
  repo: Repository,
  site: Site,
  checks: readonly Check[],
): Promise<{ unproven: string[]; reviews: Unasked[] }> {
  const needed = { unproven: [] as string[], reviews: [] as Unasked[] };
  const suspects = checks.length > 0 ? await suspectsOf(state, repo, checks) : [];
  const tried = new Map<Suspect, CheckResult[]>();
  const tryAlone = async (suspect: Suspect, wanted = checks) => {
    const found = tried.get(suspect) ?? (await failuresWithout(state, { repo, site }, suspect, wanted));
    tried.set(suspect, found);
    return suspect.onlyGrew ? found.filter(failsOldTest) : found;
  };
  const isNeeded = async (suspect: Suspect) => (await tryAlone(suspect)).length > 0;
  const together = await tryTogether(state, { repo, site }, suspects, checks, isNeeded);
  for (const suspect of suspects) {
    const { landing, parent, edits, onlyGrew } = suspect;
    const shownSoFar = together.get(suspect);
    const wanted =
      shownSoFar === 'contained' ? await narrowedGates(state, repo, landing.tip, edits.open, checks) : checks;
    const failures = shownSoFar === 'cleared' && !tried.has(suspect) ? [] : await tryAlone(suspect, wanted);
    // A landing that was found on the branch has had no verdict that this journal knows of.
    const takesTestAway = changedTests(edits).some(({ change }) => change !== 'changed');
    const isUnseen = landing.unapproved === undefined && (takesTestAway || !onlyGrew);
    if (failures.length === 0 && !isUnseen) continue;
    if (failures.length > 0) needed.unproven.push(...landing.tasks);
    if (state.goal.protection !== 'strict') continue;
    const paths = edits.open.map(({ path }) => path);
    const failing = some([...new Set(failures.map((failure) => describeFailure(failure)))], 3);
    const why =
      failures.length === 0
        ? `${takesTestAway ? 'takes tests away with its edit to' : 'has no approval on record here for its edit to'} ${some(paths)}`
        : `edited ${some(paths)}, and the work that has landed since passes only with that edit. Without it, it fails ${failing}`;
    const shown = await showEdits(repo, { onto: parent, candidate: landing.tip }, paths);
    const account = landing.tasks.flatMap((id) => (hasTask(state, id) && stateOf(state, id).account) || [])[0] ?? null;
    const verdict = {
      review: { why, tests: withFailing(changedTests(edits), failures) },
      edits: [...edits.open],
      ...shown,
    };
    needed.reviews.push(editQuestion('review', landing.tasks, verdict, account));
  }
  return needed;
}

/**
 * Tries the tip's code with the tests as they were just before the landing, and as they were just after it. Later tasks'
 * tests are in neither, so what only the first fails is that landing's doing, and no other's.
 */
async function failuresWithout(
  state: State,
  place: { repo: Repository; site: Site },
  suspect: Suspect,
  checks: readonly Check[],
  undo: 'all later edits' | 'those to its files' = 'all later edits',
): Promise<CheckResult[]> {
  const { repo, site } = place;
  const { landing, edits } = suspect;
  const changes = await changesBesidePlan(state, repo, landing.tip, state.tip);
  const allowances = { mayChange: [], approved: [] };
  const later = await protectedEdits(repo, state.goal, { approved: landing.tip, changes, allowances });
  const toItsFiles = later.filter(({ path }) => edits.open.some((edit) => edit.path === path));
  const undone = undo === 'all later edits' ? later : toItsFiles;
  const after = await withoutLaterTests(state, repo, landing, await withoutEdits(repo, state.tip, undone));
  // The edited files have run here, and may have left ignored ones that do their work for them.
  await site.renew();
  const failures = failuresOf(await checkPutBack(place, after, edits, checks.map(once)));
  if (failures.length === 0 || (await repo.treeOf(after)) === (await repo.treeOf(state.tip))) return failures;
  const again = checks.map(once).flatMap((check) => {
    const failure = failures.find((one) => one.kind === 'setup' || isSameCheck(check, one));
    // The two runs are compared, so they must have the same tests.
    return failure ? { ...check, only: failure.narrowed && check.only } : [];
  });
  const anyway = failuresOf(await checkCommit(site, after, again));
  const own = failures.filter((failure) => {
    const same = anyway.find((other) => other.kind === 'setup' || isSameCheck(other, failure));
    return (
      !same || (same.failing && failure.failing?.some(({ id }) => !same.failing?.some((other) => other.id === id)))
    );
  });
  // A check that names no tests fails both ways if it needs a later edit, and that would hide this one.
  const isHidden = own.length === 0 && toItsFiles.length < undone.length && anyway.some(({ failing }) => !failing);
  return isHidden ? failuresWithout(state, place, suspect, checks, 'those to its files') : own;
}
