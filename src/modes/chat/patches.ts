// Patches to installed code, which no snapshot holds. Work that passed with one in place goes to a person.

import { join } from 'node:path';
import type { EventOf, Unasked } from '../../engine/events.ts';
import type { ProtectedEdit, Verdict } from '../../engine/results.ts';
import { editQuestion } from '../../engine/reviews.ts';
import { type State, taskOf, tasksInReview } from '../../engine/state.ts';
import { isDone } from '../../engine/task-state.ts';
import { digestOf, readIfThere } from '../../files/files.ts';
import { matches } from '../../files/globs.ts';
import { readMark, writeMark } from '../../journal/marks.ts';
import type { Project } from '../../journal/project.ts';
import { some } from '../../text/text.ts';
import { joinReviews, toTell } from '../../verdict/doubts.ts';
import { changedInstalledFiles } from '../../workspace/installed.ts';
import { changedAt } from './messages.ts';

/** More than these add nothing to a question, and would swell the journal. */
const MOST_NAMED = 50;

/** Takes the installed code as it was at `since` for approved. */
export function approveInstalled(project: Project, since: number): void {
  writeMark(project, 'installed', { since, own: [] });
}

/** The patches that are neither the user's own nor approved. */
export function openPatches(project: Project, { goal, tasks }: State): ProtectedEdit[] {
  const mark = readMark(project, 'installed');
  if (!mark || goal.protection === 'off') return [];
  const approved = new Set([...mark.own, ...tasks.flatMap((task) => task.approved)]);
  return changedInstalledFiles(project.root, mark.since)
    .filter((path) => !matches(path, goal.mayChange))
    .map((path): ProtectedEdit => {
      const digest = digestOf(`${path}\0${readIfThere(join(project.root, path))}`, 24);
      return { path, kind: 'config', change: 'modified', before: null, digest, approved: false };
    })
    .filter(({ digest }) => !approved.has(digest));
}

/** What was patched after `agentAt` is the user's. */
export function noteOwnPatches(project: Project, state: State, agentAt: number): void {
  const mark = readMark(project, 'installed');
  const own = openPatches(project, state).filter(({ path }) => changedAt(join(project.root, path)) > agentAt);
  if (mark && own.length > 0)
    writeMark(project, 'installed', { ...mark, own: [...mark.own, ...own.map(({ digest }) => digest)] });
}

/** The verdict on a task whose checks ran with `patches` in place. Its agent is told once. */
export function withPatches(verdict: Verdict, state: State, task: string, patches: readonly ProtectedEdit[]): Verdict {
  const edits = patches.filter(({ path }) => !matches(path, taskOf(state, task).mayChange)).slice(0, MOST_NAMED);
  if (verdict.outcome !== 'passed' || edits.length === 0) return verdict;
  const review = joinReviews([toTell('installed', whyOf(edits)), ...(verdict.review ? [verdict.review] : [])]);
  return {
    ...verdict,
    edits: [...verdict.edits, ...edits],
    unproven: true,
    ...(state.goal.protection === 'strict' && { review }),
  };
}

/** The review that a final check calls for, if it ran with patches that no task has been asked about. */
export function reviewsOfPatches(
  state: State,
  patches: readonly ProtectedEdit[],
): Pick<EventOf<'final-checked'>, 'unproven'> & { reviews: Unasked[] } {
  const known = new Set(state.edits.map(({ digest }) => digest));
  const edits = patches.filter(({ digest }) => !known.has(digest)).slice(0, MOST_NAMED);
  const task = state.landings.at(-1)?.tasks[0] ?? state.tasks.findLast(isDone)?.id;
  const isAsked = patches.length > edits.length && tasksInReview(state).size > 0;
  if (edits.length === 0 || task === undefined || isAsked) return { unproven: [], reviews: [] };
  const question = editQuestion('review', [task], { review: { why: whyOf(edits), tests: [] }, edits }, null);
  return { unproven: [task], reviews: state.goal.protection === 'strict' ? [question] : [] };
}

function whyOf(edits: readonly ProtectedEdit[]): string {
  const paths = some(edits.map(({ path }) => path));
  return `was checked with installed code that no install wrote (${paths})`;
}
