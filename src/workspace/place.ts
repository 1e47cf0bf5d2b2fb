import { filesNear } from '../files/files.ts';
import type { Move } from './moved-paths.ts';

/** For what a workspace's tools must write and no commit may hold. It lies at the workspace's top. */
export const OWN_FOLDER = '.tillgreen-env';

const NOT_SEARCHED = /^\.|^(?:node_modules|venv|target|dist|build|vendor|_*fixtures?_*|testdata)$/;

/** A workspace beside the checkout that it stands for. */
export interface Place extends Move {
  /** The project's root in each. */
  root: string;
  folder: string;
  /** The workspace's files nearest to the project's root and to the top, which tell what it is written in. */
  files: readonly string[];
  /** Their names, without their folders. */
  names: ReadonlySet<string>;
}

/** The files that tell what the projects at or under `starts` are written in. */
export const projectFiles = (starts: readonly string[]): string[] =>
  filesNear(starts, { deepest: 3, mostFolders: 300, not: NOT_SEARCHED });
