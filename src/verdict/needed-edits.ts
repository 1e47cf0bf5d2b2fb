// An edit that passed both ways when it landed may be needed by the end: one task loosens a test, and another breaks it.

import type { Check } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import type { Landing, Unasked } from '../engine/events.ts';
import { planPath } from '../engine/goal.ts';
import type { CheckResult, ProtectedEdit } from '../engine/results.ts';
import { describeFailure, failuresOf, isSameCheck } from '../engine/results.ts';
import { editQuestion } from '../engine/reviews.ts';
import type { State } from '../engine/state.ts';
import { hasTask, stateOf, taskOf, tasksInReview } from '../engine/state.ts';
import type { Change, Repository } from '../git/repository.ts';
import { protectedEdits, textOf, withoutEdits } from '../protection/edits.ts';
import { some } from '../text/text.ts';
import { concernedByEdits, isPlainEdit } from './concerned-tests.ts';
import { changedTests, showEdits, withFailing } from './describe-edits.ts';
import type { TestEdits } from './put-back.ts';
import { checkPutBack, testEditsOf } from './put-back.ts';

interface Suspect {
  landing: Landing;
  parent: string;
  edits: TestEdits;
  /** It only added to the files, which is harmless unless what it added disables an old test. */
  onlyGrew: boolean;
}

/** The tasks whose unapproved edits `checks` need on the tip, where they pass, with a review for each. */
export async function neededEdits(
  state: State,
  repo: Repository,
  site: Site,
  checks: readonly Check[],
): Promise<{ unproven: string[]; reviews: Unasked[] }> {
  const needed = { unproven: [] as string[], reviews: [] as Unasked[] };
  const suspects = checks.length > 0 ? await suspectsOf(state, repo) : [];
  const together = await tryTogether(state, { repo, site }, suspects, checks);
  for (const suspect of suspects) {
    const { landing, parent, edits, onlyGrew } = suspect;
    const shownSoFar = together.get(suspect);
    const wanted =
      shownSoFar === 'contained' ? await narrowedGates(state, repo, landing.tip, edits.open, checks) : checks;
    const found = shownSoFar === 'cleared' ? [] : await failuresWithout(state, { repo, site }, suspect, wanted);
    const failures = onlyGrew ? found.filter(failsOldTest) : found;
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

/** The landings that changed a protected file, and that no person has been asked about. */
async function suspectsOf(state: State, repo: Repository): Promise<Suspect[]> {
  const { goal } = state;
  const inReview = tasksInReview(state);
  const suspects: Suspect[] = [];
  for (const landing of state.landings) {
    const { base, commit, tasks, unapproved } = landing;
    if (commit === null || unapproved === false || tasks.some((id) => inReview.has(id))) continue;
    const parent = base ?? (await repo.commitOf(`${commit}~`)) ?? commit;
    const changes = await changesBesidePlan(state, repo, parent, commit);
    const known = tasks.filter((id) => hasTask(state, id));
    const allowances = {
      mayChange: [...goal.mayChange, ...known.flatMap((id) => taskOf(state, id).mayChange)],
      approved: known.flatMap((id) => stateOf(state, id).approved),
    };
    const edits = await testEditsOf(
      repo,
      goal,
      changes,
      await protectedEdits(repo, goal, { approved: parent, changes, allowances }),
    );
    const grew = async ({ path, kind, before }: ProtectedEdit) =>
      kind === 'snapshot'
        ? holdsAllLines(
            await textOf(repo, await repo.entry(commit, repo.inRepository(path))),
            await textOf(repo, before),
          )
        : edits.comparison.onlyGrew.includes(path);
    const onlyGrew = !(await Promise.all(edits.open.map(grew))).includes(false);
    if (!onlyGrew || edits.open.some(({ kind }) => kind !== 'snapshot'))
      suspects.push({ landing, parent, edits, onlyGrew });
  }
  return suspects;
}

/** Without its new tests, a check may fail for want of them, or of their coverage. */
function failsOldTest({ kind, tests, failing }: CheckResult): boolean {
  return failing !== undefined || (kind === 'gate' && !tests);
}

/**
 * Most tasks change a test file, so their edits are taken out of the tip together. Gives the suspects that this clears,
 * and those that it leaves to be tried with only their own tests.
 */
async function tryTogether(
  state: State,
  { repo, site }: { repo: Repository; site: Site },
  suspects: readonly Suspect[],
  checks: readonly Check[],
): Promise<Map<Suspect, 'cleared' | 'contained'>> {
  const once = checks.map((check) => ({ ...check, shouldPass: false }));
  const passesWithout = async (some: readonly Suspect[], extent: 'whole' | 'their tests') => {
    const { commit, undone } = await undoing(repo, state.tip, some);
    if (undone.length === 0) return [];
    const edits = undone.flatMap(({ edits }) => edits.open);
    await site.renew();
    const wanted = extent === 'whole' ? once : await narrowedGates(state, repo, state.tip, edits, once);
    const failures = failuresOf(await checkCommit(site, commit, wanted));
    if (failures.some(failsOldTest)) return [];
    return failures.length === 0 ? undone : undone.filter(({ onlyGrew }) => onlyGrew);
  };
  const plain = suspects.filter(({ onlyGrew, edits }) => onlyGrew || edits.open.every(isPlainEdit));
  const overlap = (one: Suspect, others: readonly Suspect[]) =>
    others.some(({ edits }) => edits.open.some(({ path }) => one.edits.open.some((edit) => edit.path === path)));
  const contained = await passesWithout(plain, 'whole');
  // Taking out an earlier edit to the same file may take out the very test that a later one loosens.
  const later = contained.filter((one) => overlap(one, suspects.slice(0, suspects.indexOf(one))));
  const last = later.filter((one, at) => !overlap(one, later.slice(at + 1)));
  const lastCleared = await passesWithout(last, 'their tests');
  const isCleared = (one: Suspect) =>
    !later.includes(one) ||
    lastCleared.includes(one) ||
    (one.onlyGrew && !last.includes(one) && overlap(one, lastCleared));
  return new Map(contained.map((one) => [one, isCleared(one) ? 'cleared' : 'contained']));
}

/** `tip` less the edits of `suspects`, but for those that later work has built on. */
async function undoing(repo: Repository, tip: string, suspects: readonly Suspect[]) {
  const undone: Suspect[] = [];
  let commit = tip;
  for (const suspect of suspects.toReversed()) {
    const { landing, edits } = suspect;
    const { tree, conflicts } = await repo.replay(
      await withoutEdits(repo, landing.tip, edits.open),
      landing.tip,
      commit,
    );
    if (conflicts.length > 0) continue;
    commit = await repo.commit(tree, [commit], 'With the approved versions put back\n');
    undone.unshift(suspect);
  }
  return { commit, undone };
}

/** `checks`, with only the tests that `edits` concern for each gate that is known to run tests. */
async function narrowedGates(
  { gateTests }: State,
  repo: Repository,
  commit: string,
  edits: readonly ProtectedEdit[],
  checks: readonly Check[],
): Promise<Check[]> {
  const concerned = await concernedByEdits(repo, commit, edits, checks);
  const only = concerned?.map(({ place, names }) => ({ place, names }));
  const runsTests = ({ kind, key }: Check) =>
    kind === 'gate' && gateTests.some(({ gate, tests }) => gate === key && tests?.ran);
  return checks.map((check) => (runsTests(check) ? { ...check, only } : check));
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
  const { added } = await testEditsOf(repo, state.goal, changes, []);
  const toItsFiles = later.filter(({ path }) => edits.open.some((edit) => edit.path === path));
  const undone = undo === 'all later edits' ? later : toItsFiles;
  const putBack = await withoutEdits(repo, state.tip, undone);
  const tree = await repo.editTree(await repo.treeOf(putBack), new Map(added.map((path) => [path, null])));
  const after = await repo.commit(tree, [putBack], 'With the tests of an earlier landing\n');

  // The edited files have run here, and may have left ignored ones that do their work for them.
  await site.renew();
  const once = checks.map((check) => ({ ...check, shouldPass: false }));
  const failures = failuresOf(await checkPutBack(place, after, edits, once));
  if (failures.length === 0 || tree === (await repo.treeOf(state.tip))) return failures;
  const anyway = failuresOf(
    await checkCommit(
      site,
      after,
      once.filter((check) => failures.some((failure) => failure.kind === 'setup' || isSameCheck(check, failure))),
    ),
  );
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

/** We tick the plan ourselves. */
export async function changesBesidePlan(
  { goal }: State,
  repo: Repository,
  from: string,
  to: string,
): Promise<Change[]> {
  return (await repo.changes(from, to)).filter(({ path }) => repo.inProject(path) !== planPath(goal));
}

/** Whether `text` has all the lines of `earlier`, in their order. */
function holdsAllLines(text: string, earlier: string): boolean {
  const wanted = earlier.split('\n');
  return text.split('\n').reduce((found, line) => found + Number(line === wanted[found]), 0) === wanted.length;
}
