// Ignored files that a fresh checkout would lack. A check that sees them is not checking the commit.

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { listIfThere, portablePath, removeFolder } from '../files/files.ts';
import { PROGRAM } from '../git/readable-patch.ts';
import type { Slot } from './slot.ts';
import { isCache } from './tool-made.ts';

/** Paths from the worktree's top. */
export async function ignoredIn({ worktree, kept, built }: Slot, listed = worktree.ignored()): Promise<string[]> {
  const own = new Set([...kept, ...built].map(withoutSlash));
  const above = new Set([...own].flatMap(foldersAbove));
  const found = (path: string): string[] => {
    const file = join(worktree.folder, path);
    if (own.has(path) || foldersAbove(path).some((folder) => own.has(folder)) || isCache(file)) return [];
    if (!above.has(path) || !lstatSync(file).isDirectory()) return [path];
    return listIfThere(file).flatMap((entry) => found(portablePath(worktree.folder, entry)));
  };
  const all = (await listed).map(withoutSlash);
  // Git also names a folder that no rule covers, if all that it holds is ignored.
  const holders = new Set(all.flatMap(foldersAbove));
  return all.filter((path) => !holders.has(path)).flatMap(found);
}

/** Python takes its bytecode for current if the source has the same size and the same second, as a quick edit may. */
export async function removeBytecode({ worktree }: Slot): Promise<void> {
  const folders = (await worktree.ignored()).filter((path) => /(?:^|\/)__pycache__\/$/.test(path));
  for (const folder of folders) await removeFolder(join(worktree.folder, folder));
}

/** Whether code among `paths`, which are from `top`, has been written `since` a moment. */
export function holdsNewCode(top: string, paths: readonly string[], since: number): boolean {
  const isNew = (file: string): boolean => {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return !isCache(file) && listIfThere(file).some(isNew);
    return PROGRAM.test(file) && (stats?.ctimeMs ?? 0) > since;
  };
  return paths.some((path) => isNew(join(top, path)));
}

const withoutSlash = (path: string) => path.replace(/\/$/, '');

function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
