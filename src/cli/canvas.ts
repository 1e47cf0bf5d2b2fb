import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Refusal } from '../errors.ts';
import { canvasWorkspace } from '../journal/marks.ts';
import { findProject, Project } from '../journal/project.ts';
import { canvasSource, isKnownToCursor, switchOff, switchOn, workspaceOf } from '../ui/canvas/canvas.ts';
import { note, print, say } from './terminal.ts';

export async function canvas(flags: { off?: boolean; print?: boolean; workspace?: string }): Promise<void> {
  const project = new Project(findProject(process.cwd()));
  if (flags.print) return print(await canvasSource(project));
  if (flags.off)
    return print(switchOff(project) ? 'The canvas is off, and its file is removed.' : 'The canvas was not on.');

  const named = flags.workspace === undefined ? undefined : resolve(flags.workspace);
  if (named !== undefined && !statSync(named, { throwIfNoEntry: false })?.isDirectory())
    throw new Refusal(`${named} is no folder.`, 'Give --workspace the folder that Cursor has open.');
  const workspace = named ?? canvasWorkspace(project) ?? workspaceOf(project.root);
  const isKnown = isKnownToCursor(workspace);
  const file = await switchOn(project, workspace);
  print(file);
  say(`In Cursor, run "Open Canvas" and choose ${basename(file, '.canvas.tsx')}.`);
  say('It is refreshed as a run goes and when a chat stops, until `tillgreen canvas --off`.');
  if (!isKnown) note(`Cursor has not opened ${workspace} yet. If you open another folder, name it with --workspace.`);
}
