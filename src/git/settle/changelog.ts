import { posix } from 'node:path';
import { isBlank, type ListKind } from './additions.ts';

const NAME =
  /^(?:(?:change[-_]?log(?:[-_.][\w.-]+)?|changes|history|news|release[-_]?notes|releases)\.(?:md|markdown|rst|txt|adoc)|changelog)$/i;
const BARE_NAME = /^(?:CHANGES|Changes|HISTORY|NEWS)$/;
const HEADING = /^(?:#{1,6}|={1,6})(?= )/;
const BULLET = /^\s*[-*+] /;
/** An underlined heading, or a fence: what stands around it is no entry of its own. */
const RULE = /^(?:([-=~^*])\1{2,}\s*$|```|~~~)/;

interface Section {
  /** Empty for what goes under the heading above the addition. */
  heading: string;
  body: string[];
}

export function changelogAt(path: string): ListKind | undefined {
  const name = posix.basename(path);
  return NAME.test(name) || BARE_NAME.test(name) ? changelog : undefined;
}

const changelog: ListKind = {
  holds: () => true,

  /** Each entry stays under the heading that it was written under. */
  join(ours, theirs) {
    const [landed, own] = [sectionsOf(ours), sectionsOf(theirs)];
    const fork = landed.findIndex(({ heading }, at) => heading !== own[at]?.heading);
    const rests = fork < 0 ? [] : [landed.slice(fork), own.slice(fork)];
    // A new release's heading must not get the other side's new sections beneath it.
    const levels = new Set(rests.flat().map(({ heading }) => HEADING.exec(heading)?.[0]));
    if (rests.every((rest) => rest.length > 0) && levels.size > 1) return undefined;

    const merged = [...landed];
    for (const [at, { heading, body }] of own.entries()) {
      const same = fork < 0 || at < fork ? landed[at] : rests[0]?.find((section) => section.heading === heading);
      const joined = same ? joinBodies(same.body, body) : body;
      if (!joined) return undefined;
      if (same) same.body = joined;
      else merged.push({ heading, body });
    }
    const isSpaced = [...ours, ...theirs].some(isBlank);
    return merged.flatMap(({ heading, body }, at) => {
      const last = merged[at - 1]?.body.at(-1);
      const space = isSpaced && last && !isBlank(last) ? [endOf(last)] : [];
      return heading ? [...space, heading, ...body] : body;
    });
  },

  needed(removed, added) {
    if (removed.some((line) => RULE.test(line)) || indentOf(added) > indentOf(removed)) return undefined;
    const isHeading = (line: string) => HEADING.test(line);
    const hasOwnHeading = isHeading(added.find((line) => !isBlank(line)) ?? '') && removed.filter(isHeading).length < 2;
    return removed.some(isHeading) && !hasOwnHeading ? removed.filter((line) => isHeading(line) || isBlank(line)) : [];
  },
};

function sectionsOf(lines: readonly string[]): Section[] {
  const sections: Section[] = [{ heading: '', body: [] }];
  for (const line of lines) {
    if (HEADING.test(line)) sections.push({ heading: line, body: [] });
    else sections.at(-1)?.body.push(line);
  }
  return sections;
}

function joinBodies(ours: string[], theirs: string[]): string[] | undefined {
  // Both may have begun the file, or a section with an underlined heading.
  const shared = ours.findLastIndex((line) => RULE.test(line)) + 1;
  const start = ours.slice(0, shared);
  if (start.some((line, at) => line !== theirs[at])) return undefined;
  const [landed, own] = [ours.slice(shared), theirs.slice(shared)];
  if (own.some((line) => RULE.test(line))) return undefined;
  if (own.every(isBlank)) return ours;
  if (landed.every(isBlank)) return theirs;
  // What is indented goes on with the entry above it.
  if (indentOf(landed) !== indentOf(own)) return undefined;

  const known = new Set(entriesOf(landed).map((entry) => entry.join('').trim()));
  const added = entriesOf(own).filter((entry) => !known.has(entry.join('').trim()));
  if (added.length === 0) return ours;
  const isList = [landed, own].every((lines) => BULLET.test(lines.find((line) => !isBlank(line)) ?? ''));
  if (!isList) return [...ours, ...own.slice(0, firstOf(own)), ...added.flat()];
  const [before, after] = [landed.slice(0, endOfText(landed)), landed.slice(endOfText(landed))];
  const more = added.flat();
  return [...start, ...before, ...more, ...(endOfText(more) < more.length ? [] : after)];
}

/** Each is a line, with the blank and further indented ones after it. */
function entriesOf(lines: readonly string[]): string[][] {
  const entries: string[][] = [];
  const indent = indentOf(lines);
  for (const line of lines) {
    if (!isBlank(line) && indentOf([line]) <= indent) entries.push([line]);
    else entries.at(-1)?.push(line);
  }
  return entries;
}

const firstOf = (lines: readonly string[]) => lines.findIndex((line) => !isBlank(line));
const endOfText = (lines: readonly string[]) => lines.findLastIndex((line) => !isBlank(line)) + 1;
const indentOf = (lines: readonly string[]) => lines[firstOf(lines)]?.search(/\S/) ?? 0;
const endOf = (line: string) => (line.endsWith('\r\n') ? '\r\n' : '\n');
