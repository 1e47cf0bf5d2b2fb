import { readFileSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { Refusal } from '../errors.ts';

export const maxPlanBytes = 16 * 1024 * 1024;
/** Each line costs memory of its own, here and in every parser. */
const maxLines = 1_000_000;

/** A file's name as the user would type it from the current folder. */
export const typedName = (file: string): string => relative(process.cwd(), file) || '.';

/** A user's text file, without its BOM and with `\n` line ends. */
export const readText = (file: string): string => readRawText(file).replace(/\r\n?/g, '\n');

/** The same, with the line ends that it has. */
export function readRawText(file: string): string {
  const text = decodeText(readBytes(file), typedName(file));
  if (pastCount(text, /\r\n?|\n/g, maxLines) !== undefined) {
    throw new Refusal(`${typedName(file)} is over the limit of a million lines.`, 'Split it up.');
  }
  return text;
}

/** Where a global pattern matches for the first time after `limit` matches, if it does. */
export function pastCount(text: string, pattern: RegExp, limit: number): number | undefined {
  const search = new RegExp(pattern);
  for (let count = 0; search.test(text); count++) if (count === limit) return search.lastIndex - 1;
  return undefined;
}

/** Another encoding is never guessed: a wrong guess would change the text that a condition looks for. */
export function decodeText(bytes: Buffer, name: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const damaged = new TextDecoder(encoding).decode(bytes);
    const before = damaged.slice(0, damaged.indexOf('\ufffd'));
    const line = before.split('\n', maxLines).length;
    throw new Refusal(`${name}:${line} is not valid ${encoding.toUpperCase()}.`, 'Save the file as UTF-8.');
  }
}

/** Text in the encoding of `original`, with a BOM if that has one. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = encodingOf(original);
  const hasBom = new TextDecoder(encoding, { ignoreBOM: true }).decode(original.subarray(0, 4)).startsWith('\ufeff');
  const bytes = Buffer.from(hasBom ? `\ufeff${text}` : text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

function readBytes(file: string): Buffer {
  const name = typedName(file);
  try {
    const stats = statSync(file);
    if (stats.isDirectory()) throw new Refusal(`${name} is a folder.`, 'Name a file in it, such as goal.yaml.');
    if (!stats.isFile()) throw new Refusal(`${name} is not a regular file.`, 'Save the text to a file, and name that.');
    if (stats.size > maxPlanBytes) throw new Refusal(`${name} is over the limit of 16 MB.`, 'Split it up.');
    return readFileSync(file);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') {
      throw new Refusal(`${name} does not exist.`, `Check the path; it is read from ${process.cwd()}.`);
    }
    throw new Refusal(`${name} cannot be read: ${message}`, 'Check the path and its permissions.');
  }
}

/** Without a BOM, UTF-16 shows by the zero half of its first character. */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}
