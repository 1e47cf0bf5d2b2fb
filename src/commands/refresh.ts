import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Journal } from '../journal/journal.ts';
import type { Project } from '../journal/project.ts';
import { refreshCanvas } from '../ui/canvas/refresh.ts';

/** Keeps the saved report and the canvas true after a command has changed the goal. A live run saves its own report. */
export async function refreshViews(project: Project, goalId: string): Promise<void> {
  await Promise.all([refreshReport(project, goalId), refreshCanvas(project)]);
}

async function refreshReport(project: Project, goalId: string): Promise<void> {
  const folder = project.goalFolder(goalId);
  try {
    if (existsSync(join(folder, 'report.html')) && Journal.read(folder).run.ending)
      await (await import('../ui/report/report.ts')).saveReport(project, goalId);
  } catch {
    // The command has done its work, and `tillgreen report` says what is wrong.
  }
}
