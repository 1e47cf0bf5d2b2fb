import { cpSync, existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../errors.ts';
import { isInside } from '../files/files.ts';
import { fields } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';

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

/** Files are copied every time, so that an agent's edit to one cannot sway a check. Folders may be large, and are copied once. */
export function placeCopies(copies: readonly string[], checkout: string, worktree: string): void {
  for (const path of copies) {
    const [source, target] = [join(checkout, path), join(worktree, path)];
    if (!existsSync(source) || (statSync(source).isDirectory() && existsSync(target))) continue;
    let parent = dirname(target);
    while (!existsSync(parent)) parent = dirname(parent);
    // A commit may have put a link where one of the folders was.
    if (!isInside(realpathSync.native(parent), worktree)) continue;
    mkdirSync(dirname(target), { recursive: true });
    rmSync(target, { recursive: true, force: true });
    cpSync(realpathSync.native(source), target, { recursive: true, verbatimSymlinks: true });
  }
}
