import { unpinAll } from '../branch/pins.ts';
import { branchOf } from '../engine/git-names.ts';
import { dueLanding } from '../engine/landing-queue.ts';
import { workOf } from '../engine/state.ts';
import { checkedOut, moveBranch, tipOf } from '../git/branches.ts';
import { capture, onWorkBranch, openTurn, saveTurn } from '../steps/capture.ts';
import { land } from '../steps/landing.ts';
import { throwIfMachineFails } from '../steps/perform.ts';
import { count } from '../text/text.ts';
import { finishNoteDelivery } from '../workspace/note-delivery.ts';
import { contextOf, type HeldGoal } from './executor.ts';

/**
 * Settles whatever a killed run left: a landing that it had not noted, and the work in its worktrees. Its `orphans`
 * have been ended. The tasks that are `goingOn` elsewhere keep their workers.
 */
export async function recover(
  held: HeldGoal,
  goal: string,
  { orphans, goingOn = [] }: { orphans: number; goingOn?: readonly string[] },
): Promise<void> {
  const { journal } = held;
  if (orphans > 0) journal.warn(`Ended ${count(orphans, 'orphaned process', 'orphaned processes')} of the last run.`);
  // A chat's open work lies in the user's own files, and stays there.
  if (journal.state.branch) {
    await finishLanding(held, goal);
    for (const { task } of journal.state.active) if (!goingOn.includes(task)) await keepWork(held, task);
  }
  await removeWorktrees(held, goal);
  await finishRewinding(held, goal);
}

/** The kill may have come after the branch was moved, and before that was recorded. */
async function finishLanding(held: HeldGoal, goal: string): Promise<void> {
  const { repo, journal } = held;
  const due = dueLanding(journal.state);
  if (!due || due.candidate === journal.state.tip || due.candidate !== (await tipOf(repo, branchOf(goal)))) return;
  const landed = await land(contextOf(held), due);
  if (landed.type === 'landed') journal.append(landed);
}

/** Ends a task's turn, commits what that left, and frees its worker. */
async function keepWork(held: HeldGoal, task: string): Promise<void> {
  const { journal } = held;
  if (workOf(journal.state, task)?.phase.name === 'working')
    journal.append({ type: 'turn-ended', task, outcome: 'interrupted', ms: 0 });
  const work = workOf(journal.state, task);
  if (work?.phase.name === 'capturing') {
    const context = contextOf(held);
    // If this fails, `removeWorktrees` sets the worktree aside.
    const captured = await capture(context, { work, turn: work.phase.turn }).catch(() => throwIfMachineFails(context));
    if (captured) journal.append(captured);
  }
  if (workOf(journal.state, task)) journal.append({ type: 'task-released', task, why: 'stopping' });
}

/** Moves the branch to where a recorded rejection has put it. False if someone else has moved it, or has it checked out. */
export async function finishRewinding({ repo, journal }: HeldGoal, goal: string): Promise<boolean> {
  const { rewinding, tip } = journal.state;
  if (!rewinding) return true;
  const branch = branchOf(goal);
  if ((await checkedOut(repo)).has(branch)) return false;
  const moved = (await repo.commitOf(tip)) !== undefined && (await moveBranch(repo, branch, rewinding, tip));
  journal.append({ type: 'rewound' });
  return moved;
}

/** Removes the goal's worktrees, but never the only copy of any work. */
export async function removeWorktrees(held: HeldGoal, goal: string): Promise<void> {
  const context = contextOf(held);
  const { pool, warn } = context;
  const workers = pool.workersOnDisk();
  if (workers.length > 0 || context.state.run.cluster) await unpinAll(context.repo, goal);
  await Promise.all(
    workers.map(async (worker) => {
      const { worktree } = pool.slot(worker);
      await finishNoteDelivery(worktree.notes, context.project.root, warn);
      const turn = openTurn(worktree);
      try {
        if (turn) await saveTurn(context, worktree, turn, onWorkBranch(context, goal));
      } catch {
        throwIfMachineFails(context);
        warn(`The work on ${turn?.task} could not be committed. Its files are in ${await worktree.setAside()}.`);
      }
      await worktree.remove();
    }),
  );
}
