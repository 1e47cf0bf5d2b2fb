// Tests inside product files. They are protected, and the code around them is not.
import { changesTo } from './compare.ts';
import { docstrings, markdownExamples, rustDocs } from './docs.ts';
import { doctests } from './doctests.ts';
import { type InlineKind, rustItems, vitestBlocks } from './inline-items.ts';
import { lacking } from './lines.ts';
import { onlyGrew, type Support, type TestFile } from './read.ts';
import { withoutBomOrCr } from './syntax.ts';

const KINDS: readonly InlineKind[] = [
  rustItems,
  vitestBlocks,
  doctests(rustDocs),
  doctests(docstrings),
  doctests(markdownExamples),
];

const kindsOf = (path: string) => KINDS.filter(({ files }) => files.test(path));

export const mayHaveInlineTests = (path: string): boolean => kindsOf(path).length > 0;

/** A file with tests inside holds one of these texts. */
export const marksOfInlineTests = (path: string): string[] => kindsOf(path).flatMap(({ marks }) => marks);

/** The tests inside a product file, and the code that only they use. */
export async function readInlineTests(path: string, text: string | null): Promise<TestFile> {
  const files = await Promise.all(kindsOf(path).map((kind) => read(kind, path, withoutBomOrCr(text ?? ''))));
  return { tests: files.flatMap(({ tests }) => tests), support: files.flatMap(({ support }) => support) };
}

/**
 * `edited` with the inline tests of `approved` put back, and a text that names the edit to them, whatever else changed.
 * Undefined if it leaves those that existed alone, or only adds tests.
 */
export async function putBackInlineTests(
  path: string,
  approved: string,
  edited: string,
): Promise<{ text: string; edit: string } | undefined> {
  const old = withoutBomOrCr(approved);
  let code = withoutBomOrCr(edited);
  const edits: string[] = [];
  for (const kind of kindsOf(path)) {
    const before = await read(kind, path, old);
    if (before.tests.length + before.support.length === 0) continue;
    const after = await kind.read(path, code, old);
    if ((kind.onlyGrew ?? onlyGrew)(before, after)) continue;
    const restored = await kind.graft(path, old, code, 'may stay');
    if (restored === code) continue;
    code = restored;
    edits.push(describe(before, after));
  }
  return edits.length > 0 ? { text: spelledLike(edited, code), edit: edits.join('\n') } : undefined;
}

/** The code of `approved` with the inline tests of `edited`, and no others. */
export async function withEditedTests(path: string, approved: string, edited: string): Promise<string> {
  let code = withoutBomOrCr(approved);
  for (const kind of kindsOf(path)) code = await kind.graft(path, withoutBomOrCr(edited), code, 'must go');
  return spelledLike(approved, code);
}

async function read(kind: InlineKind, path: string, code: string): Promise<TestFile> {
  return kind.marks.some((mark) => code.includes(mark)) ? kind.read(path, code) : { tests: [], support: [] };
}

function spelledLike(original: string, code: string): string {
  const text = original.includes('\r\n') ? code.replaceAll('\n', '\r\n') : code;
  return original.startsWith('\uFEFF') ? `\uFEFF${text}` : text;
}

function describe(before: TestFile, after: TestFile): string {
  const entry = (heading: string, gone: string[], come: string[]) =>
    [heading, ...gone.map((text) => `- ${text}`), ...come.map((text) => `+ ${text}`)].map((line) =>
      line.replace(/\s*\n\s*/g, ' '),
    );
  const only = (one: TestFile, other: TestFile) =>
    lacking(one.support, other.support, ({ key }: Support) => key).flatMap(({ kind, text }) =>
      kind === 'suite' ? [] : text,
    );
  const tests = changesTo(before.tests, after.tests).flatMap(({ change, title, to, before: gone, now }) =>
    entry(`${change}: ${title}${to ? `, now ${to.name}` : ''}`, gone, now),
  );
  const [gone, come] = [only(before, after), only(after, before)];
  const isAround = gone.length + come.length > 0 || tests.length === 0;
  return [...tests, ...(isAround ? entry('changed: the code around the tests', gone, come) : [])].join('\n');
}
