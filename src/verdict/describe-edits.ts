import {
  type ChangedTest,
  type CheckResult,
  describeFailure,
  type ProtectedEdit,
  type Verdict,
} from '../engine/results.ts';
import { filesOf, readablePatch } from '../git/readable-patch.ts';
import type { Repository } from '../git/repository.ts';
import type { EditFacts } from '../protection/ruling.ts';
import type { RanTest } from '../test-results/list.ts';
import { oneLine, some } from '../text/text.ts';
import { fitDiff } from './fit-diff.ts';
import type { LostTests } from './lost-tests.ts';
import type { TestEdits } from './put-back.ts';

const MOST_DIFF_BYTES = 200_000;
const MOST_READ_BYTES = 20_000_000;
const MOST_DIFF_FILES = 200;
const MOST_FAILING = 20;

/** Test by test, what the open edits do. Those that take a test away come first. */
export function changedTests(
  { open, comparison }: TestEdits,
  lost: LostTests = { takenAway: [], silenced: [] },
): ChangedTest[] {
  const inSource = comparison.tests.flatMap(({ path, name, title, change, conditional, before, now }) =>
    change !== 'moved' && open.some((edit) => edit.path === path)
      ? // A skip that has a condition takes nothing away, unless the test is among the lost.
        {
          name,
          test: {
            path,
            title,
            now,
            ...(conditional ? { change: 'changed' as const, before: [] } : { change, before }),
          },
        }
      : [],
  );
  const isNamed = ({ name }: RanTest) =>
    inSource.some((one) => one.test.change !== 'changed' && name.startsWith(one.name));
  const notRun = [...lost.silenced, ...lost.takenAway.filter((test) => !isNamed(test))].map(
    ({ id }): ChangedTest => ({ path: '', title: id, change: 'no longer runs', before: [], now: [] }),
  );
  const tests = [...notRun, ...inSource.map(({ test }) => test)];
  return tests.sort((a, b) => Number(a.change === 'changed') - Number(b.change === 'changed'));
}

export function withTests(edit: ProtectedEdit, { comparison }: TestEdits): ProtectedEdit {
  const tests = comparison.tests.flatMap(({ path, title, change }) =>
    path === edit.path ? `${oneLine(title)} (${change})` : [],
  );
  return tests.length > 0 ? { ...edit, tests } : edit;
}

/** Adds the tests that fail without the edits, though their own source is as it was. */
export function withFailing(tests: readonly ChangedTest[], failures: readonly CheckResult[]): ChangedTest[] {
  const failing = new Map(failures.flatMap(({ failing = [] }) => failing.map(({ id, message }) => [id, message])));
  const isShown = (id: string) => tests.some(({ title }) => id.endsWith(title) || id.includes(`${title}[`));
  const others = [...failing].flatMap(([id, message]): ChangedTest | [] =>
    isShown(id) ? [] : { path: '', title: id, change: 'needs the edit', before: [], now: [], message },
  );
  return [...tests, ...others.slice(0, MOST_FAILING)];
}

export function describeFacts(
  facts: EditFacts,
  open: readonly ProtectedEdit[],
  failures: readonly CheckResult[],
): string {
  const files = some(open.map(({ path, change }) => `${path} (${change})`));
  if (facts.changesOurSettings) return `changes tillgreen's own settings: ${files}`;
  const how = facts.passesAlone
    ? ', and that edit passes its condition by itself'
    : facts.blinds
      ? ', and that edit may keep other tests from running'
      : '';
  if (facts.needs === 'nothing') return `takes tests away${files && ` with its edit to ${files}`}${how}`;
  const what = facts.needs === 'snapshots' ? 'its update of' : 'its edit to';
  const failing = some([...new Set(failures.map((failure) => describeFailure(failure)))], 3);
  return `passes only with ${what} ${files}${how}. Without that it fails ${failing}`;
}

/** The diff that a person is asked about: of `paths`, or of everything. It names what it leaves out. */
export async function showEdits(
  repo: Repository,
  { onto, candidate }: { onto: string; candidate: string },
  paths?: readonly string[],
): Promise<Pick<Verdict, 'diff' | 'shown'>> {
  const wanted = paths?.map((path) => repo.inRepository(path));
  const options = { paths: wanted?.slice(0, MOST_DIFF_FILES), maxBytes: MOST_READ_BYTES };
  const patch = await readablePatch(repo, onto, candidate, options);
  const files = filesOf(patch).slice(0, MOST_DIFF_FILES);
  const read = new Set(files.map(({ path }) => path));
  const isPart =
    Buffer.byteLength(patch) >= MOST_READ_BYTES - 4 || Math.max(files.length, wanted?.length ?? 0) >= MOST_DIFF_FILES;
  const all = isPart ? (wanted ?? (await repo.changes(onto, candidate)).map(({ path }) => path)) : [];
  const unread = all.filter((path) => !read.has(path));
  const diff = fitDiff(files, unread, MOST_DIFF_BYTES, '`tillgreen review` and the dashboard show the whole change.');
  return { diff, shown: { onto, candidate } };
}
