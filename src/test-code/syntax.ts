// Parses source into plain objects, and says when two pieces of it are the same code.
import type { Parser, TreeCursor } from 'web-tree-sitter';

/** scripts/build.js copies these into dist/grammars/. */
export type Grammar = 'typescript' | 'tsx' | 'python' | 'go' | 'rust' | 'java';

export interface Node {
  type: string;
  /** Its role in its parent, such as `name` or `body`. */
  field: string | null;
  /** False for keywords and punctuation. */
  named: boolean;
  start: number;
  end: number;
  text: string;
  /** Without comments. */
  children: Node[];
}

export interface Source {
  root: Node;
  comments: Node[];
  hasError: boolean;
}

/** Later passes recurse over the tree. */
const MAX_DEPTH = 500;

const parsers = new Map<Grammar, Promise<Parser>>();

export const withoutBomOrCr = (text: string) => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');

/** Positions are those in `withoutBomOrCr(text)`. `mask` hides what the grammar cannot read, and keeps all lengths. */
export async function parse(grammar: Grammar, text: string, mask = (code: string) => code): Promise<Source> {
  const parser = parsers.get(grammar) ?? import('./parser.ts').then(({ loadParser }) => loadParser(grammar));
  parsers.set(grammar, parser);
  const code = withoutBomOrCr(text);
  const tree = (await parser).parse(`${mask(code)}\n`);
  if (!tree) throw new Error(`The ${grammar} parser has no grammar`);
  const comments: Node[] = [];
  let { hasError } = tree.rootNode;

  const copy = (cursor: TreeCursor, depth: number): Node => {
    const { nodeType: type, currentFieldName: field, nodeIsNamed: named, startIndex: start, endIndex: end } = cursor;
    const node: Node = { type, field, named, start, end, text: code.slice(start, end), children: [] };
    if (depth > MAX_DEPTH) hasError = true;
    else if (cursor.gotoFirstChild()) {
      do {
        const child = copy(cursor, depth + 1);
        if (child.type.endsWith('comment')) comments.push(child);
        // Go's grammar puts a list between a block and its statements, and no other does.
        else if (child.type === 'statement_list') node.children.push(...child.children);
        else if (child.type !== 'line_continuation') node.children.push(child);
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    return node;
  };

  const cursor = tree.walk();
  try {
    const root = copy(cursor, 0);
    return { root, comments, hasError };
  } finally {
    cursor.delete();
    tree.delete();
  }
}

export const field = (node: Node | undefined, name: string) => node?.children.find((child) => child.field === name);

export const parts = (node: Node | undefined) => node?.children.filter((child) => child.named) ?? [];

/** The node and all beneath it, but for what lies beneath a node that `stopsAt` accepts. */
export function within(node: Node, stopsAt?: (node: Node) => boolean, found: Node[] = []): Node[] {
  found.push(node);
  if (!stopsAt?.(node)) for (const child of node.children) within(child, stopsAt, found);
  return found;
}

export const isName = ({ type }: Node) => /^(type_|package_|shorthand_property_)?identifier(_pattern)?$/.test(type);

export const namesIn = (node: Node | undefined) =>
  node
    ? within(node)
        .filter(isName)
        .map(({ text }) => text)
    : [];

export const isString = ({ type, children }: Node) =>
  /^(string|template_string|(raw_|interpreted_)?string_literal)$/.test(type) &&
  !children.some((child) => child.type === 'template_substitution');

/** What stands between a string's quotes. */
export const unquoted = ({ text }: Node) =>
  text.replace(/^[a-z]*#*("""|'''|["'`])(.*)\1#*$/is, '$2').replace(/\\(["'`])/g, '$1');

/** Formatters add and remove these wrappers. */
const WRAPPERS = /^(parenthesized_expression|formal_parameters|required_parameter|expression_statement)$/;

/** The same for code that differs only in layout, quotes and comments. What `leavesOut` accepts does not count. */
export function shape(node: Node, leavesOut?: (node: Node) => boolean): string {
  if (leavesOut?.(node)) return '…';
  const { type, text, children } = node;
  if (isString(node)) {
    const prefix = /^[a-z]*/i.exec(text)?.[0].toLowerCase().replace('u', '');
    return node.field === 'key' ? `${prefix}"${unquoted(node)}"` : prefix + JSON.stringify(unquoted(node));
  }
  if (type === 'property_identifier' && node.field === 'key') return `"${text}"`;
  if (type === 'jsx_text') return text.trim().replace(/\s+/g, ' ');
  if (children.length === 0) return type === 'block' ? '' : text.trim();
  const isWrapper = WRAPPERS.test(type);
  const inner = children
    .filter((child, index) => {
      if (child.type === ',') return !/^[)\]}>]?$/.test(children[index + 1]?.type ?? '');
      return child.type !== ';' && !(isWrapper && /^[()]$/.test(child.type)) && !isDocstring(child);
    })
    .map((child) => shape(child, leavesOut))
    .filter(Boolean)
    .join(' ');
  return isWrapper ? inner : `‹${inner}›`;
}

export const shapes = (nodes: readonly Node[]) => nodes.map((node) => shape(node)).join(' ');

/** One with a doctest is code. */
export const isDocstring = ({ type, children, text }: Node) =>
  type === 'expression_statement' &&
  children.length === 1 &&
  children[0]?.type === 'string' &&
  /^r?("""|''')/.test(text) &&
  !text.includes('>>>');
