// The one place that changes the user's own checkout, and only when they ask for it.

import { accessSync, constants, existsSync, lstatSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../errors.ts';
import { quietly, statsOf } from '../files/files.ts';
import { cleanEnv } from '../process/environment.ts';
import { some } from '../text/text.ts';
import { FileBackup } from './file-backup.ts';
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

const gitDirOf = async (repo: Repository) => resolve((await repo.git(['rev-parse', '--absolute-git-dir'])).trim());

/** Refuses while git is in the middle of something there, and undoes what a killed `fastForward` left. */
export async function settleCheckout(repo: Repository): Promise<void> {
  const gitDir = await gitDirOf(repo);
  for (const [file, what] of Object.entries(UNDER_WAY)) {
    if (existsSync(join(gitDir, file)))
      throw new Refusal(`A ${what} is under way in your checkout.`, `Finish it, or \`git ${what} --abort\`.`);
  }
  const backup = new FileBackup(repo, gitDir);
  if (!backup.exists()) return;
  refuseLocked(join(gitDir, 'index.lock'));
  await backup.restore('later', await sparseSetting(repo));
}

function refuseLocked(lock: string): void {
  if (!existsSync(lock)) return;
  throw new Refusal(
    `${lock} exists, so git is at work in your checkout, or was killed there. Nothing has been changed.`,
    'If no git is running, delete that file. Then accept again.',
  );
}

/** Git only warns of a file that it cannot delete, and moves the branch all the same. */
async function refuseUnwritable(repo: Repository, head: string, target: string): Promise<void> {
  for (let folder of new Set((await repo.changes(head, target)).map(({ path }) => dirname(join(repo.top, path))))) {
    while (!statsOf(folder)?.isDirectory()) folder = dirname(folder);
    try {
      accessSync(folder, constants.W_OK);
    } catch {
      throw new Refusal(`${folder} cannot be written. Nothing has been changed.`, 'Mend that, and accept again.');
    }
  }
}

/** The user's value is the last but one. The last is the override that every call of ours has. */
async function sparseSetting(repo: Repository): Promise<string[]> {
  const values = (await repo.git(['config', '--type=bool', '--get-all', 'core.sparseCheckout'])).trim().split('\n');
  return ['-c', `core.sparseCheckout=${values.at(-2) ?? false}`];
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

/**
 * Moves the checked-out `branch` from `head` on to `target`, with its files, or changes nothing. Other changes, staged or
 * not, stay.
 */
export async function fastForward(
  repo: Repository,
  { branch, head, target }: { branch: string; head: string; target: string },
): Promise<void> {
  if ((await currentBranch(repo)) !== branch || (await repo.commitOf('HEAD')) !== head)
    throw new Refusal('Your checkout moved while the checks ran. Nothing has been changed.', 'Accept again.');
  await refuseOverwriting(repo, head, target);
  await refuseUnwritable(repo, head, target);
  const [gitDir, sparse] = await Promise.all([gitDirOf(repo), sparseSetting(repo)]);
  const lock = join(gitDir, 'index.lock');
  refuseLocked(lock);

  const backup = new FileBackup(repo, gitDir);
  await backup.save(head, target).catch((error: Error) => {
    backup.discard();
    throw new Refusal(`${error.message}. Nothing has been changed.`, 'Mend that, and accept again.');
  });
  const { code, stderr } = await repo.tryGit(
    [
      ...[...sparse, '-c', `branch.${branch}.mergeOptions=`],
      ...['merge', '--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', target],
    ],
    // Without the marks of our processes, it finishes if we are killed, and no recovery cuts it short.
    { env: { ...cleanEnv(process.env), GIT_REFLOG_ACTION: 'tillgreen accept' } },
  );
  // A git that is killed leaves its lock.
  if (code > 128 || (code === 128 && stderr === '')) rmSync(lock, { force: true });
  if (code === 0 || (await repo.commitOf('HEAD')) === target) return backup.discard();
  const outcome = await backup.restore('at once', sparse).then(
    () => 'Nothing has been changed.',
    (error: Error) => `Some files are not back as they were, which the next accept sees to: ${error.message}`,
  );
  throw new Refusal(
    `Git would not update ${branch}. ${outcome}\n${stderr.trim() || 'It was killed.'}`,
    'Mend that, and accept again.',
  );
}
