import { type Check, checkOf, once } from '../checks/check.ts';
import type { Outcomes } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import type { Goal } from '../engine/goal.ts';
import { type CheckResult, failuresOf, isSameCheck, type ProtectedEdit } from '../engine/results.ts';
import type { Change, Repository } from '../git/repository.ts';
import { Tree, textOf } from '../git/tree.ts';
import { withoutEdits } from '../protection/edits.ts';
import { protectionOf } from '../protection/patterns.ts';
import { isCode } from '../protection/side-effects.ts';
import { type Comparison, compareTests } from '../test-code/compare.ts';
import { readInlineTests } from '../test-code/inline.ts';
import { sharingIn } from './concerned-tests.ts';
import { type Leftovers, outcomesOn } from './judging.ts';
import { checkWithoutLeftovers } from './leftovers.ts';

/** One commit's changes to tests, and to whatever decides how they run. */
export interface TestEdits {
  /** Those that nobody has approved. */
  open: readonly ProtectedEdit[];
  /** Its new test files, from the repository's top. */
  added: readonly string[];
  comparison: Comparison;
}

export async function testEditsOf(
  repo: Repository,
  goal: Goal,
  changes: readonly Change[],
  edits: readonly ProtectedEdit[],
): Promise<TestEdits> {
  const kindOf = protectionOf(goal, []);
  const isTestFile = ({ path }: Pick<Change, 'path'>) => {
    const edit = edits.find((one) => one.path === repo.inProject(path) && !one.inline);
    return ['test', 'snapshot'].includes(edit?.kind ?? kindOf(repo.inProject(path)) ?? '');
  };
  const added = changes.filter((change) => !change.before && isTestFile(change)).map(({ path }) => path);
  const unapproved = edits.filter((edit) => !edit.approved);
  // A test may have moved into a product file, but one that has moved into a page is not tried there.
  const inline = edits.flatMap((edit) => (edit.inline ? repo.inRepository(edit.path) : []));
  const mayHoldTests = ({ path }: Change) =>
    inline.includes(path) || path.endsWith('.rs') || (inline.length > 0 && isCode(path));
  const files = edits.length > 0 ? changes.filter((change) => isTestFile(change) || mayHoldTests(change)) : [];
  const comparison = await compareTests(
    await Promise.all(
      files.map(async ({ path, before, after }) => ({
        path: repo.inProject(path),
        read: isTestFile({ path }) ? undefined : readInlineTests,
        before: before && (await textOf(repo, before)),
        after: after && (await textOf(repo, after)),
      })),
    ),
  );
  // Inline tests that have moved with their code could not be put back where they were.
  const onlyMoved = ({ path, inline }: ProtectedEdit) => {
    const own = comparison.tests.filter((test) => test.path === path);
    return inline && own.length > 0 && own.every(({ change }) => change === 'moved');
  };
  return { open: unapproved.filter((edit) => !onlyMoved(edit)), added, comparison };
}

/**
 * Runs `checks`, which pass on `commit`, with the versions from before its open edits put back. The failures in what it
 * gives are those that the edits are needed for.
 */
export async function checkPutBack(
  place: { repo: Repository; site: Site; leftovers?: Leftovers | undefined; outcomes?: Outcomes },
  commit: string,
  edits: TestEdits,
  checks: readonly Check[],
): Promise<CheckResult[]> {
  const { open, added, comparison } = edits;
  const { repo, outcomes } = place;
  const checkAt = async (at: string, some: readonly Check[]) =>
    checkWithoutLeftovers(place, at, some, { outcomes: outcomes && outcomesOn({ outcomes }, await repo.treeOf(at)) });
  if (open.length === 0 || checks.length === 0) return [];
  const checksOf = (failures: readonly CheckResult[]) =>
    // Where set-up fails, nothing has passed.
    [...new Set(failures.flatMap((failure) => checkOf(failure, checks) ?? checks))].map(once);

  const putBack = await withoutEdits(repo, commit, open);
  let results = await checkAt(putBack, checks);
  const doubtful = checksOf(await mayBeForWantOfOthers(repo, commit, edits, checks, failuresOf(results)));
  if (doubtful.length > 0) {
    const whole = await checkAt(
      putBack,
      doubtful.map(({ only: _, ...check }) => check),
    );
    results = [...results.filter((result) => !checkOf(result, doubtful)), ...whole];
  }
  let failures = failuresOf(results);
  if (failures.length > 0 && added.length > 0) {
    // A new file may need an edited helper, or declare a moved test a second time. The old tests alone have neither fault.
    const oldTests = await withoutFiles(repo, putBack, added, 'With only the old tests\n');
    failures = failuresOf(await checkAt(oldTests, checksOf(failures)));
  }

  // Tests that were added to a file which exists are as welcome as a new file.
  const wantsNewTest = failures.filter((failure) => failure.kind !== 'setup' && !failsOldTest(failure));
  const rewritten = open.filter(({ path }) => !comparison.onlyGrew.includes(path));
  if (wantsNewTest.length > 0 && rewritten.length < open.length) {
    const again = await checkAt(await withoutEdits(repo, commit, rewritten), checksOf(wantsNewTest));
    failures = failures.filter((failure) => !again.some((one) => one.ok && one.tests && isSameCheck(one, failure)));
  }
  const failed = checksOf(failuresOf(results));
  return [...results.filter((result) => !checkOf(result, failed) && result.kind !== 'setup'), ...failures];
}

export function withoutFiles(repo: Repository, commit: string, paths: readonly string[], message: string) {
  return repo.commitWith(
    commit,
    paths.map((path) => [path, null]),
    message,
  );
}

/** Without its new tests, a check may fail for want of them, or of their coverage. */
export function failsOldTest({ kind, tests, failing }: CheckResult): boolean {
  return failing !== undefined || (kind === 'gate' && !tests);
}

/** Where files share a process, a test that the edits leave alone may fail only because the run was narrowed. */
async function mayBeForWantOfOthers(
  repo: Repository,
  commit: string,
  { open, comparison }: TestEdits,
  checks: readonly Check[],
  failures: readonly CheckResult[],
): Promise<CheckResult[]> {
  const isEdited = (id: string) => !id.includes(' > ') || comparison.tests.some(({ name }) => id.includes(name));
  const found = failures.filter(({ narrowed, failing = [] }) => narrowed && !failing.some(({ id }) => isEdited(id)));
  if (found.length === 0) return [];
  const sharesProcess = await sharingIn(await Tree.of(repo, commit), repo, checks);
  return open.some(({ path }) => sharesProcess(path)) ? found : [];
}
