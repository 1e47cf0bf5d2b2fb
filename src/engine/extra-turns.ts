import type { Role } from './agent.ts';
import type { TurnEnd } from './events.ts';
import type { Task } from './goal.ts';
import { type State, stateOf, taskOf, verdictOf, type Work } from './state.ts';

const SENDS_BACK = /^[\s>*_#`-]*CHANGES REQUESTED\b[*_`]*:?[*_`]*/m;
const CALLS_A_PERSON = /^[\s>*_#`-]*NEEDS A PERSON\b[*_`]*:?[*_`]*/m;

/** Whether a second agent reads a task's diff: always, or only if no new test proves the task. */
export function reviewerFor(
  { goal, chat }: Pick<State, 'goal' | 'chat'>,
  task: Task,
): 'always' | 'if unproven' | 'never' {
  if (task.review !== undefined) return task.review ? 'always' : 'never';
  const isNamed = (task.agents ?? goal.agents).every(({ kind }) => kind === 'named' || kind === 'acp');
  return isNamed && !chat && task.conditions.length === 0 && !task.nature ? 'if unproven' : 'never';
}

/** Whether work that has passed its checks must still be read by a second agent. That happens once. */
export function awaitsReviewer(state: State, work: Work): boolean {
  const { progress, saved } = stateOf(state, work.task);
  if (work.repair || progress.review === 'done') return false;
  const wanted = work.tasks.map((id) => reviewerFor(state, taskOf(state, id)));
  // Carried work was read when it first landed.
  return wanted.includes('always') || (wanted.includes('if unproven') && !verdictOf(work)?.proof && !saved?.carried);
}

/** What the next turn on a task is for. */
export function nextRole(state: State, { task, repair }: Tasks): Role {
  const { saved, progress } = stateOf(state, task);
  const { feedback, review } = progress;
  // Work in which a resolver left markers goes to a resolver again.
  const leftMarkers = feedback && 'failures' in feedback && feedback.failures.some(({ key }) => key === 'markers');
  if (saved?.conflict && (feedback?.kind === 'conflict' || leftMarkers)) return 'resolver';
  return repair ? 'repair' : review === 'due' ? 'reviewer' : 'worker';
}

/** The reviewer that the goal names for a task's saved work. A batch has that of its first member with one. */
export function namedReviewer(state: State, task: string): Task['reviewer'] {
  const ids = stateOf(state, task).saved?.tasks ?? [task];
  return state.goal.tasks.find(({ id, reviewer }) => reviewer && ids.includes(id))?.reviewer;
}

/** What a reviewer's turn comes to: `remarks` send the work back, and a `doubt` puts it in review. */
export function readReview({ message = '', outcome }: TurnEnd): { remarks?: string; doubt?: string } {
  const after = (marker: RegExp) =>
    marker.test(message) ? message.replace(marker, '').trim() || 'It gave no reason.' : undefined;
  const [remarks, doubt] = [after(SENDS_BACK), after(CALLS_A_PERSON)];
  if (remarks) return { remarks };
  if (doubt) return { doubt: `left its reviewer in doubt: "${doubt}"` };
  return outcome === 'finished' ? {} : { doubt: `was not read to the end by its reviewer (${outcome})` };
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
