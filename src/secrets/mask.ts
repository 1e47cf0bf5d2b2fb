export type Mask = (text: string) => string;
export type Setting = readonly [name: string, value: string | undefined];

const MASK = '[redacted]';
/** A shorter value would also hide ordinary words. */
const SHORTEST = 8;
const SECRET_WORD = 'secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret|signing)[_-]?key';
const SECRET_VARIABLE = /(?:SECRET|TOKEN|PASSWORD|PASSWD|_KEY)(?:$|_)/i;
const VALUE = String.raw`(?:"[^"\n]*"|'[^'\n]*'|[^\s"',;&]+)`;

/** Every pattern below needs one of these. Most text has none, and is spared the time that they take to compile. */
const SUSPECT = /[\w-]{20}|key|secret|token|pass[wp]|credential|authorization|cookie|bearer|:\/\/|\s--?u|eyJ/i;

/** Secrets known by their shape. */
const SHAPES = [
  /-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]*-----|$)/g,
  /\b(?:sk-|[sr]k_(?:live|test)_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-|AIza|ya29\.|key_)(?=[\w-]{0,60}[A-Z\d])[\w-]{20,}/g,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b|(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
];

/** Secrets known by what comes before them, which is kept. */
const LABELLED = [
  /(\b(?:authorization|cookie)["']?\s?[:=]\s?["']?)[^\n"']+|(\bbearer )[\w.~+/=-]{16,}/gi,
  /(:\/\/[^\s/:@]*:)[^\s/]+(?=@)|(\/hooks\.slack\.com\/services\/)[\w/]+|(\s(?:-u|--user)[ =]["']?[^\s:]{1,100}:)[^\s"']+/g,
  new RegExp(`((?:${SECRET_WORD}|_key\\b)["']? ?[:=] ?|--[a-z-]{0,30}(?:${SECRET_WORD}) +(?!-))${VALUE}`, 'gi'),
];

/** `text` without what looks like a secret, and cut in the middle to about `length`. */
export function redacted(text: string, length: number): string {
  const half = length / 2;
  const margin = 4 * length;
  // Only the ends of a long text are searched. The word at each cut is dropped, as half a secret has no shape.
  const ends =
    text.length > 2 * margin
      ? [text.slice(0, margin).replace(/\s\S{0,500}$/, ''), text.slice(-margin).replace(/^\S{0,500}\s/, '')]
      : [text];
  const mask = maskOf(secretsIn(Object.entries(process.env)));
  const clean = ends.map(mask).map(withoutLookalikes).join('\n[…]\n');
  return clean.length <= length ? clean : `${clean.slice(0, half)}\n[…]\n${clean.slice(-half)}`;
}

/** The values of the settings that are named like secrets, and the passwords in the URLs of the others. */
export function secretsIn(settings: readonly Setting[]): string[] {
  return settings.flatMap(([name, value = '']) =>
    SECRET_VARIABLE.test(name) ? value : captures(value, /:\/\/[^/:@]*:([^/]+)@/g),
  );
}

/** The first group of each match. */
export const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, group = '']) => group);

/** Hides these values wherever they stand, also as JSON escapes them. */
export function maskOf(secrets: readonly string[]): Mask {
  const longestFirst = secrets
    .filter((secret) => secret.length >= SHORTEST)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
  const values = [...new Set(longestFirst)];
  return (text) => values.reduce((clean, value) => clean.replaceAll(value, MASK), text);
}

/** Hides what only looks like a secret. It can break the syntax around it, so it is for text that people read. */
function withoutLookalikes(text: string): string {
  if (!SUSPECT.test(text)) return text;
  let clean = text;
  for (const shape of SHAPES) clean = clean.replace(shape, MASK);
  for (const labelled of LABELLED) clean = clean.replace(labelled, (_, ...groups) => groups.find(Boolean) + MASK);
  return clean;
}
