import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { State } from '../engine/state.ts';
import { isFolder, readIfThere } from '../files/files.ts';

/** Whether the commits that the journal names are on the run's branch. It starts no process: false means ask git. */
export function isBranchAsLeft(root: string, { branch, tip, tasks }: State): boolean {
  return !branch || !tasks.some(({ commit }) => commit) || isPlainlyAt(root, branch, tip);
}

export const isHeadPlainlyAt = (root: string, commit: string): boolean => isPlainlyAt(root, undefined, commit);

/** With no `branch`, the one that is checked out. */
function isPlainlyAt(folder: string, branch: string | undefined, commit: string): boolean {
  const dotGit = join(folder, '.git');
  if (!existsSync(dotGit)) return dirname(folder) !== folder && isPlainlyAt(dirname(folder), branch, commit);
  const own = isFolder(dotGit) ? dotGit : resolve(folder, readIfThere(dotGit).replace('gitdir:', '').trim());
  const common = resolve(own, readIfThere(join(own, 'commondir')).trim());
  const ref = branch ? `refs/heads/${branch}` : readIfThere(join(own, 'HEAD')).replace('ref:', '').trim();
  if (!ref.startsWith('refs/')) return ref === commit;
  const loose = readIfThere(join(common, ref)).trim();
  return loose ? loose === commit : readIfThere(join(common, 'packed-refs')).includes(`${commit} ${ref}\n`);
}
