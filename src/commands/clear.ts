import { rmSync } from 'node:fs';
import { branchOf, workBranchesOf } from '../engine/git-names.ts';
import { removeFolder } from '../files/files.ts';
import { checkedOut, listBranches, moveBranch } from '../git/branches.ts';
import { log, notTaken } from '../git/history.ts';
import { Repository } from '../git/repository.ts';
import { Journal, journalFile } from '../journal/journal.ts';
import { readMark, writeMark } from '../journal/marks.ts';
import { type Project, promptFileOf } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { ownProcessId } from '../process/identity.ts';
import { endOrphans } from '../process/ledger.ts';
import { refuseLive } from '../run/admit.ts';
import { clusterLeftBy, type Recall } from '../run/executor.ts';
import { recover, removeWorktrees, superviseGit } from '../run/recover.ts';
import { Pool } from '../workspace/pool.ts';
import { WorkspaceRoot } from '../workspace/root.ts';

/** Forgets a run, in a chat or headless. A hook that is in the middle of a check notices, and ends it. */
export async function forget(project: Project, goal: string, recall?: Recall): ReturnType<typeof clearHeadless> {
  const folder = project.goalFolder(goal);
  const { chat } = Journal.read(folder);
  const left = chat && !chat.afterHeadless ? { kept: [], warnings: [] } : await clearHeadless(project, goal, recall);
  if (readMark(project, 'active')?.goal === goal) {
    for (const mark of ['active', 'claim'] as const) writeMark(project, mark, undefined);
    rmSync(promptFileOf(project), { force: true });
  }
  rmSync(journalFile(folder), { force: true });
  await removeFolder(folder);
  return left;
}

/** Removes what headless runs of a goal have left. Gives the branches that stay, since the user has not taken them. */
export async function clearHeadless(
  project: Project,
  goal: string,
  recall?: Recall,
): Promise<{ kept: string[]; warnings: string[] }> {
  const env = cleanEnv(process.env);
  const repo = await Repository.open(project.root, env);
  const journal = new Journal(project.goalFolder(goal));
  try {
    const home = new WorkspaceRoot(project.root, goal, env);
    const left = clusterLeftBy(journal.refresh());
    const { chat, run } = journal.state;
    // A chat's run stays its own to the end, so that a hook which holds it is no obstacle.
    if (chat) home.refuseHeld();
    else
      journal.decide((state) => {
        refuseLive(state);
        home.refuseHeld();
        return { type: 'run-started', runner: ownProcessId(), allowRed: false };
      });
    const pool = await Pool.open(repo, home, journal.state.goal).catch(() => new Pool(repo, home));
    if (left) await recall?.({ repo, journal, pool, agents: new Map(), env, onActivity() {} }, left);
    if (chat) await endOrphans(home.ledger);
    await superviseGit(repo, home, () => (chat ? removeWorktrees : recover)({ repo, journal, pool }, goal));
    await home.tidy();

    const branches = await listBranches(repo, branchOf(goal), workBranchesOf(goal));
    const [head, inUse] = await Promise.all([repo.commitOf('HEAD'), checkedOut(repo)]);
    const kept: string[] = [];
    for (const [branch, tip] of branches) {
      const commits = head ? await log(repo, `${head}..${tip}`) : [];
      const isTaken = head && !inUse.has(branch) && (await notTaken(repo, commits, head)).length === 0;
      if (!isTaken || !(await moveBranch(repo, branch, tip, null))) kept.push(branch);
    }
    return { kept, warnings: journal.state.run.warnings.slice(chat ? run.warnings.length : 0) };
  } finally {
    journal.close();
  }
}
