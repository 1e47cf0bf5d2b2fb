import { accessSync, constants, existsSync, lstatSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../errors.ts';
import { isInside, quietly, readIfThere, realPath, replaceFile } from '../files/files.ts';
import type { Project } from '../journal/project.ts';
import { isMapping, parseObject } from '../text/json.ts';

/** A file's text, or undefined for no file. */
export type Content = string | undefined;

/** What we put into one file, and how to take it out. Each changes nothing the second time. */
export interface Edit {
  /** From the project's root. */
  file: string;
  apply(text: Content): Content;
  undo(text: Content): Content;
}

export interface Change {
  file: string;
  action: 'created' | 'updated' | 'removed';
}

/** A file's text before `init`, kept where `undo` could not restore it. It is used only if the file is still `installed`. */
interface Backup {
  original: string;
  installed: string;
}

/** Works out every file's new text before it writes one, so that a refusal leaves the project as it was. */
export function editFiles(project: Project, edits: readonly Edit[], direction: 'apply' | 'undo'): Change[] {
  const backups = readBackups(project);
  const planned = new Map<string, { file: string; before: Content; after: Content }>();
  for (const edit of oneForEachFile(edits)) {
    const { file } = edit;
    if (direction === 'undo' && !/tillgreen/i.test(readIfThere(join(project.root, file)).replaceAll('\0', '')))
      continue;
    const path = realPlace(project.root, file);
    // Instruction files are often links to one another.
    if (planned.has(path)) continue;
    const before = readExactly(path, file);
    const backup = backups.get(file);
    const original = backup && backup.installed === before ? backup.original : edit.undo(before);
    const after = direction === 'apply' ? edit.apply(before) : original;
    if (after !== before) refuseReadOnly(path, file);
    if (direction === 'apply' && after !== undefined && original !== undefined && edit.undo(after) !== original)
      backups.set(file, { original, installed: after });
    else backups.delete(file);
    planned.set(path, { file, before, after });
  }

  if (direction === 'apply') writeBackups(project, backups);
  const changes = [...planned].flatMap(([path, { file, before, after }]): Change[] => {
    if (after === before) return [];
    if (after === undefined) removeWithEmptyFolders(path, project.root);
    else writeWhole(path, after);
    return [{ file, action: after === undefined ? 'removed' : before === undefined ? 'created' : 'updated' }];
  });
  if (direction === 'undo') writeBackups(project, backups);
  return changes;
}

function oneForEachFile(edits: readonly Edit[]): Edit[] {
  return [...new Set(edits.map(({ file }) => file))].map((file) => {
    const parts = edits.filter((edit) => edit.file === file);
    return {
      file,
      apply: (text) => parts.reduce((sofar, part) => part.apply(sofar), text),
      undo: (text) => parts.reduceRight((sofar, part) => part.undo(sofar), text),
    };
  });
}

/** The text with its BOM and line ends. */
export function readExactly(path: string, name: string): Content {
  if (!existsSync(path)) return undefined;
  const hint = 'Mend that, and try again. The file was left alone.';
  if (!statSync(path).isFile()) throw new Refusal(`${name} is not a regular file.`, hint);
  try {
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
    if (!text.includes('\0')) return text;
  } catch (error) {
    if (!(error instanceof TypeError)) throw new Refusal(`${name} cannot be read: ${String(error)}`, hint);
  }
  throw new Refusal(`${name} is not valid UTF-8.`, 'Save it as UTF-8, and try again. The file was left alone.');
}

/** Links are followed, but a repository may not have us write outside itself. */
function realPlace(root: string, file: string): string {
  let path = root;
  for (const part of file.split('/')) {
    const isBlocked = statSync(path, { throwIfNoEntry: false })?.isDirectory() === false;
    if (isBlocked)
      throw new Refusal(`${path} is a file, where ${file} needs a folder.`, 'Move it away, and try again.');
    path = join(path, part);
    if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
    if (!existsSync(path) || !isInside(realPath(path), root)) {
      throw new Refusal(
        `${path} is a link to ${existsSync(path) ? 'a place outside the project' : 'nothing'}.`,
        'Replace it with a copy, or leave that host out with --host.',
      );
    }
    path = realPath(path);
  }
  return path;
}

function refuseReadOnly(path: string, file: string): void {
  let place = path;
  while (!existsSync(place)) place = dirname(place);
  try {
    accessSync(place, constants.W_OK);
  } catch {
    throw new Refusal(`${file} cannot be written: ${place} is read-only.`, 'Make it writable, and try again.');
  }
}

/** A host reloads its settings as soon as they change, so it must never see half of them. */
function writeWhole(path: string, text: string): void {
  replaceFile(path, text, { makeFolder: true, mode: statSync(path, { throwIfNoEntry: false })?.mode });
}

function removeWithEmptyFolders(path: string, root: string): void {
  rmSync(path);
  // It stops at the first that holds something else.
  quietly(() => {
    for (let folder = dirname(path); folder !== root; folder = dirname(folder)) rmdirSync(folder);
  });
}

const backupFile = (project: Project) => join(project.folder, 'originals.json');

function readBackups(project: Project): Map<string, Backup> {
  const isBackup = (entry: [string, unknown]): entry is [string, Backup] =>
    isMapping(entry[1]) && typeof entry[1].original === 'string' && typeof entry[1].installed === 'string';
  return new Map(Object.entries(parseObject(readIfThere(backupFile(project))) ?? {}).filter(isBackup));
}

function writeBackups(project: Project, backups: Map<string, Backup>): void {
  if (backups.size === 0) rmSync(backupFile(project), { force: true });
  else {
    project.create();
    writeWhole(backupFile(project), JSON.stringify(Object.fromEntries(backups)));
  }
}
