/** More words than this that differ make another title. */
const MOST_TYPOS = 3;
/** In a shorter word, another letter usually makes another word. */
const LONG_WORD = 5;
/** Scripts in which one character is a word, or nearly. */
const SPELT = /^[^\p{N}+#<>=\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]+$/u;

/**
 * Whether two titles differ only as a typo and its correction do: in case, spaces, punctuation, accents, a doubled word,
 * or a slip in a word. Where that is in doubt they differ, since work that is repeated costs less than work left out.
 */
export function differByTypos(a: string, b: string): boolean {
  if (a === b) return true;
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  if (ours.length > 0 && ours.join('') === theirs.join('')) return true;
  const others = ours.flatMap((word, at) => (word === theirs[at] ? [] : [[word, theirs[at] ?? ''] as const]));
  return (
    ours.length === theirs.length &&
    others.length > 0 &&
    others.length <= MOST_TYPOS &&
    others.every(([one, other]) => isSlip(one, other))
  );
}

function wordsOf(title: string): string[] {
  const plain = title
    .normalize('NFKD')
    .replace(/(?<=\p{sc=Latin})\p{M}+/gu, '')
    .toLowerCase();
  const words = plain.match(/-?\d[\d.,]*\d|-?\d|[\p{L}\p{N}\p{M}]+|!=|[+#<>=]/gu) ?? [];
  return words.filter((word, at) => word !== words[at - 1] || !SPELT.test(word));
}

/** Two letters swapped, or one added, left out or mistyped. Not the first, which tells `get` from `set`. */
function isSlip(a: string, b: string): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  if (!SPELT.test(a + b) || long.length < 3) return false;
  const at = [...long].findIndex((letter, place) => letter !== short[place]);
  if (short.length === long.length) {
    const isSwap = short[at] === long[at + 1] && short[at + 1] === long[at];
    if (isSwap) return short.slice(at + 2) === long.slice(at + 2);
    return at > 0 && long.length >= LONG_WORD && short.slice(at + 1) === long.slice(at + 1);
  }
  // At the end of a short word it tells `http` from `https`.
  const isSuffix = at === short.length && short.length < LONG_WORD && long[at] !== long[at - 1];
  return at > 0 && !isSuffix && short.slice(at) === long.slice(at + 1);
}
