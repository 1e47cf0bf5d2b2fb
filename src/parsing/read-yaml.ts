import { EVENT_ID, type Event, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import { type Problem, Refusal } from '../errors.ts';
import { type Fault, maxFaults, quote } from './faults.ts';
import { type Flaw, maxDepth, parseYaml, tooDeep } from './parse-yaml.ts';
import { maxPlanBytes, readText, typedName } from './read-text.ts';
import { unfenced } from './unfence.ts';

const maxValues = 500_000;
const tooLarge = 'over the limit of 16 MB or 500,000 values, with aliases expanded; split it up';

export interface YamlFile {
  /** Aliases expanded, without `x-` keys. A number or boolean that would lose its spelling (`007`) is a string. */
  value: unknown;
  /** Gives faults their lines, and puts them in the order of the file. */
  locate(faults: Fault[]): Problem[];
}

/** A value, where it is written, and its size with aliases expanded. */
export interface Node {
  value: unknown;
  /** Negative for a value that was left out. */
  offset: number;
  bytes: number;
  values: number;
  depth: number;
  items?: Node[];
  entries?: Map<string, Entry>;
}

interface Entry {
  key: Node;
  node: Node;
}

/** Reads YAML or JSON within the limits on size and depth. */
export function readYaml(file: string): YamlFile {
  const parsed = parseYaml(unfenced(readText(file)));
  const name = typedName(file);
  const withLines = (flaws: Flaw[]) => problemsOf(flaws, parsed.text, name);
  const refuse = (flaws: Flaw[]): never => {
    throw new Refusal(`${name} cannot be read.`, 'Mend it and try again.', withLines(flaws));
  };
  if ('flaws' in parsed) return refuse(parsed.flaws);
  const root = compose(parsed.text, parsed.events, refuse);
  return {
    value: root?.value ?? null,
    locate: (faults) => withLines(faults.map((fault) => ({ offset: offsetOf(fault, root), message: fault.message }))),
  };
}

/** Where the fault's value is written or, if it is missing, the nearest thing that holds it. */
function offsetOf({ place, onKey }: Fault, root: Node | undefined): number {
  let node = root;
  let offset = node?.offset ?? 0;
  for (const [index, step] of place.entries()) {
    const entry = node?.entries?.get(String(step));
    if (entry && (entry.node.offset < 0 || (onKey && index === place.length - 1))) return entry.key.offset;
    node = entry?.node ?? node?.items?.[Number(step)];
    if (node && node.offset >= 0) offset = node.offset;
  }
  return offset;
}

function problemsOf(flaws: Flaw[], text: string, file: string): Problem[] {
  let line = 1;
  let lineStart = 0;
  return flaws
    .toSorted((a, b) => a.offset - b.offset)
    .map(({ offset, message }) => {
      for (let end = text.indexOf('\n', lineStart); end >= 0 && end < offset; end = text.indexOf('\n', lineStart)) {
        line++;
        lineStart = end + 1;
      }
      return { file, line, column: Math.max(offset - lineStart, 0) + 1, message };
    });
}

function scalarValue(source: string, { style, tagStart }: ScalarEvent): unknown {
  if (style !== SCALAR_STYLE.PLAIN || tagStart >= 0 || source.length > 24) return source;
  if (/^(~|null|Null|NULL|)$/.test(source)) return null;
  if (source === 'true' || source === 'false') return source === 'true';
  return Number.isFinite(Number(source)) && String(Number(source)) === source ? Number(source) : source;
}

/** An anchored node is built once and then shared, so measuring an alias bomb costs no more than reading it. */
export function compose(text: string, events: Event[], refuse: (flaws: Flaw[]) => never): Node | undefined {
  const anchors = new Map<string, Node>();
  const flaws: Flaw[] = [];
  let next = 0;
  /** Counted apart from the totals, which a collection learns only when a child is complete. */
  let built = 0;
  /** Where reading has got to, which for a limit is the alias or value that went past it. */
  let reached = 0;

  function report(offset: number, message: string): void {
    if (flaws.push({ offset, message }) >= maxFaults) refuse(flaws);
  }

  /** Undefined at the end of a collection or document. */
  function readNode(): Node | undefined {
    const event = events[next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return undefined;
    const anchor = event.anchorStart < 0 ? undefined : text.slice(event.anchorStart, event.anchorEnd);
    const node: Node = { value: null, offset: event.anchorStart - 1, bytes: 0, values: 1, depth: 0 };
    if (event.type === EVENT_ID.ALIAS) {
      const target = anchors.get(anchor ?? '');
      if (!target) report(node.offset, `no anchor ${quote(anchor ?? '')} ends above this "*"; if it is text, quote it`);
      reached = node.offset;
      return target ?? node;
    }
    node.offset = event.type === EVENT_ID.SCALAR ? event.valueStart : event.start;
    reached = Math.max(reached, node.offset);
    if (++built > maxValues) refuse([{ offset: reached, message: tooLarge }]);
    // Dropping the tag would turn `! grep TODO` into its opposite.
    if (event.tagStart >= 0 && text.slice(event.tagStart, event.tagEnd) !== '!!str') {
      report(event.tagStart, 'YAML reads a leading "!" as a tag; if it is text, quote it');
    }
    if (event.type === EVENT_ID.SCALAR) {
      const source = getScalarValue(text, event);
      node.value = scalarValue(source, event);
      node.bytes = Buffer.byteLength(source);
    } else if (event.type === EVENT_ID.SEQUENCE) readItems(node);
    else readEntries(node);
    if (anchor !== undefined) anchors.set(anchor, node);
    return node;
  }

  function readChild(parent: Node): Node | undefined {
    const child = readNode();
    if (!child) return undefined;
    parent.bytes += child.bytes;
    parent.values += child.values;
    parent.depth = Math.max(parent.depth, child.depth + 1);
    if (parent.depth > maxDepth) refuse([{ offset: reached, message: tooDeep }]);
    if (parent.bytes > maxPlanBytes || parent.values > maxValues) refuse([{ offset: reached, message: tooLarge }]);
    return child;
  }

  function readItems(list: Node): void {
    list.items = [];
    for (let item = readChild(list); item; item = readChild(list)) list.items.push(item);
    list.value = list.items.map(({ value }) => value);
  }

  function readEntries(mapping: Node): void {
    const entries = new Map<string, Entry>();
    const merged: Map<string, Entry>[] = [];
    for (let key = readChild(mapping); key; key = readChild(mapping)) {
      const node = readChild(mapping) ?? key;
      const name = key.items || key.entries ? undefined : String(key.value);
      if (name === undefined) report(key.offset, 'a key must be text; text that begins with a bracket needs quotes');
      else if (name === '<<') {
        for (const source of node.items ?? [node]) {
          if (source.entries) merged.push(source.entries);
          else report(key.offset, '<< merges only mappings');
        }
      } else if (entries.has(name)) report(key.offset, `duplicate key ${quote(name)}`);
      else if (!name.startsWith('x-')) entries.set(name, { key, node });
    }
    for (const source of merged) for (const [name, entry] of source) if (!entries.has(name)) entries.set(name, entry);
    mapping.entries = entries;
    mapping.value = Object.fromEntries(Array.from(entries, ([name, { node }]) => [name, node.value]));
  }

  let root: Node | undefined;
  while (next < events.length) {
    const contents = readNode();
    if (!contents || contents.value === null) continue;
    if (root) refuse([{ offset: contents.offset, message: 'a second YAML document begins here; keep one to a file' }]);
    root = contents;
  }
  return flaws.length > 0 ? refuse(flaws) : root;
}
