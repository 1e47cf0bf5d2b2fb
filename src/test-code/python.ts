// pytest and unittest.
import { type Item, type Language, type Skip, skip } from './language.ts';
import { field, isDocstring, type Node, namesIn, parts } from './syntax.ts';

/** The runner calls or reads these by their names. */
const HOOK = /^(set_?up|tear_?down|async(SetUp|TearDown)|pytest_|pytestmark$|load_tests$|collect_ignore|run$|__)/i;

export const python: Language = {
  files: /\.py$/,
  grammar: () => 'python',
  asserts: /^(pytest\.)?(raises|warns|fail|deprecated_call)$|^self\.fail/,
  skips: /^(pytest\.(skip|xfail|importorskip)|self\.skipTest|(unittest\.)?SkipTest)$/,
  outline: ({ root }) => itemsIn(root),
};

const statementsOf = (block: Node | undefined) => parts(block).filter((node) => !isDocstring(node));

function itemsIn(block: Node | undefined): Item[] {
  const items = statementsOf(block).flatMap(itemsOf);
  // A later definition replaces an earlier one of the same name, which then never runs.
  const nameOf = (item: Item) => (item.kind === 'test' || item.kind === 'suite' ? item.name : undefined);
  const last = new Map(items.map((item) => [item.kind === 'declaration' ? item.names[0] : nameOf(item), item]));
  return items.filter((item) => nameOf(item) === undefined || last.get(nameOf(item)) === item);
}

function skipsOf(mark: Node): Skip[] {
  const word = /^@?[\w.]*?\b(skip\w*|xfail|expectedFailure)\b/.exec(mark.text)?.[1];
  return word ? [skip(mark, /^(skip|xfail|expectedFailure)$/.test(word))] : [];
}

function itemsOf(statement: Node): Item[] {
  if (statement.type === 'pass_statement') return [];
  if (/^import_(from_)?statement$/.test(statement.type) && !statement.text.endsWith('*')) {
    const module = field(statement, 'module_name')?.text ?? '';
    return parts(statement)
      .filter((entry) => entry.field === 'name')
      .map((entry) => ({
        kind: 'import',
        name: (field(entry, 'alias') ?? entry).text,
        from: `${module} ${entry.text}`,
      }));
  }

  const definition = field(statement, 'definition') ?? statement;
  const name = field(definition, 'name')?.text ?? '';
  const marks = parts(statement).filter(({ type }) => type === 'decorator');
  const skips = marks.flatMap(skipsOf);
  const body = field(definition, 'body');
  const isFixture = marks.some(({ text }) => /^@[\w.]*fixture\b/.test(text));
  if (definition.type === 'function_definition' && name.startsWith('test') && !isFixture) {
    return [{ kind: 'test', name, nodes: [statement], head: marks, statements: statementsOf(body), skips }];
  }
  if (definition.type === 'class_definition') {
    const items = itemsIn(body);
    const bases = parts(field(definition, 'superclasses')).filter(({ text }) => text !== 'object');
    // No runner collects such a class. One that is named as a mixin runs through those that inherit from it.
    if (bases.length === 0 && !/^Test|Mixin|Base/.test(name)) skips.push({ text: `class ${name}`, always: false });
    if (items.some(({ kind }) => kind === 'test' || kind === 'suite')) {
      const inherited: Item[] = bases.map((base) => ({ kind: 'set-up', nodes: [base] }));
      return [{ kind: 'suite', name, head: marks, items: [...inherited, ...items], skips }];
    }
  }
  if (statement.type === 'if_statement') {
    const blocks = parts(statement).map((part) => field(part, 'body') ?? field(part, 'consequence') ?? part);
    const items = blocks.filter(({ type }) => type === 'block').flatMap(itemsIn);
    const condition = field(statement, 'condition');
    if (condition && items.some(({ kind }) => kind === 'test' || kind === 'suite')) {
      return [{ kind: 'suite', name: undefined, head: [condition], items, skips: [skip(condition, false)] }];
    }
  }

  const [assignment] = parts(statement).filter(({ type }) => type === 'assignment');
  const target = field(assignment, 'left');
  const names = body && name ? [name] : /^(identifier|pattern_list)$/.test(target?.type ?? '') ? namesIn(target) : [];
  const actsUnasked = names.some((one) => HOOK.test(one)) || marks.some(({ text }) => text.includes('autouse'));
  if (names.length > 0 && !actsUnasked) return [{ kind: 'declaration', names, nodes: [statement] }];
  return [{ kind: 'set-up', nodes: [statement], skips: skipsAround(statement, field(assignment, 'right')) }];
}

/** How a statement skips all the tests of its module or class. */
function skipsAround(statement: Node, value: Node | undefined): Skip[] {
  const { text } = statement;
  if (value && /^pytestmark\b/.test(text)) return [value, ...parts(value)].flatMap(skipsOf);
  if (/^(__test__ *= *False|pytest\.skip\(|raise [\w.]*SkipTest)/.test(text)) return [skip(statement, true)];
  return /\b(pytest\.(importor)?skip|skipTest|SkipTest)\(/.test(text) ? [skip(statement, false)] : [];
}
