// Commands that are harmless or not by what is uncommitted at the moment. Only the repository can tell.

import { existsSync } from 'node:fs';
import { abbreviates, has, readArguments, valuesOf } from '../shell/arguments.ts';
import { pathOf, UNKNOWN } from '../shell/words.ts';

export type Risk =
  /** It overwrites or deletes the files that git lists for `query`. */
  | { kind: 'discards'; cwd: string; query: string[] }
  /** The same, but that is how an agent must put work aside. It is lost only if the stash is then dropped. */
  | { kind: 'stashes'; cwd: string; query: string[] }
  | { kind: 'drops-stash'; cwd: string }
  | Deletion;

/** It deletes the absolute `path`, or `only` some files under it, or puts the file `replacement` in its place. */
export interface Deletion {
  kind: 'deletes';
  path: string;
  only?: (file: string) => boolean;
  replacement?: string;
}

/** A file that has been deleted loses nothing by coming back. */
const CHANGED = ['diff', '--name-only', '-z', '--no-renames', '--no-relative', '--diff-filter=d'];
const UNTRACKED = ['ls-files', '-z', '--full-name', '--others', '--exclude-standard'];

export function gitRisks([verb, ...args]: readonly string[], cwd: string): Risk[] {
  const read = readArguments(args, '-e -s -b -B -c -C --exclude --source --orphan --pathspec-from-file');
  const { operands } = read;
  if (has(read, '-h', '--help', '-n', '--dry-run')) return [];
  const isForced = has(read, '-f') || abbreviates(read, '--force', '--discard-changes');
  const isListed = has(read, '--pathspec-from-file');
  // Paths that only running the command would tell, as after `git diff --name-only | xargs`, may be any.
  const within = (paths: readonly string[]) =>
    paths.length === 0 || paths.some((path) => path.includes(UNKNOWN)) ? ['--'] : ['--', ...paths];
  const discards = (query: string[], paths: readonly string[] = [], folder = cwd): Risk => ({
    kind: 'discards',
    cwd: folder,
    query: [...query, ...within(paths)],
  });
  const unstaged = (paths?: readonly string[]) => [discards(CHANGED, paths)];
  const uncommitted = (paths?: readonly string[]) => [...unstaged(paths), discards([...CHANGED, '--cached'], paths)];

  switch (verb) {
    case 'checkout': {
      const end = args.indexOf('--');
      const isPath = (word: string) => /^:|[*?]/.test(word) || existsSync(pathOf(word, cwd) ?? '');
      const paths = end < 0 ? operands.filter(isPath) : args.slice(end + 1);
      if (paths.length === 0 && end < 0 && !isListed) return isForced ? uncommitted() : [];
      return operands.length > paths.length ? uncommitted(paths) : unstaged(paths);
    }
    case 'restore':
      if (has(read, '--staged', '-S')) return has(read, '--worktree', '-W') ? uncommitted(operands) : [];
      return unstaged(operands);
    case 'switch':
      return isForced ? uncommitted() : [];
    case 'checkout-index':
      return isForced ? unstaged(operands) : [];
    case 'read-tree':
      return has(read, '--reset') && has(read, '-u') ? uncommitted() : [];
    case 'rm':
      return isForced && !has(read, '--cached') ? uncommitted(operands) : [];
    case 'clean': {
      const spared = valuesOf(read, '-e', '--exclude');
      const untracked = [...UNTRACKED, ...spared.map((pattern) => `--exclude=${pattern}`)];
      // Without -d or a path, it leaves untracked folders alone.
      const paths = has(read, '-d') || operands.length > 0 ? operands : [':(glob)*'];
      const ignored = [...UNTRACKED, '--ignored', '--directory'];
      return [
        ...(has(read, '-X') ? [] : [discards(untracked, paths)]),
        ...(has(read, '-x', '-X') ? [discards(ignored, [...paths, ...spared.map((pattern) => `:!${pattern}`)])] : []),
      ];
    }
    case 'worktree': {
      const folder = operands[0] === 'remove' && isForced ? pathOf(operands[1] ?? '', cwd) : undefined;
      return folder ? [discards([...CHANGED, 'HEAD'], [], folder), discards(UNTRACKED, [], folder)] : [];
    }
    case 'stash':
      if (/^(?:drop|clear)$/.test(operands[0] ?? '')) return [{ kind: 'drops-stash', cwd }];
      if (!/^(?:push|save|)$/.test(operands[0] ?? '') && !has(read, '-m', '--message')) return [];
      return [[...CHANGED, 'HEAD'], ...(has(read, '-u', '--include-untracked') ? [UNTRACKED] : [])].map((query) => ({
        kind: 'stashes',
        cwd,
        query,
      }));
    case 'update-ref':
      return operands.includes('refs/stash') ? [{ kind: 'drops-stash', cwd }] : [];
    case 'reflog': {
      const reachesStash = has(read, '--all') || operands.some((word) => /^(?:refs\/)?stash\b/.test(word));
      return /^(?:expire|delete|drop)$/.test(operands[0] ?? '') && reachesStash ? [{ kind: 'drops-stash', cwd }] : [];
    }
    default:
      return [];
  }
}
