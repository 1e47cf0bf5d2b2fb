// The one place that changes the user's own checkout, and only when they ask for it.

import { existsSync, lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Refusal } from '../errors.ts';
import { quietly } from '../files/files.ts';
import { cleanEnv } from '../process/environment.ts';
import { some } from '../text/text.ts';
import { fields } from './git.ts';
import type { Repository } from './repository.ts';

const UNDER_WAY = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
};

/** Undefined while HEAD is detached. */
export async function currentBranch(repo: Repository): Promise<string | undefined> {
  return /^refs\/heads\/(.+)/.exec((await repo.tryGit(['symbolic-ref', '--quiet', 'HEAD'])).stdout)?.[1];
}

export async function refuseHalfDone(repo: Repository): Promise<void> {
  const gitDir = resolve((await repo.git(['rev-parse', '--absolute-git-dir'])).trim());
  for (const [file, what] of Object.entries(UNDER_WAY)) {
    if (existsSync(join(gitDir, file)))
      throw new Refusal(`A ${what} is under way in your checkout.`, `Finish it, or \`git ${what} --abort\`.`);
  }
}

/** Refuses if going from `head` to `target` would write over anything that is not committed. */
export async function refuseOverwriting(repo: Repository, head: string, target: string): Promise<void> {
  const [changes, status] = await Promise.all([
    repo.changes(head, target),
    repo.git(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=dirty']),
  ]);
  const edited = new Set(fields(status).map((entry) => entry.slice(3)));
  // A deleted file is not in a new one's way, though it may seem so: by differing only in case, or as a link to a folder.
  const going = changes.flatMap(({ path, after }) => (after ? [] : [`${path.toLowerCase()}/`]));
  const isTaken = (path: string) =>
    holdsFile(join(repo.top, path)) && !going.some((gone) => `${path.toLowerCase()}/`.startsWith(gone));
  const paths = changes.filter(({ path, before }) => edited.has(path) || (!before && isTaken(path)));
  if (paths.length === 0) return;
  const names = paths.map(({ path }) => repo.inProject(path));
  throw new Refusal(
    `That would overwrite your uncommitted work in ${some(names, 10)}. Nothing has been changed.`,
    'Commit it, stash it or move it away, and accept again.',
  );
}

const holdsFile = (path: string) => quietly(() => !lstatSync(path).isDirectory());

/** Moves the checked-out `branch` from `head` on to `target`, with its files. Other changes, staged or not, stay. */
export async function fastForward(
  repo: Repository,
  { branch, head, target }: { branch: string; head: string; target: string },
): Promise<void> {
  if ((await currentBranch(repo)) !== branch || (await repo.commitOf('HEAD')) !== head)
    throw new Refusal('Your checkout moved while the checks ran. Nothing has been changed.', 'Accept again.');
  await refuseOverwriting(repo, head, target);

  // The user's value is the last but one. The last is the override that every call of ours has.
  const sparse = (await repo.git(['config', '--type=bool', '--get-all', 'core.sparseCheckout'])).trim().split('\n');
  const settings = [`core.sparseCheckout=${sparse.at(-2) ?? false}`, `branch.${branch}.mergeOptions=`];
  const { code, stderr } = await repo.tryGit(
    [
      ...settings.flatMap((setting) => ['-c', setting]),
      ...['merge', '--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', target],
    ],
    // Without the marks of our processes, it finishes if we are killed, and no recovery cuts it short.
    { env: { ...cleanEnv(process.env), GIT_REFLOG_ACTION: 'tillgreen accept' } },
  );
  if (code !== 0)
    throw new Refusal(`Git would not update ${branch}:\n${stderr.trim()}`, 'Mend that, and accept again.');
}
