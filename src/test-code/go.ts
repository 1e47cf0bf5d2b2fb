// Go's testing package, and the methods of testify's suites. Subtests count as part of their test.
import { type Item, type Language, skip } from './language.ts';
import { field, type Node, namesIn, parts, unquoted, within } from './syntax.ts';

const TEST = /^(Test|Example|Fuzz)(?!\p{Ll}|Main$)/u;
const HOOK = /^(init|TestMain|_|(Setup|TearDown|Before|After)(Sub)?(Test|Suite))$/;

export const go: Language = {
  files: /\.go$/,
  grammar: () => 'go',
  asserts: /^(?!fmt\.|errors\.|err\w*\.)\w+\.(Errorf?|Fatalf?|Fail|FailNow)$|^require\.|^panic$/,
  skips: /^\w+(\.T\(\))?\.Skip(f|Now)?$/,
  outline: ({ root, comments }) => [
    ...comments
      .filter(({ text }) => /^\/\/go:(build|embed|debug)/.test(text))
      .map((node): Item => {
        // Asking for a release of Go, as `go1.21` does, says what the file needs in order to compile.
        const skips = /^\/\/go:build (?!go1\.\d+$)/.test(node.text) ? [skip(node, /\bignore$/.test(node.text))] : [];
        return { kind: 'set-up', nodes: [node], skips };
      }),
    ...parts(root).flatMap((node) => itemsOf(node, comments)),
  ],
};

function itemsOf(node: Node, comments: Node[]): Item[] {
  const specs = (kind: RegExp) => within(node, ({ type }) => kind.test(type)).filter(({ type }) => kind.test(type));
  if (node.type === 'import_declaration') {
    return specs(/^import_spec$/).map((spec) => {
      const from = unquoted(field(spec, 'path') ?? spec);
      const name = field(spec, 'name')?.text ?? from.replace(/^.*\//, '');
      return name === '.' ? { kind: 'set-up', nodes: [spec] } : { kind: 'import', name, from };
    });
  }
  if (
    /^(var|type)_declaration$/.test(node.type) ||
    (node.type === 'const_declaration' && !/\biota\b/.test(node.text))
  ) {
    return specs(/_spec$|^type_alias$/).map((spec) => {
      const names = spec.children.filter((child) => child.field === 'name').flatMap(namesIn);
      return names.includes('_') && !field(spec, 'type')
        ? { kind: 'set-up', nodes: [spec] }
        : { kind: 'declaration', names: names.filter((name) => name !== '_'), nodes: [spec] };
    });
  }
  if (node.type === 'const_declaration') {
    return [{ kind: 'declaration', names: parts(node).flatMap((spec) => namesIn(field(spec, 'name'))), nodes: [node] }];
  }

  const name = field(node, 'name')?.text;
  if (name === undefined || HOOK.test(name)) return [{ kind: 'set-up', nodes: [node] }];
  if (!TEST.test(name)) {
    const receiver = namesIn(field(node, 'receiver')).at(-1);
    return [{ kind: 'declaration', names: [receiver ? `${receiver}.${name}` : name], nodes: [node] }];
  }
  const statements = [...parts(field(node, 'body')), ...(name.startsWith('Example') ? output(node, comments) : [])];
  return [{ kind: 'test', name, nodes: [node], head: [], statements, skips: [] }];
}

/** An example's expectation is its last comment. */
function output({ start, end }: Node, comments: Node[]): Node[] {
  const inside = comments.filter((comment) => comment.start > start && comment.end < end);
  const first = inside.findLastIndex(({ text }) => /^\/[/*]\s*(unordered )?output:/i.test(text));
  if (first < 0) return [];
  return inside
    .slice(first)
    .map((comment) => ({ ...comment, type: 'expected_output', text: comment.text.replace(/^\/\/ ?/, '// ') }));
}
