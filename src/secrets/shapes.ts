// Secrets that are known by their shape alone.

/** How keys begin. With a long random word after it, that is proof enough. */
const PREFIX = String.raw`sk-|[sr]k_(?:live|test)_|whsec_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-|AIza|ya29\.|key_`;
/** How the other keys that the scanner knows begin. */
const SCANNERS_PREFIX = String.raw`gsk_|lin_api_|ntn_|SG\.|shp(?:at|ca|pa|ss)_|gl(?:c|sa)_|ops_|hv[bsr]\.|vc[aikpr]_|dapi|dckr_pat_|figd_|xapp-`;
/** The start of a word, also after a line end that JSON has spelt out. */
const START = String.raw`(?<!(?<!\\)\w)`;

/** Every shape holds one of these. Most text has none, and is looked at no further. */
const HINT = new RegExp(
  String.raw`(?:${PREFIX}|${SCANNERS_PREFIX}|eyJ)[\w.+/-]{16}|A[KS]IA|PRIVATE KEY|://[^\s/:@]{0,100}:[^\s/]{8,200}@|hooks\.slack|_authToken=|(?:ACCESS|[Aa]ccess)_?(?:KEY|[Kk]ey)`,
);
const PREFIXED = new RegExp(String.raw`${START}(?:${PREFIX})([\w-]{20,})`, 'g');
const CERTAIN = new RegExp(String.raw`${START}(?:A[KS]IA[A-Z\d]{16}\b|(?<!-)eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`, 'g');
const SUSPECT = new RegExp(
  String.raw`${START}(?:${PREFIX}|${SCANNERS_PREFIX})[\w.+/=-]{20,}|https://hooks\.slack\.com/[\w/]+|_authToken=[\w+/=-]{20,}|(?:SECRET|[Ss]ecret)_?(?:ACCESS|[Aa]ccess)_?(?:KEY|[Kk]ey)["']? ?(?:=>|[:=]) ?["']?[\w+/=]{40}`,
  'g',
);
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:(?!-----)[\s\S]){0,16000})/g;
const PASSWORD_IN_URL = /:\/\/[^\s/:@]{0,100}:([^\s/]{1,200})@/g;

export const hasHint = (text: string): boolean => HINT.test(text);

/** The keys in `text` that need no scanner to be told from ordinary words. */
export function keysIn(text: string): string[] {
  return [
    ...[...text.matchAll(PREFIXED)].flatMap(([key, rest = '']) => (looksRandom(rest) ? key : [])),
    ...(text.match(CERTAIN) ?? []),
    // Line by line, since a diff or a test runner puts something of its own before each.
    ...captures(text, PRIVATE_KEY).flatMap((body) =>
      captures(body, /(?:\\[nr])*([A-Za-z\d+/]{16,}=*)/g).filter(looksRandom),
    ),
    ...passwordsIn(text).filter((password) => password.length >= 12 && looksRandom(password)),
  ];
}

/** The words that the scanner may know for keys. */
export const suspectsIn = (text: string): string[] => text.match(SUSPECT) ?? [];

/** The passwords in URLs, unless a variable stands in their place. */
export const passwordsIn = (text: string): string[] =>
  captures(text, PASSWORD_IN_URL).filter((password) => !/^[$%<[]|[{}]/.test(password));

/** Whether it changes between small letters, capitals and digits more often than names and words do. */
export function looksRandom(word: string): boolean {
  const changes = word.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return changes >= Math.min(word.length, 200) / 4.5;
}

/** The first group of each match. */
export const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, group = '']) => group);
