import { Refusal } from '../../errors.ts';
import { learnSecrets } from '../../secrets/known.ts';
import { maskFields } from '../../secrets/mask.ts';
import {
  chatOutbox,
  hasRoomFor,
  MOST_OPTIONS,
  MOST_QUESTION_LENGTH,
  MOST_QUESTIONS,
  post,
} from '../../workspace/outbox.ts';
import { type Caller, whichTask, workAt } from './caller.ts';

export interface Asking {
  text: string;
  options?: string[];
  recommend?: string;
  task?: string;
}

export const ASKED =
  'The user will be asked. End your turn now: your work is kept, and the task goes on with their answer.';

/** `outbox` is asked for only once the question is known to be sound. */
export function askUser({ text, options: given = [], recommend, task }: Asking, outbox: () => string): void {
  if (text.trim() === '')
    throw new Refusal('The question is empty.', 'Say: tillgreen ask "Which one?" --option A --option B --recommend A');
  if (text.length > MOST_QUESTION_LENGTH || given.length > MOST_OPTIONS) {
    throw new Refusal(
      `A question has at most ${MOST_QUESTION_LENGTH} characters and ${MOST_OPTIONS} options.`,
      'Make it one that a person can answer in a minute.',
    );
  }
  const options =
    recommend === undefined || given.length === 0 || given.includes(recommend) ? given : [...given, recommend];
  const [folder, question] = [outbox(), maskFields({ text, options, recommended: recommend ?? null, task })];
  if (!hasRoomFor(folder, question)) {
    throw new Refusal(
      `This question was not asked: a turn may ask ${MOST_QUESTIONS}, and this one has.`,
      'End your turn now. Ask it in your next turn, if the answers leave it open.',
    );
  }
  post(folder, question);
}

export function outboxAt(caller: Caller, task: string | undefined): string {
  if (caller.turn) return caller.turn.outbox;
  const { state, works } = workAt(caller, 'ask', task);
  // A chat's questions wait in the state folder.
  learnSecrets({ root: caller.project.root, goal: state.goal });
  if (works.length > 1) throw whichTask(works, 'Say which task the question is about.');
  return chatOutbox(caller.project, state.goal.id);
}
