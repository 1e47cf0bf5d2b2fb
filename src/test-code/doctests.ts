// Examples in documentation that a runner tries. The prose around them is free to change.
import { type Cut, type InlineKind, withCuts } from './inline-items.ts';
import { lacking } from './lines.ts';
import { matchTests } from './match.ts';
import type { Test } from './read.ts';
import { shapes } from './syntax.ts';

/** The documentation of one item. */
export interface Doc {
  name: string;
  /** With the items around it. */
  title: string;
  /** One can stand in the place of another only if this is the same. */
  style: string;
  /** Where it is written. Attributes may part it. */
  spans: { start: number; end: number }[];
  tests: Test[];
}

export interface DocReader extends Pick<InlineKind, 'files' | 'marks'> {
  docsIn(path: string, code: string): Promise<Doc[]>;
  /** A documentation that says nothing. */
  blank: string;
  /** An item of its own for a documentation whose item is gone, or has none now. `nth` keeps it apart from others. */
  standIn(source: string, name: string, nth: number): string;
}

export function doctests({ files, marks, docsIn, blank, standIn }: DocReader): InlineKind {
  const testsOf = (docs: readonly Doc[]) => docs.flatMap(({ tests }) => tests);
  return {
    files,
    marks,
    read: async (path, code) => ({ tests: testsOf(await docsIn(path, code)), support: [] }),
    onlyGrew: (before, after) => allGoOn(before.tests, after.tests),
    async graft(path, from, into, others) {
      const [wanted, present] = [await docsIn(path, from), await docsIn(path, into)];
      const matches = matchTests(testsOf(wanted), testsOf(present));
      const free = new Set(present);
      const cuts: Cut[] = [];
      const replace = ({ spans }: Doc, text: string) =>
        cuts.push(...spans.map((span, at) => ({ ...span, text: at === 0 ? text : '' })));
      for (const [nth, doc] of wanted.entries()) {
        if (doc.tests.length === 0) continue;
        const heirs = doc.tests.map((test) => matches.get(test));
        const fitting = [...free].filter(({ style }) => style === doc.style);
        const place =
          fitting.find(({ tests }) => tests.some((test) => heirs.includes(test))) ??
          fitting.find(({ title, tests }) => title === doc.title && tests.length === 0);
        const source = doc.spans.map(({ start, end }) => from.slice(start, end)).join('\n');
        if (!place) cuts.push({ start: into.length, end: into.length, text: standIn(source, doc.name, nth) });
        else if (free.delete(place) && (others === 'must go' || !allGoOn(doc.tests, place.tests)))
          replace(place, source);
      }
      if (others === 'must go') for (const doc of free) if (doc.tests.length > 0) replace(doc, blank);
      return withCuts(into, cuts);
    },
  };
}

/** Whether each old test is there as it was. Examples may follow, since they cannot act on those before them. */
function allGoOn(before: readonly Test[], after: readonly Test[]): boolean {
  const keyOf = ({ title, shape }: Test) => `${title}\n${shape}`;
  const fresh = new Set(lacking(after, before, keyOf));
  return lacking(before, after, keyOf).every((old) => {
    const longer = [...fresh].find(
      ({ title, head, statements }) =>
        title === old.title &&
        statements.every(({ type }) => type === 'expected_output') &&
        shapes([...head, ...statements.slice(0, old.statements.length)]) === old.shape,
    );
    return longer && fresh.delete(longer);
  });
}
