// Questions about work that passes, and that a person must still look at.

import { count, oneLine, shorten } from '../text/text.ts';
import type { Unasked } from './events.ts';
import { type ChangedTest, topicsOf, type Verdict } from './results.ts';
import type { State, Work } from './state.ts';
import { stateOf, tasksInReview } from './state.ts';
import { evidenceOf } from './task-state.ts';

const MOST_TESTS = 20;
const HAS_LANDED = 'It has landed. Is that right?';

/** The question for work that `verdict` does not let pass without a person. `account` is its agent's own. */
export function editQuestion(
  kind: 'protected-edit' | 'review',
  tasks: string[],
  { review, edits, diff, shown }: Pick<Verdict, 'review' | 'edits' | 'diff' | 'shown'>,
  account: string | null,
): Unasked {
  const [task = ''] = tasks;
  const lines = [
    `${task} ${review?.why ?? 'passes only with a protected edit'}. ${kind === 'review' ? HAS_LANDED : topicsOf(review).includes('submodule') ? 'May the rest land without that?' : 'May it land?'}`,
    describeChangedTests(review?.tests ?? []),
    describeAccount(account),
  ];
  return {
    task,
    tasks,
    kind,
    text: lines.filter(Boolean).join('\n'),
    options: ['approve'],
    recommended: null,
    diff,
    shown,
    edits: [...edits.flatMap(({ approved, digest }) => (approved ? [] : digest)), ...(review?.digests ?? [])],
    leaks: review?.leaks,
    tests: review?.tests,
  };
}

export const describeAccount = (account: string | null) =>
  account && `Its agent said, unchecked: "${shorten(oneLine(account), 600)}"`;

/** What a review says that its task does. */
export function causeOfReview({ task, text }: Unasked): string {
  return text.slice(task.length + 1).split(`. ${HAS_LANDED}`)[0] ?? '';
}

export function describeChangedTests(tests: readonly ChangedTest[]): string {
  const lines = tests
    .slice(0, MOST_TESTS)
    .flatMap(({ path, title, change, before, now, message }) => [
      `${[path, oneLine(title)].filter(Boolean).join(': ')} (${change})`,
      ...before.map((line) => `  before: ${oneLine(line)}`),
      ...now.map((line) => `  now:    ${oneLine(line)}`),
      ...(message ? [`  without it: ${shorten(oneLine(message), 300)}`] : []),
    ]);
  if (tests.length > MOST_TESTS) lines.push(`And ${count(tests.length - MOST_TESTS, 'more test')}, in the diff.`);
  return lines.join('\n');
}

/** A review for unproven work on the branch that has none: it landed under `protection: flag`, or in format 1. */
export function missingReview(state: State): Unasked | undefined {
  const unproven =
    state.goal.protection === 'strict' ? state.tasks.filter((task) => evidenceOf(task) === 'unproven') : [];
  if (unproven.length === 0) return undefined;
  const inReview = tasksInReview(state);
  const landing = state.landings.find(({ tasks }) =>
    unproven.some(({ id }) => tasks.includes(id) && !inReview.has(id)),
  );
  if (!landing) return undefined;
  const where = state.branch && landing.commit ? ` (\`git show ${landing.commit.slice(0, 8)}\`)` : '';
  const review = { why: `passes only thanks to a protected edit that nobody approved${where}`, tests: [] };
  return editQuestion('review', landing.tasks, { review, edits: [] }, null);
}

/** Whether an agent must hear of something before it goes to a person. It is told once, and only if it may try again. */
export function mustTell(state: State, { task, repair }: Work, { outcome, review }: Verdict): boolean {
  const { progress, saved, repairs } = stateOf(state, task);
  const isDue = outcome === 'needs-approval' || (outcome === 'passed' && review?.tellFirst && !saved?.carried);
  return (
    !!isDue &&
    topicsOf(review).some((topic) => !progress.told.includes(topic)) &&
    state.goal.maxRetries >= (repair ? repairs : 1)
  );
}

/**
 * The files in which a check has found a leak, from the repository's top: in the work of `only` one task, or of any.
 * No diff shows them, since the run may have known a secret from a variable that a later command does not have.
 */
export function leakyFiles({ questions, tasks }: State, only?: string): string[] {
  const told = tasks.map(({ saved, progress: { feedback } }) => ({
    tasks: saved?.tasks ?? [],
    leaks: feedback && 'review' in feedback ? feedback.review?.leaks : [],
  }));
  return [...questions, ...told].flatMap(({ tasks, leaks = [] }) =>
    only === undefined || tasks.includes(only) ? leaks : [],
  );
}
