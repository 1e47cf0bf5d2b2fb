// Vitest, Jest, Mocha, node:test and AVA, in JavaScript and TypeScript.
import { type Item, type Language, type Skip, skip } from './language.ts';
import { field, isString, type Node, namesIn, parts, shape, unquoted, within } from './syntax.ts';

const TEST = /^[xf]?(it|test|specify)$/;
const SUITE = /^[xf]?(describe|suite|context)$/;
const MODIFIER =
  /^(each|for|only|skip|todo|fixme|fails?|failing|skipIf|runIf|concurrent|sequential|serial|parallel|shuffle|cb|prop)$/;
const ALWAYS_SKIPS = /^(x.*|skip|todo|fixme|fails?|failing)$/;
const RUNNER = /^(node:test|ava|tape?|uvu)$/;

const isFunction = ({ type }: Node) => /^(arrow_function|function_expression|generator_function)$/.test(type);

export const javascript: Language = {
  files: /\.[cm]?[jt]sx?$/,
  // Only a .ts file may hold `<Type>value`, and only it cannot hold JSX.
  grammar: (path) => (/\.[cm]?ts$/.test(path) ? 'typescript' : 'tsx'),
  mask: (code) =>
    code
      .replace(/(?<=<\s*(?:typeof )?)import\((['"])[^'"\n]*\1\)/g, (type) => '_'.repeat(type.length))
      .replace(/(?<=\bexport )type(?= \*)/g, '    '),
  asserts:
    /\.should\b|^t\.(is|not|true|false|truthy|falsy|like|ok|fail|regex|snapshot|same|match)$|^(t\.)?(not)?(deep)?(strict)?(equal|throws|rejects)|^ok$/i,
  skips: /^(t|this|ctx|context|test)\.(skip|todo)$|^(skip|pending)$/,
  outline({ root, comments }) {
    const pragmas = comments.filter(({ text }) => /@(vitest|jest)-environment/.test(text));
    const aliases = aliasesIn(root);
    return [
      ...pragmas.map((pragma): Item => ({ kind: 'set-up', nodes: [pragma] })),
      ...parts(root).flatMap((statement) => itemsOf(statement, aliases)),
    ];
  },
};

/** By a name of the file's own, the runner's function that it stands for. */
type Aliases = Map<string, string>;

function aliasesIn(root: Node): Aliases {
  const aliases: Aliases = new Map();
  for (const statement of parts(root)) {
    for (const { name, original, from } of importsOf(statement) ?? []) {
      if (TEST.test(original) || SUITE.test(original)) aliases.set(name, original);
      else if (RUNNER.test(from) && /^(default|\*)$/.test(original)) aliases.set(name, 'test');
    }
    for (const declarator of parts(statement)) {
      const isExtended = /^\w+\.extend\b/.test(field(declarator, 'value')?.text ?? '');
      const [base = ''] = namesIn(field(declarator, 'value'));
      if (isExtended && TEST.test(aliases.get(base) ?? base))
        aliases.set(field(declarator, 'name')?.text ?? '', 'test');
    }
  }
  return aliases;
}

function required(node: Node | undefined): string | undefined {
  const [source] = parts(field(node, 'arguments'));
  return source && field(node, 'function')?.text === 'require' ? unquoted(source) : undefined;
}

function importsOf(statement: Node): { name: string; original: string; from: string }[] | undefined {
  const [first, ...others] = parts(statement);
  const source = statement.type === 'import_statement' ? field(statement, 'source') : undefined;
  const value = others.length === 0 ? field(first, 'value') : undefined;
  const from = source ? unquoted(source) : value?.text === 'import.meta.vitest' ? 'vitest' : required(value);
  const names = source ? first : field(first, 'name');
  if (from === undefined || !names || names === source) return undefined;
  const isEntry = ({ type }: Node) => /^(import_specifier|pair_pattern|shorthand_prop.*|identifier)$/.test(type);
  return within(names, isEntry)
    .filter(isEntry)
    .map((entry) => ({
      name: namesIn(entry).at(-1) ?? '',
      original: entry.type === 'identifier' ? 'default' : (parts(entry)[0] ?? entry).text,
      from,
    }));
}

function itemsOf(statement: Node, aliases: Aliases): Item[] {
  if (/^(empty_statement|hash_bang_line)$/.test(statement.type)) return [];
  const imports = importsOf(statement);
  if (imports)
    return imports.map(({ name, original, from }) => ({ kind: 'import', name, from: `${from} ${original}` }));

  let call = statement;
  while (/^(expression_statement|await_expression)$/.test(call.type) || /^void\b/.test(call.text)) {
    const [inner] = parts(call);
    if (!inner) break;
    call = inner;
  }
  const item = testOrSuite(call, aliases) ?? aroundTests(statement, aliases);
  if (item) return [item];
  const declared = field(statement, 'declaration') ?? statement;
  if (!declared.type.endsWith('_declaration')) {
    const skips = /^this\.skip\(\)|^before\w*\(function ?\(\) ?\{\s*this\.skip\(\)|^return\b/.test(statement.text);
    return [{ kind: 'set-up', nodes: [statement], skips: skips ? [skip(statement, true)] : [] }];
  }
  const names = [declared, ...parts(declared)].flatMap((node) => namesIn(field(node, 'name')));
  return [{ kind: 'declaration', names, nodes: [statement] }];
}

/** A loop, a branch or a function that holds tests. */
function aroundTests(statement: Node, aliases: Aliases): Item | undefined {
  const isBody = (node: Node) => node.type === 'statement_block' || testOrSuite(node, aliases) !== undefined;
  const bodies = within(statement, isBody).filter(isBody);
  const items = bodies.flatMap(statementsOf).flatMap((inner) => itemsOf(inner, aliases));
  if (!items.some(({ kind }) => kind === 'test' || kind === 'suite')) return undefined;
  const hollow = (node: Node): Node =>
    bodies.includes(node) ? { ...node, text: '', children: [] } : { ...node, children: node.children.map(hollow) };
  const head = { ...hollow(statement), text: statement.text.slice(0, (bodies[0]?.start ?? 0) - statement.start) };
  const skips = statement.type === 'if_statement' ? [skip(head, false)] : [];
  return { kind: 'suite', name: undefined, head: [head], items, skips };
}

const statementsOf = (body: Node) => (body.type === 'statement_block' ? parts(body) : [body]);

/** `test.skip.each(cases)` is the words `test`, `skip` and `each`, with the input `cases`. */
function chainOf(callee: Node | undefined, aliases: Aliases): { words: string[]; inputs: Node[] } | undefined {
  if (callee?.type === 'identifier') return { words: [aliases.get(callee.text) ?? callee.text], inputs: [] };
  if (callee?.type === 'member_expression') {
    const chain = chainOf(field(callee, 'object'), aliases);
    const word = field(callee, 'property')?.text ?? '';
    const isMember = chain?.words.join() === 'test' && (TEST.test(word) || SUITE.test(word));
    if (isMember) return { words: [word], inputs: [] };
    return chain && MODIFIER.test(word) ? { ...chain, words: [...chain.words, word] } : undefined;
  }
  if (callee?.type !== 'call_expression') return undefined;
  if (RUNNER.test(required(callee) ?? '')) return { words: ['test'], inputs: [] };
  const chain = chainOf(field(callee, 'function'), aliases);
  const input = field(callee, 'arguments');
  return (
    chain && input && { ...chain, inputs: [...chain.inputs, ...(input.type === 'arguments' ? parts(input) : [input])] }
  );
}

function testOrSuite(call: Node, aliases: Aliases): Item | undefined {
  if (call.type !== 'call_expression') return undefined;
  const callee = field(call, 'function');
  const chain = chainOf(callee, aliases);
  const [word = ''] = chain?.words ?? [];
  const inputs = parts(field(call, 'arguments'));
  if (!callee || !chain || !inputs[0] || !(TEST.test(word) || SUITE.test(word))) return undefined;

  const title = isFunction(inputs[0]) ? field(inputs[0], 'name') : inputs.shift();
  const name = title && (isString(title) || title.type === 'template_string') ? unquoted(title) : (title?.text ?? '');
  const run = inputs.find(isFunction);
  const body = field(run, 'body');
  const options = inputs.filter(({ type }) => type === 'object').flatMap(parts);
  const option = (key: RegExp) => options.find((entry) => key.test(shape(entry)) && !/: false$/.test(entry.text));

  const skips: Skip[] = [];
  if (chain.words.some((part) => ALWAYS_SKIPS.test(part))) skips.push(skip(callee, true));
  if (chain.words.some((part) => part.endsWith('If'))) skips.push(skip(callee, false));
  const skipOption = option(/^(‹")?(skip|todo|fails)\b/);
  if (skipOption) skips.push(skip(skipOption, /: *(true|['"`])/.test(skipOption.text)));
  const focused = chain.words.includes('only') || word.startsWith('f') || option(/^‹"only"/) !== undefined;

  const others = inputs.filter((input) => input !== run);
  const head = [...chain.inputs, ...others];
  const statements = body ? statementsOf(body) : [];
  if (SUITE.test(word)) {
    return { kind: 'suite', name, head, items: statements.flatMap((inner) => itemsOf(inner, aliases)), skips, focused };
  }
  // With no function at all, a test is only pending.
  if (inputs.length === 0 && skips.length === 0) skips.push(skip(call, true));
  return { kind: 'test', name, nodes: [call], head, statements, skips, focused };
}
