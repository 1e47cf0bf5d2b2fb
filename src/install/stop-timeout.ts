import { commandOf, type Goal, timeoutOf } from '../engine/goal.ts';
import { oneTaskGoal } from '../goals/load-goal.ts';

export const LEAST_STOP_SECONDS = 3600;
const MOST_STOP_SECONDS = 24 * 3600;

/** Time for every command of the goal to reach its own time-out, as they may in the final check. */
export function stopSecondsFor({ gates, acceptance, tasks, checkTimeoutMs }: Goal): number {
  const limits = new Map([...gates, ...acceptance].map((command) => [command, checkTimeoutMs]));
  for (const condition of tasks.flatMap((task) => task.conditions)) {
    const command = commandOf(condition);
    if (command) limits.set(command, Math.max(limits.get(command) ?? 0, timeoutOf(condition, { checkTimeoutMs })));
  }
  const seconds = Math.ceil([...limits.values()].reduce((sum, ms) => sum + ms, 0) / 1000) + 60;
  return Math.min(Math.max(seconds, LEAST_STOP_SECONDS), MOST_STOP_SECONDS);
}

/** A goal that has nothing but what tillgreen.yaml gives it. */
export function defaultGoal(root: string): Goal {
  return oneTaskGoal({ text: 'defaults', checks: [] }, { root });
}
