import { join } from 'node:path';
import { type Goal, isAt } from '../../engine/goal.ts';
import { isUnfinishedChat } from '../../engine/state.ts';
import { isCurrentGoal } from '../../engine/steering.ts';
import { Refusal } from '../../errors.ts';
import { taskFilesIn } from '../../goals/plans/source.ts';
import { Journal } from '../../journal/journal.ts';
import type { Project } from '../../journal/project.ts';
import { readState } from '../../journal/project.ts';
import { some } from '../../text/text.ts';
import { Snapshots } from '../../workspace/snapshots.ts';
import { AT_A_MESSAGE, changedAt, folderOfMessages, type Message } from './messages.ts';
import { openEdits } from './open-edits.ts';
import { startPhrase } from './reply.ts';
import { noteUserMessage } from './user-edits.ts';
import { activeGoal } from './visit.ts';

/** The way out for a person whose own edit was taken for the agent's. */
export const IF_YOURS = 'If the edit is yours, change the file once more, and try again.';

export function settingsOf({ path }: Goal, root: string): string[] {
  const own = path === null ? [] : [path, ...taskFilesIn(join(root, path)).map((name) => `${path}/${name}`)];
  return ['tillgreen.yaml', ...own];
}

/**
 * Refuses to begin a goal whose settings the agent has changed since the user's `message`. A goal that did not exist
 * then is one that the user had it write.
 */
export async function refuseChangedGoal(project: Project, goal: Goal, message: Message): Promise<void> {
  const settings = settingsOf(goal, project.root);
  if (!settings.some((path) => (changedAt(join(project.root, path)) || message.at) >= message.at)) return;
  const snapshots = await Snapshots.open(project.root, folderOfMessages(project));
  const { repo } = snapshots;
  const changed = (await repo.changes(message.snapshot, await snapshots.take(AT_A_MESSAGE)))
    .map(({ path, before }) => ({ path: repo.inProject(path), before }))
    .filter(({ path }) => settings.some((place) => isAt(path, place)));
  if (changed.length === 0 || changed.some(({ path, before }) => path === goal.path && !before)) return;
  throw new Refusal(
    `${some(changed.map(({ path }) => path))} decides when the work is done, and has changed since the user's message.`,
    `Put it back and start again. If the change is wanted, the user types: ${startPhrase({ goal })}`,
  );
}

/**
 * The run's own goal, if `read` is that goal from files with an agent's edit that nobody has approved. `inTerminal` is
 * the command that no hook saw.
 */
export async function fixedSettings(
  project: Project,
  read: Goal,
  inTerminal: 'start' | 'resume' | undefined,
): Promise<{ goal: Goal; warning: string } | undefined> {
  const id = activeGoal(project);
  if (id === undefined) return undefined;
  const before = readState(project, id);
  const { goal } = before;
  // The id in a goal file can be edited like any other key.
  const isSame = read.path === goal.path && (read.id === id || (read.format === 'goal' && !read.idFromFlag));
  if (!isSame || !isUnfinishedChat(before) || isCurrentGoal(before, read)) return undefined;

  // A `start` of the run that is under way reads nothing again, and may come from a script of the agent's.
  const isRestart = inTerminal === 'start' && read.id === id && !before.run.ending;
  const path = await editedSettings(project, goal, inTerminal !== undefined && !isRestart);
  if (path === undefined) return undefined;
  const warning = `The goal was not read again, since ${path} has an agent's edit that nobody has approved. ${IF_YOURS}`;
  return { goal, warning };
}

/**
 * The goal's file or tillgreen.yaml, if it has an agent's open edit. A person who is `inTerminal` has typed no message,
 * so their own edits to these have yet to be noted.
 */
export async function editedSettings(project: Project, goal: Goal, inTerminal: boolean): Promise<string | undefined> {
  const folder = project.goalFolder(goal.id);
  const settings = settingsOf(goal, project.root);
  const isSettings = (path: string) => settings.some((place) => isAt(path, place));
  if (inTerminal) await noteUserMessage(project, goal.id, { only: isSettings });

  const snapshots = await Snapshots.open(project.root, folder, goal);
  const { repo } = snapshots;
  const now = await snapshots.take();
  for (const { path, before: approved } of await openEdits(snapshots, Journal.read(folder), now)) {
    if (isSettings(path) && (await repo.entry(now, repo.inRepository(path)))?.blob !== approved?.blob) return path;
  }
  return undefined;
}
