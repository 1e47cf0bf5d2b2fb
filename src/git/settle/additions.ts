// Settles the conflicts in which neither side changed a line: both added some, or one added beside what the other removed.

/** A kind of list, in which one entry does not depend on the next. Lines keep their ends. */
export interface ListKind {
  /** Whether `lines` belong to such a list, where they follow the text `above`. */
  holds(lines: readonly string[], above: string): boolean;
  /** What both sides added at one place, with each side's order kept. Undefined if that needs judgement. */
  join(ours: readonly string[], theirs: readonly string[]): string[] | undefined;
  /** Those of the `removed` lines that what was `added` beside them still needs. Undefined if that needs judgement. */
  needed?(removed: readonly string[], added: readonly string[]): string[] | undefined;
}

/** `text` has git's markers in the diff3 style. Undefined unless every conflict in it can be settled. */
export function settleAdditions(text: string, kind: ListKind): string | undefined {
  let settled = '';
  let rest = text;
  for (let start = rest.search(/^<{7,} /m); start >= 0; start = rest.search(/^<{7,} /m)) {
    const [conflict] = /^[\s\S]*?^>{7,} .*\r?\n/m.exec(rest.slice(start)) ?? [];
    // A line of the file's own that looks like a marker makes one part too many.
    const parts = conflict?.split(/^(?:[<|>]{7,} .*|={7})\r?\n/m).map(linesOf);
    if (!conflict || parts?.length !== 5) return undefined;
    const [, ours = [], base = [], theirs = []] = parts;
    settled += rest.slice(0, start);
    const lines = kind.holds([...ours, ...base, ...theirs], settled) && settle(base, ours, theirs, kind);
    if (!lines) return undefined;
    settled += lines.join('');
    rest = rest.slice(start + conflict.length);
  }
  return rest === text ? undefined : settled + rest;
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n/g) ?? [];

export const isBlank = (line: string): boolean => line.trim() === '';

function settle(base: string[], ours: string[], theirs: string[], kind: ListKind): string[] | undefined {
  const [ourGaps, theirGaps] = [gapsIn(ours, base), gapsIn(theirs, base)];
  if (ourGaps && theirGaps) {
    const joined = ourGaps.map((added, at) => {
      const other = theirGaps[at] ?? [];
      return added.length > 0 && other.length > 0 ? kind.join(added, other) : [...added, ...other];
    });
    return joined.includes(undefined) ? undefined : joined.flatMap((added = [], at) => added.concat(base[at] ?? []));
  }
  // This is what it comes to when a commit is taken out from beneath another.
  const gaps = ourGaps ?? theirGaps;
  const left = ourGaps ? theirs : ours;
  const removed = gapsIn(base, left)?.flat();
  const needed = gaps && removed && (kind.needed ? kind.needed(removed, gaps.flat()) : []);
  if (!gaps || !needed) return undefined;
  let next = 0;
  return gaps.flatMap((added, at) => {
    const line = base[at];
    const isLeft = line === left[next];
    if (isLeft) next++;
    return line !== undefined && (isLeft || needed.includes(line)) ? [...added, line] : added;
  });
}

/** What `lines` has before each line of `within`, and after the last. Undefined unless it has them all, in their order. */
function gapsIn(lines: readonly string[], within: readonly string[]): string[][] | undefined {
  const gaps: string[][] = [[]];
  for (const line of lines) {
    if (line === within[gaps.length - 1]) gaps.push([]);
    else gaps.at(-1)?.push(line);
  }
  return gaps.length > within.length ? gaps : undefined;
}
