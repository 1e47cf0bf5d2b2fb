// Turns a language's outline into the tests of a file and the code around them, and tells whether a file only grew.
import type { Item, Language, Skip, SuiteItem } from './language.ts';
import { calleeOf, lacking } from './lines.ts';
import { field, isName, type Node, namesIn, parse, parts, shapes, within } from './syntax.ts';
import { languageOf } from './table.ts';

export interface Test {
  path: string;
  language: Language;
  name: string;
  title: string;
  nodes: Node[];
  /** Its parameters, those of the loops and suites around it, and the tables that it runs through. */
  head: Node[];
  statements: Node[];
  /** The same for tests that do the same, whatever their names. */
  shape: string;
  /** Its own, and those of all around it. */
  skips: Skip[];
}

/** Anything in a file that is no test. */
export interface Support {
  kind: Exclude<Item['kind'], 'test'>;
  /** The suites around it. */
  scope: string;
  /** Its scope and its shape. */
  key: string;
  names: string[];
  nodes: Node[];
  text: string;
}

export interface TestFile {
  tests: Test[];
  support: Support[];
}

/** Undefined for an unknown language, and for code that does not parse. */
export async function readTests(path: string, text: string | null): Promise<TestFile | undefined> {
  const language = languageOf(path);
  if (!language) return undefined;
  if (text === null) return { tests: [], support: [] };
  const source = await parse(language.grammar(path), text, language.mask);
  return source.hasError ? undefined : flatten(path, language, language.outline(source));
}

const hasFocus = (item: Item): boolean =>
  (item.kind === 'test' || item.kind === 'suite') &&
  (item.focused === true || (item.kind === 'suite' && item.items.some(hasFocus)));

export function flatten(path: string, language: Language, outline: Item[]): TestFile {
  const file: TestFile = { tests: [], support: [] };
  const isAnyFocused = outline.some(hasFocus);

  const visit = (items: Item[], suites: SuiteItem[], outer: { skips: Skip[]; declared: Map<string, Node[]> }) => {
    const titles = suites.flatMap(({ name }) => name ?? []);
    const scopeOf = (around: SuiteItem[]) => around.map(({ name, head }) => name ?? shapes(head)).join('\n');
    const scope = scopeOf(suites);
    const skips = [...outer.skips, ...items.flatMap((item) => (item.kind === 'set-up' && item.skips) || [])];
    const declared = new Map(outer.declared);
    for (const item of items)
      if (item.kind === 'declaration') for (const name of item.names) declared.set(name, item.nodes);
    const add = (kind: Support['kind'], shape: string, names: string[], nodes: Node[], text?: string) =>
      file.support.push({
        kind,
        scope,
        key: `${scope}\n${shape}`,
        names,
        nodes,
        text: text ?? nodes.map((node) => node.text).join(' '),
      });

    for (const item of items) {
      if (item.kind === 'import') add('import', `${item.name} ${item.from}`, [item.name], [], item.from);
      else if (item.kind === 'declaration') add(item.kind, shapes(item.nodes), item.names, item.nodes);
      else if (item.kind === 'set-up') add(item.kind, shapes(item.nodes), [], item.nodes);
      else if (item.kind === 'suite') {
        add(item.kind, `${item.name} ${shapes(item.head)}`, [], item.head, item.name);
        visit(item.items, [...suites, item], { skips: [...skips, ...item.skips], declared });
      } else {
        const { name, nodes, statements } = item;
        const own = [...suites.flatMap((suite) => suite.head), ...item.head];
        const head = [...tablesOf(own, statements, declared), ...own];
        const all = [...skips, ...item.skips, ...skipsWithin(statements, language)];
        if (isAnyFocused && ![item, ...suites].some(({ focused }) => focused)) {
          all.push({ text: 'another test in its file is marked .only', always: true });
        }
        const title = [...titles, name].join(' > ');
        file.tests.push({
          path,
          language,
          name,
          title,
          nodes,
          head,
          statements,
          shape: shapes([...head, ...statements]),
          skips: all,
        });
      }
    }
  };
  visit(outline, [], { skips: [], declared: new Map() });
  return file;
}

/** The declarations outside a test that its parameters name, or that it loops over. */
function tablesOf(head: Node[], statements: Node[], declared: Map<string, Node[]>): Node[] {
  const looped = statements
    .flatMap((statement) => within(statement))
    .filter(({ type }) => /^(for_(in_)?statement|range_clause|for_expression|enhanced_for_statement)$/.test(type))
    .flatMap((loop) => field(loop, 'right') ?? field(loop, 'value') ?? []);
  const providers = head.flatMap(
    ({ text }) => (text.startsWith('@MethodSource') && text.match(/(?<=")\w+(?=")/g)) || [],
  );
  const local = boundIn(statements);
  const names = [...head.flatMap(namesIn), ...looped.flatMap(namesIn).filter((name) => !local.has(name))];
  const isData = (nodes: Node[]) => !nodes.some(({ type }) => /function|class|method|type|struct|enum/.test(type));
  return [...new Set([...names, ...providers])].flatMap((name) => {
    const nodes = declared.get(name) ?? [];
    return providers.includes(name) || isData(nodes) ? nodes : [];
  });
}

export function skipsWithin(statements: Node[], { skips }: Language): Skip[] {
  const isReturn = (node: Node | undefined) => /^return\b/.test(node?.text ?? '');
  return statements.flatMap((statement, index): Skip[] => {
    const { text } = statement;
    const isLast = statements
      .slice(index + 1)
      .every(({ type }) => /^(function_declaration|expected_output)$/.test(type));
    if (!isLast && (isReturn(statement) || /^if[\s(]*(true|True|1)[\s):{]*return\b/.test(text)))
      return [{ text, always: true }];
    if (!skips || !/skip|todo|pending|xfail|assume|abort/i.test(text)) return [];
    const call = within(statement).find((node) => skips.test(calleeOf(node) ?? ''));
    if (!call) return [];
    const isBare = call === statement || parts(statement).includes(call);
    return [{ text, always: isBare && !/^[\w.]*(importorskip|assume\w+\((?!false))/.test(call.text) }];
  });
}

/** The names that this code declares or assigns, at any depth. */
export function boundIn(nodes: Node[]): Set<string> {
  const binds = (parent: Node, child: Node) =>
    /^(parameters?|pattern|alias)$/.test(child.field ?? '') ||
    (child.field === 'name' && /declarat|_spec$|definition|_item$|for_statement/.test(parent.type)) ||
    (child.field === 'left' &&
      /^(short_var_declaration|assignment|range_clause|for_\w+)$/.test(parent.type) &&
      !/[.[]/.test(child.text));
  return new Set(
    nodes
      .flatMap((node) => within(node))
      .flatMap((parent) => parent.children.filter((child) => binds(parent, child)))
      .flatMap((child) =>
        within(child, ({ type }) => type.includes('type')).filter(
          (node) => node.type !== 'type_identifier' && isName(node),
        ),
      )
      .map(({ text }) => text),
  );
}

/** All that existed is as it was, and nothing that was added can act on it. */
export function onlyGrew(before: TestFile, after: TestFile): boolean {
  const testKey = ({ title, shape, nodes, skips }: Test) =>
    [title, shape, shapes(nodes), ...skips.map(({ always }) => always)].join('\n');
  const byKey = ({ key }: Support) => key;
  if (lacking(before.tests, after.tests, testKey).length > 0) return false;
  if (lacking(before.support, after.support, byKey).length > 0) return false;

  const added = lacking(after.support, before.support, byKey);
  const setUp = ({ support }: TestFile) =>
    support
      .filter((one) => one.kind === 'set-up' && !added.includes(one))
      .map(byKey)
      .join();
  if (setUp(before) !== setUp(after)) return false;

  const scopes = new Set(before.support.map(({ scope }) => scope));
  const reachesOld = (scope: string) =>
    (scope === '' && before.tests.length + before.support.length > 0) ||
    scopes.has(scope) ||
    before.tests.some(({ title }) => title.startsWith(`${scope.replaceAll('\n', ' > ')} > `));
  const near = added.filter(({ scope }) => reachesOld(scope));
  if (near.some(({ kind }) => kind === 'set-up')) return false;

  // A new `expect` or `len` would take the place of the one that the old code means.
  const units = [
    ...before.tests.map(({ head, nodes }) => [...head, ...nodes]),
    ...before.support.map(({ nodes }) => nodes),
  ];
  const used = new Set(
    units.flatMap((nodes) => {
      const bound = boundIn(nodes);
      return nodes.flatMap(namesIn).filter((name) => !bound.has(name));
    }),
  );
  const isTaken = (name: string, scope: string) =>
    /\w\w|[^_]/.test(name) &&
    (used.has(name) || before.support.some((one) => one.scope === scope && one.names.includes(name)));
  return !near.some(({ names, scope }) => names.some((name) => isTaken(name, scope)));
}
