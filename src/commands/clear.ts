import { rmSync } from 'node:fs';
import { branchOf, workBranchesOf } from '../engine/git-names.ts';
import type { State } from '../engine/state.ts';
import { removeFolder } from '../files/files.ts';
import { checkedOut, listBranches, moveBranch } from '../git/branches.ts';
import { log, notTaken } from '../git/history.ts';
import { Repository } from '../git/repository.ts';
import { Journal, journalFile } from '../journal/journal.ts';
import { readMark, writeMark } from '../journal/marks.ts';
import type { Project } from '../journal/project.ts';
import { promptFileOf } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { findCopies } from '../workspace/copies.ts';
import { betweenRuns } from './between-runs.ts';
import { refreshViews } from './refresh.ts';

export interface Cleared {
  /** The branches that stay, since the user has not taken them. */
  kept: string[];
  warnings: string[];
}

/** Forgets a run, in a chat or headless. A hook that is in the middle of a check notices, and ends it. */
export async function clearGoal(project: Project, id: string): Promise<Cleared> {
  const folder = project.goalFolder(id);
  const state = Journal.read(folder);
  // A goal that has only ever run in a chat has no worktrees or branches, and may have no repository.
  const cleared =
    state.chat?.afterHeadless === false ? { kept: [], warnings: [] } : await clearBranches(project, state);
  if (readMark(project, 'active')?.goal === id) {
    for (const mark of ['active', 'claim'] as const) writeMark(project, mark, undefined);
    rmSync(promptFileOf(project), { force: true });
  }
  rmSync(journalFile(folder), { force: true });
  await removeFolder(folder);
  await refreshViews(project, id);
  return cleared;
}

async function clearBranches(project: Project, { goal: known, run }: State): Promise<Cleared> {
  // It must be possible to clear a run whose `copy` files have gone.
  const copy = await findCopies(await Repository.open(project.root, cleanEnv(process.env)), known.copy).then(
    () => known.copy,
    () => [],
  );
  const goal = { ...known, copy };
  return betweenRuns({ project }, { goal, command: 'clear' }, async ({ repo, journal }) => {
    const branches = await listBranches(repo, branchOf(goal.id), workBranchesOf(goal.id));
    const [head, inUse] = await Promise.all([repo.commitOf('HEAD'), checkedOut(repo)]);
    const kept: string[] = [];
    for (const [branch, tip] of branches) {
      const commits = head ? await log(repo, `${head}..${tip}`) : [];
      const isTaken = head && !inUse.has(branch) && (await notTaken(repo, commits, head)).length === 0;
      if (!isTaken || !(await moveBranch(repo, branch, tip, null))) kept.push(branch);
    }
    return { kept, warnings: journal.state.run.warnings.slice(run.warnings.length) };
  });
}
