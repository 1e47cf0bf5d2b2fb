// What the readers of JSON plans share. They work on the syntax tree, which knows spellings and positions.

import {
  createScanner,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser/lib/esm/main.js';
import { Refusal } from '../../errors.ts';
import { maxDepth } from '../../parsing/parse-yaml.ts';
import { type Edit, type PlanSource, refuseAt } from './plan.ts';

export type { Node };

const maxTokens = 2_500_000;
const parsed = new WeakMap<PlanSource, JsonPlan | undefined>();

/** Whether the text begins with a brace, a list of objects or a JSONC comment. */
export const looksLikeJson = (text: string): boolean => /^\s*(\{|\[\s*\{|\/[/*])/.test(text);

export class JsonPlan {
  /** As much as could be parsed, so that a broken file is still known by its shape. */
  readonly root: Node | undefined;
  readonly #source: PlanSource;
  readonly errors: ParseError[] = [];
  #lineEnds: number[] | undefined;

  /** Undefined if it is no JSON object or is past the limits. The reader of goal files then reports the limit. */
  static of(source: PlanSource): JsonPlan | undefined {
    if (!parsed.has(source))
      parsed.set(source, looksLikeJson(source.text) && isBounded(source.text) ? new JsonPlan(source) : undefined);
    return parsed.get(source);
  }

  /** Like `of`, but refuses a file with a syntax error. */
  static valid(source: PlanSource): JsonPlan {
    const json = JsonPlan.of(source);
    if (!json) throw new Refusal(`${source.name} is not a JSON object.`, 'Mend it and try again.');
    const [first] = json.errors;
    if (!first) return json;
    const rest = source.text.slice(first.offset, first.offset + 100);
    const words = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    const cause = /^(<{7}|={7}|>{7})/.test(rest)
      ? 'a merge conflict is not resolved'
      : `not valid JSON: ${rest === '' ? 'the file ends too early' : words.toLowerCase()}`;
    return json.refuse(first, cause);
  }

  private constructor(source: PlanSource) {
    this.#source = source;
    this.root = parseTree(source.text, this.errors, { allowTrailingComma: true });
  }

  /**
   * A string, or a number or boolean as it is spelled: `10.10` is not `10.1`. Only `2.0` is `2`, as exporters write it.
   */
  scalar(node: Node | undefined): string | undefined {
    if (node?.type === 'string') return String(node.value).trim() || undefined;
    if (node?.type !== 'number' && node?.type !== 'boolean') return undefined;
    return this.#source.text.slice(node.offset, node.offset + node.length).replace(/\.0$/, '');
  }

  /** Any value, as Markdown. */
  prose(node: Node | undefined): string | undefined {
    if (node?.type === 'object') return this.#source.text.slice(node.offset, node.offset + node.length);
    if (node?.type !== 'array') return this.scalar(node);
    const entries = (node.children ?? []).flatMap((entry) => this.prose(entry) ?? []);
    return entries.map((entry) => `- ${entry.replaceAll('\n', '\n  ')}`).join('\n') || undefined;
  }

  /** The ids under `key`: a list, one id, or several in a string with commas. */
  ids(object: Node, key: string): string[] {
    const value = field(object, key);
    return (value?.type === 'array' ? (value.children ?? []) : value ? [value] : []).flatMap((entry) => {
      if (entry.type === 'object' || entry.type === 'array') this.refuse(entry, `"${key}" must be a list of ids`);
      return (this.scalar(entry) ?? '').split(',').flatMap((id) => id.trim() || []);
    });
  }

  /** The objects in the list under `key`. */
  objects(object: Node | undefined, key: string): Node[] {
    const value = field(object, key);
    if (!value || value.type === 'null') return [];
    const stray = value.type === 'array' ? value.children?.find(({ type }) => type !== 'object') : value;
    return stray ? this.refuse(stray, `"${key}" must be a list of objects`) : (value.children ?? []);
  }

  lineOf({ offset }: { offset: number }): number {
    this.#lineEnds ??= lineEndsOf(this.#source.text);
    return countBelow(this.#lineEnds, offset) + 1;
  }

  refuse(at: { offset: number }, message: string): never {
    return refuseAt(this.#source, this.lineOf(at), message);
  }

  /** The edit that sets `key` to this JSON. Where the key is missing, it goes in first. */
  set(object: Node, key: string, json: string): Edit {
    const old = field(object, key);
    if (old) return { start: old.offset, end: old.offset + old.length, text: json };
    const from = object.children?.[0]?.offset ?? object.offset + 1;
    const gap = /(\r\n?|\n)?[ \t]*$/.exec(this.#source.text.slice(Math.max(object.offset, from - 200), from))?.[0];
    return { start: from, end: from, text: `"${key}": ${json},${gap}` };
  }
}

/** Of a key that is written twice the last counts, as it does for the tools that own these files. */
export function field(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== 'object') return undefined;
  return object.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
}

export function keysOf(object: Node | undefined): string[] {
  return object?.type === 'object' ? (object.children ?? []).map(({ children }) => children?.[0]?.value) : [];
}

/** The parts that there are, each under its label if it has one. */
export function labelled(...parts: [label: string, text: string | undefined][]): string | undefined {
  return (
    parts.flatMap(([label, text]) => (text ? (label ? `${label}:\n${text}` : text) : [])).join('\n\n') || undefined
  );
}

/** Gives each id as it is the first time, and then as `id~2`, `id~3`, with a note. */
export function numbering(notes: string[]): (id: string) => string {
  const uses = new Map<string, number>();
  return (id) => {
    const use = (uses.get(id) ?? 0) + 1;
    uses.set(id, use);
    if (use === 2) notes.push(`The id ${id} is used more than once; the second is called ${id}~2.`);
    return use === 1 ? id : `${id}~${use}`;
  };
}

/** The parser is recursive, and keeps a node or an error for each token. */
function isBounded(text: string): boolean {
  const scanner = createScanner(text, true);
  const closers: string[] = [];
  for (let tokens = 0; scanner.getPosition() < text.length; tokens++) {
    scanner.scan();
    const first = text.charAt(scanner.getTokenOffset());
    if (first === '{' || first === '[') closers.push(first === '{' ? '}' : ']');
    else if (first === closers.at(-1)) closers.pop();
    if (closers.length > maxDepth || tokens > maxTokens) return false;
  }
  return true;
}

export const lineEndsOf = (text: string) => Array.from(text.matchAll(/\r\n?|\n/g), ({ index }) => index);

/** How many of the ascending `numbers` are less than `limit`. */
export function countBelow(numbers: readonly number[], limit: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] ?? 0) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
