import { posix } from 'node:path';
import { addTo } from '../../engine/graph.ts';
import { blockquote, code, fenced, inline, list, sections } from '../../text/markdown.ts';
import { plainText } from '../../text/plain-text.ts';
import { shellWord } from '../../text/shell-words.ts';
import { count, oneLine, some } from '../../text/text.ts';
import type { Concern } from '../../views/concerns.ts';
import { plainDiff } from '../../views/diff-lines.ts';
import type { Change, CheckReport, TaskReport } from '../../views/report.ts';
import { hasLanded } from '../../views/status.ts';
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
/** With more tasks than this, a report is brief: one that has landed gets a line, and questions less of their diffs. */
const MOST_IN_FULL = 8;
const FEWEST_DIFF_LINES = 12;

const literal = (text: string) => code(oneLine(text));
const block = (text: string, language = 'text') => fenced(plainText(text), language);

/**
 * It is read raw in a terminal as often as rendered, so it has lists where a table would need padding. It links
 * screenshots if it is given `stateFolder`, the path from the report to the goal's state folder.
 */
export function renderMarkdown(report: Briefing, stateFolder?: string, isFull = false): string {
  const { told, waiting } = sortTasks(report);
  const isBrief = !isFull && told.length > MOST_IN_FULL;
  const brief = isBrief ? told.filter(hasLanded) : [];
  const inFull = told.filter((task) => !isBrief || !hasLanded(task));
  const asked = new Set(report.questions.flatMap(({ task, diff }) => (diff ? task : [])));
  const sharing = Math.max(1, asked.size + inFull.filter(({ id }) => !asked.has(id)).length);
  const room = Math.max(FEWEST_DIFF_LINES, Math.floor(MOST_DIFF_LINES / sharing));
  const time = timeToTell(report.times);
  const evidence = evidenceList(report.tasks);
  return `${sections(
    `# ${inline(report.title || report.goal)}: ${progress(report)}`,
    facts(`**${stateText(report)}**`, runFacts(report), report.branch && literal(report.branch)),
    '## What to do now',
    report.next
      .map(({ text, command }, at) => `${at + 1}. ${inline(text)}${command ? `: ${literal(command)}` : ''}`)
      .join('\n'),
    report.detail && (report.detail.includes('\n') ? block(report.detail) : blockquote(report.detail)),
    report.questions.length > 0 && '## Questions',
    ...report.questions.map((question) => describeQuestion(question, report, isBrief ? room : MOST_DIFF_LINES)),
    evidence && '## What the checks show',
    evidence,
    report.concerns.length > 0 && '## Needs a careful look',
    list(isBrief ? concernsByTask(report.concerns) : report.concerns.map(describeConcern)),
    report.shared_gates.length > 0 && `## Commits that shared a run of the gates\n\n${SHARED_GATES}`,
    list(report.shared_gates.map((group) => `${inline(group.tasks.join(', '))}: ${gatesPlace(group)}`)),
    time && describeTime(time),
    told.length > 0 && '## Tasks',
    list(brief.map(taskLine)),
    brief.length > 0 && '`tillgreen diff TASK` shows a change, and `tillgreen report --full` all the evidence.',
    ...inFull.flatMap((task) => [
      describeTask(task, report.branch !== null, stateFolder),
      !asked.has(task.id) && describeChanges(task, room),
    ]),
    waiting.length > 0 && '## Not started',
    list(
      waiting.map(
        ([{ id, title }, others]) =>
          `**${inline(id)}** ${inline(title)}${others.length > 0 ? ` (waits for ${inline(some(others))})` : ''}`,
      ),
    ),
  )}\n`;
}

export function evidenceList(tasks: readonly TaskReport[]): string {
  return list(
    evidenceGroups(tasks).map(({ label, ids, meaning }) => `**${label}** (${inline(some(ids, 20))}): ${meaning}.`),
  );
}

export function checkLine(check: CheckReport): string {
  return facts(`${check.ok ? '✓' : '✗'} ${literal(check.name)}`, checkNotes(check));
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

function describeQuestion(question: Briefing['questions'][number], { tasks }: Briefing, room: number): string {
  const { id, task, diff, commands } = question;
  const [lead, tests, rest] = questionParts(question);
  const title = tasks.find((other) => other.id === task)?.title ?? '';
  return sections(
    `### ${id} on ${inline(task)}: ${inline(title)} (${stakeOf(question)})`,
    blockquote(plainText(lead)),
    tests && block(tests),
    rest && blockquote(plainText(rest)),
    describeDiff(task, plainDiff(diff), room),
    list(commands.map(({ text, command }) => `${literal(command ?? '')}${text && ` (${text})`}`)),
  );
}

/** The first `room` lines. `isWhole`: `lines` are all that there is. */
function describeDiff(task: string, lines: readonly string[], room: number, isWhole = true): string {
  const more = isWhole ? count(lines.length - room, 'more line') : 'the rest';
  return sections(
    lines.length > 0 && block(lines.slice(0, room).join('\n'), 'diff'),
    (lines.length > room || !isWhole) && `${literal(`tillgreen diff ${shellWord(task)}`)} shows ${more}.`,
  );
}

function describeChanges({ id, changes }: TaskReport, room: number): string {
  const files = changes.flatMap(({ files }) => files ?? []).filter(({ added, removed }) => added || removed);
  const lines = files.flatMap(({ diff = null }) => plainDiff(diff));
  return describeDiff(
    id,
    lines,
    room,
    files.every(({ diff }) => diff),
  );
}

function taskLine(task: TaskReport): string {
  const { state, id, title, commit, evidence, changes } = task;
  const files = changes.flatMap((change) => change.files ?? []);
  const sum = (side: 'added' | 'removed') => files.reduce((total, file) => total + (file[side] ?? 0), 0);
  return facts(
    `${looks[state].sign} **${inline(id)}** ${inline(title)}`,
    commit?.slice(0, 8),
    evidence && evidenceLabels[evidence],
    files.length > 0 && `${count(files.length, 'file')} +${sum('added')} −${sum('removed')}`,
    taskFacts(task),
  );
}

/** Those of one kind in the same task share a line, which still names each. */
function concernsByTask(concerns: readonly Concern[]): string[] {
  const groups = new Map<string, Concern[]>();
  for (const [at, concern] of concerns.entries())
    addTo(groups, concern.path === null ? `${at}` : `${concern.kind} ${concern.tasks}`, concern);
  return [...groups.values()].map((group) =>
    group.map((concern, at) => (at === 0 ? describeConcern(concern) : whatIsOf(concern))).join('; '),
  );
}

export function describeConcern(concern: Concern): string {
  const { kind, tasks } = concern;
  return `**${concernLabels[kind]}**${tasks.length > 0 ? ` in ${inline(some(tasks, 20))}` : ''}: ${whatIsOf(concern)}`;
}

function whatIsOf(concern: Concern): string {
  const { kind, text } = concern;
  const place = placeOf(concern);
  return `${place ? `${literal(place)} ` : ''}${kind === 'suppression' || kind === 'flaky' ? literal(text) : inline(text)}`;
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
        group(`Evidence: **${evidenceLabels[evidence]}** (${evidenceMeanings[evidence]})`, checks.map(checkLine)),
      ...task.changes.map((change) => group(changeHeading(change, task, hasCommits), describeFiles(change))),
      ...turns.map((turn, at) => `${turnName(turns, at)}: ${inline(turnEnd(turn))} (${inline(turnFacts(turn))})`),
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
