import { branchOf } from '../engine/git-names.ts';
import { verdictOf, workOf } from '../engine/state.ts';
import { checkedOut, moveBranch, tipOf } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { endOrphans, supervised } from '../process/ledger.ts';
import { capture, openTurn, saveTurn } from '../steps/capture.ts';
import { throwIfDiskIsFull } from '../steps/disk.ts';
import { land } from '../steps/landing.ts';
import { count } from '../text/text.ts';
import type { Context } from '../workspace/context.ts';
import { closeNotePost } from '../workspace/note-delivery.ts';
import type { WorkspaceRoot } from '../workspace/root.ts';

type Recovering = Pick<Context, 'repo' | 'journal' | 'pool'>;

/** Our own git and `rm` outlive a kill too, and would go on working in the next run's worktrees. So they are marked. */
export function superviseGit<T>(repo: Repository, home: WorkspaceRoot, work: () => Promise<T>): Promise<T> {
  return supervised(home.ledger, (marks) => {
    repo.addToEnv(marks);
    return work();
  });
}

/**
 * Settles whatever a killed run left: its processes, a landing that it had not noted, and the work in its worktrees.
 * The tasks that are `goingOn` elsewhere keep their workers.
 */
export async function recover(context: Recovering, goal: string, goingOn: readonly string[] = []): Promise<void> {
  const { repo, journal, pool } = context;
  const orphans = await endOrphans(pool.home.ledger);
  if (orphans > 0)
    journal.append({
      type: 'warned',
      text: `Ended ${count(orphans, 'orphaned process', 'orphaned processes')} of the last run.`,
    });

  for (const { task } of journal.state.active) {
    const isOver = !goingOn.includes(task);
    if (isOver && workOf(journal.state, task)?.phase.name === 'working')
      journal.append({ type: 'turn-ended', task, outcome: 'interrupted', ms: 0 });
    const work = workOf(journal.state, task);
    const phase = work?.phase;
    if (isOver && work && phase?.name === 'capturing') {
      // If this fails, the worktree is set aside below.
      const captured = await capture(context, { work, turn: phase.turn }).catch(() => throwIfDiskIsFull(context));
      if (captured) journal.append(captured);
    } else if (
      work &&
      phase?.name === 'queued' &&
      phase.stack &&
      'candidate' in phase.stack &&
      verdictOf(work)?.outcome === 'passed'
    ) {
      const { candidate, onto } = phase.stack;
      if (onto === journal.state.tip && candidate !== onto && candidate === (await tipOf(repo, branchOf(goal)))) {
        const landed = await land(context, { work, candidate });
        if (landed.type === 'landed') journal.append(landed);
      }
    }
    if (isOver && workOf(journal.state, task)) journal.append({ type: 'task-released', task, why: 'stopping' });
  }
  await removeWorktrees(context, goal);
  await finishRewinding(context, goal);
}

/** Moves the branch to where a recorded rejection has put it. False if someone else has moved it, or has it checked out. */
export async function finishRewinding({ repo, journal }: Recovering, goal: string): Promise<boolean> {
  const { rewinding, tip } = journal.state;
  if (!rewinding) return true;
  const branch = branchOf(goal);
  if ((await checkedOut(repo)).has(branch)) return false;
  const moved = (await repo.commitOf(tip)) !== undefined && (await moveBranch(repo, branch, rewinding, tip));
  journal.append({ type: 'rewound' });
  return moved;
}

/** Removes the goal's worktrees, but never the only copy of any work. */
export async function removeWorktrees(context: Recovering, goal: string): Promise<void> {
  const { pool, journal } = context;
  await Promise.all(
    pool.workersOnDisk().map(async (worker) => {
      const { worktree } = pool.slot(worker);
      await closeNotePost(worktree.notes, (text) => journal.append({ type: 'warned', text }));
      const turn = openTurn(worktree);
      try {
        if (turn) await saveTurn(context, goal, worktree, turn);
      } catch {
        throwIfDiskIsFull(context);
        journal.append({
          type: 'warned',
          text: `The work on ${turn?.task} could not be committed. Its files are in ${await worktree.setAside()}.`,
        });
      }
      await worktree.remove();
    }),
  );
}
