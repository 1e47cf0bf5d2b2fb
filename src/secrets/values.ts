// Secrets that are known by the variable, or the line of a file, that holds them.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { listIfThere, quietly } from '../files/files.ts';
import { captures, keysIn, looksRandom, passwordsIn } from './shapes.ts';

export type Setting = readonly [name: string, value: string | undefined];

const MOST_FILE_BYTES = 1 << 20;

/** The end of a name whose value is a secret, however plain it looks. */
const SECRET_NAME =
  /(?:secret|token|passw(?:or)?d|passphrase|_pass|_pwd|credentials?|(?:api|access|private|secret|signing|encryption|master|license)_?key)(?:_\d+)?$/;
/** A word in a name whose value is one if it is no plain word. */
const TELLING_WORD =
  /(?:^|_)(?:secrets?|token|passw(?:or)?d|pass|credentials?|(?:api)?keys?|auth|salt|pat|cookie)(?:_|$)/;
const HARMLESS_NAME =
  /(?:^|_)(?:public|publishable)_|_(?:file|path|dir|sock|id|name|user|host|domain|header|type|algorithm|version|sha|hash)$|^(?:tillgreen|git_config|npm_package)_/;
/** Settings, and the passwords of databases on a developer's own machine. */
const PLAIN_VALUE =
  /^(?:localhost|undefined|disabled|required|optional|development|production|password|postgres(?:ql)?|change[_-]?(?:me|this|it)|placeholder|(?:your|my|test|dev|dummy|example)[_-][a-z_-]+|x+|\*+|<.*>|\$\{?[A-Z_]+\}?|[\d.]+:?\d*)$/i;

/** The values whose name or form marks them as secrets. One of several lines is given line by line. */
export function secretsAmong(settings: readonly Setting[]): string[] {
  return settings.flatMap(([given, value = '']) => {
    const name = given.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, '_').toLowerCase();
    const lines = value.split('\n').flatMap((line) => (line.startsWith('-----') ? [] : line.trim()));
    if (HARMLESS_NAME.test(name)) return passwordsIn(value).filter(isTelling);
    const inUrls = [
      ...passwordsIn(value),
      ...captures(value, /[?&;](?:\w*(?:token|key|secret|sig|password))=([^&;\s]+)/gi),
    ];
    const parts = [
      ...inUrls,
      ...inUrls.map((part) => quietly(() => decodeURIComponent(part)) ?? part),
      ...keysIn(value),
    ];
    const marked = lines.filter((line) => isMarked(name, line, lines.length > 1));
    const withName = marked.flatMap((line) => (isShortWord(line) ? `${given}=${line}` : line));
    return [...withName, ...parts].filter(isTelling);
  });
}

/** A shorter or plainer value would also hide ordinary words. */
export const isTelling = (value: string): boolean =>
  value.length >= (/\d/.test(value) && /\D/.test(value) ? 6 : 8) && !PLAIN_VALUE.test(value);

/** It is known only beside its name. */
const isShortWord = (value: string) =>
  /^(?!(?:true|false|none|null|root|test|user|admin|secret)$)[a-z]{4,7}$/i.test(value) && !PLAIN_VALUE.test(value);

/** Base64 may begin with a slash too, and a temporary folder's name is random. */
function isPath(value: string): boolean {
  const start = /^(?:[~.]*\/|[A-Z]:\\)[^/\\]*/.exec(value)?.[0];
  return start !== undefined && (value.includes('.') || !looksRandom(value) || (start.length > 1 && existsSync(start)));
}

function isMarked(name: string, value: string, isOneOfSeveral: boolean): boolean {
  if (isPath(value) || (isOneOfSeveral && !looksRandom(value))) return false;
  if (/^\w+:\/\//.test(value)) return /webhook|sentry_dsn/.test(name) && !/\/\/(?:localhost|127\.)/.test(value);
  if (SECRET_NAME.test(name)) return true;
  if (TELLING_WORD.test(name))
    return value.length >= 12 && !/\s/.test(value) && (looksRandom(value) || /\d{3}/.test(value));
  return /^(?=.*[a-z])(?=.*[A-Z])[\w+/=-]{20,}$/.test(value) && looksRandom(value);
}

const SETTING = /([\w.-]{1,100})["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"'{[][^\r\n]*))/g;

/** The secrets in a file of settings: an environment file, JSON, YAML, TOML or INI, or a key on its own. */
export function secretsInText(text: string): string[] {
  const settings = [...text.matchAll(SETTING)].map(
    ([, name = '', double, single, bare]): Setting => [
      name,
      double?.replaceAll('\\n', '\n').replace(/\\(["\\/$])/g, '$1') ?? single ?? bare?.replace(/\s+#.*|,\s*$/, ''),
    ],
  );
  const alone = captures(text, /^[ \t]*([\w+/-]{20,}=*)[ \t]*\r?$/gm).filter(looksRandom);
  return [...secretsAmong(settings), ...alone, ...keysIn(text)];
}

/** None for a folder, a file too large to be settings, or one that is not text. */
export function secretsInFile(file: string): string[] {
  const stats = quietly(() => statSync(file));
  const bytes = stats?.isFile() && stats.size <= MOST_FILE_BYTES ? quietly(() => readFileSync(file)) : undefined;
  // PowerShell writes UTF-16.
  const text = bytes?.toString(bytes[0] === 0xff ? 'utf16le' : 'utf8') ?? '';
  return text.includes('\0') ? [] : secretsInText(text);
}

const ENV_NAME = /^\.env(?:$|[._~-])|\.env(?:\.(?:bak|backup|old|orig|local|save))?$/;
const EXAMPLE_NAME = /(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)s?(?:$|[._-])/;

/** `.env`, `.env.local`, `prod.env` and their like, but no example of one, and no code that reads one. */
export function isEnvFile(path: string): boolean {
  const name = basename(path).toLowerCase();
  if (!name.includes('.env')) return name === '.dev.vars';
  return ENV_NAME.test(name) && !EXAMPLE_NAME.test(name) && !/\.(?:[cm]?[jt]s|py|md)$/.test(path);
}

export const envFilesIn = (folder: string): string[] => listIfThere(folder).filter(isEnvFile);
