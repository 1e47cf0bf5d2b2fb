const K1 = 1.2;
const B = 0.75;
const STOP_WORDS = new Set(
  'a an and are at by for from i in is it me my of on or the this to what with в и из к на о по с для 的 了 和 是 我'.split(
    ' ',
  ),
);

let segmenter: Intl.Segmenter | undefined;

/** The terms of a text in any script: its words, with identifiers split and common endings taken off. */
export function terms(text: string): string[] {
  segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
  const plain = text
    .normalize('NFKC')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase();
  // Piece by piece, because the segmenter's time grows with the square of a text's length.
  const words = (plain.match(/[\p{L}\p{N}\p{M}]{1,200}/gu) ?? []).flatMap((piece) =>
    Array.from(segmenter?.segment(piece) ?? [], ({ segment }) => segment),
  );
  // The dictionary cuts a Chinese word differently by its neighbours. Pairs of characters match either way.
  const pairs = Array.from(plain.matchAll(/(?=(\p{Script=Han}{2}))/gu), ([, pair]) => `+${pair}`);
  return [...words.filter((word) => !STOP_WORDS.has(word)).map(stem), ...pairs];
}

function stem(word: string): string {
  return word
    .replace(/(?<=[a-z]{2})ies$/, 'y')
    .replace(/(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$/, '')
    .replace(/(?<=[а-яё]{3})(?:[аеи]ть|[ая]ми|ого|[ое]в|[ое]м|[ая]х|[аеиоы]й|[ыи]е|ая|ую|[аеиоуыьюя])$/, '');
}

/** Each document's score for the query, given the document's terms. It is 0 where they share none. */
export function bm25(query: string, documents: readonly (readonly string[])[]): number[] {
  // Splitting the query into words first loads ICU's tables, which takes 20 ms.
  if (documents.length === 0) return [];
  const average = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
  const wanted = new Set(terms(query));
  const counted = documents.map((document) => tally(document.filter((term) => wanted.has(term))));
  const holders = tally(counted.flatMap((counts) => [...counts.keys()]));
  return documents.map(({ length }, at) =>
    [...(counted[at] ?? [])].reduce((score, [term, count]) => {
      const held = holders.get(term) ?? 0;
      const rarity = Math.log(1 + (documents.length - held + 0.5) / (held + 0.5));
      return score + (rarity * count * (K1 + 1)) / (count + K1 * (1 - B + (B * length) / average));
    }, 0),
  );
}

/** How often each value occurs. */
export function tally<T>(values: readonly T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** The `limit` items with the highest scores above 0, best first. */
export function best<T>(items: readonly T[], scores: readonly number[], limit: number): (T & { score: number })[] {
  return items
    .map((item, at) => ({ ...item, score: scores[at] ?? 0 }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit);
}
