// A folder of notes: one plain file each, which people may read and edit too.

import { closeSync, constants, lstatSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../errors.ts';
import { makeFolders, replaceFile } from '../files/files.ts';
import { withLock } from '../process/lock.ts';
import { oneLine, shorten } from '../text/text.ts';

export const maxNoteBytes = 1024 * 1024;

const LOCK_PATIENCE_MS = 60_000;
/** Control and path characters of any system, hidden files, and names that Windows trims or reads as a device. */
const UNSAFE = /[\p{Cc}/\\:*?"<>|]|^[. ]|[. ]$|^(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\.|$)/iu;

/** Whether `name` means one visible file directly in its folder, on every system. */
export function isPlainName(name: string): boolean {
  return name !== '' && Buffer.byteLength(name) <= 200 && !UNSAFE.test(name);
}

/** The names of the notes, sorted. Folders, links and hidden files are not notes. */
export function listNotes(folder: string): string[] {
  if (!hasFolder(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && isPlainName(entry.name))
    .map((entry) => entry.name)
    .sort();
}

/** Undefined when there is no such note. */
export function readNote(folder: string, name: string): string | undefined {
  const file = fileOf(folder, name);
  const size = sizeOf(file);
  if (size === undefined) return undefined;
  checkSize(name, size);
  // The flags cover a link or a pipe that took the file's place just now.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return readFileSync(descriptor, 'utf8');
  } finally {
    closeSync(descriptor);
  }
}

/** Makes the note, or replaces it whole. */
export function writeNote(folder: string, name: string, text: string): Promise<void> {
  return change(folder, name, () => text);
}

/** Gives the note the text that `edit` makes of its present one. No other writer comes between. */
export function changeNote(folder: string, name: string, edit: (before: string) => string): Promise<void> {
  return change(folder, name, () => edit(readNote(folder, name) ?? ''));
}

/** A plain write takes the lock too, or an append that had read the old text could undo it. */
async function change(folder: string, name: string, newText: () => string): Promise<void> {
  const file = fileOf(folder, name);
  makeFolders(folder);
  await withLock(join(folder, '.lock'), { patienceMs: LOCK_PATIENCE_MS }, () => {
    // Refuses to replace a link or a folder.
    sizeOf(file);
    const text = newText();
    checkSize(name, Buffer.byteLength(text));
    replaceFile(file, text, { flush: true });
  });
}

export function checkName(name: string): void {
  if (!isPlainName(name)) {
    throw new Refusal(
      `"${shorten(oneLine(name), 80)}" cannot be the name of a note.`,
      'Use a plain file name that every system allows, such as notes.md: no folder, and no dot in front.',
    );
  }
}

function fileOf(folder: string, name: string): string {
  checkName(name);
  hasFolder(folder);
  return join(folder, name);
}

/** Refuses a link, which could lead to somebody else's notes. */
function hasFolder(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory())
    throw new Refusal(`${folder} is a link or a file, and notes need a real folder.`, 'Move it out of the way.');
  return stats !== undefined;
}

/** Refuses anything but a regular file. */
function sizeOf(file: string): number | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile())
    throw new Refusal(`${file} is not a regular file, so it is not a note.`, 'Remove it, or use another name.');
  return stats?.size;
}

export function checkSize(name: string, bytes: number): void {
  if (bytes > maxNoteBytes)
    throw new Refusal(`The note ${name} is over the limit of 1 MB.`, 'Shorten it, or split it up.');
}

export interface Note {
  name: string;
  /** Otherwise it is private to a task. */
  shared: boolean;
  text: string;
}

/** The notes that go into one prompt, and how many more there are. */
export interface Recalled {
  notes: Note[];
  leftOut: number;
}
