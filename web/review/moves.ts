// The buttons for what a person can do about an item, each with the action that carries their words.

import type { Action } from '../../src/views/dashboard.ts';
import type { ReviewItem } from '../../src/views/review-queue.ts';
import type { Draft } from './drafts.ts';

export type Decidable = Pick<ReviewItem, 'task' | 'question' | 'choices'>;

export interface Move {
  label: string;
  action: Action;
  /** Its key in the queue. */
  key?: string;
  isPrimary?: boolean;
  isRecommended?: boolean;
  /** It is there to send words, and so waits for some. */
  needsWords?: boolean;
  /** It cannot carry what has been typed, and so waits until that is sent or cleared. */
  dropsWords?: boolean;
  /** What a person is told before it is done. */
  warning?: string;
}

export function rejection(task: string, reason: string): Move & { warning: string } {
  return {
    label: 'Decline…',
    key: 'd',
    action: { type: 'reject', task, reason },
    warning: `This takes ${task}, and whatever is built on it, off the run's branch, to be done again. Its commit is kept on a work branch.`,
  };
}

export function movesOn({ task, question, choices }: Decidable, { words, written }: Draft): Move[] {
  const has = (choice: ReviewItem['choices'][number]) => choices.includes(choice);
  const answer = (text: string): Action => ({ type: 'answer', question: question?.id ?? '', text });
  const withWords = (choice: string) => answer(words ? `${choice}, ${words}` : choice);
  const hasLanded = !question || question.kind === 'review' || question.kind === 'after';
  const isAsked = has('answer') && !has('approve');
  // With a word in front, a reason that begins with "approve" approves nothing.
  const sendBack = answer(`Declined. ${words}`.trim());
  const options = isAsked ? [...new Set(question?.options)] : [];

  const moves: (Move | false)[] = [
    has('approve') && {
      label: 'Approve',
      key: 'a',
      isPrimary: true,
      action: question ? withWords('approve') : { type: 'approve', task },
      // A comment on a line asks for a change, and an approval would never have it made.
      dropsWords: question ? written.length > 0 : words !== '',
    },
    ...options.map((label) => {
      const isRecommended = label === question?.recommended;
      return { label, action: withWords(label), isPrimary: isRecommended, isRecommended };
    }),
    isAsked && { label: 'Answer', action: answer(words), needsWords: true },
    has('retry') && { label: 'Retry', key: 't', action: { type: 'retry', task }, dropsWords: words !== '' },
    has('amend') && { label: 'Request changes', action: { type: 'amend', task, text: words }, needsWords: true },
    has('approve') && has('answer') && { label: 'Request changes', action: sendBack, needsWords: true },
    has('tell') && { label: 'Send to its agent', action: { type: 'tell', task, text: words }, needsWords: true },
    has('skip') && { label: 'Skip', key: 's', action: { type: 'skip', task }, dropsWords: words !== '' },
    has('reject') && rejection(task, words),
    has('approve') &&
      (has('answer') || !hasLanded) && {
        label: 'Decline…',
        key: 'd',
        action: sendBack,
        warning: has('answer') ? `${task} goes back to its agent.` : `${task} waits, and you can approve it later.`,
      },
  ];
  return moves.filter((move) => move !== false);
}
