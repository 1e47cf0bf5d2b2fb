// Switching the canvas on and off, and refreshing it.

import { existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ActivityReader } from '../../activity/reader.ts';
import { Refusal } from '../../errors.ts';
import { readIfThere, replaceFile } from '../../files/files.ts';
import { canvasWorkspace, identity, writeMark } from '../../journal/marks.ts';
import type { Project } from '../../journal/project.ts';
import { canvasFile, refuseInCheckout } from './place.ts';
import { canvasSource } from './source.ts';

/** How the template begins. */
const SIGNATURE = '// Written by `tillgreen canvas`';

const isOurs = (file: string) => readIfThere(file).startsWith(SIGNATURE);

/** Writes the canvas, and gives its path. */
export async function switchOn(project: Project, workspace: string): Promise<string> {
  const file = canvasFile(project.root, workspace);
  await refuseInCheckout(project.root, file);
  write(file, await canvasSource(project));
  if (canvasFile(project.root, canvasWorkspace(project) ?? workspace) !== file) switchOff(project);
  project.create();
  writeMark(project, 'canvas', { workspace, clone: identity(project) });
  return file;
}

/** Removes the canvas. Gives whether it was on. */
export function switchOff(project: Project): boolean {
  const workspace = canvasWorkspace(project);
  if (workspace === undefined) return false;
  writeMark(project, 'canvas', undefined);
  writeMark(project, 'canvas-cache', undefined);
  const file = canvasFile(project.root, workspace);
  if (isOurs(file)) rmSync(file);
  return true;
}

/** Rewrites the canvas, if it is on. */
export async function rewrite(project: Project, reader?: ActivityReader): Promise<void> {
  const workspace = canvasWorkspace(project);
  if (workspace === undefined) return;
  const file = canvasFile(project.root, workspace);
  await refuseInCheckout(project.root, file);
  const source = await canvasSource(project, reader);
  // It may have been switched off meanwhile.
  if (canvasWorkspace(project) === workspace) write(file, source);
}

function write(file: string, source: string): void {
  if (existsSync(file) && !isOurs(file))
    throw new Refusal(`${file} is there already, and tillgreen did not write it.`, 'Rename it, and try again.');
  // Cursor compiles the file again at each write.
  if (readIfThere(file) === source) return;
  try {
    replaceFile(file, source, { makeFolder: true });
  } catch (error) {
    throw new Refusal(
      `The canvas could not be written: ${(error as Error).message}`,
      `Make ${dirname(file)} a folder that you may write to, and try again.`,
    );
  }
}
