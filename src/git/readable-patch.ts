import { anyOf } from '../text/text.ts';
import type { Repository } from './repository.ts';

/** Files in the languages whose tests the protection can read. */
export const CODE = /\.(?:[cm]?[jt]sx?|py|go)$/;
/** A program's source, in any usual language. */
export const PROGRAM = anyOf([
  CODE,
  /\.(?:vue|svelte|astro|html|s?css|pyi|rs|java|kts?|scala|groovy|cs|rb|php|pl|swift|[ch](?:pp)?|cc|sql|sh|bash|zsh)$/,
]);
/** Files that people write as text, whatever git takes them for. */
const SOURCE = anyOf(
  [
    PROGRAM,
    /\.(?:bats|ps1|cmd|bat|json[c5]?|ya?ml|toml|ini|cfg|xml|gradle|properties|snap|txt|csv)$/,
    /(?:^|\/)(?:\.[\w-]*(?:rc|ignore)|\.gitattributes|(?:GNU)?makefile|\.?justfile|gradlew|mvnw|tests?|checks?|verify)$/,
  ],
  'i',
);
const BINARY = /\nBinary files ([^\n]+?) and (\/dev\/null|"?b\/[^\n]+) differ\n/;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };
/** Few enough for a command line on Windows. */
export const PATHS_AT_ONCE = 50;

/** Like `repo.patch`, but it also shows a source file that a NUL byte or an attribute makes git take for binary. */
export async function readablePatch(
  repo: Pick<Repository, 'patch'>,
  from: string,
  to: string,
  options: Parameters<Repository['patch']>[2],
): Promise<string> {
  const patch = await repo.patch(from, to, options);
  if (!patch.includes('\nBinary files ')) return patch;
  const files = filesOf(patch).map(({ diff: text }) => ({ text, hidden: hiddenSource(text) }));
  const paths = files.flatMap(({ hidden }) => hidden);
  // They come last, so that a real binary with such a name crowds out nothing else.
  let shown = files.map(({ text, hidden }) => (hidden.length > 0 ? '' : text)).join('');
  for (let at = 0; at < paths.length; at += PATHS_AT_ONCE) {
    const maxBytes = options.maxBytes - Buffer.byteLength(shown);
    if (maxBytes <= 0) break;
    const more = { ...options, paths: paths.slice(at, at + PATHS_AT_ONCE), maxBytes, asText: true };
    shown += (await repo.patch(from, to, more)).replaceAll('\0', '\ufffd');
  }
  return shown;
}

/** A patch, file by file. */
export function filesOf(patch: string): { path: string; diff: string }[] {
  return patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter(Boolean)
    .map((diff) => {
      const header = diff.split('\n', 1)[0] ?? '';
      if (!header.startsWith('diff --git ')) return { path: '', diff };
      const renamed = /^rename to ("?)(.*)/m.exec(diff);
      if (renamed) return { path: pathOf(`${renamed[1]}b/${renamed[2]}`), diff };
      // It has the same name twice, and that may hold anything.
      const names = header.slice('diff --git '.length);
      return { path: pathOf(names.slice((names.length + 1) / 2)), diff };
    });
}

/** The paths in one file's patch, if that is source code and says only that it differs. */
function hiddenSource(patch: string): string[] {
  const paths = (BINARY.exec(patch) ?? []).slice(1).flatMap((name) => (name === '/dev/null' ? [] : pathOf(name)));
  return paths.some((path) => SOURCE.test(path)) ? [...new Set(paths)] : [];
}

/** Git puts `a/` or `b/` in front, and quotes an unusual name as C would. */
export function pathOf(name: string): string {
  if (!name.startsWith('"')) return name.slice(2);
  const bytes = Buffer.from(name.slice(3, -1))
    .toString('latin1')
    .replace(/\\(\d{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
