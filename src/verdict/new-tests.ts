// Splits a change into its tests and the rest, and reads both.

import pLimit from 'p-limit';
import { fields } from '../git/git.ts';
import type { Change, Repository } from '../git/repository.ts';
import { textOf } from '../git/tree.ts';
import { isLockfile, isManifest } from '../packages/package-managers.ts';
import { isData, isFixture, protectionOf } from '../protection/patterns.ts';
import { assertingOf, assertsInline } from '../test-code/assertions.ts';
import { readInlineTests } from '../test-code/inline.ts';
import { lacking } from '../test-code/lines.ts';
import { languageOf } from '../test-code/table.ts';
import type { Wanted } from '../test-results/source.ts';
import type { Passing } from './judging.ts';

const OTHER_LOCKFILE = /\.lock$|(?:^|\/)go\.sum$/;
const INLINE_TEST = String.raw`#\[[a-z_:]*test|//[/!].*assert|>>> |import\.meta\.vitest`;

export interface SplitChange {
  /** The test files and snapshots that it adds or changes. */
  tests: Change[];
  /** All that belongs with the tests: also those that it deletes, and the settings and libraries that run them. */
  withTests: Change[];
  product: Change[];
}

export interface ReadChange {
  change: Change;
  path: string;
  before: string | null;
  after: string;
}

export function splitChange({ state, repo, changes }: Passing): SplitChange {
  const protection = protectionOf(state.goal, []);
  const kindOf = ({ path }: Change) => protection(repo.inProject(path));
  const locks = ({ path }: Change) => isLockfile(path) || OTHER_LOCKFILE.test(path);
  const isTest = (change: Change) => kindOf(change) === 'test' || kindOf(change) === 'snapshot';
  // A test that fails only for want of its new library, or of its runner's settings, proves nothing.
  const addsLibrary = changes.some(locks);
  const isTooling = (change: Change) =>
    kindOf(change) === 'config' || (addsLibrary && (locks(change) || isManifest(change.path)));
  const belongs = (change: Change) => isTest(change) || isTooling(change);
  return {
    tests: changes.filter((change) => change.after && isTest(change)),
    withTests: changes.filter(belongs),
    product: changes.filter((change) => !belongs(change)),
  };
}

/** Both versions of each file that is there after the change. */
export function readChanges(repo: Repository, changes: readonly Change[]): Promise<ReadChange[]> {
  const files = changes.filter(({ after }) => after?.mode.startsWith('100'));
  const read = async (change: Change) => ({
    change,
    path: change.path,
    before: change.before && (await textOf(repo, change.before)),
    after: await textOf(repo, change.after),
  });
  const limit = pLimit(4);
  return Promise.all(files.map((change) => limit(read, change)));
}

/** Data is no test, though it may hold what an old test expects. */
export const isTestCode = ({ path }: Change): boolean => !isData(path) && !isFixture(path);

/** True only where that is sure: a test in a language that we cannot read may assert anything. */
export async function assertNothing(tests: readonly ReadChange[]): Promise<boolean> {
  const found = await Promise.all(tests.map(assertingOf));
  return found.includes('nothing') && found.every((one) => one === 'nothing' || one === 'no tests');
}

/** The new and changed tests inside product files. */
export function newInlineTests(repo: Repository, files: readonly ReadChange[]): Promise<Wanted[]> {
  return Promise.all(
    files.map(async ({ path, before, after }) => {
      const [old, now] = [await readInlineTests(path, before), await readInlineTests(path, after)];
      const tests = lacking(now.tests, old.tests, ({ title, shape }) => `${title}\n${shape}`);
      return { place: repo.inProject(path), names: tests.map(({ name }) => name) };
    }),
  );
}

/** The product files that gain a test of their own, or a doctest, which asserts something. */
export async function withInlineTests({ repo, candidate }: Passing, product: readonly Change[]): Promise<ReadChange[]> {
  const code = product.filter(({ path, after }) => after && languageOf(path) && !/\.(go|java)$/.test(path));
  if (code.length === 0) return [];
  // One call spares most changes the reading of every file. A command line has room for only so many paths.
  const paths = code.length > 100 ? [] : code.map(({ path }) => path);
  const { stdout } = await repo.tryGit(['--literal-pathspecs', 'grep', '-lzE', INLINE_TEST, candidate, '--', ...paths]);
  const found = new Set(fields(stdout));
  const files = await readChanges(
    repo,
    code.filter(({ path }) => found.has(`${candidate}:${path}`)),
  );
  const asserting = await Promise.all(files.map(assertsInline));
  return files.filter((_, at) => asserting[at]);
}
