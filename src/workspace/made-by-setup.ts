import { lstatSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listIfThere } from '../files/files.ts';
import type { Worktree } from '../git/worktree.ts';

/** Whatever is put in these later is installed too, and no work of the agent's. */
const INSTALLED = /^(?:node_modules|\.?venv|__pycache__|\.yarn)$/;
const MOST_ENTRIES = 200;

/** Paths from the worktree's top. */
export interface MadeBySetup {
  /** To be kept out of commits, and from cleaning. */
  kept: string[];
  /** Git cannot spare an empty folder without hiding what is put in it, so these are made again after cleaning. */
  folders: string[];
}

/** Sorts out what set-up has just left. A small folder is taken file by file, since a task may add its own to it. */
export async function madeBySetup(worktree: Worktree): Promise<MadeBySetup> {
  const [all, withFiles] = await Promise.all([worktree.untracked('too'), worktree.untracked('not')]);
  const whole = (path: string) => ({ kept: withFiles.includes(path) ? [path] : [], folders: [] });
  const made = all.map((path) => fileByFile(worktree.folder, path) ?? whole(path));
  return { kept: made.flatMap(({ kept }) => kept), folders: made.flatMap(({ folders }) => folders) };
}

function fileByFile(top: string, start: string): MadeBySetup | undefined {
  const made: MadeBySetup = { kept: [], folders: [] };
  const paths = [start];
  for (const path of paths) {
    if (!path.endsWith('/') || INSTALLED.test(basename(path))) {
      made.kept.push(path);
      continue;
    }
    made.folders.push(path);
    for (const entry of listIfThere(join(top, path))) {
      if (basename(entry) === '.git' || paths.length > MOST_ENTRIES) return undefined;
      paths.push(`${path}${basename(entry)}${lstatSync(entry, { throwIfNoEntry: false })?.isDirectory() ? '/' : ''}`);
    }
  }
  return made;
}

export function remake(top: string, folders: readonly string[]): void {
  for (const folder of folders) {
    try {
      mkdirSync(join(top, folder));
    } catch {
      // It is there, or the commit has a file in its place.
    }
  }
}
