import { readFileSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Refusal } from '../errors.ts';

export const maxPlanBytes = 16 * 1024 * 1024;
/** Parsers keep an object for each line, so the size in bytes alone does not bound their memory. */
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

/** UTF-8, or the UTF-16 that a BOM names. Bytes that are not valid there become U+FFFD. */
export const decodeLoosely = (bytes: Buffer): string => legacyHookDecode(bytes);

/** The same, but it refuses invalid bytes: a damaged character would change the text that a condition looks for. */
export function decodeText(bytes: Buffer, name: string): string {
  const text = decodeLoosely(bytes);
  const refuse = (character: string, fault: string) => {
    const line = text.slice(0, text.indexOf(character)).split('\n', maxLines).length;
    return new Refusal(`${name}:${line} ${fault}.`, 'Save the file as UTF-8.');
  };
  if (text.includes('\0')) throw refuse('\0', 'holds a NUL character, as UTF-16 without a byte order mark does');
  // U+FFFD may also be what the file really says.
  if (text.includes('\ufffd') && !encodeLike(bytes, text).equals(bytes))
    throw refuse('\ufffd', `is not valid ${(getBOMEncoding(bytes) ?? 'utf-8').toUpperCase()}`);
  return text;
}

/** Text in the encoding of `original`, with a BOM if that has one. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  if (encoding === null) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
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
