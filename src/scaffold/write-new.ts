import { lstatSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../errors.ts';
import { isFolder, isInside } from '../files/files.ts';

/** Texts by their path from the project's root. */
export type Files = ReadonlyMap<string, string>;

/** Unlike `existsSync`, this is true for a broken link. */
export function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

export const nearestThere = (path: string): string => (isThere(path) ? path : nearestThere(dirname(path)));

/** Writes every file or none, and never over another. */
export function writeNew(root: string, files: Files): void {
  const taken = [...files.keys()].filter((file) => isThere(join(root, file)));
  if (taken.length > 0) throw alreadyThere(taken);
  for (const file of files.keys()) refuseBadFolder(root, file);

  const made: string[] = [];
  try {
    for (const [file, text] of files) {
      const path = join(root, file);
      const folder = mkdirSync(dirname(path), { recursive: true });
      if (folder) made.push(folder);
      writeFileSync(path, '', { flag: 'wx' });
      made.push(path);
      writeFileSync(path, text);
    }
  } catch (error) {
    for (const path of made.reverse()) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}

export function alreadyThere(files: readonly string[]): Refusal {
  return new Refusal(
    `${files.join(', ')} ${files.length > 1 ? 'are' : 'is'} there already. Nothing was written.`,
    'Choose another name.',
  );
}

function refuseBadFolder(root: string, file: string): void {
  const folder = nearestThere(dirname(join(root, file)));
  if (isFolder(folder) && isInside(realpathSync.native(folder), root)) return;
  throw new Refusal(
    `${file} needs ${folder} to be a folder of the project. Nothing was written.`,
    'Move it away, and try again.',
  );
}
