// What the page needs to review work: the queue, and whole diffs. Both come from where `tillgreen review` has them.

import { isTakenIn } from '../../branch/taken.ts';
import { patchesOf, patchesToReview } from '../../commands/review/diff.ts';
import { currentStatus } from '../../journal/liveness.ts';
import type { Project } from '../../journal/project.ts';
import type { QueueView } from '../../views/dashboard.ts';
import type { TaskPatch } from '../../views/diff-lines.ts';
import { mayAccept, nextCommands } from '../../views/next-commands.ts';
import { reviewQueue } from '../../views/review-queue.ts';
import { isUnderWay } from '../../views/status.ts';
import type { GoalReader } from './goal-reader.ts';

export async function queueView({ root }: Project, { state }: GoalReader): Promise<QueueView> {
  const status = currentStatus(state);
  const isTaken = isUnderWay(status) ? undefined : await isTakenIn(root, state);
  return {
    seq: state.seq,
    items: reviewQueue(state, status, isTaken),
    may_accept: mayAccept(nextCommands(state, status, true, isTaken)),
    is_taken: isTaken ?? false,
  };
}

/** All that a task has changed, or with `turn`, what that one of its turns did. */
export async function patchesView(
  project: Project,
  { folder, state, history }: GoalReader,
  { task = '', question, turn }: Record<string, string | undefined>,
): Promise<TaskPatch[]> {
  const found = { project, folder, state };
  if (turn === undefined) return patchesToReview(found, task, question, history);
  const { from, captured } = history.tasks.get(task)?.records[Number(turn) - 1] ?? {};
  return from && captured ? patchesOf(found, task, [{ kind: 'unlanded', from, to: captured.commit }]) : [];
}
