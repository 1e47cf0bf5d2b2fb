import { addTo } from '../../../engine/graph.ts';
import { sections } from '../../../text/markdown.ts';
import { shorten } from '../../../text/text.ts';
import { checkSize, type PlanItem, type PlanSource } from '../plan.ts';
import { titleOf, withIds } from './names.ts';
import { ancestorsOf, type Box, boxesOf, buildOutline, type Entry, isBox, textOf } from './outline.ts';
import { type Aside, asideOf } from './words.ts';

/** Each task repeats what it inherits, so that part is kept short. The agent is told where the whole plan is. */
const inheritedLength = (boxes: number) => Math.min(4000, Math.ceil(4_000_000 / boxes));

/** What a format reads from the beginning of a box's text. */
export interface Label {
  key?: string;
  parallel: boolean;
  text: string;
}

/** An innermost box. */
export interface BoxTask extends Label {
  box: Box;
  above: Entry[];
  /** Kept when the box is ticked too, so that a tick never changes the graph. */
  aside: Aside | undefined;
  item: PlanItem;
}

export interface BoxTasks {
  title?: string;
  tasks: BoxTask[];
  /** The tasks that a number stands for: its own, or those beneath it. Keys are in lower case. */
  byKey: Map<string, BoxTask[]>;
  notes: string[];
}

const number =
  /^(\*\*|~~)?(?:task )?(\d{1,4}(?:\.\d{1,4}[a-z]?){1,5}|\d{1,4}[a-z]?(?=\\?[.):])|[a-z]{1,8}-\d{1,4}(?=:|\*\*))\\?[.):]?(\*\*)?(?:[:\s]+|(?=[^\0-\x7f]))/i;
const parallelMark = /^(?:\(P\)|\[P\])\s*|\s(?:\(P\)|\[P\])$/;

/** Reads `2.1 (P) Title`. A lone number in a list of plain boxes is part of its title, as in `1.5 GB uploads`. */
export function numberLabels(boxes: Box[]): (box: Box) => Label {
  const isNumbered = boxes.filter((box) => number.test(box.text)).length >= Math.min(2, boxes.length);
  return ({ text }) => {
    const match = isNumbered ? number.exec(text) : null;
    const rest = match ? text.slice(match[0].length) : text;
    const emphasis = match?.[3] ? '' : (match?.[1] ?? '');
    return { key: match?.[2], parallel: parallelMark.test(rest), text: emphasis + rest.replace(parallelMark, '') };
  };
}

/** The innermost of these boxes, in the order of the file and as yet without edges. */
export function boxTasksOf(source: PlanSource, boxes = boxesOf(source), labelOf = numberLabels(boxes)): BoxTasks {
  const title = buildOutline(source, boxes);
  const labels = new Map<Entry, Label>(boxes.map((box) => [box, labelOf(box)]));
  nestByNumber(boxes, labels);
  const parents = new Set(boxes.flatMap(ancestorsOf));
  const innermost = boxes.filter((box) => !parents.has(box));
  checkSize(source, { tasks: innermost.length });
  const facts = new Map(Array.from(parents, (entry) => [entry, factsOf(entry, labels.get(entry))]));

  const byKey = new Map<string, BoxTask[]>();
  const tasks: BoxTask[] = [];
  for (const box of innermost) {
    const label = labels.get(box) ?? labelOf(box);
    const above = ancestorsOf(box);
    const inherited = above.flatMap((entry) => facts.get(entry) ?? []);
    const own = factsOf(box, label);
    const aside = own.aside ?? inherited.findLast((each) => each.aside)?.aside;
    const title = titleOf(label.text) || own.title || 'Untitled';
    const fromParents = inheritedNotes(inherited, inheritedLength(boxes.length));
    const item: PlanItem = {
      id: '',
      title,
      details: sections(title.endsWith('…') && label.text, own.notes, fromParents) || undefined,
      ownText: sections(label.text, own.notes),
      headings: inherited.map((each) => each.title),
      line: box.line,
      status: box.done ? 'done' : (aside ?? 'open'),
      dependsOn: [],
      after: [],
    };
    const task = { ...label, box, above, aside, item };
    tasks.push(task);
    for (const key of new Set([label.key, ...inherited.map((each) => each.key)])) {
      if (key) addTo(byKey, key.toLowerCase(), task);
    }
  }
  for (const { item, id } of withIds(tasks.map(({ key, item }) => ({ ...item, key, item })))) item.id = id;
  return { title: title && titleOf(title), tasks, byKey, notes: [] };
}

/** Children are often not indented, and then only `2.1` after `2.` shows what they are. */
function nestByNumber(boxes: Box[], labels: Map<Entry, Label>): void {
  for (const [index, box] of boxes.entries()) {
    const [key, previous] = [labels.get(box)?.key, boxes[index - 1]];
    if (!key || !previous) continue;
    const holds = (entry: Entry) => key.startsWith(`${labels.get(entry)?.key}.`);
    const parent = [...ancestorsOf(previous), previous].findLast(holds);
    if (parent && !ancestorsOf(box).includes(parent)) box.parent = parent;
  }
}

function factsOf(entry: Entry, label: Label | undefined) {
  const title = titleOf(entry.text);
  const starred = isBox(entry) && entry.starred;
  return {
    title: entry.kind === 'label' ? title.replace(/[:：]$/, '') : title,
    key: label?.key ?? (entry.kind === 'heading' ? number.exec(title)?.[2] : undefined),
    aside: asideOf(label?.text ?? entry.text, !isBox(entry)) ?? (starred ? 'optional' : undefined),
    notes: textOf(entry.notes),
  } as const;
}

/** The nearest parent's notes come first, so they are the last to be cut. */
function inheritedNotes(parents: { title: string; notes: string }[], length: number): string {
  let text = '';
  for (const { title, notes } of parents.toReversed()) {
    if (notes && text.length < length) text += `\n\nFrom "${title}":\n\n${shorten(notes, length)}`;
  }
  return shorten(text.trimStart(), length);
}
