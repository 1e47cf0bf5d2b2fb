import type { State } from '../../engine/state.ts';
import type { Project } from '../../journal/project.ts';
import { withoutEdits } from '../../protection/edits.ts';
import { Snapshots } from '../../workspace/snapshots.ts';
import { openEdits } from './open-edits.ts';

/**
 * The commit from which a headless run carries on with a chat's goal: the working tree, on top of HEAD. Protected edits
 * that have not passed are left out, since whatever a run starts from counts as approved.
 */
export async function handOver(project: Project, state: State): Promise<string> {
  const snapshots = await Snapshots.open(project.root, project.goalFolder(state.goal.id), state.goal);
  const { repo } = snapshots;
  const now = await snapshots.take();
  const open = await openEdits(repo, state, now);
  const snapshot = open.length > 0 ? await withoutEdits(repo, now, open) : now;
  return snapshots.publish(snapshot, `The working tree, as the chat on ${state.goal.id} left it\n`);
}
