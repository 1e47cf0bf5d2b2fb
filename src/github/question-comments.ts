// What is asked on an issue when its task cannot go on.

import { issueOf } from '../engine/goal.ts';
import { isGate } from '../engine/questions.ts';
import { isAwaited, type Question, type State, taskOf } from '../engine/state.ts';
import { digestOf } from '../files/files.ts';
import { mask } from '../secrets/mask.ts';
import { blockquote, code, fenced, sections } from '../text/markdown.ts';
import { plainText } from '../text/plain-text.ts';
import { count, oneLine, shorten } from '../text/text.ts';
import { plainDiff } from '../views/diff-lines.ts';
import { statusOf, type TaskStatus } from '../views/status.ts';
import { failingLines, optionsOf } from '../views/wording.ts';
import { markOf } from './thread.ts';

const MOST_TEXT = 10_000;
const MOST_DIFF = 40_000;

export interface Asking {
  task: string;
  issue: number;
  /** Undefined for a task that has run out of retries. */
  question?: string;
  /** The same for as long as this very thing is asked. */
  key: string;
  comment: string;
}

export function askingsOf(state: State): Asking[] {
  const asking = (task: string, question: string | undefined, identity: string, text: string): Asking[] => {
    const own = taskOf(state, task);
    const issue = issueOf(state.goal, own);
    const key = digestOf([state.goal.id, task, identity + (own.reopened ?? '')].join('\n'), 16);
    return issue === undefined ? [] : [{ task, issue, question, key, comment: `${markOf(key)}\n${mask(text)}\n` }];
  };
  const questions = state.questions.filter(isAwaited);
  const stuck = statusOf(state, false).tasks.filter(
    (task) => task.state === 'blocked' && !questions.some(({ tasks }) => tasks.includes(task.id)),
  );
  return [
    ...questions.flatMap((one) => asking(one.task, one.question, one.question + one.text, describeQuestion(one))),
    ...stuck.flatMap((task) => asking(task.id, undefined, `${task.attempts}`, describeStuck(task))),
  ];
}

const quote = (text: string) => blockquote(shorten(plainText(text), MOST_TEXT));
const WHO = 'by someone with write access';

function describeQuestion(question: Question): string {
  const { text, diff, leaks, kind } = question;
  // What holds a secret stays on the machine.
  const shown = leaks?.length ? '' : plainText(plainDiff(diff ?? null).join('\n'));
  const choices = optionsOf(question, (option) => code(oneLine(option)));
  return sections(
    '**tillgreen has a question** before work on this issue can go on:',
    quote(text),
    shown && fenced(shown.slice(0, MOST_DIFF), 'diff'),
    shown.length > MOST_DIFF && 'The diff is cut short here. `tillgreen review` shows all of it.',
    choices.length > 0 && `Options: ${choices.join(', ')}`,
    `A reply ${WHO} is the answer in the next run.${isGate(question) || kind === 'protected-edit' ? ' Only `approve` approves.' : ''}`,
  );
}

function describeStuck(task: TaskStatus): string {
  const failing = failingLines(task);
  return sections(
    `**tillgreen is stuck** on this issue, after ${count(task.attempts, 'attempt')}:`,
    task.reason && quote(task.reason),
    failing.length > 0 && fenced(failing.join('\n'), 'text'),
    `A reply ${WHO} goes to its agent in the next run, with one more attempt.`,
  );
}
