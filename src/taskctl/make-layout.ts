// `init` and `join`. Either may be run again: it makes what is missing, and changes nothing that is there.

import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { Refusal } from '../errors.ts';
import { listIfThere, removeFolder } from '../files/files.ts';
import { checkedOut, linkedWorktrees, tipOf } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { withLock } from '../process/lock.ts';
import { checkId, type Layout, layoutAt, ROOT_NAME, taskBranch } from './layout.ts';

/** Makes the task's branch at HEAD, and its folders in `parent`: by default, beside the repository. */
export async function initTask(repo: Repository, task: string, parent?: string): Promise<Layout> {
  const head = await repo.commitOf('HEAD');
  if (!head) throw new Refusal('The repository has no commit yet.', 'Commit the project first.');
  const main = basename(repo.commonDir) === '.git' ? dirname(repo.commonDir) : repo.top;
  const known = await findTask(repo, task);
  const layout = known && !parent ? known : layoutAt(join(resolve(parent ?? dirname(main)), ROOT_NAME, task));

  await addWorktree(repo, layout.base, layout.branch, head);
  for (const folder of ['plans', 'memory/common']) mkdirSync(join(layout.shared, folder), { recursive: true });
  if (!existsSync(layout.config)) {
    const gates = '# Commands that every merge must pass, such as [npm test].\ngates: []';
    writeFileSync(layout.config, `task_id: ${JSON.stringify(task)}\n\n${gates}\n`);
  }
  return layout;
}

/** Gives the session a worktree, on a branch that begins at the task's tip. */
export async function joinTask(repo: Repository, task: string, session: string): Promise<string> {
  checkId('session', session);
  const layout = await findTask(repo, task);
  if (!layout) throw new Refusal(`This repository has no task ${task}.`, `Make it with \`taskctl init ${task}\`.`);
  await addWorktree(repo, layout.worktreeOf(session), layout.branchOf(session), `refs/heads/${layout.branch}`);
  return layout.worktreeOf(session);
}

async function findTask(repo: Repository, task: string): Promise<Layout | undefined> {
  checkId('task', task);
  const base = (await checkedOut(repo)).get(taskBranch(task));
  if (!base) return undefined;
  const layout = layoutAt(dirname(base));
  return layout.base === base && layout.task === task ? layout : undefined;
}

/** Checks `branch` out in `folder`, unless it is there already. A branch that is new begins at `start`. */
export function addWorktree(repo: Repository, folder: string, branch: string, start: string): Promise<void> {
  return whileAddingWorktree(repo, async () => {
    const now = (await checkedOut(repo)).get(branch);
    if (now && existsSync(join(now, '.git'))) {
      if (existsSync(folder) && realpathSync.native(now) === realpathSync.native(folder)) return;
      throw new Refusal(
        `${branch} is checked out in ${now}.`,
        'Work there, or switch that worktree to another branch.',
      );
    }
    if (listIfThere(folder).length > 0)
      throw new Refusal(
        `${folder} is there already, and is no worktree of ${branch}.`,
        'Move it, or use another name.',
      );
    // Git still remembers a worktree whose folder was deleted.
    for (const [gitDir, known] of linkedWorktrees(repo)) if (known === folder) await removeFolder(gitDir);
    const what = (await tipOf(repo, branch)) ? [folder, branch] : ['--no-track', '-b', branch, folder, start];
    await repo.git(['worktree', 'add', '--quiet', ...what]);
  });
}

/** Concurrent `git worktree add`s trip over each other's half-written folders. */
function whileAddingWorktree(repo: Repository, add: () => Promise<void>): Promise<void> {
  return withLock(join(repo.commonDir, 'taskctl-worktrees'), { patienceMs: 600_000 }, add);
}
