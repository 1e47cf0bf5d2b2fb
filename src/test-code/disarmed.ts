// Assertions that are still written, but can no longer fail their test.
import type { Language } from './language.ts';
import { calleeOf, linesOf } from './lines.ts';
import { field, type Node, parts, within } from './syntax.ts';

export const ONLY_PRINTS =
  /^(console\.|print|e?println$|dbg$|fmt\.Print|System\.(out|err)\.|log\w*\.|\w\.(Logf?|Parallel|Helper|pass|log|printStackTrace)$)/;
const CATCHES_FAILURES = /\b(?:Assertion\w*Error|(?:Base)?Exception|Throwable|Error)\b/;
const NEVER = /^\(?(?:false|False|0)\)?$/;

export const assertionsIn = (nodes: readonly Node[], language: Language) =>
  linesOf(nodes, language).filter(({ role }) => role === 'assertion');

/** Whether code asserts nothing, and calls nothing that might. */
export const isInert = (nodes: readonly Node[], language: Language): boolean =>
  assertionsIn(nodes, language).length === 0 &&
  nodes.flatMap((node) => within(node)).every((node) => ONLY_PRINTS.test(calleeOf(node) ?? 'print'));

/** Whether an assertion is left that is not swallowed, in a dead branch, or behind a `return` that reports no skip. */
export function canFail(statements: readonly Node[], language: Language): boolean {
  const isDead = (node: Node) => swallows(node, language) || isDeadBranch(node);
  const alive = (node: Node): Node => ({
    ...node,
    children: node.children.flatMap((child) => (isDead(child) ? [] : alive(child))),
  });
  const end = statements.findIndex((statement) => leavesQuietly(statement, language));
  const reached = statements.slice(0, end < 0 ? undefined : end).filter((statement) => !isDead(statement));
  return assertionsIn(reached.map(alive), language).length > 0;
}

function isDeadBranch(node: Node): boolean {
  return /^if_/.test(node.type) && !field(node, 'alternative') && NEVER.test(field(node, 'condition')?.text ?? '');
}

function swallows(node: Node, language: Language): boolean {
  const [head] = parts(node);
  if (node.type === 'with_statement')
    return /suppress\(/.test(head?.text ?? '') && CATCHES_FAILURES.test(head?.text ?? '');
  if (node.type !== 'try_statement') return false;
  return parts(node).some((clause) => {
    if (!/^(?:catch|except)_clause$/.test(clause.type)) return false;
    const [body, caught] = parts(clause).toReversed();
    // JavaScript names only a variable there.
    const isForFailures = !caught || caught.field === 'parameter' || CATCHES_FAILURES.test(caught.text);
    return isForFailures && isInert(parts(body), language) && !body?.text.includes('=');
  });
}

function leavesQuietly(statement: Node, language: Language): boolean {
  const guard = statement.type === 'expression_statement' ? parts(statement)[0] : statement;
  const branch = /^if_/.test(guard?.type ?? '') ? field(guard, 'consequence') : undefined;
  return !!branch && within(branch).some(({ type }) => /^return_/.test(type)) && isInert([branch], language);
}
