// Which files the usual programs write or remove.

import { existsSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isFile, isFolder, isInside, realPath } from '../files/files.ts';
import { topOf } from '../journal/project.ts';
import { has, option, programOf, readArguments } from '../shell/arguments.ts';
import { foundUnder, pickedBy, readFind, withoutFound } from '../shell/find.ts';
import { nameMatcher, pathOf } from '../shell/words.ts';
import type { Deletion } from './risks.ts';
import { type GuardScope, gitFolders, guardedFiles, removalFault, within, writeFault } from './scope.ts';

/** Paths as they were written. */
export interface Changes {
  writes?: string[];
  removes?: string[];
  /** What it removes lives on elsewhere. */
  moves?: boolean;
  /** The files that a copy or a move puts another in the place of. */
  replaces?: { target: string; source: string }[];
}

export function changesFault(
  { writes = [], removes = [] }: Changes,
  cwd: string,
  scope: GuardScope,
): string | undefined {
  const first = (words: string[], fault: typeof writeFault) => {
    for (const word of words) {
      const path = pathOf(word, cwd);
      const found = path && fault(path, scope);
      if (found) return found;
    }
    return undefined;
  };
  return first(removes, removalFault) ?? first(writes, writeFault) ?? outsideFault(removedPaths(removes, cwd), scope);
}

/** What `changes` would destroy. Whose that is, only the repository can tell. */
export function fileRisks({ removes = [], moves, replaces = [] }: Changes, cwd: string): Deletion[] {
  const deleted = removedPaths(moves ? [] : removes, cwd).map((path): Deletion => {
    const only = pickedBy(path);
    return { kind: 'deletes', path: only ? dirname(path) : path, only };
  });
  const replaced = replaces.flatMap(({ target, source }): Deletion | [] => {
    const [[path = ''], replacement = ''] = [removedPaths([target], cwd), pathOf(source, cwd)];
    return isFile(path) && isFile(replacement) ? { kind: 'deletes', path, replacement } : [];
  });
  return [...deleted, ...replaced];
}

/** With no link in them. Removing a link leaves what it points to, unless a slash follows its name. */
function removedPaths(words: readonly string[], cwd: string): string[] {
  return words.flatMap((word) => {
    const path = pathOf(word, cwd);
    if (path === undefined) return [];
    return /\/\.?$/.test(word) ? realPath(path) : join(realPath(dirname(path)), basename(path));
  });
}

/**
 * The nearest of the folders around a path decides, since a home folder or a project may itself lie in a temporary
 * folder, and the other way round.
 */
function outsideFault(paths: readonly string[], { root }: GuardScope): string | undefined {
  if (paths.length === 0) return undefined;
  const top = topOf(root) ?? root;
  const free = [top, tmpdir(), '/tmp', '/var/tmp'].map((folder) => realPath(folder));
  const kept = [homedir(), dirname(top)].map((folder) => realPath(folder));
  const nearest = (folders: string[], path: string) =>
    Math.max(-1, ...folders.filter((folder) => within(path, folder)).map(({ length }) => length));
  const outside = paths.find((path) => {
    const depth = nearest(free, dirname(path));
    return depth < 0 || depth < nearest(kept, path);
  });
  return outside && `it would remove ${withoutFound(outside)}, which is outside the project`;
}

export function changesOf([first, ...args]: readonly string[], cwd: string): Changes {
  const program = programOf(first);
  if (/^(?:rm|rmdir|unlink|shred|rimraf|trash|del|erase|rd|remove-item)$/.test(program))
    // cmd.exe's options begin with a slash.
    return { removes: readArguments(args).operands.filter((word) => !/^\/[a-z]$/i.test(word)) };
  if (/^(?:tee|sponge|truncate|touch|chmod|chown)$/.test(program))
    return { writes: readArguments(args, program === 'touch' || program === 'truncate' ? '-r -s' : '').operands };
  if (/^(?:(?:set|add|clear)-content|out-file)$/.test(program))
    return { writes: readArguments(args).operands.slice(0, 1) };
  if (program === 'dd') return { writes: args.filter((arg) => arg.startsWith('of=')).map((arg) => arg.slice(3)) };
  if (/^(?:g?sed|perl|ruby|yq)$/.test(program)) {
    const read = readArguments(args, '-e -f -M -I --expression --file');
    return has(read, '-i', '--in-place', '--inplace') ? { writes: read.operands } : {};
  }
  const moves = /^(?:mv|move|move-item|rename-item)$/.test(program);
  if (!moves && !/^(?:cp|copy|copy-item|install|rsync|ln)$/.test(program)) return {};
  const read = readArguments(args, program === 'rsync' ? '-e --exclude --include' : '-t -m --target-directory');
  const sources = [...read.operands];
  const target = option(read, '-t', '--target-directory') ?? sources.pop() ?? '';
  const writes = isFolder(pathOf(target, cwd) ?? '')
    ? sources.map((source) => join(target, basename(source)))
    : [target];
  const keepsOld = has(read, '-n', '-i', '-b', '--no-clobber', '--interactive', '--backup', '--ignore-existing');
  const replaces = keepsOld ? [] : writes.map((written, at) => ({ target: written, source: sources[at] ?? '' }));
  return { writes, removes: moves ? sources : has(read, '--delete') ? [target] : [], moves, replaces };
}

/** The command that a `find` runs, with the files that it would find among those that we guard. */
export function commandOfFind(args: readonly string[], cwd: string, scope: GuardScope): string[] | undefined {
  const { starts: written, tests, command } = readFind(args);
  if (!command) return undefined;
  const starts = written.flatMap((word) => pathOf(word, cwd) ?? []);
  const guarded = [...gitFolders(scope), ...guardedFiles(scope).map(({ path }) => path)].filter(existsSync);
  // With any other test we cannot tell what is found, and assume that no guarded file is.
  const understood = tests.every((test) => !/^[-!]/.test(test) || /^-(?:i?name|type|depth|mindepth)$/.test(test));
  const names = tests.filter((_, at) => /^-i?name$/.test(tests[at - 1] ?? '')).map((name) => nameMatcher(name, true));
  const isFound = (path: string) =>
    understood && starts.some((start) => isInside(path, start)) && names.every((fits) => fits(basename(path)));
  const found = [...starts.filter((start) => writeFault(start, scope)), ...guarded.filter(isFound)];
  for (const word of written) {
    const start = pathOf(word, cwd);
    if (start) found.push(tests.length === 0 ? start : join(start, foundUnder(word, tests)));
  }
  return command.flatMap((word) => (word === '{}' ? found : [word]));
}
