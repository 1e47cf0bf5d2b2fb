import { basename, join, resolve } from 'node:path';
import { switchEventsOff, switchEventsOn } from '../activity/agent-events.ts';
import { Refusal } from '../errors.ts';
import { isFolder } from '../files/files.ts';
import { AGENT_EVENTS_FILE, canvasWorkspace } from '../journal/marks.ts';
import { findProject, Project } from '../journal/project.ts';
import { canvasSource, isKnownToCursor, switchOff, switchOn, workspaceOf } from '../ui/canvas/canvas.ts';
import { note, print, say } from './terminal.ts';

export async function canvas(flags: {
  off?: boolean;
  print?: boolean;
  events?: boolean;
  workspace?: string;
}): Promise<void> {
  const project = new Project(findProject(process.cwd()));
  if (flags.events) return events(project, flags.off);
  if (flags.print) return print(await canvasSource(project));
  if (flags.off)
    return print(switchOff(project) ? 'The canvas is off, and its file is removed.' : 'The canvas was not on.');

  const named = flags.workspace === undefined ? undefined : resolve(flags.workspace);
  if (named !== undefined && !isFolder(named))
    throw new Refusal(`${named} is no folder.`, 'Give --workspace the folder that Cursor has open.');
  const workspace = named ?? canvasWorkspace(project) ?? workspaceOf(project.root);
  const isKnown = isKnownToCursor(workspace);
  const file = await switchOn(project, workspace);
  print(file);
  say(`In Cursor, run "Open Canvas" and choose ${basename(file, '.canvas.tsx')}.`);
  say('It is refreshed as a run goes and when a chat stops, until `tillgreen canvas --off`.');
  if (!isKnown) note(`Cursor has not opened ${workspace} yet. If you open another folder, name it with --workspace.`);
}

function events(project: Project, off = false): void {
  if (off) {
    print(`${AGENT_EVENTS_FILE} ${switchEventsOff(project) ? 'is no longer' : 'was not being'} renewed.`);
    return;
  }
  const moved = switchEventsOn(project);
  print(join(project.root, AGENT_EVENTS_FILE));
  if (moved) say(`The file that was there is now ${moved}.`);
  say('It is renewed when a chat stops, until `tillgreen canvas --events --off`. Have git ignore it.');
}
