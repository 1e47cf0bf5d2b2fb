import memoize from 'memoize';
import picomatch from 'picomatch';

/** Parentheses that are no extglob, hold no choice and are not escaped: a route group, such as `(admin)`. */
const PLAIN_PARENTHESES = /(?<![\\?*+@!])\(([^()|/\\]*)\)/g;
/** Brackets that begin a name: a class such as `[Tt]ests`, or a route's parameter such as `[[...slug]]`. */
const LEADING_BRACKETS = /(?<=^|[/{,])\[+[^[\]/\\]*\]+/g;

/** Whether `path` is `place`, or lies under it. */
export function isWithin(path: string, place: string): boolean {
  const folder = place.replace(/\/+$/, '');
  return folder === '' || folder === '.' ? !path.startsWith('../') : path === folder || path.startsWith(`${folder}/`);
}

/**
 * Whether `path` matches one of the globs, or lies under one that names a folder. A glob that begins with `!` takes
 * back what those before it matched, and never matches anything itself.
 */
export function matches(path: string, globs: readonly string[]): boolean {
  const last = globs.findLast((glob) => matchesOne(path, glob.replace(/^!/, '')));
  return last !== undefined && !last.startsWith('!');
}

function matchesOne(path: string, glob: string): boolean {
  return glob !== '' && (isWithin(path, glob) || matcherOf(glob)(path));
}

const matcherOf = memoize((glob: string) => {
  const patterns = readingsOf(glob).flatMap((reading) => [reading, `${reading.replace(/\/+$/, '')}/**`]);
  return picomatch(patterns, { dot: true, nonegate: true });
});

/** Web frameworks name folders with signs that picomatch would take for a regular expression's. */
function readingsOf(glob: string): string[] {
  const plain = glob.replace(PLAIN_PARENTHESES, '\\($1\\)');
  return [...new Set([plain, plain.replace(LEADING_BRACKETS, (name) => name.replace(/[[\]]/g, '\\$&'))])];
}

/** The ending of a JavaScript or TypeScript file. */
export const SCRIPT = /\.[cm]?[jt]sx?$/;
