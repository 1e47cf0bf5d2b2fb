// What the reviewers of a pull request read. They have the commits, and no run to give commands to.

import { issueUrlOf } from '../../engine/goal.ts';
import { addTo } from '../../engine/graph.ts';
import { type State, taskOf } from '../../engine/state.ts';
import type { GitHub } from '../../github/gh.ts';
import { closingNothing } from '../../text/git-words.ts';
import { blockquote, fenced, inline, list, sections } from '../../text/markdown.ts';
import { plainText } from '../../text/plain-text.ts';
import { count, shorten } from '../../text/text.ts';
import { checkLine, describeConcern, evidenceList } from '../../ui/report/markdown.ts';
import { plainDiff } from '../../views/diff-lines.ts';
import type { Report, TaskReport } from '../../views/report.ts';
import { hasLanded, type QuestionStatus } from '../../views/status.ts';
import { facts, questionParts } from '../../views/wording.ts';

const MOST_DIFF_LINES = 60;
const MOST_ACCOUNT = 600;

interface Scope {
  /** Where the pull request is. */
  github: Pick<GitHub, 'url'>;
  /** Default: all that are on the branch. */
  only?: readonly string[];
  /** Its commits are not those of the run's branch. */
  isRestacked?: boolean;
}

/** It closes the issues of its done tasks, and no other, whatever its agents or the issues themselves say. */
export function pullRequestText(report: Report, state: State, { github, only, isRestacked }: Scope): string {
  const landed = new Set(state.landings.flatMap(({ tasks }) => tasks));
  const onBranch = new Set(only ?? landed);
  const tasks = isRestacked ? report.tasks.map((task) => ({ ...task, commit: null })) : report.tasks;
  const byIssue = new Map<string, TaskReport[]>();
  for (const task of tasks) {
    const issue = issueUrlOf(state.goal, taskOf(state, task.id));
    if (issue !== undefined && (task.state !== 'skipped' || onBranch.has(task.id))) addTo(byIssue, issue, task);
  }
  // In a goal file several tasks may share an issue. It stays open while one is unfinished, or in another pull request.
  const isFinished = ({ id, state: standing }: TaskReport) =>
    standing === 'done' && (onBranch.has(id) || !landed.has(id));
  const links = [...byIssue]
    .filter(([, own]) => own.some(({ id }) => onBranch.has(id)))
    .map(([issue, own]) => `${own.every(isFinished) ? 'Closes' : 'For'} ${referenceTo(issue, github.url)}`);
  // They come first, since a long text loses its end.
  return sections(links.join('\n'), closingNothing(describe({ ...report, tasks }, onBranch, !only)));
}

/** `#12`, or `OWNER/NAME#12` in another repository than the one at `here`. */
function referenceTo(issue: string, here: string): string {
  const { origin, pathname } = new URL(issue);
  const [, owner, name, , number] = pathname.split('/');
  if (origin !== new URL(here).origin) return issue;
  return `${origin}/${owner}/${name}` === here ? `#${number}` : `${owner}/${name}#${number}`;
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
    evidenceList(tasks),
    left.length > 0 && '## Not in this pull request',
    list(left.map(({ id, title, state }) => `**${inline(id)}** ${inline(title)} (${state})`)),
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

function describeTask({ id, title, commit, checks, answers, account }: TaskReport): string {
  return sections(
    `### ${facts(`${inline(id)}: ${inline(title)}`, commit?.slice(0, 8))}`,
    list([
      ...checks.map(checkLine),
      ...answers.map(
        ({ text, answer }) => `Asked: ${inline(shorten(text.split('\n')[0] ?? '', 300))} Answer: ${inline(answer)}`,
      ),
    ]),
    account && `Its agent said, unchecked:\n${quote(shorten(account, MOST_ACCOUNT))}`,
  );
}
