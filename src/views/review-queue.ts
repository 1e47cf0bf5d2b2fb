// What needs a person, most important first. `review`, the report and the dashboard all follow this order.

import { isGate } from '../engine/questions.ts';
import { isOpen, type State, stateOf } from '../engine/state.ts';
import { count } from '../text/text.ts';
import { isUnderWay, type QuestionStatus, type Status, type TaskStatus } from './status.ts';

const KINDS = ['changed-tests', 'question', 'blocked', 'not-proven'] as const;

/** `reject` and `amend` take a commit off the branch. What has none to take out is turned down by an `answer`. */
export type Choice = 'approve' | 'reject' | 'amend' | 'answer' | 'retry' | 'tell' | 'skip';

export interface ReviewItem {
  kind: (typeof KINDS)[number];
  task: string;
  /** It, and the rest of its batch. */
  tasks: string[];
  question: QuestionStatus | null;
  /** What a person can do about it now, besides moving on. */
  choices: Choice[];
}

/** `isTaken`: the user's branch has all that landed, where git has been asked. */
export function reviewQueue(state: State, status: Status, isTaken?: boolean): ReviewItem[] {
  const rewrites: Choice[] = state.branch && !isUnderWay(status) ? ['reject', 'amend'] : [];
  const open = new Map(state.questions.filter(isOpen).map((asked) => [asked.question, asked]));
  const items = status.questions.map((question): ReviewItem => {
    const { tasks = [question.task], edits = [] } = open.get(question.id) ?? {};
    const isEdit = question.tests.length > 0 || (edits.length > 0 && !open.get(question.id)?.leaks?.length);
    const choices = choicesOn(question, state.branch ? rewrites : ['answer']);
    return { kind: isEdit ? 'changed-tests' : 'question', task: question.task, tasks, question, choices };
  });

  const listed = new Set(items.flatMap(({ tasks }) => tasks));
  const landings = isTaken ? [] : state.landings.slice(acceptedCount(state));
  const batches = new Map(landings.flatMap(({ tasks, commit }) => (commit ? tasks.map((id) => [id, tasks]) : [])));
  for (const task of status.tasks) {
    const { saved, isApproved } = stateOf(state, task.id);
    const landed = batches.get(task.id);
    const kind = kindOf(task, landed !== undefined, isApproved);
    if (!kind || listed.has(task.id)) continue;
    const tasks = landed ?? saved?.tasks ?? [task.id];
    for (const id of tasks) listed.add(id);
    const choices: Choice[] = landed
      ? [kind === 'blocked' ? 'retry' : 'approve', ...rewrites]
      : ['retry', 'tell', 'skip'];
    items.push({ kind, task: task.id, tasks, question: null, choices });
  }
  return items.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || takesTestAway(b) - takesTestAway(a));
}

export function choicesOn(question: QuestionStatus, turnDown: Choice[]): Choice[] {
  if (question.kind === 'review') return ['approve', ...turnDown];
  if (question.kind === 'after') return ['approve', ...turnDown.filter((choice) => choice !== 'answer')];
  if (question.kind === 'protected-edit') return ['approve', 'answer'];
  return [isGate(question) ? 'approve' : 'answer'];
}

function kindOf({ state, evidence }: TaskStatus, isOnBranch: boolean, isApproved = false): ReviewItem['kind'] | null {
  if (state === 'blocked') return 'blocked';
  if (!isOnBranch) return null;
  if (evidence === 'unproven') return 'changed-tests';
  return evidence === 'checked' && !isApproved ? 'not-proven' : null;
}

/** How many of the landings `accept` has brought into a branch of the user's. */
function acceptedCount({ accepted, landings }: State): number {
  return accepted?.into === undefined ? 0 : landings.findLastIndex(({ tip }) => tip === accepted.commit) + 1;
}

function takesTestAway({ question }: ReviewItem): number {
  return Number(question?.tests.some(({ change }) => change !== 'changed' && change !== 'needs the edit') ?? false);
}

export const reviewLabels: Record<ReviewItem['kind'], string> = {
  'changed-tests': 'test change',
  question: 'question',
  blocked: 'blocked task',
  'not-proven': 'not-proven task',
};

/** As in `2 test changes, 1 question`. */
export function queueInWords(queue: readonly ReviewItem[]): string {
  return KINDS.flatMap((kind) => {
    const amount = queue.filter((item) => item.kind === kind).length;
    return amount > 0 ? count(amount, reviewLabels[kind]) : [];
  }).join(', ');
}
