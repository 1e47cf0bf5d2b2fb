// Keeps chats/ small. A chat's record moves to chats/archive/<chat>/<time>-<pid>.jsonl when it is large or old.

import { existsSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listIfThere, quietly } from '../files/files.ts';
import type { Project } from '../journal/project.ts';
import { safeName } from '../text/safe-name.ts';

/** Where a chat's activity is recorded, one JSON object a line. */
export function activityFile(project: Project, chat: string): string {
  return join(project.folder, 'chats', `${safeName(chat || 'unknown')}.jsonl`);
}

const DAY_MS = 24 * 60 * 60_000;
const ARCHIVE_AFTER_MS = 14 * DAY_MS;
const DELETE_AFTER_MS = 90 * DAY_MS;
const MOST_PARTS = 8;

export const chatsFolder = (project: Project) => join(project.folder, 'chats');

const archiveOf = (file: string) => join(dirname(file), 'archive', basename(file, '.jsonl'));
const changedAt = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN;

/** Makes sure that there is a folder for the records, in a state folder that ignores itself. */
export function openChats(project: Project): string {
  const chats = chatsFolder(project);
  if (!existsSync(join(project.folder, '.gitignore'))) project.create();
  makeRealFolder(chats);
  return chats;
}

/** Makes a folder in our state. Through a link that came with a repository, we could be made to write anywhere. */
function makeRealFolder(folder: string): void {
  const found = lstatSync(folder, { throwIfNoEntry: false });
  if (!found) mkdirSync(folder, { recursive: true });
  else if (!found.isDirectory()) throw new Error(`${folder} is a link or a file, so nothing is recorded. Remove it.`);
}

/** The archived parts of the record in `file`, oldest first. */
export function partsOf(file: string): string[] {
  return listIfThere(archiveOf(file)).sort();
}

/**
 * Loses nothing in a race: a hook that has the file open writes into the archived part, and one that archives a second
 * time moves the new file to a name of its own.
 */
export function archive(file: string): void {
  const folder = archiveOf(file);
  makeRealFolder(dirname(folder));
  makeRealFolder(folder);
  try {
    renameSync(file, join(folder, `${Date.now()}-${process.pid}.jsonl`));
  } catch {
    // Another hook was first or, on Windows, holds it open. The next one tries again.
    return;
  }
  // A race can leave tiny parts. Counted toward MOST_PARTS, they would get the full ones deleted.
  const full = partsOf(file).filter((part) => (lstatSync(part, { throwIfNoEntry: false })?.size ?? 0) > 2 ** 20);
  const oldestKept = full.at(-MOST_PARTS) ?? '';
  for (const part of partsOf(file)) if (part < oldestKept) rmSync(part, { force: true });
}

/** Runs when a record begins, so that no other event pays for it. */
export function archiveOldChats(chats: string): void {
  const now = Date.now();
  for (const file of listIfThere(chats)) {
    if (!(now - changedAt(file) > ARCHIVE_AFTER_MS)) continue;
    if (file.endsWith('.jsonl')) archive(file);
    else if (file.endsWith('.edit')) rmSync(file, { force: true });
  }
  const archived = join(chats, 'archive');
  if (!lstatSync(archived, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const folder of listIfThere(archived))
    if (now - changedAt(folder) > DELETE_AFTER_MS) rmSync(folder, { recursive: true, force: true });
}

/** The chats that have a record, the one that was written to last first. */
export function recordedChats(chats: string): string[] {
  const current = listIfThere(chats).filter((file) => file.endsWith('.jsonl'));
  const archived = listIfThere(join(chats, 'archive')).flatMap((folder) =>
    listIfThere(folder).map((part) => ({ name: basename(folder), at: changedAt(part) })),
  );
  const all = [...current.map((file) => ({ name: basename(file, '.jsonl'), at: changedAt(file) })), ...archived];
  return [...new Set(all.sort((a, b) => b.at - a.at).map(({ name }) => unescapeName(name)))];
}

/** Undoes `safeName`. An id that was too long for a name stays as it is. */
const unescapeName = (name: string) => quietly(() => decodeURIComponent(name)) ?? name;
