import type { Objection } from '../../engine/events.ts';
import { describeAccount } from '../../engine/reviews.ts';
import { type State, stateOf } from '../../engine/state.ts';
import { shellWord } from '../../text/shell-words.ts';
import { oneLine, shorten } from '../../text/text.ts';
import type { TaskPatch } from '../../views/diff-lines.ts';
import { answerCommand, goalOption } from '../../views/next-commands.ts';
import { type Choice, type ReviewItem, reviewLabels } from '../../views/review-queue.ts';
import type { Status } from '../../views/status.ts';
import { evidenceMeanings, facts, failingLines, optionsOf, stakeOf, suppressionsIn } from '../../views/wording.ts';
import { patchLines } from './diff.ts';
import { cut, quoted, type Style, wrap } from './style.ts';

export interface ItemOptions {
  style: Style;
  /** A pipe has none. */
  columns?: number;
  /** As in `2/7`. */
  place: string;
  patches: readonly TaskPatch[];
}

/** Why an item needs a person, and its whole diff. */
export function itemLines(state: State, status: Status, item: ReviewItem, options: ItemOptions): string[] {
  const { style, columns, place, patches } = options;
  const { task, tasks, question } = item;
  const folded = (text: string) =>
    wrap(quoted(text, '').replaceAll('\t', '    '), columns ?? Infinity, '  ')
      .split('\n')
      .flatMap((line) => cut(line, columns ?? Infinity));
  const titles = status.tasks.flatMap(({ id, title }) => (tasks.includes(id) ? `${id}: ${oneLine(title)}` : []));
  const heading = facts(`── ${place} ${reviewLabels[item.kind]}`, question?.id, question && stakeOf(question));
  const silenced = suppressionsIn(state.landings.filter((landing) => landing.tasks.includes(task)));
  return [
    ...folded(heading).map((line) => style('yellow', line)),
    ...folded(titles.join('\n') || task).map((line) => style('bold', line)),
    ...folded(whyOf(state, status, item).filter(Boolean).join('\n')),
    ...(silenced ? folded(silenced) : []),
    ...(patches.length > 0 ? ['', ...patchLines(patches, style, columns)] : []),
  ];
}

function whyOf(state: State, status: Status, { kind, task, question }: ReviewItem): (string | false | null)[] {
  if (question) {
    const options = optionsOf(question).map((option, at) => `  ${at + 1}. ${option}`);
    // A failure's message can fill the screen, and the diff says more.
    const text = question.text.replace(/^ {2}without it: .*$/gm, (line) => shorten(line, 78));
    return [text, ...(question.options[0] === 'approve' && question.kind !== 'agent' ? [] : options)];
  }
  const own = status.tasks.find(({ id }) => id === task);
  const { account, progress } = stateOf(state, task);
  const said = describeAccount(account);
  if (kind !== 'blocked') return [`It has landed: ${evidenceMeanings[own?.evidence ?? 'checked']}.`, said];
  const [failure] = progress.feedback && 'failures' in progress.feedback ? progress.feedback.failures : [];
  const tests = own ? failingLines(own) : [];
  const output = tests.length > 0 ? tests : (failure?.output?.trimEnd().split('\n').slice(-10) ?? []);
  return [`Blocked: ${own?.reason}`, ...output.map((line) => `  ${line}`), said];
}

/** What to type for each of an item's choices, where there is no key to press. */
export function itemCommands(state: State, { task, question, choices }: ReviewItem, isLatest: boolean): string[] {
  const commands: Record<Choice, string | null> = {
    approve: question && answerCommand(state, question, isLatest, 'approve'),
    answer: question && answerCommand(state, question, isLatest, 'YOUR ANSWER'),
    reject: objectionCommand(state, { task, reason: 'YOUR REASON' }, isLatest),
    amend: objectionCommand(state, { task, reason: 'THE CHANGE', amend: true }, isLatest),
    retry: taskCommand(state, 'retry', task, isLatest),
    tell: `${taskCommand(state, 'tell', task, isLatest)} 'YOUR MESSAGE'`,
    skip: taskCommand(state, 'skip', task, isLatest),
  };
  return choices.flatMap((choice) => commands[choice] ?? []);
}

export function objectionCommand(state: State, { task, reason, amend }: Objection, isLatest: boolean): string {
  const words = reason ? ` ${amend ? '' : '--reason '}${shellWord(reason)}` : '';
  return taskCommand(state, amend ? 'amend' : 'reject', task, isLatest) + words;
}

function taskCommand(state: State, command: string, task: string, isLatest: boolean): string {
  return `tillgreen ${command} ${shellWord(task)}${goalOption(state, isLatest)}`;
}
