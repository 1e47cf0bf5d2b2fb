// Moving task-base is the one step of a merge that a kill can leave half done. Its intent is written first, and
// whoever holds the lock next finds it there. `repo` is opened in task-base.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listIfThere, readIfThere, replaceFile } from '../files/files.ts';
import type { Repository } from '../git/repository.ts';
import { some } from '../text/text.ts';
import type { Layout } from './layout.ts';
import { MergeFailure } from './result.ts';
import { statusOf } from './session.ts';

const intentOf = (layout: Layout) => join(layout.state, 'advancing');

export async function requireCleanBase(repo: Repository): Promise<void> {
  const paths = (await statusOf(repo, repo.top)).map((entry) => entry.slice(3));
  if (paths.length > 0)
    throw new MergeFailure('dirty_target', `task-base has changes of its own: ${some(paths)}. Commit or remove them.`);
}

/** Moves the branch and its files forward. Git refuses if the branch has gained a commit, or an edit is in the way. */
export async function advanceBase(repo: Repository, layout: Layout, from: string, to: string): Promise<void> {
  replaceFile(intentOf(layout), `${from} ${to}`, { makeFolder: true, flush: true });
  // The user's config must not make it anything but a plain fast-forward.
  const plain = ['--no-squash', '--no-autostash', '--no-verify-signatures', '--no-overwrite-ignore'];
  const { code, stderr } = await repo.tryGit(['merge', '--ff-only', '--quiet', ...plain, to]);
  // Exit 1 is a refusal that touched nothing; after anything else the files may be halfway.
  if (code <= 1) rmSync(intentOf(layout));
  else await recoverBase(repo, layout, (await repo.commitOf('HEAD')) ?? from);
  if (code !== 0) throw new MergeFailure('merge_failed', `task-base could not be updated. ${stderr.trim()}`);
}

/** After a move that was cut short, puts the files that it concerned back as `tip` has them, and no others. */
export async function recoverBase(repo: Repository, layout: Layout, tip: string): Promise<void> {
  const [from, to] = readIfThere(intentOf(layout)).split(' ');
  if (!from || !to) return;
  const gitDir = (await repo.git(['rev-parse', '--absolute-git-dir'])).trim();
  const index = join(layout.state, 'recovery-index');
  const locks = listIfThere(gitDir).filter((path) => path.endsWith('.lock'));
  for (const path of [...locks, join(repo.commonDir, `refs/heads/${layout.branch}.lock`), index, `${index}.lock`])
    rmSync(path, { force: true });

  // The branch moves last, so once it has, the files are complete.
  if (tip === from) {
    const env = { ...repo.env, GIT_INDEX_FILE: index };
    await repo.git(['read-tree', tip], { env });
    await repo.git(['add', '--all'], { env });
    const found = (await repo.git(['write-tree'], { env })).trim();
    // A half-written file cannot be told from a person's edit since the kill, so all that was found is kept.
    const kept = await repo.commit(found, [tip], 'task-base, as an interrupted merge left it\n');
    await repo.git(['update-ref', '--create-reflog', `refs/taskctl/recovered/${layout.task}`, kept]);
    const before = new Map((await repo.changes(from, to)).map((change) => [change.path, change.before]));
    await repo.git(['read-tree', '--reset', '-u', await repo.editTree(found, before)], { env });
    await repo.git(['reset', '--quiet']);
    rmSync(index);
  }
  rmSync(intentOf(layout));
}
