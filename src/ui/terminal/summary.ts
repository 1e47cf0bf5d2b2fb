import { waitingFor } from '../../engine/agent-choice.ts';
import type { State } from '../../engine/state.ts';
import { currentStatus } from '../../journal/liveness.ts';
import { shellWord } from '../../text/shell-words.ts';
import { count, duration, oneLine, shorten, some } from '../../text/text.ts';
import { plainDiff } from '../../views/diff-lines.ts';
import { nextCommands, reviewCommand } from '../../views/next-commands.ts';
import { queueInWords, reviewQueue } from '../../views/review-queue.ts';
import type { QuestionStatus, Status, TaskStatus } from '../../views/status.ts';
import type { TimeSpent } from '../../views/time-spent.ts';
import { timeLine } from '../../views/time-wording.ts';
import {
  clock,
  costText,
  evidenceGroups,
  evidenceLabels,
  failingLines,
  optionsOf,
  progress,
  stakeOf,
  suppressionsIn,
} from '../../views/wording.ts';
import { looks, padded, quoted, type Style, unstyled, widthOf, wrap } from './style.ts';

export function describeRun(state: State): string {
  return summary(state, currentStatus(state), { style: unstyled });
}

/** Above this many tasks, those that need no attention are counted instead of listed. */
const MOST_LISTED = 40;
const MOST_DIFF_LINES = 40;

export interface SummaryOptions {
  style: Style;
  /** The terminal's width. A pipe has none, and gets whole lines. */
  columns?: number;
  /** False when a command that names no goal would find another. */
  isLatest?: boolean;
  /** The ending's detail has been printed as an error already. */
  withoutDetail?: boolean;
  /** Whether the user's branch has all that landed, where git has been asked. */
  isTaken?: boolean;
  /** Where the HTML report was saved. */
  reportFile?: string;
  /** Of the run that has just ended. */
  time?: TimeSpent;
}

/** Where a goal stands, and the next command to type. */
export function summary(state: State, status: Status, options: SummaryOptions): string {
  const { style, columns = Infinity } = options;
  const sections = [
    wrap(headline(state, status, style), columns),
    wrap(taskTable(status.tasks, style), columns, '  '),
    wrap(evidenceLines(status.tasks, style), columns, '  '),
    options.time && wrap(timeLine(options.time), columns, '  '),
    !options.withoutDetail && status.detail && wrap(quoted(status.detail, ''), columns),
    ...status.questions.map((question) => describeQuestion(question, style, columns)),
    wrap(closerLook(state, status, options), columns, '  '),
    nextSteps(state, status, options),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function headline(state: State, status: Status, style: Style): string {
  const { run } = state;
  if (status.state === 'not-started')
    return `${style('bold', status.goal)}: not started · ${count(status.tasks.length, 'task')}`;

  const why = status.reason
    ? ` (${status.reason})`
    : status.waiting_until
      ? ` until ${clock(status.waiting_until)} (${waitingFor(state) ?? 'usage limit'})`
      : '';
  const format = status.state === 'done' ? 'green' : status.state === 'running' ? 'cyan' : 'yellow';
  const end = run.endedAt ? Date.parse(run.endedAt) : status.state === 'interrupted' ? undefined : Date.now();
  return [
    `${style('bold', status.goal)}: ${style(format, `${status.state}${why}`)}`,
    progress(status),
    count(status.rounds.used, 'round'),
    end && run.startedAt && duration(end - Date.parse(run.startedAt)),
    costText(status) ?? 'cost unknown',
  ]
    .filter(Boolean)
    .join(' · ');
}

function taskTable(tasks: readonly TaskStatus[], style: Style): string {
  const isQuiet = ({ state, evidence }: TaskStatus) =>
    state === 'pending' || state === 'skipped' || (state === 'done' && evidence !== 'unproven');
  const listed = tasks.length > MOST_LISTED ? tasks.filter((task) => !isQuiet(task)) : tasks;
  const width = Math.min(24, Math.max(0, ...listed.map(({ id }) => widthOf(id))));
  const rows = listed.map((task) => {
    const { sign, format } = looks[task.state];
    const facts = [
      task.commit?.slice(0, 8),
      task.evidence && evidenceLabels[task.evidence],
      task.attempts > 1 && `${task.attempts} attempts`,
      task.state !== 'done' && (task.state === 'review' ? 'in review' : task.state),
    ];
    const notes = [
      task.reason && task.state !== 'done' && oneLine(task.reason),
      ...failingLines(task),
      task.state === 'blocked' && task.work_branch && `its work is on ${task.work_branch}`,
    ];
    return [
      `  ${style(format, sign)} ${padded(task.id, width)}  ${shorten(oneLine(task.title), 70)}  ${style('dim', facts.filter(Boolean).join(' · '))}`,
      ...notes.flatMap((note) => (note ? [`${' '.repeat(width + 6)}${note}`] : [])),
    ].join('\n');
  });
  if (listed.length < tasks.length)
    rows.push(
      style('dim', `  and ${tasks.length - listed.length} done or waiting; \`tillgreen status --json\` lists them all`),
    );
  return rows.join('\n');
}

function evidenceLines(tasks: readonly TaskStatus[], style: Style): string {
  const formats = { proven: 'green', checked: 'yellow', unproven: 'yellow', imported: 'dim' } as const;
  return evidenceGroups(tasks)
    .map(({ evidence, label, ids, meaning }) => `${style(formats[evidence], label)} (${some(ids, 10)}): ${meaning}.`)
    .join('\n');
}

export function describeQuestion(
  { id, task, text, options, recommended, diff, ...stake }: QuestionStatus,
  style: Style,
  columns = Infinity,
): string {
  const lines = plainDiff(diff);
  const choices = optionsOf({ options, recommended });
  const otherwise = stake.kind === 'review' ? ', or any other answer to reject it' : '';
  return [
    `${style('yellow', id)} on ${task} ${style('dim', `(${stakeOf(stake)})`)}`,
    wrap(quoted(text, '  '), columns),
    lines.length > 0 && quoted(lines.slice(0, MOST_DIFF_LINES).join('\n')),
    lines.length > MOST_DIFF_LINES &&
      style(
        'dim',
        `    … ${count(lines.length - MOST_DIFF_LINES, 'more line')}: \`tillgreen diff ${shellWord(task)}\` shows them`,
      ),
    choices.length > 0 && wrap(`  Options: ${choices.join(' | ')}${otherwise}`, columns),
  ]
    .filter(Boolean)
    .join('\n');
}

/** What passed, yet deserves a careful look. */
function closerLook(state: State, status: Status, { style, isTaken }: SummaryOptions): string {
  const { edits, landings, accepted, base, tip } = state;
  const wasTaken = base === tip ? state.taken.length > 0 : accepted?.commit === tip && accepted.into !== undefined;
  const flaky = [...new Set(landings.flatMap((landing) => landing.flaky))];
  const notes = [
    wasTaken && isTaken === false && 'You had taken this work, but HEAD does not have it now.',
    edits.length > 0 && `Protected files edited: ${some([...new Set(edits.map(({ path }) => path))], 10)}`,
    suppressionsIn(landings),
    flaky.length > 0 && `Flaky: ${some(flaky)}`,
    ...status.warnings,
  ];
  return notes.flatMap((note) => (note ? [`${style('yellow', '!')} ${oneLine(note)}`] : [])).join('\n');
}

function nextSteps(
  state: State,
  status: Status,
  { style, columns = Infinity, isLatest = true, isTaken, reportFile }: SummaryOptions,
): string {
  const rows = nextCommands(state, status, isLatest, isTaken);
  if (state.run.ending && (status.questions.length > 0 || state.tasks.some(({ spent }) => spent.attempts > 0))) {
    const command = `tillgreen report${isLatest ? '' : ` ${shellWord(status.goal)}`}`;
    rows.unshift([command, reportFile ? `read the report, or open ${reportFile}` : 'read the report']);
  }
  const queue = state.run.ending ? reviewQueue(state, status, isTaken) : [];
  if (queue.length > 0) rows.unshift([reviewCommand(state, isLatest), `step through ${queueInWords(queue)}`]);
  const width = Math.min(60, Math.max(0, ...rows.map(([command]) => widthOf(command))));
  const lines = rows.map(([command, why]) => {
    const beside = `  ${style('cyan', padded(command, width))}  ${style('dim', `# ${why}`)}`;
    // A command is never broken, since it could not be pasted then.
    return widthOf(beside) <= columns
      ? beside
      : `  ${style('cyan', command)}\n${style('dim', wrap(`    # ${why}`, columns, '# '))}`;
  });
  return lines.length > 0 ? ['Next:', ...lines].join('\n') : '';
}
