// An edit that passed both ways when it landed may be needed by the end: one task loosens a test, and another breaks it.

import type { Check } from '../checks/check.ts';
import type { Site } from '../checks/site.ts';
import type { Unasked } from '../engine/events.ts';
import { type CheckResult, describeFailure } from '../engine/results.ts';
import { editQuestion } from '../engine/reviews.ts';
import { hasTask, type State, stateOf } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { some } from '../text/text.ts';
import { changedTests, showEdits, withFailing } from './describe-edits.ts';
import { failuresWithout } from './edit-alone.ts';
import { narrowedGates, tryTogether } from './edits-together.ts';
import { failsOldTest } from './put-back.ts';
import { overlap, type Suspect, suspectsOf } from './suspects.ts';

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
  const tryAlone = async (suspect: Suspect, wanted = checks): Promise<CheckResult[]> => {
    const later = suspects.slice(suspects.indexOf(suspect) + 1).filter((one) => overlap(suspect, one));
    const found =
      tried.get(suspect) ?? (await failuresWithout(state, { repo, site }, suspect, wanted, { later, isNeeded }));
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
