import { stripVTControlCharacters } from 'node:util';
import { maxDepth, tooDeep } from '../../../parsing/parse-yaml.ts';
import { type PlanSource, refuseAt, tooManyTasks } from '../plan.ts';
import { type Line, type LineKind, markdownOf, maxBoxes } from './lines.ts';

/** A heading, a box, or a plain bullet or label that has boxes beneath it. */
export interface Entry {
  kind: 'heading' | 'label' | 'bullet' | 'box';
  text: string;
  line: number;
  parent: Entry | undefined;
  /** The lines beneath it that belong to no other entry. */
  notes: Line[];
}

export interface Box extends Entry {
  kind: 'box';
  done: boolean;
  /** A `*` follows the box. */
  starred: boolean;
  isHeading: boolean;
  /** What is between the brackets, in the source. */
  mark: { start: number; end: number };
}

/** An entry that later lines may still belong to. */
interface Open {
  entry: Entry;
  /** Negative for what is not in a list, so that every list lies deeper. */
  column: number;
  /** For a bullet or label with no box beneath it yet: its lines are kept as notes of `to`, from index `from`. */
  lent?: { to: Entry; from: number };
}

const bullet = /^[ \t]*(?:[-*+•]|\d{1,9}[.)])[ \t\u3000]+/;
const headingMarks = /^ {0,3}#{1,6}[ \t]+(?:[-*] )?/;
/** Not `[P]`, and not a link. */
const brackets = /^\[( {0,3}|\t|\u3000|[-~/>!?]|( ?[xXхХ×✓✔✅]\ufe0f? ?))\](?!\((?!P\))|\[\w*\]$)(\\?\*(?=[\s\d]))?/u;
const label = /^(?:\*\*[^*]{1,120}\*\*:?|[^\s|].{0,120}[:：])\s*$/;
const labelColumn = -2;
const listKinds = new Set<LineKind>(['text', 'heading', 'indented']);

export const isBox = (entry: Entry): entry is Box => entry.kind === 'box';

/** Outermost first. */
export function ancestorsOf(entry: Entry): Entry[] {
  const ancestors = [];
  for (let above = entry.parent; above; above = above.parent) ancestors.unshift(above);
  return ancestors;
}

/** The box that a line would be if it stood in a list. */
export function boxOn({ text, offset, number, kind }: Line): Box | undefined {
  const start = (kind === 'heading' ? headingMarks : bullet).exec(text)?.[0].length;
  const match = start === undefined ? null : brackets.exec(text.slice(start));
  if (!match || start === undefined) return undefined;
  return {
    ...entryOf('box', text.slice(start + match[0].length).trim(), number),
    done: match[2] !== undefined,
    starred: match[3] !== undefined,
    isHeading: kind === 'heading',
    mark: { start: offset + start + 1, end: offset + start + 1 + (match[1] ?? '').length },
  };
}

export const visible = (text: string): string => stripVTControlCharacters(text).replace(/\p{Cf}/gu, '');

function isHiddenBox(line: Line): boolean {
  const beginning = line.text.slice(0, 200);
  const text = visible(beginning);
  return text !== beginning && boxOn({ ...line, text }) !== undefined;
}

/** Every box outside fences, comments and quotes. An indented list is an example, unless there is no other. */
export function boxesOf(source: PlanSource): Box[] {
  const [boxes, indented]: [Box[], Box[]] = [[], []];
  for (const line of markdownOf(source).lines) {
    if (!listKinds.has(line.kind) || !line.text.includes('[')) continue;
    const box = boxOn(line);
    if (!box && isHiddenBox(line)) {
      refuseAt(source, line.number, 'colour codes or invisible characters hide this box; remove them');
    }
    if (!box?.text) continue;
    if ((line.kind === 'indented' ? indented : boxes).push(box) > maxBoxes) {
      refuseAt(source, line.number, tooManyTasks);
    }
  }
  return boxes.length > 0 ? boxes : indented;
}

/**
 * Gives `boxes` their parents and notes, and returns the plan's title. Any other box becomes a note. Depth comes from
 * indentation alone, since people nest by eye while CommonMark counts the width of the marker.
 */
export function buildOutline(source: PlanSource, boxes: Box[]): string | undefined {
  const { lines } = markdownOf(source);
  const boxAt = new Map(boxes.map((box) => [box.line, box]));
  const title = titleLine(lines, boxAt);
  const stack: Open[] = [];
  /** Takes the text that is indented beneath nothing: the last outermost box, or else the heading. */
  let loose: Entry = entryOf('heading', '', 0);
  let owner = loose;

  const closeTo = (column: number) => {
    while (stack.length > 0 && (stack.at(-1)?.column ?? 0) > column - 2) stack.pop();
    const holder = stack.findLast((open) => !open.lent && open.column >= 0);
    owner = holder?.entry ?? loose;
  };
  const open = (entry: Entry, column: number, lent?: Open['lent']) => {
    entry.parent = stack.at(-1)?.entry;
    if (stack.push({ entry, column, lent }) > maxDepth) refuseAt(source, entry.line, tooDeep);
  };

  for (const line of lines) {
    const box = boxAt.get(line.number);
    const column = line.heading ? 2 * line.heading.level - 16 : columnOf(line.text);
    const marker = line.kind === 'text' || line.kind === 'indented' ? bullet.exec(line.text) : null;
    if (line.heading || box) {
      closeTo(column);
      const entry = box ?? entryOf('heading', line.heading?.text ?? '', line.number);
      if (box) for (const above of stack.toReversed()) reclaim(above);
      if (line.heading || !stack.some((above) => above.column >= 0 && isBox(above.entry))) loose = entry;
      if (line !== title) open(entry, column);
      owner = entry;
    } else if (marker || (line.kind === 'text' && label.test(line.text))) {
      const at = marker ? column : labelColumn;
      closeTo(at);
      const entry = entryOf(marker ? 'bullet' : 'label', line.text.slice(marker?.[0].length).trim(), line.number);
      open(entry, at, { to: owner, from: owner.notes.length });
      owner.notes.push(line);
    } else if (line.kind !== 'none' || line.text.trim() === '') {
      if (line.kind !== 'none' && !line.continues) closeTo(column === 0 ? labelColumn : column);
      if (line.continues && isBox(owner) && isWrapped(owner, line)) owner.text += ` ${line.text.trim()}`;
      else owner.notes.push(line);
    }
  }
  return title?.heading?.text;
}

/** The only heading of the first level, if no box comes before it. */
function titleLine(lines: Line[], boxAt: Map<number, Box>): Line | undefined {
  const [first, second] = lines.filter((line) => line.heading?.level === 1);
  const [firstBox = Number.POSITIVE_INFINITY] = boxAt.keys();
  return first && !second && first.number < firstBox ? first : undefined;
}

function entryOf<Kind extends Entry['kind']>(kind: Kind, text: string, line: number): Entry & { kind: Kind } {
  return { kind, text, line, parent: undefined, notes: [] };
}

/** A box has turned up beneath a bullet or label, so its lines become its own notes. */
function reclaim(open: Open): void {
  if (open.lent) open.entry.notes = open.lent.to.notes.splice(open.lent.from).slice(1);
  open.lent = undefined;
}

/** Whether the line continues the box's title, and does not begin a note. */
function isWrapped(box: Box, line: Line): boolean {
  return box.notes.length === 0 && box.text.length < 1000 && /^\s*[\p{Ll}`(](?![\w ]{0,20}: )/u.test(line.text);
}

export function columnOf(text: string): number {
  let column = 0;
  for (const character of text) {
    if (character !== ' ' && character !== '\t') break;
    column += character === ' ' ? 1 : 4 - (column % 4);
  }
  return column;
}

/** Lines as Markdown that can stand alone. */
export function textOf(lines: Line[]): string {
  const margin = lines.reduce((least, { text }) => Math.min(least, text.search(/\S/) >>> 0), 1000);
  return lines
    .map(({ text }) => text.slice(margin).trimEnd())
    .join('\n')
    .trim();
}
