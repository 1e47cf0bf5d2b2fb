import { safeName } from '../text/safe-name.ts';
import { oneLine, shorten, some } from '../text/text.ts';
import type { Task } from './goal.ts';
import { type State, stateOf, type Work } from './state.ts';

export const branchOf = (goal: string) => `tillgreen/${safeName(goal)}`;
export const workBranchesOf = (goal: string) => `tillgreen-work/${safeName(goal)}/`;
export const workBranchOf = (goal: string, task: string) => workBranchesOf(goal) + safeName(task);
/** Whether `branch` is the run's, or one of its work branches. */
export const isBranchOf = (goal: string, branch: string) =>
  branch === branchOf(goal) || branch.startsWith(workBranchesOf(goal));

/** On the remote, the branch of one of the pull requests of `--each`. With no task, what they all begin with. */
export const offerBranchOf = (goal: string, task = '') => `tillgreen-pr/${safeName(goal)}/${safeName(task)}`;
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

export function isRepair(state: State, { task, repair }: Pick<Work, 'task' | 'repair'>): boolean {
  return repair || stateOf(state, task).commit !== null;
}
