import { existsSync, lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere, removeFolder, replaceFile } from '../files/files.ts';
import type { Env } from '../process/environment.ts';
import { fields, git, tryGit } from './git.ts';
import { NOWHERE } from './own-git.ts';

/**
 * Fills a worktree's submodules from those in the user's checkout. `git submodule update` would go to
 * the network for every worktree. Gives the reason if one cannot be filled.
 */
export async function fillSubmodules(folder: string, checkout: string, env: Env): Promise<string | undefined> {
  for (const { path, commit } of await submodulesOf(folder, 'HEAD', env)) {
    const [source, cwd] = [join(checkout, path), join(folder, path)];
    if (!existsSync(join(source, '.git'))) {
      return `The submodule ${path} is not checked out in ${checkout}. Run \`git submodule update --init --recursive\` there.`;
    }
    // A commit that exists only in this worktree's clone would vanish with it.
    if ((await tryGit(['cat-file', '-e', commit], { cwd: source, env })).code !== 0) {
      return `The submodule ${path} points to ${commit}, which ${source} does not have. Work inside a submodule cannot land.`;
    }
    if (!isClone(cwd)) {
      await removeFolder(cwd);
      const clone = ['clone', '--quiet', '--shared', '--no-checkout', '--template='];
      const options = { cwd: folder, env: { ...env, GIT_DEFAULT_REF_FORMAT: 'files' } };
      const cloned = await tryGit([...clone, source, cwd], options);
      if (cloned.code !== 0) return `The submodule ${path} could not be cloned.\n${cloned.stderr}`;
    }
    const inside = enter(cwd, source, env);
    const checkedOut = await tryGit(['checkout', '--quiet', '--force', '--detach', commit], inside);
    if (checkedOut.code !== 0) return `The submodule ${path} could not be checked out.\n${checkedOut.stderr}`;
    await git(['clean', '-ffdq'], inside);
    const deeper = await fillSubmodules(cwd, source, env);
    if (deeper) return deeper;
  }
  return undefined;
}

/**
 * The files that differ inside the submodules of `commit`, from `folder`. A commit that was made in one is undone, and
 * its files count. Moving one to a commit that the user's checkout has is ordinary work.
 */
export async function changesInSubmodules(
  folder: string,
  commit: string,
  checkout: string,
  env: Env,
): Promise<string[]> {
  const changes: string[] = [];
  for (const submodule of await submodulesOf(folder, commit, env, checkout)) {
    const [source, cwd] = [join(checkout, submodule.path), join(folder, submodule.path)];
    if (!isClone(cwd) || !existsSync(join(source, '.git'))) continue;
    const inside = enter(cwd, source, env);
    const head = (await git(['rev-parse', 'HEAD'], inside)).trim();
    const isKnown = (await tryGit(['cat-file', '-e', head], { cwd: source, env })).code === 0;
    if (!isKnown) await git(['update-ref', '--no-deref', 'HEAD', submodule.commit], inside);
    const status = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=all'];
    const own = fields(await git(status, inside)).map((entry) => entry.slice(3));
    const deeper = await changesInSubmodules(cwd, isKnown ? head : submodule.commit, source, env);
    changes.push(...[...own, ...deeper].map((path) => `${submodule.path}/${path}`));
  }
  return changes;
}

/** `cwd` is where git finds `commit`. */
async function submodulesOf(folder: string, commit: string, env: Env, cwd = folder) {
  if (!existsSync(join(folder, '.gitmodules'))) return [];
  return fields(await git(['ls-tree', '-r', '-d', '-z', commit], { cwd, env })).flatMap((entry) => {
    const [, commit, path] = /^160000 commit (\w+)\t(.*)$/s.exec(entry) ?? [];
    return commit && path ? { commit, path } : [];
  });
}

const isClone = (cwd: string) => lstatSync(join(cwd, '.git'), { throwIfNoEntry: false })?.isDirectory() ?? false;

/** What git found out about the file system as it cloned. */
const OF_THE_CLONE = /^\s*(?:repositoryformatversion|filemode|symlinks|ignorecase|precomposeunicode) = \w+$/gm;

/** Our calls there run outside the sandbox, so the clone first gets back the settings that we gave it. */
function enter(cwd: string, source: string, env: Env) {
  const gitDir = join(cwd, '.git');
  const config = readIfThere(join(gitDir, 'config'));
  const lines = [
    ...['[core]', ...(config.match(OF_THE_CLONE) ?? [])],
    ...(config.includes('objectformat = sha256') ? ['[extensions]', 'objectformat = sha256'] : []),
    ...[
      '[remote "origin"]',
      `url = ${JSON.stringify(source)}`,
      'fetch = +refs/heads/*:refs/remotes/origin/*',
      `pushurl = ${NOWHERE}`,
    ],
    // Every address begins with the empty text.
    ...[`[url "${NOWHERE}"]`, 'pushinsteadof = ""'],
  ];
  replaceFile(join(gitDir, 'config'), `${lines.join('\n')}\n`);
  rmSync(join(gitDir, 'commondir'), { force: true });
  return { cwd, env: { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: cwd } };
}
