// For a project that has only TaskSolver's stop hook. No hook sees who starts a goal there, so a run that no chat owns
// goes on with any. Nothing begins by itself, since nobody may have started a goal in this clone.

import { activeGoalFile } from '../../../goals/active-goal.ts';
import { cursor } from '../../../hosts/cursor.ts';
import type { HookReply, Stop } from '../../../hosts/hook-event.ts';
import { fields } from '../../../hosts/payload.ts';
import { isTrusted } from '../../../journal/marks.ts';
import { type Project, readState } from '../../../journal/project.ts';
import { refuseTrackedState } from '../../../journal/tracked-state.ts';
import { replyToStop } from '../reply.ts';
import { onStop } from '../stop.ts';
import { activeGoal } from '../visit.ts';
import { foldersOf, projectOf } from './project.ts';

/** What to print for the hook's input. `cliIn` gives how a project calls tillgreen. */
export async function answerTaskSolverHook(input: string, cliIn: (root: string) => string): Promise<object> {
  // By hand, people send only `status`, `loop_count` and `workspace_roots`.
  const payload = { ...fields(input.trimStart()), hook_event_name: 'stop' };
  const folders = foldersOf(cursor, payload);
  const stop = cursor.parse(payload, folders[0]);
  if (stop?.type !== 'stop' || process.env.TILLGREEN_ROLE !== undefined) return {};
  const project = projectOf(stop, folders);
  if (isTrusted(project)) return cursor.format(await carryOn(project, stop), stop, payload);
  if (stop.loops || !activeGoalFile(project.root)) return {};
  const notice = `TaskSolver's hook is now tillgreen's, and checks nothing until \`${cliIn(project.root)} init\` has been run here once.`;
  return cursor.format({ notice }, stop, payload);
}

async function carryOn(project: Project, stop: Stop): Promise<HookReply> {
  const id = activeGoal(project);
  if (id === undefined) return {};
  await refuseTrackedState(project.root);
  const { goal, chat } = readState(project, id);
  const state = await onStop(project, goal, chat?.owner ? stop : { ...stop, chat: '' });
  return state ? replyToStop(project, state) : {};
}
