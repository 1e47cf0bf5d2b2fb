// Hiding values in text. The hook loads this, so it brings no scanner along.

import { escapeRegExp } from '../text/text.ts';
import { hasHint, keysIn, suspectsIn } from './shapes.ts';
import { envFilesIn, secretsAmong, secretsInFile } from './values.ts';

export const MASK = '[redacted]';

/** How programs print a value: as it is, and inside JSON, a URL or base64. */
export function spellingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  // The last characters of base64 depend on what follows the value.
  const base64 = bytes.toString('base64').slice(0, Math.floor((bytes.length * 4) / 3));
  return [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(bytes.toString()), base64];
}

/** Matches any of `texts`, and of two that begin alike the longer. */
export function patternOf(texts: readonly string[]): RegExp {
  const longestFirst = [...new Set(texts)].sort((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map(escapeRegExp).join('|') || '(?!)', 'g');
}

export const hide = (text: string, secrets: readonly string[]): string =>
  secrets.length > 0 ? text.replace(patternOf(secrets), MASK) : text;

const SECRET_WORD = 'secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret|signing)[_-]?key';
const VALUE = String.raw`(?:"[^"\n]*"|'[^'\n]*'|[^\s"',;&]+)`;
/** Every label holds one of these. Most text has none, and is spared the time that the patterns take to compile. */
const LABEL_HINT = /key|secret|token|pass[wp]|credential|authorization|cookie|bearer|:\/\/|\s--?u/i;
/** What may be a secret by what comes before it, which is kept. */
const LABELLED = [
  /(\b(?:authorization|cookie)["']?\s?[:=]\s?["']?)[^\n"']+|(\bbearer )[\w.~+/=-]{16,}/gi,
  /(:\/\/[^\s/:@]*:)[^\s/]+(?=@)|(\s(?:-u|--user)[ =]["']?[^\s:]{1,100}:)[^\s"']+/g,
  new RegExp(`((?:${SECRET_WORD}|_key\\b)["']? ?[:=] ?|--[a-z-]{0,30}(?:${SECRET_WORD}) +(?!-))${VALUE}`, 'gi'),
];

/**
 * `text` for a record that only people read, cut in the middle to about `length`. It also hides what merely might be a
 * secret, so it asks neither the scanner nor git. `root` is the project whose environment files count.
 */
export function redacted(text: string, length: number, root?: string): string {
  const half = length / 2;
  const margin = 4 * length;
  // Only the ends of a long text are searched. The word at each cut is dropped, as half a secret has no shape.
  const ends =
    text.length > 2 * margin
      ? [text.slice(0, margin).replace(/\s\S{0,500}$/, ''), text.slice(-margin).replace(/^\S{0,500}\s/, '')]
      : [text];
  const inFiles = root === undefined ? [] : envFilesIn(root).flatMap(secretsInFile);
  const variables = Object.entries(process.env).filter(([, value = '']) => ends.some((end) => sharesText(end, value)));
  const values = [...secretsAmong(variables), ...inFiles].flatMap(spellingsOf);
  const clean = ends.map((end) => withoutLookalikes(end, values)).join('\n[…]\n');
  return clean.length <= length ? clean : `${clean.slice(0, half)}\n[…]\n${clean.slice(-half)}`;
}

/** No secret is shorter. */
const PART = 6;

/** Whether `text` holds a part of `value`. The hook is spared the patterns for the many variables of which it holds none. */
function sharesText(text: string, value: string): boolean {
  for (let at = 0; at + PART <= value.length; at++) if (text.includes(value.slice(at, at + PART))) return true;
  return (
    value.length >= PART &&
    /[%\\]|[\w+/]{8}/.test(text) &&
    spellingsOf(value).some((spelling) => text.includes(spelling))
  );
}

function withoutLookalikes(text: string, values: readonly string[]): string {
  const keys = hasHint(text) ? [...keysIn(text), ...suspectsIn(text).filter((word) => /\d|[a-z][A-Z]/.test(word))] : [];
  let clean = hide(text, [...values.filter((value) => text.includes(value)), ...keys]);
  if (!LABEL_HINT.test(text)) return clean;
  for (const labelled of LABELLED) clean = clean.replace(labelled, (_, ...groups) => groups.find(Boolean) + MASK);
  return clean;
}
