// Takes out of a file what a change made its functions do, and leaves all their names in place.
import { entriesIn, isTestCode } from './rust.ts';
import { field, type Grammar, type Node, namesIn, parse, parts, shape, withoutBomOrCr } from './syntax.ts';
import { languageOf } from './table.ts';

interface Bodies {
  functions: RegExp;
  /** The part of a body that does the work, where that is not all of it. */
  work?(body: Node): Node[];
  /**
   * What takes the place of `code`, which is that work. Where there is a compiler, it stays behind an early return, so
   * that no import or variable falls out of use.
   */
  emptied(code: string, fn: Node): string;
}

/** `block` with `statement` first, or just after the call that a constructor must begin with. */
function beginningWith(statement: string, block: string, fn: Node): string {
  const body = field(fn, 'body');
  const call = parts(body).find(({ text }) => /^(super|this)\s*\(/.test(text));
  const at = body && call ? call.end - body.start : 1;
  return `${block.slice(0, at)}${call && !call.text.endsWith(';') ? ';' : ''} ${statement} ${block.slice(at)}`;
}

const script = (nothing: string): Bodies => ({
  functions: /^((generator_)?function(_declaration|_expression)?|arrow_function|method_definition)$/,
  emptied(code, fn) {
    // A type checker would call what follows `if (true)` unreachable.
    if (field(fn, 'body')?.type !== 'statement_block') return `Number(1) ? ${nothing} : (${code})`;
    const givesNothing = /^(constructor|set )/.test(fn.text);
    return beginningWith(`if (Number(1)) return${givesNothing ? '' : ` ${nothing}`};`, code, fn);
  },
});

/** Undefined for a type that may have no empty value. */
function emptyInRust(type: string): string | undefined {
  const inner = /^(?:\w+::)*Result<\s*(\(\)|[^,<>]+(?:<.*?>)?)\s*[,>]/s.exec(type)?.[1];
  if (inner) return emptyInRust(inner.trim())?.replace(/.+/, 'Ok($&)');
  if (/^[iu](\d+|size)$/.test(type)) return '0';
  const hasDefault =
    /^(\(\)|f32|f64|bool|char|String|PathBuf|&('\w+ )?(str|\[[^;]*\]))$|^(\w+::)*(Option|Vec|VecDeque|(Hash|BTree)(Map|Set))</;
  return hasDefault.test(type) ? 'Default::default()' : undefined;
}

const BODIES: Record<Exclude<Grammar, 'tsx'> | 'javascript', Bodies> = {
  javascript: script('undefined'),
  typescript: script('(undefined as never)'),
  python: {
    functions: /^function_definition$/,
    // A docstring may hold the tests.
    work: (body) => parts(body).filter((statement, at) => at > 0 || statement.children[0]?.type !== 'string'),
    emptied: (code) => (/\byield\b/.test(code) ? 'return; yield' : 'return'),
  },
  go: {
    functions: /^(function|method)_declaration$/,
    emptied(code, fn) {
      const result = field(fn, 'result');
      const results = result?.type === 'parameter_list' ? parts(result) : result ? [result] : [];
      const zeros = results.flatMap((one) => (one.type === 'parameter_declaration' && field(one, 'name') ? [] : one));
      return beginningWith(`if true { return ${zeros.map(({ text }) => `*new(${text})`).join(', ')} };`, code, fn);
    },
  },
  rust: {
    functions: /^function_item$/,
    emptied(code, fn) {
      const value = emptyInRust(field(fn, 'return_type')?.text ?? '()');
      // With no value to give, only a test that never calls it can still pass.
      return beginningWith(`if true { ${value ? `return ${value}` : 'panic!()'}; }`, code, fn);
    },
  },
  java: {
    functions: /^(method|(compact_)?constructor)_declaration$/,
    emptied(code, fn) {
      const type = field(fn, 'type')?.text;
      // A constructor must set its final fields. What it stores is read through methods, but not what it refuses.
      if (type === undefined)
        return /\bthrow\b|\b(require|check|validate)/.test(code)
          ? beginningWith('if (true) throw new Error();', code, fn)
          : code;
      const isNumber = /^(byte|short|int|long|char|float|double)$/.test(type);
      const value = type === 'void' ? '' : type === 'boolean' ? 'false' : isNumber ? '0' : 'null';
      return beginningWith(`if (true) return ${value};`, code, fn);
    },
  },
};

interface Found {
  fn: Node;
  /** Its own, and those of what it is in or is assigned to. */
  names: string[];
  /** Tells the same function in another version of the file. */
  key: string;
  work: Node[];
}

/** Every function that is in no other, and is no test. */
function functionsIn(node: Node, bodies: Bodies, around: string[] = []): Found[] {
  const labels = ['name', 'left', 'key', 'receiver', ...(node.type === 'impl_item' ? ['trait', 'type'] : [])];
  const names = [...around, ...labels.flatMap((label) => field(node, label)?.text.match(/[\w$]+/g) ?? [])];
  const body = field(node, 'body');
  if (body && bodies.functions.test(node.type)) {
    const key = [...names, shape(node, (part) => part === body || part.type === 'modifiers')].join(' ');
    return [{ fn: node, names, key, work: bodies.work?.(body) ?? [body] }];
  }
  if (/^if\s*\(\s*import\.meta\.vitest/.test(node.text)) return [];
  // Of a callback, only the call around it tells which it is.
  if (node.type === 'call_expression')
    names.push(
      ...namesIn(field(node, 'function')),
      shape(node, ({ type }) => bodies.functions.test(type)),
    );
  return entriesIn(node).flatMap((entry) => (isTestCode(entry) ? [] : functionsIn(entry.node, bodies, names)));
}

/**
 * `after` with its new functions emptied, and with the bodies from `before` in those that changed. `added` holds the
 * names around each new function. Undefined if no function is new or changed, or the code cannot be read.
 */
export async function withoutNewBodies(
  path: string,
  before: string | null,
  after: string,
): Promise<{ text: string; added: string[][] } | undefined> {
  const language = languageOf(path);
  if (!language) return undefined;
  const grammar = language.grammar(path);
  const bodies = BODIES[/\.[cm]?jsx?$/.test(path) ? 'javascript' : grammar === 'tsx' ? 'typescript' : grammar];
  const read = async (text: string) => {
    const { root, hasError } = await parse(grammar, text, language.mask);
    const code = withoutBomOrCr(text);
    const found = functionsIn(root, bodies).flatMap(({ work, ...rest }) => {
      const [start, end] = [work[0]?.start, work.at(-1)?.end];
      return start === undefined ? [] : { ...rest, start, end, code: code.slice(start, end) };
    });
    return { code, found, hasError };
  };
  const [old, fresh] = [await read(before ?? ''), await read(after)];
  if (fresh.hasError) return undefined;

  let text = fresh.code;
  const added: string[][] = [];
  for (const { fn, names, key, start, end, code } of fresh.found.toReversed()) {
    const earlier = old.found.filter((other) => other.key === key);
    if (earlier.some((other) => other.code === code)) continue;
    if (earlier.length === 0) added.push(names);
    text = text.slice(0, start) + (earlier[0]?.code ?? bodies.emptied(code, fn)) + text.slice(end);
  }
  return text === fresh.code ? undefined : { text, added };
}
