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
import { changedTests, showEdits, withFailing } from './edits.ts';
import type { TestEdits } from './put-back.ts';
import { checkPutBack, testEditsOf } from './put-back.ts';

interface Suspect {
  landing: Landing;
  parent: string;
  edits: TestEdits;
}

/** The tasks whose unapproved edits `checks` need on the tip, where they pass, with a review for each. */
export async function neededEdits(
  state: State,
  repo: Repository,
  site: Site,
  checks: readonly Check[],
): Promise<{ unproven: string[]; reviews: Unasked[] }> {
  const needed = { unproven: [] as string[], reviews: [] as Unasked[] };
  for (const suspect of checks.length > 0 ? await suspectsOf(state, repo) : []) {
    const failures = await failuresWithout(state, { repo, site }, suspect, checks);
    if (failures.length === 0) continue;
    const { landing, parent, edits } = suspect;
    needed.unproven.push(...landing.tasks);
    if (state.goal.protection !== 'strict') continue;
    const paths = edits.open.map(({ path }) => path);
    const failing = some([...new Set(failures.map((failure) => describeFailure(failure)))], 3);
    const why = `edited ${some(paths)}, and the work that has landed since passes only with that edit. Without it, it fails ${failing}`;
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

/** The landings that changed what a protected file already had, and that no person has been asked about. */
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
    const onlyGrew = async ({ path, kind, before }: ProtectedEdit) =>
      kind === 'snapshot'
        ? holdsAllLines(
            await textOf(repo, await repo.entry(commit, repo.inRepository(path))),
            await textOf(repo, before),
          )
        : edits.comparison.onlyGrew.includes(path);
    if ((await Promise.all(edits.open.map(onlyGrew))).includes(false)) suspects.push({ landing, parent, edits });
  }
  return suspects;
}

/**
 * Tries the tip's code with the tests as they were just before the landing, and as they were just after it. Later tasks'
 * tests are in neither, so what only the first fails is that landing's doing, and no other's.
 */
async function failuresWithout(
  state: State,
  place: { repo: Repository; site: Site },
  { landing, edits }: Suspect,
  checks: readonly Check[],
): Promise<CheckResult[]> {
  const { repo, site } = place;
  const changes = await changesBesidePlan(state, repo, landing.tip, state.tip);
  const allowances = { mayChange: [], approved: [] };
  const later = await protectedEdits(repo, state.goal, { approved: landing.tip, changes, allowances });
  const { added } = await testEditsOf(repo, state.goal, changes, []);
  const putBack = await withoutEdits(repo, state.tip, later);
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
  return failures.filter((failure) => {
    const same = anyway.find((other) => other.kind === 'setup' || isSameCheck(other, failure));
    return (
      !same || (same.failing && failure.failing?.some(({ id }) => !same.failing?.some((other) => other.id === id)))
    );
  });
}

/** We tick the plan ourselves. */
async function changesBesidePlan({ goal }: State, repo: Repository, from: string, to: string): Promise<Change[]> {
  return (await repo.changes(from, to)).filter(({ path }) => repo.inProject(path) !== planPath(goal));
}

/** Whether `text` has all the lines of `earlier`, in their order. */
function holdsAllLines(text: string, earlier: string): boolean {
  const wanted = earlier.split('\n');
  return text.split('\n').reduce((found, line) => found + Number(line === wanted[found]), 0) === wanted.length;
}
