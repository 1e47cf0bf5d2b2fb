import { type Check, checkOf } from '../checks/check.ts';
import { type CheckOptions, checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import { type CheckResult, failuresOf } from '../engine/results.ts';
import type { Repository } from '../git/repository.ts';
import { withoutEdits } from '../protection/edits.ts';
import { some } from '../text/text.ts';
import type { Leftovers } from './judging.ts';

/** Runs `checks` on `commit` so that other tasks' unapproved edits can neither pass it nor fail it. */
export async function checkWithoutLeftovers(
  { repo, site, leftovers }: { repo: Repository; site: Site; leftovers?: Leftovers | undefined },
  commit: string,
  checks: readonly Check[],
  options?: CheckOptions,
): Promise<CheckResult[]> {
  if (!leftovers) return checkCommit(site, commit, checks, options);
  const approved = await withoutEdits(repo, commit, leftovers.edits);
  const results = await checkCommit(site, approved, checks);
  if (failuresOf(results).length === 0) return results;

  // A test is usually weakened because the same task's other changes fail it, which is not this task's fault.
  const before = await repo.treeOf(approved);
  const tree = await repo.editTree(before, new Map(leftovers.changes.map(({ path, before }) => [path, before])));
  const alone =
    tree === before
      ? results
      : await checkCommit(site, await repo.commit(tree, [approved], "Without other tasks' unlanded work\n"), checks);
  const note = `This ran with the approved version of ${some(leftovers.edits.map(({ path }) => path))}, since another task's edit has not landed.`;
  return alone.map((result) => (result.ok ? result : { ...result, output: `${note}\n${result.output ?? ''}` }));
}

/** Whether the checks that failed in `results` fail in a plain copy of `commit` too, as one that needs `.git` does. */
export async function failInAnyCopy(
  { repo, site }: { repo: Repository; site: Site },
  commit: string,
  checks: readonly Check[],
  results: readonly CheckResult[],
): Promise<boolean> {
  const failed = failuresOf(results).flatMap((result) => checkOf(result, checks) ?? []);
  const copy = await repo.commitWith(commit, [], 'A copy\n');
  return failed.length > 0 && failuresOf(await checkCommit(site, copy, failed)).length === failed.length;
}
