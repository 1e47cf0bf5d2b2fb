import { type State, stateOf, taskOf, type Work } from './state.ts';

const SENDS_BACK = /^[\s>*_#`-]*CHANGES REQUESTED\b[*_`]*:?[*_`]*/m;

/** Whether work that has passed its checks must still be read by a second agent. That happens once. */
export function awaitsReviewer(state: State, { task, tasks, repair }: Work): boolean {
  return !repair && stateOf(state, task).progress.review !== 'done' && tasks.some((id) => taskOf(state, id).review);
}

/** What a reviewer's last words ask for, if they send the work back. */
export function requestedChanges(message = ''): string | undefined {
  return SENDS_BACK.test(message) ? message.replace(SENDS_BACK, '').trim() || 'It gave no reason.' : undefined;
}

// With `rea_ct`, an attempt is several short turns. The checks run after each, and what they say is its observation.

export type Tasks = Pick<Work, 'task' | 'repair'>;

/** The step of its attempt that the next turn is, from 1, and whether it begins with a reflection. */
export function nextStep(state: State, { task, repair }: Tasks): { step: number; reflects?: true } | undefined {
  const { reAct } = taskOf(state, task);
  if (!reAct || repair) return undefined;
  const taken = stateOf(state, task).progress.steps.length;
  return { step: taken + 1, ...(taken > 0 && taken % reAct.reflectEvery === 0 && { reflects: true }) };
}

/** Whether a failure now is only an observation, since the attempt has steps left. */
export function hasStepsLeft(state: State, work: Tasks): boolean {
  return (nextStep(state, work)?.step ?? Number.POSITIVE_INFINITY) < (taskOf(state, work.task).reAct?.maxSteps ?? 0);
}
