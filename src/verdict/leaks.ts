// What a commit adds that must not leave this machine before a person has seen it.

import { workBranchOf } from '../engine/git-names.ts';
import type { Leak, Review } from '../engine/results.ts';
import { type State, stateOf, type Work } from '../engine/state.ts';
import { digestOf } from '../files/files.ts';
import { fields } from '../git/git.ts';
import { PATHS_AT_ONCE } from '../git/readable-patch.ts';
import type { Change, Repository } from '../git/repository.ts';
import { isFixture, isTest } from '../protection/patterns.ts';
import { findSecrets, heldAmong, ownValues } from '../secrets/known.ts';
import { isEnvFile } from '../secrets/values.ts';
import { some } from '../text/text.ts';
import { type Lines, readLines } from './added-lines.ts';

const MOST_BYTES = 50 * 2 ** 20;
/** Besides tests, where a key is there to be looked at. */
const EXAMPLES =
  /(?:^|\/)(?:_*(?:examples?|samples?|mocks?|snapshots|cassettes)_*)\/|\.snap$|[._](?:fixtures?|mocks?|stories)\./;
const MADE_UP = /example|sample|placeholder|dummy|fake|your|redacted|x{5}|0{8}|12345678|abcdefgh|_test_/i;

/** Secrets, environment files and huge files. It asks git only about files that the patch does not show. */
export async function leaksIn(
  repo: Repository,
  candidate: string,
  changes: readonly Change[],
  lines: Lines,
): Promise<Leak[]> {
  const unseen = changes.filter(({ path, after }) => after && after.mode !== '160000' && lines.hides(path));
  const huge = await hugeAmong(repo, unseen);
  const envFiles = changes.filter(
    ({ path, before }) => !before && isEnvFile(path) && !isShowpiece(repo.inProject(path)),
  );
  const withValues = await holdingOwnValues(
    repo,
    candidate,
    unseen.filter((change) => !huge.includes(change)),
  );
  const whole =
    (what: string) =>
    ({ path, after }: Change): Leak => ({
      path,
      what: `${what} ${repo.inProject(path)}`,
      digest: `leak ${path} ${after?.blob}`,
    });
  const leaks = [
    ...envFiles.map(whole('the environment file')),
    ...huge.map(whole('a file of over 50 MB,')),
    ...withValues.map(whole('a secret in')),
  ];
  const inLines = secretsIn(repo, lines).filter(({ path }) => changes.some((change) => change.path === path));
  return [...leaks, ...inLines.filter(({ path }) => !leaks.some((leak) => leak.path === path))];
}

/** Those from `base` to `commit` that are not `approved`. */
export async function leaksBetween(repo: Repository, base: string, commit: string, approved: readonly string[] = []) {
  const [changes, lines] = await Promise.all([repo.changes(base, commit), readLines(repo, base, commit)]);
  return (await leaksIn(repo, commit, changes, lines)).filter(({ digest }) => !approved.includes(digest));
}

/** The tree of `commit`, with the files that hold `leaks` as they are in `from`. */
export async function withFilesOf(repo: Repository, commit: string, leaks: readonly Leak[], from: string) {
  const paths = [...new Set(leaks.map(({ path }) => path))];
  const files = await Promise.all(paths.map(async (path) => [path, await repo.entry(from, path)] as const));
  return repo.editTree(await repo.treeOf(commit), new Map(files));
}

/** `found` are those of the candidate. A cluster's worker has taken others out of it. */
export function leakObjection(state: State, { task }: Work, found: readonly Leak[]): Review | undefined {
  const { approved, saved } = stateOf(state, task);
  const leaks = [...found, ...(saved?.withheld?.leaks ?? [])].filter(({ digest }) => !approved.includes(digest));
  if (leaks.length === 0) return undefined;
  const place = saved?.withheld
    ? ` (what holds that is only in commit ${saved.withheld.commit.slice(0, 12)} on the worker ${saved.withheld.machine}; in any other worktree those files are as they were before the task)`
    : state.branch && ` (its work is on ${workBranchOf(state.goal.id, task)})`;
  const why = `adds ${some([...new Set(leaks.map(({ what }) => what))], 20)}${place || ''}`;
  const [digests, paths] = [leaks.map(({ digest }) => digest), leaks.map(({ path }) => path)];
  return { why, tests: [], tellFirst: true, topics: ['leak'], digests, leaks: paths };
}

const isShowpiece = (path: string) => isFixture(path) || isTest(path) || EXAMPLES.test(path);

function secretsIn(repo: Repository, { added, removed }: Lines): Leak[] {
  // One that the patch also takes out has only moved.
  const found = findSecrets(added.map(({ text }) => text).join('\n')).filter(({ text }) => !removed.includes(text));
  const leaks = new Map<string, Leak>();
  for (const { text: secret, isOwn } of found.filter(({ text, isOwn }) => isOwn || !MADE_UP.test(text))) {
    for (const { path, line } of added.filter(({ text }) => text.includes(secret))) {
      if (!isOwn && isShowpiece(repo.inProject(path))) continue;
      const digest = `leak ${path} ${digestOf(secret, 8)}`;
      const what = `${isOwn ? "a secret of the user's" : 'what looks like a key'} in ${repo.inProject(path)}:${line}`;
      if (!leaks.has(digest)) leaks.set(digest, { path, what, digest });
    }
  }
  return [...leaks.values()];
}

/** Git gives the sizes without reading the files. What is in LFS is a small pointer here. */
async function hugeAmong(repo: Repository, changes: readonly Change[]): Promise<Change[]> {
  if (changes.length === 0) return [];
  const input = changes.map(({ before, after }) => `${before?.blob ?? 'none'}\n${after?.blob}\n`).join('');
  const sizes = (await repo.git(['cat-file', '--batch-check=%(objectsize)'], { input })).split('\n');
  const isHuge = (at: number) => Number(sizes[at]) > MOST_BYTES;
  return changes.filter((_, at) => isHuge(2 * at + 1) && !isHuge(2 * at));
}

async function holdingOwnValues(repo: Repository, commit: string, changes: readonly Change[]): Promise<Change[]> {
  const holding = async (values: readonly string[], among: readonly Change[]) => {
    const found = new Set<string>();
    for (let at = 0; at < among.length && values.length > 0; at += PATHS_AT_ONCE) {
      const paths = among.slice(at, at + PATHS_AT_ONCE).map(({ path }) => path);
      const args = ['--literal-pathspecs', 'grep', '--no-color', '-lzF', '-f', '-', commit, '--', ...paths];
      for (const name of fields((await repo.tryGit(args, { input: values.join('\n') })).stdout)) found.add(name);
    }
    return among.filter(({ path }) => found.has(`${commit}:${path}`));
  };
  const values = ownValues();
  const suspects = await holding(values, changes);
  const held = heldAmong(suspects.length > 0 ? values : []);
  return held.size === 0
    ? suspects
    : holding(
        values.filter((value) => !held.has(value)),
        suspects,
      );
}
