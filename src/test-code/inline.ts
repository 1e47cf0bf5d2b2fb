// Tests inside product files: Rust's #[cfg(test)] items and #[test] functions.
import { changesTo } from './compare.ts';
import { lacking } from './lines.ts';
import { flatten, onlyGrew, type Support, type TestFile } from './read.ts';
import { type Entry, entriesIn, isTestCode, itemsOf, rust } from './rust.ts';
import { field, type Node, parse, shape, withoutBomOrCr } from './syntax.ts';

export const mayHaveInlineTests = (path: string): boolean => rust.files.test(path);

/**
 * `edited` with the inline tests of `approved` put back, and a text that names the edit to them, whatever else changed.
 * Undefined if it leaves those that existed alone, or only adds tests.
 */
export async function putBackInlineTests(
  path: string,
  approved: string,
  edited: string,
): Promise<{ text: string; edit: string } | undefined> {
  if (!mayHaveInlineTests(path) || !approved.includes('test')) return undefined;
  // Syntax that the grammar does not know, somewhere in the product's code, must not end the protection of its tests.
  const [old, fresh] = [await parse('rust', approved), await parse('rust', edited)];
  const [oldCode, freshCode] = [withoutBomOrCr(approved), withoutBomOrCr(edited)];
  const originals = placesIn(old.root, []).filter(isTestCode);
  if (originals.length === 0) return undefined;
  const sourceOf = (place: Place) => oldCode.slice(startOf(place), place.node.end);

  const places = placesIn(fresh.root, []);
  const isOriginal = (place: Place) => originals.some(({ key }) => key === place.key);
  const isTwin = (place: Place) => places.some((other) => other.key === place.key && isTestCode(other));
  // A module that lost its #[cfg(test)] is still the one to replace, but a #[cfg(not(test))] twin is the product's.
  const candidates = places.filter((place) => isTestCode(place) || (isOriginal(place) && !isTwin(place)));
  const current = candidates.filter((place) => !candidates.some(({ node }) => place.around.includes(node)));
  const [before, after] = [read(path, originals), read(path, current)];
  if (onlyGrew(before, after)) return undefined;
  if (fresh.hasError && originals.every((place) => freshCode.includes(sourceOf(place)))) return undefined;

  const cuts = current.map((place) => ({ key: place.key, start: startOf(place), end: place.node.end, text: '' }));
  for (const original of originals) {
    const cut = cuts.find(({ key, text }) => key === original.key && text === '');
    const parent = places.find(({ key }) => key === keyOf(original.around));
    const end = (field(parent?.node, 'body')?.end ?? freshCode.length + 1) - 1;
    if (cut) cut.text = sourceOf(original);
    else cuts.push({ key: '', start: end, end, text: `\n${sourceOf(original)}\n` });
  }
  let text = freshCode;
  for (const cut of cuts.reverse().sort((a, b) => b.start - a.start)) {
    text = text.slice(0, cut.start) + cut.text + text.slice(cut.end);
  }
  if (edited.includes('\r\n')) text = text.replaceAll('\n', '\r\n');
  return { text: edited.startsWith('\uFEFF') ? `\uFEFF${text}` : text, edit: describe(before, after) };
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
