import { resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Failing } from '../engine/results.ts';
import { isInside, portablePath, realPath } from '../files/files.ts';
import { mask } from '../secrets/mask.ts';
import { firstBytes, plainText } from '../text/plain-text.ts';
import { escapeRegExp } from '../text/text.ts';
import type { RanTest } from './list.ts';
import type { Result } from './source.ts';

const MOST_MESSAGES = 30;
const MESSAGE_BYTES = 1000;
const FRAME = /^\s+at /;
const RUNNERS_FRAME =
  /node_modules|node:|<anonymous>\)?$|site-packages|tillgreen:|at (?:app\/\/)?(?:java|jdk|sun|junit|org\.(?:junit|opentest4j|testng|gradle|apache\.maven)|com\.sun|worker\.org)\./;

/** Gives each result its id, and takes out all that depends on where the command ran. */
export function summarise(results: readonly Result[], cwd: string): { ran: RanTest[]; failing: Failing[] } {
  const root = realPath(cwd);
  const spellings = [root, cwd].flatMap((path) => [pathToFileURL(path).href, path, path.replaceAll(sep, '/')]);
  const longestFirst = spellings.sort((a, b) => b.length - a.length).map(escapeRegExp);
  const rootPattern = new RegExp(`(?:${longestFirst.join('|')})(?:([\\\\/])|(?![\\w-]))`, 'g');
  const unrooted = (text: string) => mask(plainText(text)).replace(rootPattern, (_, slash) => (slash ? '' : '.'));
  const relative = (file: string) => {
    const path = resolve(root, file);
    return portablePath(root, isInside(path, root) ? path : realPath(path));
  };

  const ran: RanTest[] = [];
  const failing: Failing[] = [];
  const unique = numbering();
  for (const { status, titles, isIdWhole, name = '', message, ...result } of results) {
    const file = result.file && relative(result.file);
    const parts = [...(file && !isIdWhole ? [file] : []), ...titles.map(unrooted)];
    // Skipped tests are numbered too, so that skipping one does not rename its namesake.
    const id = unique(parts.join(' > ').replaceAll('\n', ' ') || '.');
    if (status === 'passed' || status === 'failed') ran.push({ id, name: unrooted(name), ...(file && { file }) });
    if (status === 'failed' || status === 'broken') failing.push({ id, message });
  }
  // Processes finish in any order.
  failing.sort((a, b) => (a.id < b.id ? -1 : 1));
  return {
    ran,
    failing: failing.map(({ id, message }, at) =>
      message && at < MOST_MESSAGES ? { id, message: shortened(unrooted(message)) } : { id },
    ),
  };
}

function numbering(): (id: string) => string {
  const seen = new Map<string, number>();
  const unique = (id: string): string => {
    const nth = (seen.get(id) ?? 0) + 1;
    seen.set(id, nth);
    return nth === 1 ? id : unique(`${id} (${nth})`);
  };
  return unique;
}

function shortened(message: string): string {
  const lines = message.split('\n').filter((line) => line.trim() && !(FRAME.test(line) && RUNNERS_FRAME.test(line)));
  const text = lines.join('\n').trim();
  const start = firstBytes(text, MESSAGE_BYTES);
  return start.length < text.length ? `${start} […]` : text;
}
