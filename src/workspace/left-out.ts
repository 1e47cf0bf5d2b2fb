// What an agent wrote where no commit of the project takes it in. It is kept, named, and given back for the next turn.

import { lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { LeftOut } from '../engine/events.ts';
import { listIfThere, portablePath } from '../files/files.ts';
import type { Blob, Repository } from '../git/repository.ts';
import type { Worktree } from '../git/worktree.ts';
import { isOutput, isWritten } from './tool-made.ts';

/** More than an agent writes by hand. */
const [MOST_FILES, MOST_BYTES] = [100, 200_000];

/** The files among `found` that seem to have been written by hand, `since` a moment. Paths are from `top`. */
export function sourceAmong(top: string, project: string, found: readonly string[], since: number): string[] {
  return found.flatMap((entry) => {
    const paths = [join(top, entry)];
    const files: string[] = [];
    for (const path of paths) {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      if (paths.length > MOST_FILES) return [];
      if (stats?.isDirectory() && !isOutput([top, project], path)) paths.push(...listIfThere(path));
      if (stats?.isFile() && stats.ctimeMs >= since && stats.size < MOST_BYTES && isWritten(top, path))
        files.push(portablePath(top, path));
    }
    return files;
  });
}

/** Makes a commit of these files alone. Paths are from the worktree's top. */
export async function keepLeftOut(
  repo: Repository,
  worktree: Worktree,
  { ignored, inSubmodules }: Omit<LeftOut, 'commit'>,
): Promise<LeftOut | undefined> {
  if (ignored.length + inSubmodules.length === 0) return undefined;
  const files = new Map<string, Blob>();
  for (const path of [...ignored, ...inSubmodules]) {
    const file = join(worktree.folder, path);
    if (lstatSync(file, { throwIfNoEntry: false })?.isFile()) files.set(path, await repo.write(readFileSync(file)));
  }
  const tree = await repo.editTree(await repo.emptyTree(), files);
  const commit = await repo.commit(tree, [], "Files that an agent wrote, and that its task's commit cannot hold\n");
  const inProject = (paths: string[]) => paths.map((path) => repo.inProject(path));
  return { commit, ignored: inProject(ignored), inSubmodules: inProject(inSubmodules) };
}

/** The agent finds them as it left them, so that only it can drop them. */
export async function giveBack(repo: Repository, worktree: Worktree, { commit, inSubmodules }: LeftOut): Promise<void> {
  // A person may have deleted its branch.
  if (!(await repo.commitOf(commit))) return;
  for (const path of inSubmodules)
    rmSync(join(worktree.folder, repo.inRepository(path)), { force: true, recursive: true });
  await worktree.overlay(commit);
}
