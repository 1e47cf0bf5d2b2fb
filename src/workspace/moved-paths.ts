// The user's variables and commands, with the paths that lead into their checkout moved to a workspace.

import { existsSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join, relative } from 'node:path';
import { foldersUpTo, isFile, isInside, listIfThere, portablePath, realPath } from '../files/files.ts';
import type { Env } from '../process/environment.ts';
import { shellWord } from '../text/shell-words.ts';
import { escapeRegExp } from '../text/text.ts';

/** The tops of both, with links resolved. */
export interface Move {
  from: string;
  to: string;
}

/** Where programs look for code. */
const SEARCH_PATH =
  /^(?:PATH|PYTHONPATH|MYPYPATH|NODE_PATH|CLASSPATH|RUBYLIB|PERL5LIB|CPATH|(?:DY)?LD_LIBRARY_PATH|LIBRARY_PATH)$/;
/** These name the user's places or ours, wherever they lie. */
const STAYS = /^(?:HOME|USERPROFILE|(?:OLD)?PWD|_|TMPDIR|TE?MP|(?:XDG|GIT|TILLGREEN|DIRENV|_*MISE)_\w+)$/;
/** A hidden folder holds tools, as .direnv and .hermit do, unless a build writes it. */
const INSTALLED = /(?:^|\/)(?:\.(?!build|output|bin|gobin)[^/]+|node_modules|site-packages|venv)(?:\/|$)/;
const PLACEHOLDER = /^\.|^readme/i;
const BUILT = /(?:^|\/)(?:dist|build|out|target)(?:\/|$)/;
const HOME = /^(?:~|\$HOME|\$\{HOME\})(?=\/)/;
/** What comes before a text that is searched for, which may well be a path that the code must not hold. */
const BEFORE_PATTERN = /\b(?:[ef]?grep|rg)(?: +-\S+)* +["']?$/;

/** Where `path` lies after the move, if it lies in what is moved. */
export function counterpart(path: string, { from, to }: Move): string | undefined {
  if (!isAbsolute(path)) return undefined;
  const inside = isInside(path, from) ? path : realPath(path);
  return isInside(inside, from) && !isInside(inside, to) ? join(to, relative(from, inside)) : undefined;
}

/** The variables that name a path in what is moved. */
export function leadingInto(env: Env, move: Move): Env {
  const leads = (value: string) =>
    value.includes(move.from) || value.split(delimiter).some((entry) => counterpart(entry, move));
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !STAYS.test(name) && leads(value)));
}

/** Takes those of `leadingInto`. What they become depends on what the workspace holds just now. */
export function withMovedPaths(env: Env, move: Move): Env {
  const inText = new RegExp(`(?<![\\w.-])${escapeRegExp(move.from)}(?:[\\\\/][^\\s"',;]*)?(?![^\\s"',;])`, 'g');
  const ifThere = (path: string) => {
    const own = counterpart(path, move);
    return own && hasContent(own) ? own + (path.endsWith('/') && !own.endsWith('/') ? '/' : '') : path;
  };
  const moved = (name: string, entry: string): string[] => {
    if (SEARCH_PATH.test(name)) return searched(entry, move);
    // Two slashes begin the rest of an address.
    return [isAbsolute(entry) && !entry.startsWith('//') ? ifThere(entry) : entry.replace(inText, ifThere)];
  };
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [
      name,
      value
        .split(delimiter)
        .flatMap((entry) => moved(name, entry))
        .join(delimiter),
    ]),
  );
}

/** A shell command that names the workspace's files, where `command` names the user's. The first move that fits counts. */
export function withMovedCommand(command: string, moves: readonly Move[], home: string): string {
  const starts = [...moves.map(({ from }) => escapeRegExp(from)), String.raw`(?:~|\$HOME|\$\{HOME\})?/`];
  const paths = new RegExp(String.raw`(?<![\w./~)}*"']|\$)(["']?)((?:${starts.join('|')})[^\s"'\x60,;:&|()<>}]*)`, 'g');
  return command.replace(paths, (whole, opening: string, written: string, at: number) => {
    const before = command.slice(0, at) + opening;
    const path = written.replace(HOME, () => home);
    const move = moves.find((one) => counterpart(path, one));
    const own = move && counterpart(path, move);
    if (!move || !own || BEFORE_PATTERN.test(before) || isOnlyTheirs(own, move)) return whole;
    const [word, quote] = [shellWord(move.to), openQuoteIn(before)];
    const top = word === move.to ? word : quote + word + quote;
    return opening + top + own.slice(move.to.length).replace(/\/?$/, path.endsWith('/') ? '/' : '');
  });
}

/** The quote that is open at the end of `text`, if any. */
function openQuoteIn(text: string): string {
  return /^(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^"'\\])*(["']?)/s.exec(text)?.[1] ?? '';
}

/** Whether it is ignored data, an installed tool or a script that was never committed. A build is the workspace's to make. */
function isOnlyTheirs(own: string, { from, to }: Move): boolean {
  // Its end may be a glob, a variable or a file that is yet to be written.
  const known =
    foldersUpTo(own, to).find((path) => existsSync(path) || existsSync(join(from, relative(to, path)))) ?? to;
  const path = portablePath(to, known);
  return !hasContent(known) && hasContent(join(from, path)) && (INSTALLED.test(path) || !BUILT.test(path));
}

/** A variable for ignored data, such as a key or a folder of samples, must go on finding it in the checkout. */
function hasContent(path: string): boolean {
  return isFile(path) || listIfThere(path).some((entry) => !PLACEHOLDER.test(basename(entry)));
}

/** Installed tools that the workspace lacks are borrowed, unless a link among them leads to the checkout's own code. */
function searched(entry: string, move: Move): string[] {
  const own = counterpart(entry, move);
  if (!own) return [entry];
  const isForeign = (path: string) => {
    const real = realPath(path);
    return !isInside(real, move.from) || INSTALLED.test(portablePath(move.from, real));
  };
  const members = () => listIfThere(entry).flatMap((path) => (basename(path)[0] === '@' ? listIfThere(path) : path));
  return !existsSync(own) && isForeign(entry) && members().every(isForeign) ? [own, entry] : [own];
}
