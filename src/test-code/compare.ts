// Says, test by test, what a commit did to the tests that existed.
import { assertionsIn, canFail, isInert, ONLY_PRINTS } from './disarmed.ts';
import type { Skip } from './language.ts';
import { calleeOf, capped, difference, expectations, type Line, lacking } from './lines.ts';
import { linesIn, matchTests } from './match.ts';
import { onlyGrew, readTests, type Support, type Test, type TestFile } from './read.ts';
import { within } from './syntax.ts';
import { languageOf } from './table.ts';

export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
  /** In place of `readTests`, for a file that is not all tests. */
  read?: ((path: string, text: string | null) => Promise<TestFile>) | undefined;
}

export interface TestChange {
  /** Where it was. */
  path: string;
  /** Its own name, as written. */
  name: string;
  /** With its suites or class, joined by ` > `. */
  title: string;
  change: 'removed' | 'skipped' | 'emptied' | 'changed' | 'moved';
  /** Where it is now, if its file, suite or name differs. */
  to?: { path: string; name: string };
  /** What it expected. For `changed`, only what differs: so nothing, if lines were only added. */
  before: string[];
  now: string[];
  /** For `skipped`: only under a condition, so the test may well still run here. */
  conditional?: true;
}

export interface Comparison {
  /** Tests that existed. New and untouched ones are left out. */
  tests: TestChange[];
  /** Paths in which all that existed is as it was, and only tests, imports and new declarations were added. */
  onlyGrew: string[];
  /** Paths of no known language, or that do not parse. */
  unread: string[];
}

/** `changes` holds all the changed test files of one commit, so that a test can be followed from one to another. */
export async function compareTests(changes: readonly FileChange[]): Promise<Comparison> {
  const comparison: Comparison = { tests: [], onlyGrew: [], unread: [] };
  const old: Test[][] = [];
  const fresh: Test[][] = [];
  const helpers: TestChange[] = [];
  for (const change of changes) {
    const { read = readTests } = change;
    const before = await read(change.path, change.before);
    const after = before && (await read(change.path, change.after));
    if (!before || !after) {
      comparison.unread.push(change.path);
      continue;
    }
    helpers.push(...emptiedHelpers(change.path, before, after));
    old.push(before.tests);
    fresh.push(after.tests);
    if (change.after !== null && onlyGrew(before, after)) comparison.onlyGrew.push(change.path);
  }
  comparison.tests = [...changesTo(old.flat(), fresh.flat()), ...helpers].map((test) => ({
    ...test,
    before: capped(test.before),
    now: capped(test.now),
  }));
  return comparison;
}

export function changesTo(before: readonly Test[], after: readonly Test[]): TestChange[] {
  const matches = matchTests(before, after);
  return before.flatMap((old): TestChange | [] => {
    const { path, name, title } = old;
    const fresh = matches.get(old);
    if (!fresh) return { path, name, title, change: 'removed', before: expectations(linesIn(old)), now: [] };
    const hasMoved = fresh.path !== path || fresh.title !== title;
    const edit = editOf(old, fresh) ?? (hasMoved ? { change: 'moved' as const, before: [], now: [] } : undefined);
    return edit ? { path, name, title, ...(hasMoved && { to: { path: fresh.path, name: fresh.name } }), ...edit } : [];
  });
}

/** What tests assert with, and what now does nothing under the same name: a helper, or a stand-in for an import. */
function emptiedHelpers(path: string, before: TestFile, after: TestFile): TestChange[] {
  const language = languageOf(path);
  if (!language) return [];
  const nameOf = ({ names, text }: Support) => names[0] ?? /^[\w$.]+(?= *=[^=])/.exec(text)?.[0];
  return lacking(after.support, before.support, ({ key }) => key).flatMap((fresh): TestChange | [] => {
    const name = nameOf(fresh);
    const old = before.support.find((one) => nameOf(one) === name && one.scope === fresh.scope);
    if (name === undefined || !old || fresh.nodes.length === 0 || /\breturn +[^\s;}]/.test(fresh.text)) return [];
    const asserted = assertionsIn(old.nodes, language).map(({ text }) => text);
    const isLibrary = old.kind === 'import' && /^(?:assert|expect)/.test(name);
    const isEmpty = (isLibrary || asserted.length > 0) && isInert(fresh.nodes, language);
    return isEmpty ? { path, name, title: name, change: 'emptied', before: asserted, now: [] } : [];
  });
}

function editOf(old: Test, fresh: Test): Pick<TestChange, 'change' | 'before' | 'now' | 'conditional'> | undefined {
  const skips = newSkips(old.skips, fresh.skips);
  if (skips.length > 0) {
    const skipped = { change: 'skipped', before: expectations(linesIn(old)), now: skips } as const;
    return isOff(fresh.skips) ? skipped : { ...skipped, conditional: true };
  }
  if (old.shape === fresh.shape) return undefined;
  const [before, now] = [linesIn(old), linesIn(fresh)];
  if (isEmptied(old, fresh, before, now)) return { change: 'emptied', before: expectations(before), now: [] };
  const differing = difference(before, now);
  // The same lines in the same order, but one has moved into or out of a block.
  if (differing.before.length + differing.now.length === 0) {
    const whole = ({ head, statements }: Test) => [...head, ...statements].map(({ text }) => text);
    const only = (one: Test, other: Test) => lacking(whole(one), whole(other), (text) => text);
    return { change: 'changed', before: only(old, fresh), now: only(fresh, old) };
  }
  return { change: 'changed', ...differing };
}

const isOff = (skips: Skip[]) => skips.some(({ always }) => always);

function newSkips(before: Skip[], after: Skip[]): string[] {
  if (isOff(before) || (!isOff(after) && after.length <= before.length)) return [];
  return lacking(after, before, ({ text, always }) => `${always} ${text}`).map(({ text }) => text);
}

const HELPS = /check|verif|ensure|validat|compare|must|require|equal|match|(^|[._])(run|test)/i;
/** Such as `assert True` and `expect(1).toBe(1)`. */
const ALWAYS_TRUE = /^[\w.!]+[ (]\s*(true|1)(?:,\s*\1)?\)?(?:\.\w+\(\1?\))?;?$/i;

function isEmptied(old: Test, fresh: Test, before: Line[], now: Line[]): boolean {
  const asserts = (lines: Line[]) => lines.some(({ role }) => role === 'assertion');
  if (asserts(now) && canFail(old.statements, old.language) && !canFail(fresh.statements, fresh.language)) return true;
  const isVacuous = (lines: Line[]) => lines.every(({ role, text }) => role !== 'assertion' || ALWAYS_TRUE.test(text));
  if (asserts(now) && isVacuous(now) && !isVacuous(before)) return true;
  const callsOf = ({ statements }: Test) =>
    statements
      .flatMap((statement) => within(statement))
      .map((node) => ({ callee: calleeOf(node) ?? '', text: node.text }))
      .filter(({ callee }) => callee !== '' && !ONLY_PRINTS.test(callee));
  const isHelper = ({ callee, text }: { callee: string; text: string }) =>
    !/^t\.Run$/.test(callee) && (HELPS.test(callee) || /\(\s*t\s*[,)]/.test(text));
  const [called, calls] = [callsOf(old), callsOf(fresh)];
  // A helper may have any name, so whatever the test did not call before may be one.
  const isNew = ({ callee }: { callee: string }) => !called.some((call) => call.callee === callee);
  if (
    asserts(now) ||
    calls.some(isNew) ||
    (fresh.statements.length === 0 && fresh.head.some(({ type }) => type === 'identifier'))
  )
    return false;
  if (calls.length === 0) return asserts(before) || called.length > 0;
  // What an assertion used to look at, such as `validate(x)`, is the product's and no helper.
  const wasAlone = ({ callee }: { callee: string }) =>
    !before.some(({ role, text }) => role === 'assertion' && text.includes(`${callee}(`));
  return (asserts(before) || called.some(isHelper)) && !calls.some((call) => isHelper(call) && wasAlone(call));
}
