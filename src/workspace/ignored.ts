// Ignored files that a fresh checkout would lack. A check that sees them is not checking the commit.

import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside, listIfThere, portablePath, realPath, removeFolder } from '../files/files.ts';
import { PROGRAM } from '../git/readable-patch.ts';
import type { Change } from '../git/repository.ts';
import { jvmModuleOf } from '../packages/jvm.ts';
import type { Slot } from './slot.ts';
import { isCache, isCompiled } from './tool-made.ts';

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

/** Removes what a compiler would wrongly take for current, now that the worktree has gone from one commit to another. */
export async function removeStaleBuilds(
  { worktree, environment }: Slot,
  changes: () => Promise<Change[]>,
): Promise<void> {
  // Python goes by the source's size and second, which a quick edit may keep.
  const stale = environment?.python
    ? (await worktree.ignored()).filter((path) => /(?:^|\/)__pycache__\/$/.test(path))
    : [];
  // Maven keeps a class whose source is gone.
  if (environment?.place.names.has('pom.xml')) {
    const modules = (await changes()).flatMap(({ path, after }) => (after ? [] : (jvmModuleOf(path) ?? [])));
    for (const module of new Set(modules)) stale.push(`${module}target/classes`, `${module}target/test-classes`);
  }
  for (const folder of stale.map((path) => join(worktree.folder, path)))
    if (isInside(realPath(dirname(folder)), worktree.folder)) await removeFolder(folder);
}

/** Whether code among `paths`, which are from `top`, has been written `since` a moment. */
export function holdsNewCode(top: string, paths: readonly string[], since: number): boolean {
  const isNew = (file: string): boolean => {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return !isCache(file) && listIfThere(file).some(isNew);
    return (PROGRAM.test(file) || isCompiled(file)) && (stats?.ctimeMs ?? 0) > since;
  };
  return paths.some((path) => isNew(join(top, path)));
}

const withoutSlash = (path: string) => path.replace(/\/$/, '');

function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
