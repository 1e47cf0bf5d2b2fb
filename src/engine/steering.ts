// What a person has changed about a goal by a command, and not in its file.

import { differByTypos } from '../text/typos.ts';
import { type Goal, hasLastingIds, isSameGoal, type Task } from './goal.ts';
import { graphOf } from './graph.ts';
import { type State, stateOf, taskOf, type Work } from './state.ts';
import { failureCount } from './task-state.ts';

/** A goal as its file has it, with the tasks that were added to, skipped in and carried into its `last` reading. */
export function steered(last: Goal, read: Goal): Goal {
  if (!last.tasks.some((task) => task.added || task.skippedByHand || task.doneEarlier)) return read;
  const { index } = graphOf(read);
  const added = last.tasks.filter((task) => task.added && !index.has(task.id));
  const exists = (id: string) => index.has(id) || added.some((task) => task.id === id);
  const planned = read.tasks.map((task) => {
    const before = last.tasks[graphOf(last).index.get(task.id) ?? -1];
    if (!before || task.status) return task;
    const hasSameTitle = () => before.title === task.title || differByTypos(before.title, task.title);
    if (before.doneEarlier && before.status === 'done') return hasSameTitle() ? asDoneEarlier(task) : task;
    // Another tool's plan may have been numbered anew.
    return before.skippedByHand && (hasLastingIds(read) || hasSameTitle()) ? asSkipped(task) : task;
  });
  return {
    ...read,
    tasks: [...planned, ...added.map((task) => ({ ...task, dependsOn: task.dependsOn.filter(exists) }))],
  };
}

export const asSkipped = (task: Task): Task => ({ ...task, status: 'skipped', skippedByHand: true });
export const asDoneEarlier = (task: Task): Task => ({ ...task, status: 'done', doneEarlier: true });

/** Whether reading the goal as `read` would change nothing. */
export const isCurrentGoal = ({ goal }: State, read: Goal): boolean => isSameGoal(goal, steered(goal, read));

/** Whether one of its tasks has been told something that no agent has seen. */
export function hasUnheard(state: State, { tasks }: Pick<Work, 'tasks'>): boolean {
  return tasks.some((id) => {
    const { messages, heard } = stateOf(state, id);
    return heard < messages.length && taskOf(state, id).nature !== 'manual';
  });
}

/**
 * Whether a task goes straight to its checks: a manual one, which a person has said is done, or one that only verifies.
 * A red gate would be tolerated there, and what a person has said of the task needs an agent to hear it.
 */
export function beginsWithChecks(state: State, id: string): boolean {
  const own = stateOf(state, id);
  const { nature } = taskOf(state, id);
  if (nature === 'manual') return failureCount(own) === 0;
  const isUntouched = !own.saved && own.messages.length + own.rejections.length === 0 && !own.progress.request;
  return nature === 'verify' && isUntouched && state.redGates.length === 0;
}

export const RELOAD_ADVICE = 'has changed, and the run still has the old goal. Take it up with: tillgreen reload';
