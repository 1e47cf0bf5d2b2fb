// TaskSolver keeps a goal's progress in state/<goal>.json. Its field names are not published, so the usual ways to
// write "these tasks are done" are all read, and the checks decide whether that still holds.

import { join } from 'node:path';
import { type Goal, isLasting } from '../engine/goal.ts';
import { asDoneEarlier } from '../engine/steering.ts';
import { Refusal } from '../errors.ts';
import { isFile } from '../files/files.ts';
import type { Project } from '../journal/project.ts';
import { readText } from '../parsing/read-text.ts';
import { isMapping, parseObject } from '../text/json.ts';
import { some } from '../text/text.ts';

const DONE = /^(?:done|completed?|finished|passed|verified|succeeded)$/i;
const LIST_OF_DONE = /^(?:tasks?_?)?(?:done|completed?|finished|passed|verified)(?:_?tasks?)?(?:_?ids)?$/i;

/** From the project's root. Undefined unless the goal has such a file, and has not run here yet. */
export function progressFile(project: Project, { id, format }: Goal): string | undefined {
  const file = `state/${id}.json`;
  return format === 'goal' && isFile(join(project.root, file)) && !project.hasGoal(id) ? file : undefined;
}

/** The goal for a first run, with the tasks that TaskSolver finished marked as done. */
export function withProgress(project: Project, goal: Goal): { goal: Goal; note?: string } {
  const file = progressFile(project, goal);
  if (file === undefined) return { goal };
  const progress = parseObject(readText(join(project.root, file)));
  if (!progress)
    throw new Refusal(
      `${file} is not a JSON object, so TaskSolver's progress on ${goal.id} cannot be carried over.`,
      'Mend it, or move it away to begin afresh.',
    );
  const open = goal.tasks.filter(({ status }) => !status).map(({ id }) => id);
  const text = JSON.stringify(progress);
  const named = new Set(doneIn(progress));
  const isAllDone = named.size === 0 && progress.goalId === goal.id && saysDone(progress);
  // The goal may have gained tasks since it was finished, and only a condition can show which.
  const checkable = new Set(goal.tasks.filter(({ conditions }) => conditions.some(isLasting)).map(({ id }) => id));
  const done = new Set(open.filter((id) => named.has(id) || (isAllDone && checkable.has(id))));
  if (done.size === 0) {
    const isAboutTasks = open.some((id) => text.includes(JSON.stringify(id)));
    const note = `No finished task was found in ${file}. Give any that is finished \`status: done\` in ${goal.path}.`;
    return isAboutTasks ? { goal, note } : { goal };
  }
  return {
    goal: { ...goal, tasks: goal.tasks.map((task) => (done.has(task.id) ? asDoneEarlier(task) : task)) },
    note: `${file} has ${some([...done])} as done. Each is checked, and done again only if it fails.`,
  };
}

/** The ids that a mapping calls done: in a list such as `completedTasks`, as keys, or as the `id` of a list's entries. */
export function doneIn(progress: Record<string, unknown>, depth = 2): string[] {
  return Object.entries(progress).flatMap(([key, value]) => {
    if (Array.isArray(value)) {
      const entries = LIST_OF_DONE.test(key) ? value : /task|progress/i.test(key) ? value.filter(saysDone) : [];
      return entries.map((entry) => String(isMapping(entry) ? (entry.id ?? entry.taskId ?? entry.task_id) : entry));
    }
    if (!isMapping(value) || depth === 0) return [];
    const keys = Object.keys(value).filter((id) => saysDone(value[id]) || (LIST_OF_DONE.test(key) && value[id]));
    return [...keys.filter((id) => id !== 'status' && id !== 'state'), ...doneIn(value, depth - 1)];
  });
}

function saysDone(value: unknown): boolean {
  if (isMapping(value))
    return value.done === true || value.completed === true || isDoneWord(value.status ?? value.state);
  return isDoneWord(value);
}

const isDoneWord = (value: unknown) => typeof value === 'string' && DONE.test(value);
