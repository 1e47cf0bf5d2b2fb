import { posix } from 'node:path';
import { plainText } from '../../process/plain-text.ts';
import { blockquote, code, fenced, inline, list, sections } from '../../text/markdown.ts';
import { count, oneLine, some } from '../../text/text.ts';
import type { Concern } from '../../views/concerns.ts';
import { plainDiff } from '../../views/diff-lines.ts';
import type { Change, CheckReport, TaskReport } from '../../views/report.ts';
import type { TimeSpent } from '../../views/time-spent.ts';
import { gatesPlace, SHARED_GATES, timeHeadline, timeNotes, timeRows, timeToTell } from '../../views/time-wording.ts';
import {
  changeLabels,
  checkNotes,
  concernLabels,
  evidenceGroups,
  evidenceLabels,
  evidenceMeanings,
  facts,
  fileName,
  fileSize,
  placeOf,
  progress,
  questionParts,
  runFacts,
  sortTasks,
  stakeOf,
  stateText,
  taskFacts,
  turnEnd,
  turnFacts,
  turnName,
} from '../../views/wording.ts';
import { looks } from '../terminal/style.ts';
import type { Briefing } from './agenda.ts';

const MOST_FILES = 30;
const MOST_DIFF_LINES = 60;

const literal = (text: string) => code(oneLine(text));
const block = (text: string, language = 'text') => fenced(plainText(text), language);

/**
 * It is read raw in a terminal as often as rendered, so it has lists where a table would need padding. It links
 * screenshots if it is given `stateFolder`, the path from the report to the goal's state folder.
 */
export function renderMarkdown(report: Briefing, stateFolder?: string): string {
  const { told, waiting } = sortTasks(report);
  const time = timeToTell(report.times);
  const groups = evidenceGroups(report.tasks);
  return `${sections(
    `# ${inline(report.title || report.goal)}: ${progress(report)}`,
    facts(`**${stateText(report)}**`, runFacts(report), report.branch && literal(report.branch)),
    report.detail && (report.detail.includes('\n') ? block(report.detail) : blockquote(report.detail)),
    '## What to do now',
    report.next
      .map(({ text, command }, at) => `${at + 1}. ${inline(text)}${command ? `: ${literal(command)}` : ''}`)
      .join('\n'),
    report.questions.length > 0 && '## Questions',
    ...report.questions.map((question) => describeQuestion(question, report)),
    groups.length > 0 && '## What the checks show',
    list(groups.map(({ label, ids, meaning }) => `**${label}** (${inline(some(ids, 20))}): ${meaning}.`)),
    report.concerns.length > 0 && '## Needs a careful look',
    list(report.concerns.map(describeConcern)),
    report.shared_gates.length > 0 && `## Commits that shared a run of the gates\n\n${SHARED_GATES}`,
    list(report.shared_gates.map((group) => `${inline(group.tasks.join(', '))}: ${gatesPlace(group)}`)),
    time && describeTime(time),
    told.length > 0 && '## Tasks',
    ...told.map((task) => describeTask(task, report.branch !== null, stateFolder)),
    waiting.length > 0 && '## Not started',
    list(
      waiting.map(
        ([{ id, title }, others]) =>
          `**${inline(id)}** ${inline(title)}${others.length > 0 ? ` (waits for ${inline(some(others))})` : ''}`,
      ),
    ),
  )}\n`;
}

function describeTime(time: TimeSpent): string {
  return sections(
    '## Where the time went',
    timeHeadline(time),
    list(
      timeRows(time).map(
        ({ label, percent, wall, total }) =>
          `${label}: ${wall} (${percent}%)${total === wall ? '' : `; ${total} in all`}`,
      ),
    ),
    ...timeNotes(time).map((note) => inline(note)),
  );
}

function describeQuestion(question: Briefing['questions'][number], { tasks }: Briefing): string {
  const { id, task, diff, commands } = question;
  const [lead, tests, rest] = questionParts(question);
  const title = tasks.find((other) => other.id === task)?.title ?? '';
  const lines = plainDiff(diff);
  return sections(
    `### ${id} on ${inline(task)}: ${inline(title)} (${stakeOf(question)})`,
    blockquote(plainText(lead)),
    tests && block(tests),
    rest && blockquote(plainText(rest)),
    lines.length > 0 && block(lines.slice(0, MOST_DIFF_LINES).join('\n'), 'diff'),
    lines.length > MOST_DIFF_LINES && `The HTML report has ${count(lines.length - MOST_DIFF_LINES, 'more line')}.`,
    list(commands.map(({ text, command }) => `${literal(command ?? '')}${text && ` (${text})`}`)),
  );
}

function describeConcern(concern: Concern): string {
  const { kind, tasks, text } = concern;
  const place = placeOf(concern);
  const what = kind === 'suppression' || kind === 'flaky' ? literal(text) : inline(text);
  return `**${concernLabels[kind]}**${tasks.length > 0 ? ` in ${inline(some(tasks, 20))}` : ''}: ${place ? `${literal(place)} ` : ''}${what}`;
}

function describeTask(task: TaskReport, hasCommits: boolean, stateFolder: string | undefined): string {
  const { evidence, checks, turns, failures, account } = task;
  const group = (heading: string, items: string[]) => [heading, ...items.map((item) => `  - ${item}`)].join('\n');
  return sections(
    `### ${looks[task.state].sign} ${inline(task.id)}: ${inline(task.title)}`,
    facts(`**${task.state}**`, task.commit?.slice(0, 8), taskFacts(task)),
    list([
      task.reason && `Why: ${inline(task.reason)}`,
      evidence &&
        group(
          `Evidence: **${evidenceLabels[evidence]}** (${evidenceMeanings[evidence]})`,
          checks.map((check) => facts(`${check.ok ? '✓' : '✗'} ${literal(check.name)}`, checkNotes(check))),
        ),
      ...task.changes.map((change) => group(changeHeading(change, task, hasCommits), describeFiles(change))),
      ...turns.map((turn) => `${turnName(turn)}: ${inline(turnEnd(turn))} (${inline(turnFacts(turn))})`),
      ...task.answers.map(({ id, text, answer }) => group(`${id}: ${inline(text)}`, [`Answer: ${inline(answer)}`])),
    ]),
    ...failures.map(({ name, output }) => sections(`Last failure: ${literal(name)}`, output && block(output))),
    ...[...checks, ...failures].map((check) => stateFolder !== undefined && imageOf(check, stateFolder)),
    account && `The worker's account (a claim, not evidence):\n${blockquote(plainText(account))}`,
  );
}

function imageOf({ name, screenshot }: CheckReport, stateFolder: string): string | null {
  const address =
    screenshot &&
    posix.join(stateFolder.replaceAll('\\', '/'), screenshot).replace(/[%#?<>\\\p{Cc}]/gu, encodeURIComponent);
  return address && `![${inline(name)}](<${address}>)`;
}

function changeHeading({ kind, to }: Change, { work_branch }: TaskReport, hasCommits: boolean): string {
  const place =
    kind === 'unlanded' ? work_branch && literal(work_branch) : kind === 'repair' && hasCommits && to.slice(0, 8);
  return `${changeLabels[kind]}${place ? `, on ${place}` : ''}:`;
}

function describeFiles({ files }: Change): string[] {
  if (!files) return ['git no longer has it'];
  const listed = files.slice(0, MOST_FILES).map((file) => `${code(fileName(file))} ${fileSize(file)}`);
  if (files.length > MOST_FILES) listed.push(`and ${count(files.length - MOST_FILES, 'more file')}`);
  return files.length > 0 ? listed : ['nothing'];
}
