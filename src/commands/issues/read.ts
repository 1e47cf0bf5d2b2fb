// A goal from GitHub's issues as they stand now. From here on its text is fixed: a run never asks GitHub.

import { type Goal, type IssueSource, type IssueTask, issueOf } from '../../engine/goal.ts';
import { doneTasks, type State } from '../../engine/state.ts';
import { isDone } from '../../engine/task-state.ts';
import { Refusal } from '../../errors.ts';
import { GitHub } from '../../github/gh.ts';
import { tasksOfIssues } from '../../github/issue-tasks.ts';
import { readIssues } from '../../github/issues.ts';
import { describeSelection, goalIdOf, parseSelection } from '../../github/selection.ts';
import { type Thread, threadOf } from '../../github/thread.ts';
import { findStrangers } from '../../github/writers.ts';
import { type GoalOptions, issuesGoal } from '../../goals/load-goal.ts';
import { maxTasks, tooManyTasks } from '../../goals/plans/plan.ts';
import { Project, readState } from '../../journal/project.ts';
import { cleanEnv } from '../../process/environment.ts';
import { some } from '../../text/text.ts';

/** There is no issue to work on. */
export class NoIssues extends Refusal {}

export interface Reading {
  goal: Goal;
  github: GitHub;
  /** The done tasks whose issues have been closed, or have left the selection. */
  unlisted: string[];
  /** By issue. */
  threads: Map<number, Thread>;
}

export async function readGoal(
  { selection: typed, trusts, repository }: Omit<IssueSource, 'repository'> & Partial<IssueSource>,
  options: GoalOptions,
): Promise<Reading> {
  const { root, overrides, onNote: note = () => {} } = options;
  const selection = parseSelection(typed);
  const id = overrides?.id ?? goalIdOf(selection);
  const state = readState(new Project(root), id);
  const github = await GitHub.open({ cwd: root, env: cleanEnv(process.env) }, repository);

  const issues = await readIssues(github, selection);
  const strangerIn = await findStrangers(github, issues, trusts, note);
  const isReopened = (task: IssueTask) =>
    issues.some((one) => `${one.number}` === task.id && one.state === 'OPEN' && one.lastClosed !== task.reopened);
  const done = doneTasks(state).filter((task) => issueOf(state.goal, task) !== undefined && !isReopened(task));
  const urls = new Set(done.map((task) => `${github.url}/issues/${task.id}`));
  const { tasks: open, notes } = tasksOfIssues(issues, strangerIn, urls);
  for (const text of notes) note(text);
  const tasks = withDoneTasks(open, done, state);
  const title = describeSelection(selection);
  if (tasks.length > maxTasks) throw new Refusal(`${title} are ${tooManyTasks}.`, 'Select fewer.');
  if (tasks.length === 0) {
    throw new NoIssues(
      `${title}: ${github.name} has none that is open${issues.length > 0 ? ' and can be worked on' : ''}.`,
      '--issues takes a label, milestone:TITLE, or numbers such as 12,15.',
    );
  }
  const unlisted = tasks.filter((task) => !open.some((one) => one.id === task.id)).map(({ id }) => id);
  if (unlisted.length > 0)
    note(
      `Done in an earlier run, and no longer listed: ${some(
        unlisted.map((id) => `#${id}`),
        20,
      )}.`,
    );
  const isOnBranch = (task: string) => state.landings.some((landing) => landing.tasks.includes(task));
  const finished = [...done, ...state.retired.flatMap((one) => (isDone(one.state) ? one.task : []))];
  const again = open.flatMap((task) =>
    !isOnBranch(task.id) && finished.some((one) => one.id === task.id && !isReopened(one)) ? task.id : [],
  );
  if (again.length > 0)
    note(`Still open, though their work was taken: ${some(again, 20)}. To have one done again, close and reopen it.`);
  return {
    goal: issuesGoal({ id, title, tasks, issues: { repository: github.url, selection: typed, trusts } }, options),
    github,
    unlisted,
    threads: new Map(issues.map((issue) => [issue.number, threadOf(issue, strangerIn)])),
  };
}

/**
 * A done task keeps the text that it was done with, so a new title does not have it done again. It stays in the goal
 * for as long as its commit is on the run's branch, or another task waits for it.
 */
function withDoneTasks(open: readonly IssueTask[], done: readonly IssueTask[], { landings }: State): IssueTask[] {
  const wanted = new Set([
    ...open.flatMap(({ id, dependsOn }) => [id, ...dependsOn]),
    ...landings.flatMap(({ tasks }) => tasks),
  ]);
  const byId = new Map([...open, ...done.filter(({ id }) => wanted.has(id))].map((task) => [task.id, task]));
  return [...byId.values()]
    .map((task) => ({ ...task, status: undefined, dependsOn: task.dependsOn.filter((id) => byId.has(id)) }))
    .sort((a, b) => Number(a.id) - Number(b.id));
}
