// Where Cursor looks for a canvas.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { Refusal } from '../../errors.ts';
import { isInside, realPath } from '../../files/files.ts';
import { tryGit } from '../../git/git.ts';
import { foldersUp, topOf } from '../../journal/project.ts';
import { cleanEnv } from '../../process/environment.ts';

const slugOf = (path: string) => path.replace(/[^A-Za-z\d]+/g, '-').replace(/^-|-$/g, '');
const cursorFolder = (workspace: string) => join(homedir(), '.cursor', 'projects', slugOf(workspace));

export const isKnownToCursor = (workspace: string) => existsSync(cursorFolder(workspace));

/** The nearest folder that Cursor has opened, from the project's root up to its repository's top. Else that root. */
export function workspaceOf(root: string): string {
  const top = topOf(root) ?? root;
  return foldersUp(root).find((folder) => isInside(folder, top) && isKnownToCursor(folder)) ?? root;
}

/** The projects of one workspace each get a file. */
export function canvasFile(root: string, workspace: string): string {
  const name = realPath(workspace) === root ? 'tillgreen' : slugOf(`tillgreen ${basename(root)}`);
  return join(cursorFolder(workspace), 'canvases', `${name}.canvas.tsx`);
}

/** A run never changes the user's checkout, and that may well be their home folder. */
export async function refuseInCheckout(root: string, file: string): Promise<void> {
  const [top, path] = [topOf(root) ?? root, realPath(file)];
  if (!isInside(path, top)) return;
  if ((await tryGit(['check-ignore', '--quiet', path], { cwd: top, env: cleanEnv(process.env) })).code === 0) return;
  throw new Refusal(
    `Cursor looks for the canvas at ${file}, which is in your checkout, and a run must not change that.`,
    'Have git ignore .cursor/projects/, and try again.',
  );
}
