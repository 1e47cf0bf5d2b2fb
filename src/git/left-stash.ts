// An agent stashes its work to try the code without it, and its turn may end before it pops. Its stash goes with its `.git`.

import { join } from 'node:path';
import { readIfThere, statsOf } from '../files/files.ts';
import { fields, type GitOptions, tryGit } from './git.ts';

/**
 * Puts the newest stash of the repository at `options.cwd` back in its files, whose tree is `tree`, and says whether it
 * did. An agent that changed any file afterwards has discarded it. `options` are for a git directory of our own.
 */
export async function restoreLeftStash(tree: string, options: GitOptions, patch: string): Promise<boolean> {
  const theirs = join(options.cwd, '.git');
  const ref = statsOf(join(theirs, 'refs/stash'));
  const stash = ref?.isFile() && /^[\da-f]+$/m.exec(readIfThere(join(theirs, 'refs/stash')))?.[0];
  if (!ref || !stash) return false;
  const env = { ...options.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(theirs, 'objects')) };
  const diff = (...args: string[]) => tryGit(['diff-tree', '-r', ...args], { ...options, env });

  // A stash leaves untracked files where they are.
  const since = fields((await diff('-z', '--name-status', `${stash}^`, tree)).stdout);
  const isOlder = (path: string) => (statsOf(join(options.cwd, path))?.ctimeMs ?? Infinity) < ref.ctimeMs;
  if (!since.every((field, at) => (at % 2 === 0 ? field === 'A' : isOlder(field)))) return false;

  const apply = async (...range: string[]) =>
    (await diff('--binary', '--no-commit-id', `--output=${patch}`, ...range)).code === 0 &&
    (await tryGit(['apply', '--whitespace=nowarn', patch], options)).code === 0;
  const [tracked, untracked] = [await apply(`${stash}^`, stash), await apply('--root', `${stash}^3`)];
  return tracked || untracked;
}
