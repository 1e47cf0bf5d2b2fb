import { join, relative } from 'node:path';
import { addDiffs, addFiles, storeOf } from '../../branch/changed-files.ts';
import { isTakenIn } from '../../branch/taken.ts';
import { leakyFiles } from '../../engine/reviews.ts';
import { replaceFile } from '../../files/files.ts';
import { Journal, readEvents } from '../../journal/journal.ts';
import { currentStatus } from '../../journal/liveness.ts';
import type { Project } from '../../journal/project.ts';
import { learnSecrets } from '../../secrets/known.ts';
import { historyOf } from '../../views/history.ts';
import { type Change, type Report, reportOf, type TaskReport } from '../../views/report.ts';
import { timesSpent } from '../../views/time-spent.ts';
import { type Briefing, withAgenda } from './agenda.ts';
import { renderHtml } from './html/page.ts';
import { renderMarkdown } from './markdown.ts';

/** How many changes get their diff. A large one costs a call of git, and the end of a run must not wait long. */
const MOST_DIFFS = { asked: 200, saved: 50 };

/** A goal's report as it stands, with the changed files, and with at most `diffs` of their diffs. */
export async function loadReport(project: Project, goalId: string, diffs = 0): Promise<Briefing> {
  const folder = project.goalFolder(goalId);
  const state = Journal.read(folder);
  const events = [...readEvents(folder)];
  const report = { ...reportOf(state, currentStatus(state), historyOf(events)), times: timesSpent(events, state.goal) };
  learnSecrets({ root: project.root, goal: state.goal });
  const store = storeOf(project.root, folder, state.chat !== null);
  const changes = changesByUrgency(report);
  const urgent = new Set(report.concerns.map(({ path }) => path));
  const [isTaken] = await Promise.all([
    isTakenIn(project.root, state),
    addFiles(changes, store).then(() => addDiffs(changes.slice(0, diffs), store, urgent)),
  ]);
  const leaky = leakyFiles(state);
  for (const file of changes.flatMap(({ files }) => files ?? []))
    if (leaky.some((path) => `/${path}`.endsWith(`/${file.path}`))) delete file.diff;
  return withAgenda(report, state, project.latest() === goalId, isTaken);
}

/** Those of tasks that are blocked, or have a file that needs a careful look, come first. */
function changesByUrgency({ tasks, concerns }: Report): Change[] {
  const flagged = new Set(concerns.flatMap(({ path, tasks }) => (path === null ? [] : tasks)));
  const isUrgent = ({ id, state }: TaskReport) => flagged.has(id) || state === 'blocked' || state === 'review';
  return [...new Set([...tasks.filter(isUrgent), ...tasks].flatMap(({ changes }) => changes))];
}

/** Screenshots are linked from the folder `readIn`. A report that will be read on another machine has none. */
export async function markdownReport(
  project: Project,
  goalId: string,
  readIn?: string,
  isFull = false,
): Promise<string> {
  const stateFolder = readIn === undefined ? undefined : relative(readIn, project.goalFolder(goalId));
  return renderMarkdown(
    await loadReport(project, goalId, isFull ? MOST_DIFFS.asked : MOST_DIFFS.saved),
    stateFolder,
    isFull,
  );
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
