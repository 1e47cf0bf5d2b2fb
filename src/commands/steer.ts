import type { Event } from '../engine/events.ts';
import { dueQuestion } from '../engine/questions.ts';
import { isOpen, type Question, type State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { Journal } from '../journal/journal.ts';
import { isHeld } from '../journal/liveness.ts';
import { refreshStateFile } from '../run/state-file.ts';

// What a person does to a goal from outside its run. A live runner sees it in the journal.

/** Records what `choose` makes of the goal's latest state, and gives the state after it. */
export function amend(folder: string, choose: (state: State) => Event | undefined): State {
  const journal = new Journal(folder);
  try {
    if (journal.decide(choose)) refreshStateFile(folder, journal.state);
    return journal.state;
  } finally {
    journal.close();
  }
}

/** `Q2`, `q2` and `2` are the same. */
export function questionNamed(questions: State['questions'], id: string): Question | undefined {
  return questions.find(({ question }) => question === id.toUpperCase().replace(/^(?=\d)/, 'Q'));
}

export function answer(folder: string, id: string, text: string): State {
  if (text.trim() === '')
    throw new Refusal(
      'The answer is empty.',
      `Say \`tillgreen answer ${id} approve\`, or give the agent an instruction.`,
    );
  amend(folder, ({ questions }) => {
    const asked = questionNamed(questions, id);
    if (asked && isOpen(asked))
      return { type: 'question-answered', task: asked.task, question: asked.question, answer: text };
    const open = questions.filter(isOpen).map(({ question }) => question);
    const why = !asked
      ? `There is no question ${id}.`
      : asked.withdrawn
        ? `${id} was withdrawn: its task has been edited or taken out since.`
        : `${id} has been answered: ${asked.answer}`;
    throw new Refusal(why, open.length > 0 ? `Open: ${open.join(', ')}.` : 'No question is open.');
  });
  // A gate that was not approved is asked again, so that it can be approved later.
  return amend(folder, dueQuestion);
}

/** Only a run that has not ended can be paused. A chat's turn is not ours to stop. */
export function pause(folder: string, now: boolean): State {
  return amend(folder, (state) => {
    const isUnderWay = state.chat ? !state.run.ending : isHeld(state);
    return isUnderWay && state.paused !== 'now' ? { type: 'paused', now: now && !state.chat } : undefined;
  });
}
