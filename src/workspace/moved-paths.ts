// The user's variables, with the paths that lead into their checkout moved to a workspace.

import { existsSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join, relative } from 'node:path';
import { isFile, isInside, listIfThere, portablePath, realPath } from '../files/files.ts';
import type { Env } from '../process/environment.ts';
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
const STAYS = /^(?:HOME|USERPROFILE|OLDPWD|_|TMPDIR|TE?MP|(?:XDG|GIT|TILLGREEN|DIRENV|_*MISE)_\w+)$/;
/** A hidden folder holds tools, as .direnv and .hermit do, unless a build writes it. */
const INSTALLED = /(?:^|\/)(?:\.(?!build|output|bin|gobin)[^/]+|node_modules|site-packages|venv)(?:\/|$)/;
const PLACEHOLDER = /^\.|^readme/i;

/** Where `path` lies after the move, if it lies in what is moved. */
export function counterpart(path: string, { from, to }: Move): string | undefined {
  if (!isAbsolute(path)) return undefined;
  const inside = isInside(path, from) ? path : realPath(path);
  return isInside(inside, from) && !isInside(inside, to) ? join(to, relative(from, inside)) : undefined;
}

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
      STAYS.test(name)
        ? value
        : value
            .split(delimiter)
            .flatMap((entry) => moved(name, entry))
            .join(delimiter),
    ]),
  );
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
