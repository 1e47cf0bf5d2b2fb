// What the reviewers of a pull request read. They have the commits, and no run to give commands to.

import type { State } from '../../engine/state.ts';
import type { Project } from '../../journal/project.ts';
import { plainText } from '../../process/plain-text.ts';
import { closingNothing } from '../../text/git-words.ts';
import { blockquote, code, fenced, inline, list, sections } from '../../text/markdown.ts';
import { count, oneLine, shorten, some } from '../../text/text.ts';
import { loadReport } from '../../ui/report/report.ts';
import type { Concern } from '../../views/concerns.ts';
import { plainDiff } from '../../views/diff-lines.ts';
import type { Report, TaskReport } from '../../views/report.ts';
import { hasLanded, type QuestionStatus } from '../../views/status.ts';
import { checkNotes, concernLabels, evidenceGroups, facts, placeOf, questionParts } from '../../views/wording.ts';

const MOST_DIFF_LINES = 60;
const MOST_ACCOUNT = 600;

/** Covers the tasks `only`, or else all that are on the branch. */
export async function pullRequestText(project: Project, state: State, only?: readonly string[]): Promise<string> {
  const onBranch = new Set(only ?? state.landings.flatMap(({ tasks }) => tasks));
  return describe(await loadReport(project, state.goal.id), onBranch, !only);
}

function describe(report: Report, onBranch: ReadonlySet<string>, isWhole: boolean): string {
  const tasks = report.tasks.filter(({ id }) => onBranch.has(id));
  const reviews = report.questions.filter(({ kind, task }) => kind === 'review' && onBranch.has(task));
  // A warning is about the machine that ran it.
  const concerns = report.concerns.filter(
    ({ kind, tasks }) => kind !== 'warning' && (tasks.length === 0 || tasks.some((id) => onBranch.has(id))),
  );
  const left = isWhole ? report.tasks.filter((task) => !hasLanded(task) && task.state !== 'skipped') : [];
  const inReview = reviews.length > 0 ? `, ${reviews.length} in review` : '';
  return `${sections(
    `${count(tasks.length, 'task')} done by coding agents${inReview}. Each was checked before it was committed.`,
    reviews.length > 0 && '## Look at these first',
    ...reviews.map(describeReview),
    concerns.length > 0 && '## Needs a careful look',
    list(concerns.map(describeConcern)),
    '## What the checks show',
    list(
      evidenceGroups(tasks).map(({ label, ids, meaning }) => `**${label}** (${inline(some(ids, 20))}): ${meaning}.`),
    ),
    left.length > 0 && '## Not in this pull request',
    list(left.map(({ id, title, state }) => `**${inline(id)}** ${closingNothing(inline(title))} (${state})`)),
    '## Tasks',
    ...tasks.map(describeTask),
  )}\n`;
}

const quote = (text: string) => blockquote(closingNothing(plainText(text)));

function describeReview(question: QuestionStatus): string {
  const [lead, tests, rest] = questionParts(question);
  const lines = plainDiff(question.diff);
  return sections(
    `### ${question.id} on ${inline(question.task)}`,
    quote(lead),
    tests && fenced(plainText(tests), 'text'),
    rest && quote(rest),
    lines.length > 0 && fenced(plainText(lines.slice(0, MOST_DIFF_LINES).join('\n')), 'diff'),
    lines.length > MOST_DIFF_LINES && `Its commit has ${count(lines.length - MOST_DIFF_LINES, 'more line')}.`,
  );
}

function describeConcern(concern: Concern): string {
  const place = placeOf(concern);
  const where = concern.tasks.length > 0 ? ` in ${inline(some(concern.tasks, 20))}` : '';
  return `**${concernLabels[concern.kind]}**${where}: ${place ? `${code(place)} ` : ''}${closingNothing(inline(concern.text))}`;
}

function describeTask({ id, title, commit, checks, answers, account }: TaskReport): string {
  return sections(
    `### ${facts(`${inline(id)}: ${inline(title)}`, commit?.slice(0, 8))}`,
    list([
      ...checks.map((check) => facts(`${check.ok ? '✓' : '✗'} ${code(oneLine(check.name))}`, checkNotes(check))),
      ...answers.map(({ text, answer }) =>
        closingNothing(`Asked: ${inline(shorten(text.split('\n')[0] ?? '', 300))} Answer: ${inline(answer)}`),
      ),
    ]),
    account && `Its agent said, unchecked:\n${quote(shorten(account, MOST_ACCOUNT))}`,
  );
}
