// `auto_batch`: small, related neighbours of a goal become batches.

import { posix } from 'node:path';
import type { Goal, Task } from '../engine/goal.ts';

const SMALL_MS = 10 * 60_000;
const SMALL_TEXT = 600;
const SMALL_CONDITIONS = 3;
const SMALL_FILES = 2;
const ONE_FILE = /^[^*?{]*\w\.\w+$/;
const PATH_IN_TEXT = /(?:[\w.@-]{1,100}\/){1,20}[\w.*-]{0,100}|\b[\w-]{2,100}\.[a-z]{1,5}\b/g;

/** Done tasks are grouped like any other, so that a plan's ticks do not move the batches. */
export function autoBatched(goal: Goal, most: number): Goal {
  const gated = new Set(goal.humanGates?.map(({ task }) => task));
  const groups: Task[][] = [];
  let open: Task[] = [];
  for (const task of goal.tasks) {
    if (gated.has(task.id) || !isPlain(task) || !isSmall(task)) open = [];
    else if (open.length < most && open.some((other) => areRelated(task, other))) open.push(task);
    else {
      open = [task];
      groups.push(open);
    }
  }
  const names = new Map(
    groups.flatMap((group) => (group.length > 1 ? group.map((task) => [task, `auto-${group[0]?.id}`] as const) : [])),
  );
  const tasks = goal.tasks.map((task): Task => {
    const batch = names.get(task);
    return batch === undefined ? task : { ...task, batch, autoBatched: true };
  });
  return { ...goal, tasks };
}

/** The keys that leave a task like any other. One with more, such as an agent of its own, needs a turn of its own. */
const PLAIN = new Set('id title description dependsOn after files mayChange estimateMs status conditions'.split(' '));

function isPlain({ review, ...task }: Task): boolean {
  const isApproved = task.mayChange.length > 0;
  return !review && !isApproved && task.status !== 'skipped' && Object.keys(task).every((key) => PLAIN.has(key));
}

/** A short title says nothing of the work's size. And without a condition, another member's change would finish it. */
function isSmall(task: Task): boolean {
  const { estimateMs, description = '', conditions } = task;
  if (conditions.length === 0) return false;
  if (estimateMs !== undefined) return estimateMs <= SMALL_MS;
  const paths = pathsOf(task);
  const namesFewFiles = paths.length > 0 && paths.length <= SMALL_FILES && paths.every((path) => ONE_FILE.test(path));
  return namesFewFiles && description.length <= SMALL_TEXT && conditions.length <= SMALL_CONDITIONS;
}

function pathsOf({ files, conditions }: Task): string[] {
  return [...new Set([...files, ...conditions.flatMap(({ path }) => path ?? [])])];
}

function areRelated(task: Task, earlier: Task): boolean {
  const subjects = new Set(subjectsOf(earlier));
  return task.dependsOn.includes(earlier.id) || subjectsOf(task).some((subject) => subjects.has(subject));
}

/** Its commands, and the folders of the files that it names. A file at the root stands for itself. */
function subjectsOf(task: Task): string[] {
  const paths = [...pathsOf(task), ...(task.title.match(PATH_IN_TEXT) ?? [])];
  const places = paths.map((path) => {
    const folder = posix.dirname(path.replace(/\*.*|(?<=\/)$/, 'x'));
    return folder === '.' ? path : folder;
  });
  return [...places, ...task.conditions.flatMap(({ run }) => run ?? [])];
}
