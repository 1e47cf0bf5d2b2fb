// Where all tests share a process, a new file can make the old ones pass: it patches the product, or their assertions.

import { posix } from 'node:path';
import type { Check } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import type { Unasked } from '../engine/events.ts';
import { type CheckResult, failuresOf, isSameCheck } from '../engine/results.ts';
import { editQuestion } from '../engine/reviews.ts';
import { hasTask, type State, stateOf, tasksInReview } from '../engine/state.ts';
import { matches } from '../files/globs.ts';
import type { Change, Repository } from '../git/repository.ts';
import { Tree } from '../git/tree.ts';
import { isFixture, isTest } from '../protection/patterns.ts';
import { some } from '../text/text.ts';
import { sharingIn } from './concerned-tests.ts';
import { showEdits, withFailing } from './describe-edits.ts';
import { mayChangeOf } from './judging.ts';
import { failInAnyCopy } from './leftovers.ts';
import { withoutFiles } from './put-back.ts';

/**
 * The tasks whose new test files the other tests need on the tip, with a review for each. Unless there is one, this
 * runs the checks once. `results` are those on the tip.
 */
export async function meddlingTests(
  state: State,
  place: { repo: Repository; site: Site },
  checks: readonly Check[],
  results: readonly CheckResult[],
): Promise<{ unproven: string[]; reviews: Unasked[] }> {
  const { repo, site } = place;
  const found = { unproven: [] as string[], reviews: [] as Unasked[] };
  const testing = checks.filter((check) => results.some((one) => one.tests?.ran && isSameCheck(check, one)));
  const gates = testing.filter(({ kind }) => kind !== 'condition');
  const wanted = gates.length > 0 ? gates : testing;
  if (state.goal.protection === 'off' || wanted.length === 0) return found;
  const files = await newTestFiles(state, repo, wanted);

  const failuresWithout = async (gone: readonly Change[], some = wanted) => {
    if (gone.length === 0) return [];
    const paths = gone.map(({ path }) => path);
    const commit = await withoutFiles(repo, state.tip, paths, 'Without the new test files\n');
    // What merely does not load or compile without them has shown no fault of the product's.
    const failures = failuresOf(await checkCommit(site, commit, some)).filter(({ failing }) =>
      failing?.some(({ id }) => id.includes(' > ')),
    );
    return site.showsCopies && (await failInAnyCopy(place, state.tip, wanted, failures)) ? [] : failures;
  };
  const withoutAll = await failuresWithout(files);
  if (withoutAll.length === 0) return found;
  const failed = wanted.filter((check) => withoutAll.some((failure) => isSameCheck(check, failure)));

  const inReview = tasksInReview(state);
  for (const { tasks, commit, base } of state.landings) {
    if (commit === null || tasks.some((id) => inReview.has(id))) continue;
    const onto = base ?? (await repo.commitOf(`${commit}~`)) ?? commit;
    const changes = await repo.changes(onto, commit);
    const own = files.filter(({ path }) => changes.some((change) => change.path === path));
    const failures = await failuresWithout(own, failed);
    if (failures.length === 0) continue;
    found.unproven.push(...tasks);
    if (state.goal.protection !== 'strict') continue;
    const paths = own.map(({ path }) => repo.inProject(path));
    const why = `wrote ${some(paths)}, and other tests pass only while that is there`;
    const review = { why, tests: withFailing([], failures), digests: own.map(digestOf) };
    const shown = await showEdits(repo, { onto, candidate: commit }, paths);
    found.reviews.push(editQuestion('review', tasks, { review, edits: [], ...shown }, null));
  }
  return found;
}

const digestOf = ({ path }: Change) => `new ${path}`;

/** Those that nobody has approved, and that no older test uses by name. */
async function newTestFiles(state: State, repo: Repository, checks: readonly Check[]): Promise<Change[]> {
  const tasks = state.landings.flatMap((landing) => landing.tasks).filter((id) => hasTask(state, id));
  const mayChange = mayChangeOf(state, tasks);
  const approved = new Set(tasks.flatMap((id) => stateOf(state, id).approved));
  const added = (await repo.changes(state.base, state.tip)).filter((change) => {
    const path = repo.inProject(change.path);
    return (
      !change.before && isTest(path) && !isFixture(path) && !matches(path, mayChange) && !approved.has(digestOf(change))
    );
  });
  if (added.length === 0) return [];
  const tree = await Tree.of(repo, state.tip);
  const sharesProcess = await sharingIn(tree, repo, checks);
  const files = added.filter(({ path }) => sharesProcess(path));

  const fresh = new Set(added.map(({ path }) => path));
  const older = tree.files.filter((path) => isTest(repo.inProject(path)) && !fresh.has(path));
  if (older.length === 0) return [];
  const nameOf = ({ path }: Change) => posix.parse(path).name;
  const words = new Set((await tree.read(await tree.holding(files.map(nameOf), older))).join('\n').split(/[^\w-]+/));
  return files.filter((file) => nameOf(file) === '__init__' || !words.has(nameOf(file)));
}
