import { cpSync, existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../errors.ts';
import { isFolder, isInside, listIfThere, readIfThere, realPath, replaceFile, stampOf } from '../files/files.ts';
import { fields } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { withoutOurHooks } from './local-files.ts';
import { isVirtualEnvironment } from './python-folders.ts';
import { isCache } from './tool-made.ts';

/** The untracked files and folders that the goal's `copy` names, relative to the repository's top. */
export async function findCopies(repo: Repository, patterns: readonly string[]): Promise<string[]> {
  const root = join(repo.top, repo.prefix);
  const found: string[] = [];
  for (const pattern of patterns) {
    const path = repo.inRepository(pattern).replace(/\/$/, '');
    const isLiteral = existsSync(join(repo.top, path));
    const list = async (flag: string) =>
      fields(await repo.git(['ls-files', '-z', flag, '--', `:(${isLiteral ? 'literal' : 'glob'})${path}`]));
    const tracked = await list('--cached');
    const paths = isLiteral && tracked.length === 0 ? [path] : await list('--others');
    if (paths.length === 0 && tracked.length === 0) {
      throw new Refusal(`copy: ${pattern} does not exist in ${root}.`, 'Create it, or take it out of `copy`.');
    }
    const outside = paths.find(
      (copy) => !existsSync(join(repo.top, copy)) || !isInside(realpathSync.native(join(repo.top, copy)), root),
    );
    if (outside)
      throw new Refusal(
        `copy: ${repo.inProject(outside)} is a link that leads outside the project.`,
        'Only files inside the project are copied.',
      );
    found.push(...paths);
  }
  return [...new Set(found)];
}

/** By path, how each copied file was when it was put in a worktree. */
export type Placed = Map<string, string>;

export function areAsPlaced(placed: Placed, checkout: string, worktree: string): boolean {
  return [...placed].every(([path, stamp]) => stamp === stampOf(realPath(join(checkout, path)), join(worktree, path)));
}

/**
 * A file is copied again whenever it has changed, so that an agent's edit to one cannot sway a check. Folders may be
 * large, and are copied only if missing. A copy of a virtual environment would run the original, so that gets a layer.
 */
export function placeCopies(copies: readonly string[], checkout: string, worktree: string, placed: Placed): void {
  for (const path of copies) {
    const [source, target] = [realPath(join(checkout, path)), join(worktree, path)];
    if (!existsSync(source) || isVirtualEnvironment(source)) continue;
    const isWhole = isFolder(source);
    if (isWhole ? existsSync(target) : placed.get(path) === stampOf(source, target)) continue;
    // A commit may have put a link where one of the folders was.
    if (!isInside(realPath(dirname(target)), worktree)) continue;
    mkdirSync(dirname(target), { recursive: true });
    rmSync(target, { recursive: true, force: true });
    cpSync(source, target, { recursive: true, verbatimSymlinks: true });
    const text = withoutOurHooks(path, () => readIfThere(source));
    if (text) replaceFile(target, text, { mode: 0o600 });
    placed.set(path, stampOf(source, target));
  }
}

/** The copied folders in which something was written or deleted `since` a moment. Installs have a rule of their own. */
export function changedFolders(copies: readonly string[], worktree: string, since: number): string[] {
  const hasChanged = (path: string): boolean => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return (stats?.ctimeMs ?? 0) > since;
    return !isCache(path) && (stats.ctimeMs > since || listIfThere(path).some(hasChanged));
  };
  return copies
    .map((path) => join(worktree, path))
    .filter((folder) => isFolder(folder) && isInside(realPath(dirname(folder)), worktree))
    .filter((folder) => !isVirtualEnvironment(folder) && hasChanged(folder));
}
