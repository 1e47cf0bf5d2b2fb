import { join, relative } from 'node:path';
import { addDiffs, addFiles, storeOf } from '../../branch/changed-files.ts';
import { isTakenIn } from '../../branch/taken.ts';
import { replaceFile } from '../../files/files.ts';
import { Journal, readEvents } from '../../journal/journal.ts';
import { currentStatus } from '../../journal/liveness.ts';
import type { Project } from '../../journal/project.ts';
import { historyOf } from '../../views/history.ts';
import { reportOf } from '../../views/report.ts';
import { type Briefing, withAgenda } from './agenda.ts';
import { renderHtml } from './html/page.ts';
import { renderMarkdown } from './markdown.ts';

/** How many changes get their diff. A large one costs a call of git, and the end of a run must not wait long. */
const MOST_DIFFS = { asked: 200, saved: 50 };

/** A goal's report as it stands, with the changed files, and with at most `diffs` of their diffs. */
export async function loadReport(project: Project, goalId: string, diffs = 0): Promise<Briefing> {
  const folder = project.goalFolder(goalId);
  const state = Journal.read(folder);
  const report = reportOf(state, currentStatus(state), historyOf(readEvents(folder)));
  const store = storeOf(project.root, folder, state.chat !== null);
  const [isTaken] = await Promise.all([
    isTakenIn(project.root, state),
    addFiles(report, store).then(() => addDiffs(report, store, diffs)),
  ]);
  return withAgenda(report, state, project.latest() === goalId, isTaken);
}

/** Screenshots are linked from the folder `readIn`. A report that will be read on another machine has none. */
export async function markdownReport(project: Project, goalId: string, readIn?: string): Promise<string> {
  const way = readIn === undefined ? undefined : relative(readIn, project.goalFolder(goalId));
  return renderMarkdown(await loadReport(project, goalId), way);
}

export async function htmlReport(project: Project, goalId: string): Promise<string> {
  return renderHtml(await loadReport(project, goalId, MOST_DIFFS.asked), project.goalFolder(goalId));
}

/** Writes both forms to the goal's state folder. */
export async function saveReport(project: Project, goalId: string): Promise<void> {
  const report = await loadReport(project, goalId, MOST_DIFFS.saved);
  replaceFile(join(project.goalFolder(goalId), 'report.md'), renderMarkdown(report, '.'));
  replaceFile(join(project.goalFolder(goalId), 'report.html'), await renderHtml(report, project.goalFolder(goalId)));
}
