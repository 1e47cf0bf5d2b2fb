import { join } from 'node:path';
import { baseOf, changedSince, changeVariables, mayAskForChanges } from '../checks/changed.ts';
import type { Work } from '../engine/state.ts';
import { readIfThere } from '../files/files.ts';
import type { Env } from '../process/environment.ts';
import type { Context } from './context.ts';
import type { Slot } from './slot.ts';

/** The variables that tell `command` what has changed in the commit that `slot` shows. */
export async function tellChanges(
  { repo, state }: Context,
  { commit, worktree }: Slot,
  work: Work | undefined,
  command: string,
): Promise<Env> {
  if (commit === undefined || !worktree.isIntact) return {};
  const base = baseOf(state, work, commit);
  const [paths, file] = [await changedSince(repo, base, commit), join(worktree.notes, 'changed')];
  if (base) return changeVariables(base, paths, file);

  const empty = await repo.commit(await repo.emptyTree(), [], 'No files\n');
  // Most tools ask git for `BASE...HEAD`, which needs the base to be an ancestor. For a commit hook, HEAD is elsewhere.
  const isAtHead = readIfThere(join(worktree.folder, '.git', 'HEAD')).trim() === commit;
  if (isAtHead && (await mayAskForChanges(repo, state, command)))
    worktree.stageOn(await repo.commit(await repo.treeOf(commit), [commit, empty], 'Check every file\n'));
  return changeVariables(empty, paths, file);
}
