import { digestOf } from '../../../files/files.ts';
import { oneLine, shorten } from '../../../text/text.ts';

/** In characters. At four bytes each, this leaves room in an id for two hashes and a count. */
const maxSlug = 44;
const maxTitle = 200;

/** One short line, without bold marks or comments. */
export function titleOf(text: string): string {
  const plain = text
    .slice(0, 10 * maxTitle)
    .replace(/<!--[^<]*?-->/g, '')
    .replace(/(`[^`]*`)|(?<![\w/*])\*\*(?![\s/])((?:[^*]|\*(?!\*))+)\*\*/g, '$1$2');
  return shorten(oneLine(plain), maxTitle);
}

/** The words alone, so that emphasis, emoji and punctuation can change freely. */
export function wordsOf(text: string): string {
  const words = text.slice(0, 2000).normalize('NFKC').toLowerCase();
  return (words.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? []).join('-');
}

const hashOf = (text: string) => digestOf(text, 6);

function slugOf(text: string): string {
  const words = wordsOf(text);
  if (words === '') return `task-${hashOf(text)}`;
  if (words.length <= maxSlug) return words;
  const cut = words.slice(0, maxSlug + 1).replace(/-[^-]*$|.$/, '');
  return `${cut.replace(/[\ud800-\udbff]$/, '')}-${hashOf(words)}`;
}

interface Named {
  /** The plan's own name for it. */
  key?: string | undefined;
  title: string;
  headings?: string[];
}

/**
 * Gives each an id. Where several want the same one, none gets it: otherwise removing the first would hand its id, and
 * with it the record that it is done, to the second.
 */
export function withIds<Item extends Named>(items: Item[]): (Item & { id: string })[] {
  const wanted = items.map(({ key, title }) =>
    key && Buffer.byteLength(key) <= 180 && /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.-]*$/u.test(key)
      ? key
      : slugOf(key || title),
  );
  const claims = new Map<string, number>();
  const claim = (id: string) => {
    const count = (claims.get(id.toLowerCase()) ?? 0) + 1;
    claims.set(id.toLowerCase(), count);
    return count;
  };
  for (const id of wanted) claim(id);
  return items.map((item, index) => {
    const id = wanted[index] ?? '';
    if (claims.get(id.toLowerCase()) === 1) return { ...item, id };
    const placed = `${id}-${hashOf([...(item.headings ?? []).map(wordsOf), item.title].join('\n'))}`;
    let unique = placed;
    for (let count = claim(placed); count > 1; count = claim(unique) > 1 ? claim(placed) : 1) {
      unique = `${placed}-${count}`;
    }
    return { ...item, id: unique };
  });
}
