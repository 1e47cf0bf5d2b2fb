// #[test] and its kin (#[tokio::test], #[rstest], #[test_case]), in test files and in product files.
import { type Item, type Language, type Skip, skip } from './language.ts';
import { field, type Node, parts, shape } from './syntax.ts';

const TEST = /^#\[(\w+::)*(\w*_test|test|rstest|test_case|test_matrix|quickcheck|proptest)\b/;
const ONLY_IN_TESTS = /^#!?\[cfg\((test|all\(([^()]*,)?\s*test\s*[,)].*)\)\]$/s;
/** These change nothing that a test checks. */
const INERT = /^#!?\[(test\]|cfg\(test\)\]|(allow|warn|expect|doc|rustfmt)\b)/;

export const rust: Language = {
  files: /\.rs$/,
  grammar: () => 'rust',
  asserts: /^(panic|unreachable)$|\.unwrap(_err)?$/,
  outline: ({ root }) => entriesIn(root).flatMap(itemsOf),
};

/** An item with its attributes, which the grammar makes its siblings. */
export interface Entry {
  attributes: Node[];
  node: Node;
}

export function entriesIn(list: Node | undefined): Entry[] {
  const entries: Entry[] = [];
  let attributes: Node[] = [];
  for (const node of parts(list)) {
    if (node.type === 'attribute_item') attributes.push(node);
    else {
      entries.push({ attributes, node });
      attributes = [];
    }
  }
  return entries;
}

export const isTestCode = ({ attributes, node }: Entry) =>
  attributes.some(({ text }) => TEST.test(text) || ONLY_IN_TESTS.test(text)) ||
  parts(field(node, 'body')).some(({ type, text }) => type === 'inner_attribute_item' && ONLY_IN_TESTS.test(text));

function skipsOf(attribute: Node): Skip[] {
  if (INERT.test(attribute.text)) return [];
  if (/^#\[ignore\b/.test(attribute.text)) return [skip(attribute, true)];
  return /^#!?\[(cfg\(|cfg_attr\(.*\bignore\b)/s.test(attribute.text) ? [skip(attribute, false)] : [];
}

export function itemsOf({ attributes, node }: Entry): Item[] {
  const head = attributes.filter(({ text }) => !INERT.test(text));
  const skips = attributes.flatMap(skipsOf);
  const name = field(node, 'name')?.text;
  const body = field(node, 'body');
  if (node.type === 'use_declaration')
    return importsOf(field(node, 'argument'), head.map((one) => shape(one)).join(''));
  if (name && node.type === 'function_item' && attributes.some(({ text }) => TEST.test(text))) {
    return [{ kind: 'test', name, nodes: [node], head, statements: parts(body), skips }];
  }
  if (node.type === 'mod_item' && body) {
    return [{ kind: 'suite', name, head, items: entriesIn(body).flatMap(itemsOf), skips }];
  }
  if (node.type === 'empty_statement' || INERT.test(node.text)) return [];
  const nodes = [...head, node];
  if (name || node.type === 'impl_item') return [{ kind: 'declaration', names: name ? [name] : [], nodes }];

  // Many projects make each test with a macro of their own, whose first input is the test's name.
  const call = node.type === 'expression_statement' ? parts(node)[0] : node;
  const inputs = call?.type === 'macro_invocation' ? parts(call).at(-1) : undefined;
  const [, first, comma] = inputs?.children ?? [];
  const makesTest = /^\w*(test|case|check)\w*!/.test(call?.text ?? '');
  if (call && inputs && makesTest && first?.type === 'identifier' && comma?.type === ',') {
    const unnamed = { ...inputs, children: inputs.children.filter((child) => child !== first) };
    const statement = { ...call, children: call.children.map((child) => (child === inputs ? unnamed : child)) };
    return [{ kind: 'test', name: first.text, nodes, head, statements: [statement], skips }];
  }
  return [{ kind: 'set-up', nodes, skips: skipsOf(node) }];
}

function importsOf(tree: Node | undefined, prefix: string): Item[] {
  if (!tree) return [];
  if (tree.type === 'use_list') return parts(tree).flatMap((branch) => importsOf(branch, prefix));
  if (tree.type === 'scoped_use_list') return importsOf(field(tree, 'list'), `${prefix}${field(tree, 'path')?.text}::`);
  const from = (prefix + tree.text).replace(/::self$/, '');
  return [{ kind: 'import', name: /\w*$/.exec(from)?.[0] ?? '', from }];
}
