import {
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser/lib/esm/main.js';
import { Refusal } from '../errors.ts';

const COMMENTS_TO_LINE_END = /^(?:[ \t]*\/\*.*?\*\/)*(?:[ \t]*\/\/[^\r\n]*)?(?=[ \t]*[\r\n])/;
const UP_TO_COMMA = /^(?:\s|\/\/[^\r\n]*|\/\*[\s\S]*?\*\/)*/;

/**
 * A JSON file that is edited as text, so that `remove` undoes `set` byte for byte. The library's own `modify`
 * reformats the neighbours of an edit.
 *
 * `remove` must tell an empty list or object that the user wrote from one that we added, also in a fresh clone, which has
 * no record of the install. So `set` marks the user's: it begins them with a blank line (in a one-line file, a space).
 */
export class JsonText {
  text = '';
  #root!: Node;
  readonly #name: string;
  readonly #eol: string;
  readonly #indent: string;

  constructor(text: string, name: string) {
    this.#name = name;
    this.#load(text);
    const body = text.slice(this.#root.offset, end(this.#root));
    const isOneLine = this.size([]) > 0 && !/[\r\n]/.test(body);
    this.#eol = isOneLine ? '' : (/\r\n?|\n/.exec(text)?.[0] ?? '\n');
    this.#indent = isOneLine ? '' : (/^[ \t]+(?=")/m.exec(body)?.[0] ?? '  ');
  }

  get(path: JSONPath): unknown {
    const node = this.#find(path);
    return node && getNodeValue(node);
  }

  size(path: JSONPath): number {
    return this.#find(path)?.children?.length ?? 0;
  }

  /** Refuses the file if `path` holds anything of another type. */
  expect(path: JSONPath, type: 'object' | 'array'): void {
    const node = this.#find(path);
    if (node && node.type !== type) {
      const what = path.length > 0 ? `"${path.join('.')}"` : 'the file';
      throw this.#refusal(node.offset, `${what} must be ${type === 'array' ? 'a list' : 'an object'}`);
    }
  }

  /** Puts a value at `path`. What is missing of the path is added, as the last of its object or list. */
  set(path: JSONPath, value: unknown): void {
    const [above, key = ''] = [path.slice(0, -1), path.at(-1)];
    const [node, parent] = [this.#find(path), this.#find(above)];
    if (!parent) this.set(above, typeof key === 'number' ? [value] : { [key]: value });
    else if (!node) this.#add(parent, key, value);
    else if (JSON.stringify(getNodeValue(node)) !== JSON.stringify(value))
      this.#splice(node.offset, end(node), JSON.stringify(value));
  }

  /** Removes a value, and the lists and objects that were added only to hold it. True when that leaves the file empty. */
  remove(path: JSONPath): boolean {
    return path.length === 0 || (this.#removeOne(path) && this.remove(path.slice(0, -1)));
  }

  #add(parent: Node, key: string | number, value: unknown): void {
    const last = parent.children?.at(-1);
    const label = typeof key === 'number' ? '' : `${JSON.stringify(key)}:${this.#eol ? ' ' : ''}`;
    const outer = this.#indentAt(parent.offset);
    if (!last) {
      const inner = outer + this.#indent;
      const open = this.#eol ? this.#eol + this.#eol + inner : ' ';
      const close = this.#eol ? this.#eol + outer : '';
      this.#splice(parent.offset + 1, parent.offset + 1, open + label + this.#render(value, inner) + close);
      return;
    }
    const isSpread = /[\r\n]/.test(this.text.slice(parent.offset, last.offset));
    const indent = this.#indentAt(last.offset);
    const comment = COMMENTS_TO_LINE_END.exec(this.text.slice(end(last)))?.[0] ?? '';
    const gap = isSpread || comment ? this.#eol + indent : this.#eol && ' ';
    this.#splice(end(last), end(last) + comment.length, `,${comment}${gap}${label}${this.#render(value, indent)}`);
  }

  /** True when it leaves an empty container which the user did not have before. */
  #removeOne(path: JSONPath): boolean {
    const value = this.#find(path);
    const node = value?.parent?.type === 'property' ? value.parent : value;
    const parent = node?.parent;
    if (!parent) return false;
    const siblings = parent.children ?? [];
    const at = siblings.indexOf(node);
    const [previous, next] = [siblings[at - 1], siblings[at + 1]];
    const before = this.text.slice(0, node.offset);
    const after = this.text.slice(end(node));
    // The line break before the node may be all that ends a comment.
    const endsComment =
      /\/\//.test(before.slice(previous ? end(previous) : parent.offset)) && !/^[ \t]*[\r\n]/.test(after);
    const from = endsComment ? node.offset : before.trimEnd().length;
    if (previous) {
      const comma = this.#commaAfter(previous);
      this.#splice(comma, end(node), this.text.slice(comma + 1, from));
    } else if (next) {
      const comma = this.#commaAfter(node);
      const kept = this.text.slice(end(node), comma) + this.text.slice(comma + 1, next.offset);
      this.#splice(node.offset, next.offset, kept.trimStart());
    } else {
      const opening = before.slice(parent.offset + 1);
      const wasEmpty = this.#eol ? /^(\r\n?|\n)\1/.test(opening) && opening !== '\r\n' : opening === ' ';
      const close = this.#eol + this.#indentAt(parent.offset);
      const closeLength = this.#eol && !endsComment && after.startsWith(close) ? close.length : 0;
      const left = this.text.slice(parent.offset + 1, from) + this.text.slice(end(node), end(parent) - 1);
      this.#splice(from, end(node) + closeLength, '');
      return !wasEmpty && left.trim() === '';
    }
    return false;
  }

  #load(text: string): void {
    const errors: ParseError[] = [];
    this.text = text;
    const root = parseTree(text.replace(/^\ufeff/, ' '), errors);
    const [error] = errors;
    if (error || !root) {
      const cause = error ? printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&') : 'value expected';
      const comma = /,\s*$/.exec(text.slice(0, error?.offset));
      throw comma && /[\]}]/.test(text.charAt(error?.offset ?? 0))
        ? this.#refusal(comma.index, 'not valid JSON: a comma with nothing after it')
        : this.#refusal(error?.offset ?? 0, `not valid JSON: ${cause.toLowerCase()}`);
    }
    this.#root = root;
    this.expect([], 'object');
  }

  #splice(from: number, to: number, insert: string): void {
    this.#load(this.text.slice(0, from) + insert + this.text.slice(to));
  }

  /** Of two members with one name the last counts, as it does for the hosts. */
  #find(path: JSONPath): Node | undefined {
    let node: Node | undefined = this.#root;
    for (const step of path) {
      const children: Node[] = node?.children ?? [];
      if (typeof step === 'number') node = node?.type === 'array' ? children[step] : undefined;
      else if (node?.type !== 'object') return undefined;
      else node = children.findLast((member) => member.children?.[0]?.value === step)?.children?.[1];
    }
    return node;
  }

  #commaAfter(node: Node): number {
    return end(node) + (UP_TO_COMMA.exec(this.text.slice(end(node)))?.[0].length ?? 0);
  }

  #indentAt(offset: number): string {
    const start = Math.max(this.text.lastIndexOf('\n', offset), this.text.lastIndexOf('\r', offset)) + 1;
    return this.#eol && (/^[ \t]*/.exec(this.text.slice(start, offset))?.[0] ?? '');
  }

  #render(value: unknown, indent: string): string {
    return JSON.stringify(value, null, this.#indent).replaceAll('\n', this.#eol + indent);
  }

  #refusal(offset: number, message: string): Refusal {
    const line = this.text.slice(0, offset).split(/\r\n?|\n/).length;
    return new Refusal(`${this.#name}:${line}: ${message}.`, 'Mend that line, and try again. The file was left alone.');
  }
}

function end(node: Node): number {
  return node.offset + node.length;
}
