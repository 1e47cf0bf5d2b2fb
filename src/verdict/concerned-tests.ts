// Which tests a change to test files concerns, so that proof and protection need run no others.

import { posix } from 'node:path';
import type { Check } from '../checks/check.ts';
import { type CheckIdentity, type CheckResult, isSameCheck, type ProtectedEdit } from '../engine/results.ts';
import { SCRIPT } from '../files/globs.ts';
import type { Blob, Repository } from '../git/repository.ts';
import { Tree, textOf } from '../git/tree.ts';
import { isFixture, isTest } from '../protection/patterns.ts';
import { type Reach, reachOf } from '../test-code/reach.ts';
import { type RanTest, testsIn } from '../test-results/list.ts';
import { isAmong } from '../test-results/narrowing.ts';
import type { Wanted } from '../test-results/source.ts';
import { escapeRegExp } from '../text/text.ts';

const SHARES_A_PROCESS = /\.(?:py|go|java|kt)$/;
/** The other runners of JavaScript give each file a process or a context of its own. */
const ONE_PROCESS_RUNNER = /\b(?:mocha|jasmine|bun test|tape|uvu)\b|--no-isolate|isolation[= ]none/;

export interface Concerned extends Wanted, Reach {
  sharesProcess: boolean;
  /** It has not changed, but names a file that has. */
  isUser: boolean;
}

/** Gives a function that says whether the tests of a file run in one process with those of other files. */
export async function sharingIn(tree: Tree, repo: Repository, checks: readonly Check[]) {
  const manifest = await tree.read([repo.inRepository('package.json')]);
  const isShared = [...manifest, ...checks.map(({ name }) => name)].some((text) => ONE_PROCESS_RUNNER.test(text));
  return (path: string) => SHARES_A_PROCESS.test(path) || (isShared && SCRIPT.test(path));
}

/**
 * The tests in `files`, which `commit` has changed, and in the files that use those. Undefined where others may be
 * concerned too, as when one of them is a helper, a fixture or configuration. Paths are from the project's root.
 */
export async function concernedBy(
  repo: Repository,
  commit: string,
  files: readonly { path: string; before: Blob | null }[],
  checks: readonly Check[],
): Promise<Concerned[] | undefined> {
  const testOf = (path: string) => path.replace(/__snapshots__\/([^/]+)\.snap$/, '$1');
  const changed = [...new Set(files.map(({ path }) => testOf(path)))];
  const holdsTests = (place: string) => isTest(place) && !isFixture(place);
  if (changed.length === 0 || !changed.every(holdsTests)) return undefined;
  const tree = await Tree.of(repo, commit);
  const sharesProcess = await sharingIn(tree, repo, checks);
  /** A file whose snapshot alone has changed is as it was. */
  const textBefore = async (place: string, now: string) => {
    const file = files.find(({ path }) => path === place);
    return file ? file.before && textOf(repo, file.before) : now;
  };
  const concerned: Concerned[] = [];
  for (let places = changed; places.length > 0; ) {
    const isUser = places !== changed;
    const texts = await tree.read(places.map((place) => repo.inRepository(place)));
    for (const [at, place] of places.entries()) {
      const text = texts[at] ?? '';
      // All that a user does may now turn out otherwise, as if it were new.
      const reach = await reachOf(place, isUser ? null : await textBefore(place, text), text);
      if (!reach) return undefined;
      // What it passes on to other tests is as it was, unless some of that has changed.
      const meddles = reach.meddles && (!isUser || concerned.some((one) => !one.isUser && !one.keepsSupport));
      concerned.push({ ...reach, meddles, place, sharesProcess: sharesProcess(place), isUser });
    }
    places = await usersOf(concerned, tree, repo);
    // What a user in Go passes on to further files has no name that could be searched for.
    if (places.some((place) => !holdsTests(place) || place.endsWith('.go'))) return undefined;
  }
  return concerned;
}

/** The other files of tests that name one of these. A file of Go is used by what it declares, and any other by its own name. */
async function usersOf(concerned: readonly Concerned[], tree: Tree, repo: Repository): Promise<string[]> {
  const words = concerned.flatMap(({ place, redeclared }) =>
    place.endsWith('.go') ? redeclared : posix.parse(place).name,
  );
  const isOther = (place: string) => isTest(place) && !concerned.some((one) => one.place === place);
  const others = tree.files.filter((path) => isOther(repo.inProject(path)));
  const paths = await tree.holding(words, others);
  const texts = await tree.read(paths);
  const named = new RegExp(`(?<![\\w-])(?:${words.map(escapeRegExp).join('|')})(?![\\w-])`);
  return paths.flatMap((path, at) => (named.test(texts[at] ?? '') ? repo.inProject(path) : []));
}

/** Those that could fail with `edits` put back. Undefined where that may be any. */
export async function concernedByEdits(
  repo: Repository,
  commit: string,
  edits: readonly ProtectedEdit[],
  checks: readonly Check[],
): Promise<Concerned[] | undefined> {
  const concerned = edits.every(isPlainEdit) ? await concernedBy(repo, commit, edits, checks) : undefined;
  return concerned?.some(({ meddles, sharesProcess }) => meddles && sharesProcess) ? undefined : concerned;
}

export function isPlainEdit({ kind, change, inline }: ProtectedEdit): boolean {
  return (kind === 'test' || kind === 'snapshot') && change === 'modified' && !inline;
}

interface Checked {
  folder: string;
  results: readonly (CheckIdentity & Pick<CheckResult, 'tests'>)[];
}

export function testsRunBy(check: Check, { folder, results }: Checked): RanTest[] {
  return testsIn(
    folder,
    results.find((result) => isSameCheck(check, result)),
  );
}

/**
 * `checks`, each with only those of `wanted` that it ran in `results`, and without the gates that ran none but other
 * tests. If no check ran one of them, nothing is left out.
 */
export function narrowedTo(checked: Checked, checks: readonly Check[], wanted: readonly Wanted[] | undefined): Check[] {
  if (!wanted) return [...checks];
  const found = checks.map((check) => {
    const ran = testsRunBy(check, checked);
    const only = wanted.flatMap(({ place, names }) =>
      ran.some((test) => isAmong(test, { place, names })) ? { place, names } : [],
    );
    return { check, only, hasTests: ran.length > 0 };
  });
  if (!wanted.every(({ place }) => found.some(({ only }) => only.some((one) => one.place === place))))
    return [...checks];
  return found.flatMap(({ check, only, hasTests }) =>
    only.length > 0 ? { ...check, only } : hasTests && check.kind === 'gate' ? [] : check,
  );
}
