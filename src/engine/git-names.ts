import { safeName } from '../text/safe-name.ts';
import { oneLine, shorten, some } from '../text/text.ts';
import type { Task } from './goal.ts';
import { type State, stateOf, taskOf, type Work, workOf } from './state.ts';

export const branchOf = (goal: string) => `tillgreen/${safeName(goal)}`;
export const workBranchesOf = (goal: string) => `tillgreen-work/${safeName(goal)}/`;
export const workBranchOf = (goal: string, task: string) => workBranchesOf(goal) + safeName(task);
/** For a commit that nothing else would hold. No task's branch can begin with `@`. */
export const keptBranchOf = (goal: string, commit: string) => `${workBranchesOf(goal)}@${commit.slice(0, 12)}`;

export function describeLeftOut(goal: string, commit: string, paths: readonly string[]): string {
  return `${some(paths, 10)} (kept on ${keptBranchOf(goal, commit)})`;
}

export const headHasMoved = (goal: string) =>
  `HEAD has commits that ${branchOf(goal)} lacks. \`tillgreen update\` restacks the run's work on them.`;

export const trailers = {
  goal: 'Tillgreen-Goal',
  task: 'Tillgreen-Task',
  repair: 'Tillgreen-Repair',
  review: 'Tillgreen-Review',
} as const;

export function subjectOf(task: Task): string {
  return shorten(oneLine(task.title), 100);
}

/** The commit message of some work. A task has one commit with its own trailer; any later one is a repair. */
export function workMessage(state: State, work: Pick<Work, 'task' | 'tasks' | 'repair'>): string {
  const repair = isRepair(state, work);
  const subjects = work.tasks.map((id) => subjectOf(taskOf(state, id)));
  const more = subjects.length > 1 ? ` (and ${subjects.length - 1} more)` : '';
  return `${[
    `${repair ? 'Repair: ' : ''}${subjects[0]}${more}`,
    ...(more ? [subjects.map((subject) => `- ${subject}`).join('\n')] : []),
    [
      `${trailers.goal}: ${state.goal.id}`,
      ...work.tasks.map((id) => `${repair ? trailers.repair : trailers.task}: ${id}`),
      ...(isInDoubt(state, work.task) ? [`${trailers.review}: requested`] : []),
    ].join('\n'),
  ].join('\n\n')}\n`;
}

/** Its reviewer has a doubt, or its agent was told of one and changed nothing. Another clone could not tell from the diff. */
function isInDoubt(state: State, task: string): boolean {
  const { doubt, feedback } = stateOf(state, task).progress;
  const phase = workOf(state, task)?.phase;
  return doubt !== null || (feedback?.kind === 'told' && phase?.name === 'queued' && phase.unchanged === true);
}

export function isRepair(state: State, { task, repair }: Pick<Work, 'task' | 'repair'>): boolean {
  return repair || stateOf(state, task).commit !== null;
}
