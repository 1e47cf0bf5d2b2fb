import { join } from 'node:path';
import { entriesIn } from '../files/files.ts';
import type { Move } from './moved-paths.ts';

/** For what a workspace's tools must write and no commit may hold. It lies at the workspace's top. */
export const OWN_FOLDER = '.tillgreen-env';

const [DEEPEST, MOST_FOLDERS] = [3, 300];
const NOT_SEARCHED = /^\.|^(?:node_modules|venv|target|dist|build|vendor|_*fixtures?_*|testdata)$/;

/** A workspace beside the checkout that it stands for. */
export interface Place extends Move {
  /** The project's root in each. */
  root: string;
  folder: string;
  /** The workspace's files nearest to the project's root and to the top, which tell what it is written in. */
  files: readonly string[];
}

export function filesNear(starts: readonly string[]): string[] {
  const folders = new Map(starts.map((start) => [start, 0]));
  const files: string[] = [];
  for (const [folder, depth] of folders) {
    for (const entry of entriesIn(folder)) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) files.push(path);
      else if (depth < DEEPEST && folders.size < MOST_FOLDERS && !NOT_SEARCHED.test(entry.name) && !folders.has(path))
        folders.set(path, depth + 1);
    }
  }
  return files;
}
