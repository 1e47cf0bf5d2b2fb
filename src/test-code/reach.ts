// Says how far an edit to a file of tests can be seen to reach.
import { calleeOf, lacking } from './lines.ts';
import { boundIn, onlyGrew, readTests, type Support, type Test, type TestFile } from './read.ts';
import { field, type Node, parts, shape, within } from './syntax.ts';

export interface Reach {
  /** The names of the tests in either version. */
  names: string[];
  /** The names that it declared, and now declares otherwise or not at all. */
  redeclared: string[];
  /** All that is no test is still there, as it was. */
  keepsSupport: boolean;
  /** It newly changes set-up, or something that outlives a test. */
  meddles: boolean;
  /** Where it only adds: whether the new tests all come after the old ones. */
  adds?: 'at the end' | 'in between';
  /** For Go: the names of its new tests, if it adds nothing else that does anything while those do not run. */
  addsOnly?: string[];
}

const ASSIGNS = /^(?:augmented_|compound_)?assignment(?:_expr(?:ession)?|_statement)?$/;
const LASTING_CALL =
  /(?:^|[.:])(?:require|import|eval|exec|setattr|delattr|start|reload|assign|defineProperty|setPrototypeOf|spyOn|stub\w*|mock|doMock|method|useFakeTimers|[Cc]hdir|Setenv|set_var|setProperty|setAccessible|[Ww]riteFile\w*|_?[Ee]xit)$/;
/** To import one of these does nothing. */
const GO_LIBRARY =
  /^(?:bufio|bytes|context|errors|fmt|io|maps|math|net|os|path|path\/filepath|reflect|regexp|slices|sort|strconv|strings|sync|testing|time)$/;
/** These undo what they do when their test ends. */
const TIDY = /^(?:monkeypatch|t)\./;

/** Undefined unless both versions can be read, and the later one has tests. */
export async function reachOf(path: string, old: string | null, edited: string): Promise<Reach | undefined> {
  const [before, after] = [await readTests(path, old), await readTests(path, edited)];
  if (!before || !after?.tests.length) return undefined;
  const gone = lacking(before.support, after.support, ({ key }) => key);
  const scopes = new Set(['', ...before.support.map(({ scope }) => scope)]);
  const come = lacking(after.support, before.support, ({ key }) => key).filter(({ scope }) => scopes.has(scope));
  const isAtEnd = before.tests.every(({ title }, at) => after.tests[at]?.title === title);
  const hasGrown = onlyGrew(before, after);
  const isInert =
    hasGrown && path.endsWith('.go') && come.every(({ kind, text }) => kind === 'import' && GO_LIBRARY.test(text));
  return {
    keepsSupport: gone.length === 0,
    names: [...new Set([...before.tests, ...after.tests].map(({ name }) => name))],
    redeclared: gone.flatMap(({ kind, names }) => (kind === 'declaration' ? names : [])),
    meddles:
      [...gone, ...come].some(({ kind }) => kind === 'set-up') ||
      lacking(lastingActs(after), lastingActs(before), (act) => act).length > 0,
    ...(hasGrown && { adds: isAtEnd ? 'at the end' : 'in between' }),
    ...(isInert && { addsOnly: lacking(after.tests, before.tests, ({ name }) => name).map(({ name }) => name) }),
  };
}

function lastingActs({ tests, support }: TestFile): string[] {
  return [...tests, ...support].flatMap(({ nodes }: Test | Support) => {
    const local = new Set([...boundIn(nodes), 'self', 'this', '_']);
    const isForeign = ({ text }: Node) => !local.has(/[\w$]+/.exec(text)?.[0] ?? '');
    const lasts = (node: Node) => {
      const target = ASSIGNS.test(node.type) ? field(node, 'left') : undefined;
      if (target) return (/_list$/.test(target.type) ? parts(target) : [target]).some(isForeign);
      const callee = calleeOf(node) ?? '';
      return node.type === 'global_statement' || (LASTING_CALL.test(callee) && !TIDY.test(callee));
    };
    return nodes.flatMap((node) => within(node).filter(lasts)).map((node) => shape(node));
  });
}
