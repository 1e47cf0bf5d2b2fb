// A check that changes tracked files, as a formatter does, has passed on another tree than the one that it was given.

import { workMessage } from '../branch/message/message.ts';
import { type Check, checkOf, once } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { CheckResult } from '../engine/results.ts';
import type { Blob } from '../git/repository.ts';
import type { Judging } from './judging.ts';

/** A formatter may need two passes. A file that changes a third time is a check's own output, such as a time stamp. */
const MOST_REWRITES = 2;

/** Checks the candidate, and again with its checks' fixes until they make no more. Gives the commit that `results` are of. */
export async function checkWithFixes(
  judging: Judging,
  checks: readonly Check[],
  check: (judging: Judging) => Promise<CheckResult[]>,
): Promise<{ commit: string; results: CheckResult[] }> {
  const { repo, state, work, onto, candidate, outcomes } = judging;
  const fixes = new Map<string, Blob>();
  const times = new Map<string, number>();
  const tried = new Map<string, CheckResult[]>();
  for (let commit = candidate; ; ) {
    const results = tried.get(commit) ?? (await check({ ...judging, candidate: commit }));
    tried.set(commit, results);
    for (const [path, blob] of await rewritesOf({ ...judging, candidate: commit }, checks, results)) {
      const time = (times.get(path) ?? 0) + 1;
      times.set(path, time);
      if (time > MOST_REWRITES) fixes.delete(path);
      else fixes.set(path, blob);
    }
    const tree = await repo.editTree(await repo.treeOf(candidate), fixes);
    if (tree === (await repo.treeOf(commit))) return { commit, results };
    commit = fixes.size === 0 ? candidate : await repo.commit(tree, [onto], workMessage(state, work));
    outcomes.clear();
  }
}

/** The files that checks changed, but for those that the task leaves alone and that the check changes without it too. */
async function rewritesOf(
  { repo, site, onto, candidate, beneath }: Judging,
  checks: readonly Check[],
  results: readonly CheckResult[],
): Promise<Map<string, Blob>> {
  const pathsBetween = async (from: string, to = from) =>
    new Set((await repo.changes(from, to)).map(({ path }) => path));
  const rewrites = new Map<string, Blob>();
  for (const result of results) {
    const check = checkOf(result, checks);
    if (!result.rewrote) continue;
    const [changes, own] = await Promise.all([repo.changes(candidate, result.rewrote), pathsBetween(onto, candidate)]);
    const [before] =
      !check || changes.every(({ path }) => own.has(path))
        ? []
        : await checkCommit(site, onto, [once(check)], { outcomes: beneath?.() });
    const usual = await pathsBetween(onto, before?.rewrote);
    for (const { path, after } of changes)
      if (after && !rewrites.has(path) && (own.has(path) || (check && !usual.has(path)))) rewrites.set(path, after);
  }
  return rewrites;
}
