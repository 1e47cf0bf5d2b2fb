import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ActivityReader } from '../../activity/reader.ts';
import { digestOf } from '../../files/files.ts';
import { canvasWorkspace, readMark, writeMark } from '../../journal/marks.ts';
import type { Project } from '../../journal/project.ts';
import { packageRoot } from '../../packages/manifest.ts';
import { dayAndTime } from '../../views/wording.ts';
import { type ActivityData, activityData } from './activity-data.ts';
import { goalData } from './goal-data.ts';
import { shown } from './text.ts';

const MOST_CHATS = 6;
const PLACEHOLDER = 'declare const data: Data;';

/** The text of a project's canvas: the template, with the latest goal and the latest chats inline. */
export async function canvasSource(project: Project, reader = new ActivityReader(project)): Promise<string> {
  const template = readFileSync(join(packageRoot(), 'dist', 'canvas.tsx'), 'utf8');
  const goal = project.latest();
  const data = {
    project: shown(basename(project.root), 60),
    written: dayAndTime(Date.now()),
    goal: goal === undefined ? null : await goalData(project.goalFolder(goal)),
    sources: await summarize(project, reader, goal, template),
  };
  // JSON is a literal that runs nothing. With `<` escaped, it also stays one if the file is put into a page.
  const literal = JSON.stringify(data).replaceAll('<', '\\u003c');
  return template.replace(PLACEHOLDER, () => `const data: Data = ${literal};`);
}

/** Each stop of a chat is a new process, so summaries are kept on disk, and only a chat that went on is read again. */
async function summarize(project: Project, reader: ActivityReader, goal: string | undefined, template: string) {
  const isOn = canvasWorkspace(project) !== undefined;
  const known = isOn ? readMark(project, 'canvas-cache') : undefined;
  const kept: Record<string, ActivityData> = {};
  const summaries = reader
    .sources(MOST_CHATS)
    .filter(({ type, id }) => type === 'chat' || id === goal)
    .map(async (source) => {
      if (source.type === 'goal') return activityData(source, await reader.read(source));
      const key = digestOf(`${source.id} ${source.at} ${template}`);
      kept[key] = (known?.[key] as ActivityData | undefined) ?? activityData(source, await reader.read(source));
      return kept[key];
    });
  const all = await Promise.all(summaries);
  if (isOn && Object.keys(kept).some((key) => !known?.[key])) writeMark(project, 'canvas-cache', kept);
  return all;
}
