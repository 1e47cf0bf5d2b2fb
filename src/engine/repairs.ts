import { isObstacle, isSameCheck, type TracedFailure, type Verdict } from './results.ts';
import { type State, stateOf } from './state.ts';
import { isDone } from './task-state.ts';

/** Whether the task that a failure was traced to can have a repair now. */
export function isRepairable(state: State, { result, culprit }: TracedFailure): boolean {
  if (culprit === null || isObstacle(result)) return false;
  const task = stateOf(state, culprit);
  return isDone(task) && !task.question && (!!task.saved?.ready || task.repairs <= state.goal.maxRetries);
}

/** The failures that wait for other repairs. They are kept, so that the final check runs again only after the last. */
export function leftToRepair({ final }: State, task: string, { results }: Verdict): State['final'] {
  const isMended = ({ result, culprit }: TracedFailure) =>
    culprit === task || results.some((other) => (other.ok || other.tolerated) && isSameCheck(other, result));
  const failures = final?.failures.filter((failure) => !isMended(failure)) ?? [];
  return failures.length > 0 ? { failures, isOutdated: true } : null;
}
