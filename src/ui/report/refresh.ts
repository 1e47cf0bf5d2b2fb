import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Journal } from '../../journal/journal.ts';
import type { Project } from '../../journal/project.ts';

/** Keeps a saved report true after a command that has changed the goal. A run that is under way saves its own. */
export async function refreshReport(project: Project, goalId: string): Promise<void> {
  const folder = project.goalFolder(goalId);
  try {
    if (existsSync(join(folder, 'report.html')) && Journal.read(folder).run.ending)
      await (await import('./report.ts')).saveReport(project, goalId);
  } catch {
    // The command has done its work, and `tillgreen report` says what is wrong.
  }
}
