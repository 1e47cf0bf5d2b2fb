import { join } from 'node:path';
import { isInside } from '../files/files.ts';
import { STATE_FOLDER } from '../journal/project.ts';
import { abbreviates, has, readArguments, valuesOf } from '../shell/arguments.ts';
import { pathOf, UNKNOWN } from '../shell/words.ts';
import { changesFault, changesOf } from './file-rules.ts';
import { type GuardScope, removalFault } from './scope.ts';

/** A git command without git's own options, and the folder that they move it to. */
export function gitCommand(args: readonly string[], from: string): { words: string[]; cwd: string } {
  const read = readArguments(args, '-C -c --git-dir --work-tree --namespace --config-env', true);
  const cwd = ['.', ...valuesOf(read, '-C')].reduce((folder, step) => pathOf(step || '.', folder) ?? UNKNOWN, from);
  return { words: read.operands, cwd };
}

export function gitFault([verb, ...args]: readonly string[], cwd: string, scope: GuardScope): string | undefined {
  const read = readArguments(args, '-o -e -m -s -b -B --push-option --repo --exclude --message --source');
  const state = join(scope.root, STATE_FOLDER);
  if (has(read, '-h', '--help')) return undefined;
  switch (verb) {
    case 'push':
      return has(read, '-f') || abbreviates(read, '--force-with-lease', '--mirror') || read.operands.some(isForced)
        ? "a force-push can destroy other people's commits"
        : undefined;
    case 'reset':
      return abbreviates(read, '--hard') ? 'a hard reset throws away work that is not committed' : undefined;
    case 'clean': {
      const places = read.operands.length > 0 ? read.operands : has(read, '-d') ? ['.'] : [];
      const spared = has(read, '-n', '--dry-run') || (has(read, '-x') && args.some(excludesState(args)));
      const reached = places.some((place) => isInside(state, pathOf(place, cwd) ?? join(state, UNKNOWN)));
      return has(read, '-x', '-X') && reached && !spared ? removalFault(state, scope) : undefined;
    }
    case 'stash':
      return has(read, '-a', '--all') ? removalFault(state, scope) : undefined;
    case 'rm':
      return has(read, '--cached', '-n') ? undefined : changesFault({ removes: read.operands }, cwd, scope);
    case 'mv':
      return changesFault(changesOf([verb, ...args], cwd), cwd, scope);
    case 'checkout':
    case 'restore':
      return has(read, '--staged', '-S') && !has(read, '--worktree', '-W')
        ? undefined
        : changesFault({ writes: read.operands }, cwd, scope);
    default:
      return undefined;
  }
}

const isForced = (refspec: string) => refspec.startsWith('+');

const excludesState = (args: readonly string[]) => (arg: string, at: number) =>
  arg.includes(STATE_FOLDER) && (/^(?:-e|--exclude=)/.test(arg) || /^(?:-\w*e|--exclude)$/.test(args[at - 1] ?? ''));
