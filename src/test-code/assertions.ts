// Whether what a change adds to a file of tests asserts anything about what code does.
import { anyOf } from '../text/text.ts';
import type { FileVersions } from './comments.ts';
import type { Language } from './language.ts';
import { calleeOf, lacking } from './lines.ts';
import { flatten, type TestFile } from './read.ts';
import { field, isName, type Node, parse, parts } from './syntax.ts';
import { languageOf } from './table.ts';

/** `no tests`: none is new or changed. `unknown`: the file cannot be read. */
export type Asserting = 'something' | 'nothing' | 'no tests' | 'unknown';

const ASSERTS = /(^|[._:])(assert|expect)|^should|\.andExpect/i;
/** Fails a test whatever it is given, so what counts is the condition under which it is reached. */
const FAILS = anyOf([
  /^([\w.]+\.)?fail\(|^(?!fmt\.|err)\w+\.(Fail(Now)?|(Error|Fatal)f?(?!\(\)))\(|^(panic|unreachable)!?\(|^(done|reject)\([^)]/,
  /^(process\.|sys\.)?exit\((?!0?\))|^process\.exitCode *=/,
]);
/** What a helper that asserts is usually called. */
const HELPER = /^(self\.|this\.)?_?(check|verify|ensure|must|run_?[tT]est)(?![a-z])|\b(get|find)(All)?By[A-Z]/;
const HELPER_MODULE = /^(\..*|tests?\b.*)?(helper|support|conftest|common|test[-_]?utils?)|^\.\/utils?\b|^tests?\./i;
/** An assertion that only says that something is there. */
const ONLY_EXISTS = anyOf([
  /\.(toBeDefined|not\.toBe(Undefined|Null)|isNotNull)\(\)$|\.to\.(exist|not\.be\.(undefined|null))$/,
  /^[\w.]*(assert(Is)?Not(None|Null)|NotNil|isDefined|exists|isFunction)\(/,
  /\.(toBeTypeOf|to\.be\.an?)\(['"]function['"]\)$|\.toBeInstanceOf\(Function\)$/,
]);
const BARE = /^(?:assert(?:\.ok)?|self\.assertTrue|expect)[( ]([\w$]+)\)?(?:\.toBeTruthy\(\))?$/;
const IS_THERE = /^[^=&|]*(!==?\s*(undefined|null|None)|\bis not None)$|^typeof\b[^(=]*$/;
const IS_MISSING = /^\(?(?!err)[^=&|;]*(===? *(nil|null|undefined)|\bis None)\)?$/;
const LOADS_OR_INSPECTS =
  /^(require(\.resolve)?|import|(importlib\.)?import_module|__import__|callable|hasattr|(inspect\.)?is(function|class|module))$/;
/** The words of the test frameworks and of the languages, which stand for no value of the project's. */
const NO_VALUE = /^(t|self|[aA]ssert\w*|expect|require|Function|Some|None|Ok|undefined)$/;

export async function assertingOf({ path, before, after }: FileVersions): Promise<Asserting> {
  const language = languageOf(path);
  if (!language) return 'unknown';
  const read = async (text: string | null) => {
    const source = await parse(language.grammar(path), text ?? '', language.mask);
    return { ...source, file: flatten(path, language, language.outline(source)) };
  };
  const [old, { root, file, hasError }] = [await read(before), await read(after)];
  if (hasError) return 'unknown';
  const asserts = assertsIn(language, file);
  const running = ({ tests }: TestFile) => tests.filter(({ skips }) => !skips.some(({ always }) => always));
  const changed = lacking(running(file), running(old.file), ({ shape }) => shape);
  if (changed.length > 0)
    return changed.some(({ head, statements }) => asserts([...head, ...statements])) ? 'something' : 'nothing';
  if (file.tests.length > 0) return file.tests.length > old.file.tests.length ? 'nothing' : 'no tests';
  // A plain script, or a helper.
  if (asserts([root])) return 'something';
  return before === null && root.children.length > 0 ? 'nothing' : 'no tests';
}

/** Whether a product file has a new or changed test of its own, or doctest, that expects something. */
export async function assertsInline(file: FileVersions): Promise<boolean> {
  const example = file.path.endsWith('.py')
    ? />>> (?:assert .*|.*[\w)\]]\(.*\n(?:\s*\.\.\..*\n)*[ \t]*(?!>>>|"""|''')\S.*)/g
    : /^\s*\/\/[/!].*\bassert\w*!\((?!true\)).*/gm;
  const examples = (text: string | null) => text?.replaceAll('\r', '').match(example) ?? [];
  if (lacking(examples(file.after), examples(file.before), (text) => text.trim()).length > 0) return true;
  // With no test in it, a product file would be read as a script, and its every `throw` as an assertion.
  return /#\[[\w:]*test|import\.meta\.vitest/.test(file.after ?? '') && (await assertingOf(file)) === 'something';
}

/** `require('node:assert').equal` is `assert.equal`. */
function calledIn(node: Node): string | undefined {
  const callee = calleeOf(node);
  return /^require\(['"](node:)?assert\b/.test(node.text) ? callee?.replace('require()', 'assert') : callee;
}

/** Gives a function that says whether code asserts something, by itself or through the helpers that it calls. */
function assertsIn(language: Language, { support }: TestFile): (nodes: readonly Node[]) => boolean {
  // An import of everything has no name.
  const imports = support.filter(({ kind, names }) => kind === 'import' && names[0]);
  const imported = new Set(imports.flatMap(({ names }) => names));
  const helpers = new Set(imports.flatMap(({ names, text }) => (HELPER_MODULE.test(text) ? names : [])));
  const isAsserting = (callee: string) => ASSERTS.test(callee) || language.asserts.test(callee);

  /** Whether its value depends on what some code does, and not only on that code being there. */
  const observes = (node: Node): boolean => {
    if (isName(node)) return !NO_VALUE.test(node.text);
    if (node.type === 'this' || /^(require|\(await import)\(.*\)\.\w+$/.test(node.text)) return true;
    if (/^(binary|unary)_expression$|^comparison/.test(node.type) && IS_THERE.test(node.text)) return false;
    const callee = calledIn(node);
    if (callee === undefined) return parts(node).some(observes);
    if (LOADS_OR_INSPECTS.test(callee)) return false;
    const isCalled = (part: Node) => isName(part) && part.field !== 'object';
    return !isAsserting(callee) || parts(node).some((part) => !isCalled(part) && observes(part));
  };

  const holdsAssertion = (node: Node, mayFail = true): boolean => {
    const { type, text } = node;
    if (type === 'expected_output' || /^#\[should_panic|^@Test\s*\(.*expected/s.test(text)) return true;
    if (/^(throw|raise)_statement$/.test(type)) return mayFail;
    if (type === 'assert_statement')
      return !imported.has(BARE.exec(text)?.[1] ?? '') && parts(node).slice(0, 1).some(observes);
    const condition = /^if_(statement|expression)$/.test(type) ? field(node, 'condition') : undefined;
    if (condition && (!observes(condition) || IS_MISSING.test(condition.text)))
      return node.children.some((child) => holdsAssertion(child, mayFail && child.field !== 'consequence'));

    const callee = calledIn(node);
    if (callee !== undefined || /^(member|assignment)_expression$/.test(type)) {
      if (FAILS.test(text)) return mayFail;
      if (ONLY_EXISTS.test(text) || imported.has(BARE.exec(text)?.[1] ?? '')) return false;
      if (callee === undefined ? field(node, 'property')?.text === 'should' : isAsserting(callee))
        return observes(node);
    }
    if (callee !== undefined) {
      const [root = ''] = callee.split(/[.:]/);
      // A helper that is given the test can fail it.
      if (parts(field(node, 'arguments'))[0]?.text === 't' || helpers.has(root)) return true;
      if (HELPER.test(callee) && (callee.includes('By') || !imported.has(root))) return true;
    }
    return node.children.some((child) => holdsAssertion(child, mayFail));
  };

  return (nodes) => {
    const reached = new Set(nodes);
    // The set grows as it is walked.
    for (const node of reached) {
      if (holdsAssertion(node)) return true;
      const words = new Set(node.text.match(/[\w$]+/g));
      for (const { kind, names, nodes: declared } of support)
        if (kind === 'declaration' && names.some((name) => words.has(name.replace(/^.*\./, ''))))
          for (const one of declared) reached.add(one);
    }
    return false;
  };
}
