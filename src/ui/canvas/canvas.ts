// The canvas's file: where Cursor looks for it, what it holds, and switching it on and off.

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { ActivityReader } from '../../activity/reader.ts';
import { messageOf, Refusal } from '../../errors.ts';
import { digestOf, isInside, readIfThere, realPath, replaceFile } from '../../files/files.ts';
import { tryGit } from '../../git/git.ts';
import { Journal, readEvents } from '../../journal/journal.ts';
import { canvasWorkspace, identity, readMark, writeMark } from '../../journal/marks.ts';
import { foldersUp, type Project, topOf } from '../../journal/project.ts';
import { packageRoot } from '../../packages/manifest.ts';
import { cleanEnv } from '../../process/environment.ts';
import { historyOf } from '../../views/history.ts';
import { dayAndTime } from '../../views/wording.ts';
import { type ActivityData, activityData, goalData, shown } from './data.ts';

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
      `The canvas could not be written: ${messageOf(error)}`,
      `Make ${dirname(file)} a folder that you may write to, and try again.`,
    );
  }
}

const MOST_CHATS = 6;
const PLACEHOLDER = 'declare const data: Data;';

/** The text of a project's canvas: the template, with the latest goal and the latest chats inline. */
export async function canvasSource(project: Project, reader = new ActivityReader(project)): Promise<string> {
  const template = readFileSync(join(packageRoot(), 'dist', 'canvas.tsx'), 'utf8');
  const latest = project.latest();
  const goal = latest === undefined ? undefined : readGoal(project.goalFolder(latest));
  const data = {
    project: shown(basename(project.root), 60),
    written: dayAndTime(Date.now()),
    goal: goal ? await goalData(goal) : null,
    sources: await summarize(project, reader, goal, template),
  };
  // JSON is a literal that runs nothing. With `<` escaped, it also stays one if the file is put into a page.
  const literal = JSON.stringify(data).replaceAll('<', '\\u003c');
  return template.replace(PLACEHOLDER, () => `const data: Data = ${literal};`);
}

function readGoal(folder: string) {
  return { folder, state: Journal.read(folder), history: historyOf(readEvents(folder)) };
}

/** Each stop of a chat is a new process, so summaries are kept on disk, and only a chat that went on is read again. */
async function summarize(
  project: Project,
  reader: ActivityReader,
  goal: ReturnType<typeof readGoal> | undefined,
  template: string,
) {
  const isOn = canvasWorkspace(project) !== undefined;
  const known = isOn ? readMark(project, 'canvas-cache') : undefined;
  const kept: Record<string, ActivityData> = {};
  const summaries = reader
    .sources(goal ? [{ folder: goal.folder, goal: goal.state.goal }] : [], MOST_CHATS)
    .map(async (source) => {
      if (goal && source.type === 'goal') return activityData(source, await reader.goal(goal.folder, goal.history));
      const key = digestOf(`${source.id} ${source.at} ${template}`);
      kept[key] = (known?.[key] as ActivityData | undefined) ?? activityData(source, await reader.read(source));
      return kept[key];
    });
  const all = await Promise.all(summaries);
  if (isOn && Object.keys(kept).some((key) => !known?.[key])) writeMark(project, 'canvas-cache', kept);
  return all;
}

const slugOf = (path: string) => path.replace(/[^A-Za-z\d]+/g, '-').replace(/^-|-$/g, '');
const cursorFolder = (workspace: string) => join(homedir(), '.cursor', 'projects', slugOf(workspace));

export const isKnownToCursor = (workspace: string) => existsSync(cursorFolder(workspace));

/** The nearest folder that Cursor has opened, from the project's root up to its repository's top. Else that root. */
export function workspaceOf(root: string): string {
  const top = topOf(root) ?? root;
  return foldersUp(root).find((folder) => isInside(folder, top) && isKnownToCursor(folder)) ?? root;
}

/** The projects of one workspace each get a file. */
function canvasFile(root: string, workspace: string): string {
  const name = realPath(workspace) === root ? 'tillgreen' : slugOf(`tillgreen ${basename(root)}`);
  return join(cursorFolder(workspace), 'canvases', `${name}.canvas.tsx`);
}

/** The canvas lies under the home folder, which some users keep in git, and a run must not change their checkout. */
async function refuseInCheckout(root: string, file: string): Promise<void> {
  const [top, path] = [topOf(root) ?? root, realPath(file)];
  if (!isInside(path, top)) return;
  if ((await tryGit(['check-ignore', '--quiet', path], { cwd: top, env: cleanEnv(process.env) })).code === 0) return;
  throw new Refusal(
    `Cursor looks for the canvas at ${file}, which is in your checkout, and a run must not change that.`,
    'Have git ignore .cursor/projects/, and try again.',
  );
}
