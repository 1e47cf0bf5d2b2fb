import { join, resolve } from 'node:path';
import { activeGoalFile } from '../goals/active-goal.ts';
import { Journal } from '../journal/journal.ts';
import type { FoundRun, Project } from '../journal/project.ts';

/** The run that `name` means in this very project. */
export function lookIn(project: Project, name: string | undefined): FoundRun | undefined {
  const pointed = name === undefined ? activeGoalFile(project.root) : undefined;
  const found = pointed === undefined ? undefined : lookIn(project, pointed);
  if (found) return found;
  const id = name ?? project.latest() ?? '';
  const [named] = project.hasGoal(id) ? runsIn(project, [project.goalFolder(id)]) : [];
  if (named) return named;
  const runs = runsIn(project).sort((a, b) => b.state.run.startedAt.localeCompare(a.state.run.startedAt));
  return runs.find(
    ({ state: { goal } }) =>
      name === undefined || (goal.path !== null && join(project.root, goal.path) === resolve(name)),
  );
}

/** A journal that was cut before its first record names no goal, so it is no run. */
export function runsIn(project: Project, folders = project.goalFolders()): FoundRun[] {
  return folders
    .map((folder) => ({ project, folder, state: Journal.read(folder) }))
    .filter(({ state }) => state.seq > 0);
}
