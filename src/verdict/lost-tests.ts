import type { Check } from '../checks/check.ts';
import { knownOutcome } from '../checks/run-checks.ts';
import { type CheckResult, isSameCheck } from '../engine/results.ts';
import { stateOf } from '../engine/state.ts';
import { matches } from '../files/globs.ts';
import { textOf } from '../git/tree.ts';
import { lossesBetween } from '../protection/lost-tests.ts';
import { compareTests } from '../test-code/compare.ts';
import { idsOf, type RanTest, readTestList, testsIn } from '../test-results/list.ts';
import { countsFewer } from '../test-results/tally.ts';
import { checkBeneathWith, mayChangeOf, type Passing, swayable } from './judging.ts';
import type { TestEdits } from './put-back.ts';

const MOST_LOOKED_UP = 200;

/** Tests that ran before a candidate, and do not run on it. */
export interface LostTests {
  /** It takes them out, with no approval: by editing their source, or the data that they are made from. */
  takenAway: RanTest[];
  /** Their source still has them, and it does not touch that. */
  silenced: RanTest[];
}

/** `putBack` are the results with the approved versions of protected files, where there was a reason to get them. */
export async function lostTests(
  passing: Passing,
  edits: TestEdits,
  putBack: readonly CheckResult[],
): Promise<LostTests> {
  const { state, repo, folder, results, checks } = passing;
  const lost: LostTests = { takenAway: [], silenced: [] };
  const listOf = (result?: Pick<CheckResult, 'tests'>) =>
    result?.tests?.list === undefined ? [] : readTestList(folder, result.tests.list);
  const added = new Set(edits.added.map((path) => repo.inProject(path)));
  // Inline tests that have only moved are not put back, and may have moved to where nothing runs them.
  const hasMovedTests = passing.edits.some((edit) => edit.inline && !edit.approved && !edits.open.includes(edit));

  for (const check of swayable([...checks.own, ...checks.others], results)) {
    const own = (among: readonly CheckResult[]) => among.find((result) => isSameCheck(check, result));
    const beneath = async () => own(await checkBeneathWith(passing, new Map(), [check]));
    const now = testsIn(folder, own(results));
    let before = testsIn(folder, own(putBack)).filter(({ file }) => !added.has(file ?? ''));
    const ids = idsOf(now);
    const earlier =
      check.kind === 'gate'
        ? state.gateTests.find(({ gate }) => gate === check.key)
        : stateOf(state, passing.work.task).progress.firstTests?.find((one) => isSameCheck(check, one));
    if (check.kind === 'gate') {
      const list = listOf(earlier);
      // A cluster's worker may lack the list, and then has only its length to go by.
      const seemsWhole = list
        ? list.every(({ id }) => ids.has(id))
        : edits.open.length === 0 && now.length >= (earlier?.tests?.ran ?? 0);
      // A runner may leave out what is up to date, so a seeming loss is confirmed unless the diff shows it.
      if (!seemsWhole) {
        const known = state.branch && passing.onto === state.tip ? list : await listBeneath(passing, check);
        before = known && (await isAccountedFor(passing, edits, known, now)) ? known : testsIn(folder, await beneath());
      }
    } else {
      // A condition that failed is also passed by keeping its failing test from running.
      if (
        hasMovedTests ||
        ((before.length === 0 || own(putBack)?.narrowed) && testsIn(folder, earlier).some(({ id }) => !ids.has(id)))
      )
        before = testsIn(folder, await beneath());
    }
    // A runner that names no tests still says how many it ran.
    if (countsFewer(own(results), earlier) && !passing.edits.some(({ approved }) => approved)) {
      const [then, hasNone] = [await beneath(), own(results)?.tests?.ran === 0];
      const gone = { id: `${hasNone ? 'every test' : 'some tests'} of \`${check.name}\``, name: '' };
      // Where some are left, the others may have been made from data that is gone.
      if (then?.tallied && countsFewer(own(results), then))
        lost[hasNone && edits.open.length === 0 ? 'silenced' : 'takenAway'].push(gone);
    }
    if (before.length === 0) continue;
    const found = await explain(passing, edits, before, now);
    lost.takenAway.push(...found.takenAway);
    lost.silenced.push(...found.silenced);
  }
  const distinct = (tests: RanTest[]) => [...new Map(tests.map((test) => [test.id, test])).values()];
  return { takenAway: distinct(lost.takenAway), silenced: distinct(lost.silenced) };
}

/** The tests that a gate ran on the candidate ahead, if it has been run there and passes. */
async function listBeneath({ site, folder, beneath }: Passing, gate: Check): Promise<RanTest[] | undefined> {
  const { ok, tests } = (await knownOutcome(site, gate, beneath?.())) ?? {};
  return ok && tests?.list ? readTestList(folder, tests.list) : undefined;
}

/** Whether the diff itself shows what became of each test that no longer runs. */
async function isAccountedFor(passing: Passing, edits: TestEdits, before: RanTest[], now: RanTest[]): Promise<boolean> {
  const { silenced, takenAway } = await explain(passing, edits, before, now);
  const isInDiff = (test: RanTest) =>
    edits.open.some(({ path }) => path === test.file) ||
    edits.comparison.tests.some(({ name, change }) => name === test.name.split('/')[0] && change !== 'moved');
  return silenced.length === 0 && takenAway.every(isInDiff);
}

/** The older tests that fail on a candidate whose check exits with 0, where that check passed over no failure before. */
export async function hiddenFailures(passing: Passing, checks: readonly Check[]): Promise<string[]> {
  if (passing.edits.some(({ kind, approved }) => approved && kind === 'config')) return [];
  const hidden: string[] = [];
  for (const check of checks) {
    const ignored = passing.results.find((result) => isSameCheck(check, result))?.tests?.ignored;
    // Such a command is meant to pass when a test fails.
    if (!ignored || /\|\||(?:^|[\s;&(])!\s|\$\?/.test(check.condition.run ?? '')) continue;
    const [before] = await checkBeneathWith(passing, new Map(), [check]);
    const older = idsOf(before?.tests?.ignoresFailure ? [] : testsIn(passing.folder, before));
    hidden.push(...ignored.filter((id) => older.has(id)));
  }
  return [...new Set(hidden)];
}

async function explain(
  passing: Passing,
  { open, comparison }: TestEdits,
  before: RanTest[],
  now: RanTest[],
): Promise<LostTests> {
  const { repo, changes, edits, state, work } = passing;
  const ids = idsOf(now);
  if (before.every(({ id }) => ids.has(id))) return { takenAway: [], silenced: [] };
  const changed = await Promise.all(
    changes.flatMap(({ path, before: old }) =>
      old ? textOf(repo, old).then((text) => ({ path: repo.inProject(path), before: text })) : [],
    ),
  );
  const { removed, unexplained, gained } = lossesBetween(before, now, { changed, renamed: comparison.tests });

  const mayChange = mayChangeOf(state, work.tasks);
  const isApproved = (path: string) =>
    matches(path, mayChange) || edits.some((edit) => edit.path === path && edit.approved);
  // The ids of tests that are made from data change with that data, though none is gone.
  const written = await stillWritten(passing, [...unexplained, ...removed.map(({ test }) => test)]);
  const isGone = (test: RanTest) =>
    written.has(test) ||
    gained < removed.length + unexplained.length ||
    comparison.tests.some(({ name, change }) => name === test.name && change !== 'moved');
  const takenAway = removed
    .filter(({ test, paths }) => isGone(test) && !paths.some(isApproved))
    .map(({ test }) => test);
  // A person who has approved a change to how tests run has approved which ones do.
  if (edits.some(({ kind, approved }) => approved && kind === 'config')) return { takenAway, silenced: [] };
  const isSilenced = (test: RanTest) => written.has(test) || open.some(({ kind }) => kind === 'config');
  const others = unexplained.filter(isGone);
  return {
    takenAway: [...takenAway, ...others.filter((test) => !isSilenced(test))],
    silenced: others.filter(isSilenced),
  };
}

/** Those of `tests` that the candidate's source declares under their very names. */
export async function stillWritten(
  { repo, candidate }: Pick<Passing, 'repo' | 'candidate'>,
  all: readonly RanTest[],
): Promise<Set<RanTest>> {
  const tests = all.slice(0, MOST_LOOKED_UP);
  const paths = [...new Set(tests.flatMap(({ file }) => file ?? []))];
  const files = await Promise.all(
    paths.map(async (path) => ({
      path,
      before: (await repo.read(`${candidate}:${repo.inRepository(path)}`)) ?? '',
      after: null,
    })),
  );
  // Compared with nothing, a file gives all its tests.
  const { tests: declared, unread } = await compareTests(files);
  const words = tests.flatMap(({ file, name }) => (file === undefined && /^\w+$/.test(name) ? ['-e', name] : []));
  const grep = words.length > 0 ? await repo.tryGit(['grep', '-Fwoh', ...words, candidate, '--']) : undefined;
  const found = new Set(grep?.stdout.split('\n'));
  return new Set(
    tests.filter(({ file, name }) =>
      file === undefined
        ? found.has(name)
        : unread.includes(file) || declared.some((test) => test.path === file && test.name === name),
    ),
  );
}
