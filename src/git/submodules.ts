import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../process/environment.ts';
import { fields, git, tryGit } from './git.ts';

/**
 * Fills a worktree's submodules from those in the user's checkout. `git submodule update` would write to the shared
 * config, and go to the network for every worktree. Gives the reason if one cannot be filled.
 */
export async function fillSubmodules(folder: string, checkout: string, env: Env): Promise<string | undefined> {
  if (!existsSync(join(folder, '.gitmodules'))) return undefined;
  for (const entry of fields(await git(['ls-tree', '-r', '-d', '-z', 'HEAD'], { cwd: folder, env }))) {
    const [, commit, path] = /^160000 commit (\w+)\t(.*)$/s.exec(entry) ?? [];
    if (!commit || !path) continue;
    const [source, cwd] = [join(checkout, path), join(folder, path)];
    if (!existsSync(join(source, '.git'))) {
      return `The submodule ${path} is not checked out in ${checkout}. Run \`git submodule update --init --recursive\` there.`;
    }
    // A commit that exists only in this worktree's clone would vanish with it.
    if ((await tryGit(['cat-file', '-e', commit], { cwd: source, env })).code !== 0) {
      return `The submodule ${path} points to ${commit}, which ${source} does not have. Work inside a submodule cannot land.`;
    }
    if (!existsSync(join(cwd, '.git'))) {
      const cloned = await tryGit(['clone', '--quiet', '--shared', '--no-checkout', source, cwd], { cwd: folder, env });
      if (cloned.code !== 0) return `The submodule ${path} could not be cloned.\n${cloned.stderr}`;
    }
    const inside = { cwd, env: { ...env, GIT_DIR: join(cwd, '.git'), GIT_WORK_TREE: cwd } };
    const checkedOut = await tryGit(['checkout', '--quiet', '--force', '--detach', commit], inside);
    if (checkedOut.code !== 0) return `The submodule ${path} could not be checked out.\n${checkedOut.stderr}`;
    await git(['clean', '-ffdq'], inside);
    const deeper = await fillSubmodules(cwd, source, env);
    if (deeper) return deeper;
  }
  return undefined;
}
