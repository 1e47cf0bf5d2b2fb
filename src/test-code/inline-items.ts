// Test code that stands among a product file's own: Rust's #[cfg(test)] and #[test], and Vitest's in-source blocks.
import { javascript } from './javascript.ts';
import { flatten, type TestFile } from './read.ts';
import { type Entry, entriesIn, isTestCode, itemsOf, rust } from './rust.ts';
import { field, type Node, parse, parts, shape } from './syntax.ts';

/** One way to write tests inside a product file. The code that it gets has no byte order mark and no CR. */
export interface InlineKind {
  files: RegExp;
  /** Code that holds none of these has no such tests, and is not parsed. */
  marks: string[];
  /** Syntax that the grammar does not know must not hide the tests. An `earlier` version shows where they were. */
  read(path: string, code: string, earlier?: string): Promise<TestFile>;
  /** `into` with the tests of `from`. `others` is about those that only `into` has. */
  graft(path: string, from: string, into: string, others: 'may stay' | 'must go'): Promise<string>;
  /** Where the rule for test files does not fit. */
  onlyGrew?(before: TestFile, after: TestFile): boolean;
}

export interface Cut {
  start: number;
  end: number;
  text: string;
}

export function withCuts(code: string, cuts: readonly Cut[]): string {
  const lastFirst = cuts.toReversed().sort((a, b) => b.start - a.start);
  return lastFirst.reduce((text, cut) => text.slice(0, cut.start) + cut.text + text.slice(cut.end), code);
}

const IN_SOURCE = 'import.meta.vitest';

async function blocksIn(path: string, code: string): Promise<Node> {
  const { root } = await parse(javascript.grammar(path), code, javascript.mask);
  return { ...root, children: parts(root).filter((node) => field(node, 'condition')?.text.includes(IN_SOURCE)) };
}

export const vitestBlocks: InlineKind = {
  files: javascript.files,
  marks: [IN_SOURCE],
  read: async (path, code) =>
    flatten(path, javascript, javascript.outline({ root: await blocksIn(path, code), comments: [], hasError: false })),
  async graft(path, from, into) {
    const wanted = (await blocksIn(path, from)).children.map(({ text }) => text);
    const present = (await blocksIn(path, into)).children;
    const cuts = present.map(({ start, end }, at) => ({ start, end, text: wanted[at] ?? '' }));
    return [withCuts(into, cuts), ...wanted.slice(present.length).map((text) => `${text}\n`)].join('\n');
  },
};

export const rustItems: InlineKind = {
  files: rust.files,
  marks: ['test'],
  async read(path, code, earlier) {
    const placesOf = async (text: string) => placesIn((await parse('rust', text)).root, []);
    const originals = earlier ? (await placesOf(earlier)).filter(isTestCode) : [];
    return read(path, testPlaces(await placesOf(code), originals));
  },
  async graft(_, from, into) {
    const [old, fresh] = [await parse('rust', from), await parse('rust', into)];
    const originals = placesIn(old.root, []).filter(isTestCode);
    const sourceOf = (place: Place) => from.slice(startOf(place), place.node.end);
    if (fresh.hasError && originals.every((place) => into.includes(sourceOf(place)))) return into;

    const places = placesIn(fresh.root, []);
    const current = testPlaces(places, originals);
    const cuts = current.map((place) => ({ key: place.key, start: startOf(place), end: place.node.end, text: '' }));
    for (const original of originals) {
      const cut = cuts.find(({ key, text }) => key === original.key && text === '');
      const parent = places.find(({ key }) => key === keyOf(original.around));
      const end = (field(parent?.node, 'body')?.end ?? into.length + 1) - 1;
      if (cut) cut.text = sourceOf(original);
      else cuts.push({ key: '', start: end, end, text: `\n${sourceOf(original)}\n` });
    }
    return withCuts(into, cuts);
  },
};

/** The test code among `places`, and what stands where the `originals` stood. */
function testPlaces(places: Place[], originals: Place[]): Place[] {
  const isOriginal = (place: Place) => originals.some(({ key }) => key === place.key);
  const isTwin = (place: Place) => places.some((other) => other.key === place.key && isTestCode(other));
  // A module that lost its #[cfg(test)] is still the one to replace, but a #[cfg(not(test))] twin is the product's.
  const candidates = places.filter((place) => isTestCode(place) || (isOriginal(place) && !isTwin(place)));
  return candidates.filter((place) => !candidates.some(({ node }) => place.around.includes(node)));
}

interface Place extends Entry {
  /** The modules and `impl` blocks that it is in. */
  around: Node[];
  /** Tells the same item in another version of the file. */
  key: string;
}

const startOf = ({ attributes, node }: Entry) => (attributes[0] ?? node).start;

const keyOf = (nodes: Node[]) =>
  nodes
    .map((node) => `${node.type} ${field(node, 'name')?.text ?? shape(node, (part) => part.field === 'body')}`)
    .join('\n');

/** Every item, but for those inside test code. */
function placesIn(list: Node | undefined, around: Node[]): Place[] {
  return entriesIn(list).flatMap((entry) => {
    const body = field(entry.node, 'body');
    const path = [...around, entry.node];
    const inside = body?.type === 'declaration_list' && !isTestCode(entry) ? placesIn(body, path) : [];
    return [{ ...entry, around, key: keyOf(path) }, ...inside];
  });
}

function read(path: string, places: Place[]): TestFile {
  const outline = places.flatMap((place) =>
    place.around.reduceRight(
      (items, node) => [
        {
          kind: 'suite' as const,
          name: (field(node, 'name') ?? field(node, 'type'))?.text,
          head: [],
          items,
          skips: [],
        },
      ],
      itemsOf(place),
    ),
  );
  return flatten(path, rust, outline);
}
