// Cuts a test into the statements and cases that a person compares, and words their differences.
import type { Language } from './language.ts';
import { field, isDocstring, type Node, parts, shape, within } from './syntax.ts';

const MAX_LINES = 12;
const MAX_WIDTH = 200;

/** A statement without the blocks and tables in it, or one case of a table. It may span lines of the source. */
export interface Line {
  role: 'assertion' | 'case' | 'other';
  shape: string;
  text: string;
}

const ASSERTS = /(^|[._:])(assert|expect)|^should/i;
const ASSERTIONS = /^(assert_statement|expected_output|throw_statement|raise_statement)$/;

const isBlock = ({ type }: Node) => type === 'block' || type === 'statement_block';

/** What a call calls, with the inputs of earlier calls in its chain left out: `expect().toBe`. */
export function calleeOf(node: Node): string | undefined {
  if (!/^(call|call_expression|method_invocation|macro_invocation)$/.test(node.type)) return undefined;
  const isInputs = ({ type }: Node) => /^(arguments|argument_list|token_tree|type_arguments)$/.test(type);
  return node.children
    .filter((child) => !isInputs(child) && child.type !== '!')
    .flatMap((child) => within(child, isInputs))
    .map((part) => (isInputs(part) ? '()' : part.children.length === 0 ? part.text : ''))
    .join('');
}

function casesOf(node: Node): Node[] {
  if (/^(object|dictionary)$/.test(node.type) && /^(value|right)$/.test(node.field ?? '')) return parts(node);
  if (node.type === 'composite_literal') {
    return /(slice|array|map)_type$/.test(field(node, 'type')?.type ?? '') ? parts(field(node, 'body')) : [];
  }
  return /^(array|list|array_expression|(element_value_)?array_initializer)$/.test(node.type) ? parts(node) : [];
}

function isAssertion(node: Node, language: Language): boolean {
  if (/^#\[should_panic|^@Test\s*\(.*expected/s.test(node.text)) return true;
  const asserts = (statement: Node) =>
    within(statement, isBlock).some((part) => {
      const callee = calleeOf(part);
      return callee === undefined ? ASSERTIONS.test(part.type) : ASSERTS.test(callee) || language.asserts.test(callee);
    });
  // In `if got != want { t.Error(…) }`, the condition is what is expected.
  const guarded = node.type === 'if_statement' && !field(node, 'alternative') ? parts(field(node, 'consequence')) : [];
  return asserts(node) || (guarded.length <= 2 && guarded.some(asserts));
}

export function linesOf(nodes: readonly Node[], language: Language, role: Line['role'] = 'other'): Line[] {
  return nodes
    .filter((node) => !isDocstring(node))
    .flatMap((node): Line[] => {
      if (isAssertion(node, language)) return [{ role: 'assertion', shape: shape(node), text: node.text }];
      const holdsLines = (part: Node) => isBlock(part) || casesOf(part).length > 0;
      const holders = within(node, holdsLines).filter(holdsLines);

      const hollow = (part: Node): Node =>
        holders.includes(part) && !isBlock(part)
          ? { ...part, children: part.children.filter((child) => child.field === 'type'), text: '[]' }
          : { ...part, children: part.children.map(hollow) };
      let { text } = node;
      for (const holder of holders.toReversed()) {
        const cut = isBlock(holder) ? parts(holder) : casesOf(holder);
        const [from, to] = [cut[0]?.start, cut.at(-1)?.end];
        if (from && to) text = `${text.slice(0, from - node.start)}…${text.slice(to - node.start).replace(/^,/, '')}`;
      }
      return [
        { role, shape: shape(hollow(node), isBlock), text },
        ...holders.flatMap((holder) =>
          isBlock(holder)
            ? linesOf(parts(holder), language)
            : casesOf(holder).map((row): Line => ({ role: 'case', shape: shape(row), text: row.text })),
        ),
      ];
    });
}

/** Those of `these` that `those` lacks, counting repeats. */
export function lacking<T>(these: readonly T[], those: readonly T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of those.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return these.filter((item) => {
    const count = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), count - 1);
    return count <= 0;
  });
}

const oneLine = (text: string) => text.trim().replace(/\s*\n\s*/g, ' ');

/** The assertions and cases, or all lines where there are none. */
export function expectations(lines: readonly Line[]): string[] {
  const telling = ['assertion', 'case'].flatMap((wanted) => lines.filter(({ role }) => role === wanted));
  return (telling.length > 0 ? telling : lines).map(({ text }) => oneLine(text));
}

/** What differs. `before` is empty only if every line that existed is still there, in its order. */
export function difference(old: readonly Line[], fresh: readonly Line[]): { before: string[]; now: string[] } {
  const byShape = (line: Line) => line.shape;
  let [gone, come] = [lacking(old, fresh, byShape), lacking(fresh, old, byShape)];
  if (gone.length === 0) {
    const kept = fresh.filter((line) => !come.includes(line));
    let next = 0;
    const isInOrder = old.every((line) => {
      next = fresh.findIndex((other, index) => index >= next && other.shape === line.shape) + 1;
      return next > 0;
    });
    if (!isInOrder) {
      gone = old.filter((line, index) => line.shape !== kept[index]?.shape);
      come = [...kept.filter((line, index) => line.shape !== old[index]?.shape), ...come];
    }
  }
  const tells = ({ role }: Line) => role !== 'other';
  if (gone.some(tells)) [gone, come] = [gone.filter(tells), come.some(tells) ? come.filter(tells) : come];
  return { before: worded(gone, come), now: worded(come, gone) };
}

/** Of a long statement, only its first line and those that the other side lacks, so that no cut hides the change. */
function worded(lines: readonly Line[], others: readonly Line[]): string[] {
  const split = (text: string) => text.split('\n').map((line) => line.trim());
  const theirs = others.flatMap(({ text }) => split(text));
  return lines.flatMap(({ text }) => {
    if (oneLine(text).length <= MAX_WIDTH) return [oneLine(text)];
    const [first = '', ...rest] = split(text);
    return [first, ...lacking(rest, theirs, (line) => line)].filter(Boolean).map((line) => {
      if (line.length <= MAX_WIDTH) return line;
      const shared = theirs.reduce(
        (most, other) => (other === line ? most : Math.max(most, sharedStart(line, other))),
        0,
      );
      return shared < MAX_WIDTH - 20 ? line : `${line.slice(0, 60)}…${line.slice(shared - 40)}`;
    });
  });
}

function sharedStart(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length += 1;
  return length;
}

export function capped(lines: readonly string[]): string[] {
  const shown = lines
    .slice(0, MAX_LINES)
    .map(oneLine)
    .map((line) =>
      line.length > MAX_WIDTH ? `${line.slice(0, MAX_WIDTH - 1).replace(/[\ud800-\udbff]$/, '')}…` : line,
    );
  return lines.length > MAX_LINES ? [...shown, `… and ${lines.length - MAX_LINES} more`] : shown;
}
