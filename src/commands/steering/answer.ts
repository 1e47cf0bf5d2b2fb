import { dueQuestion, isApproval, isBareYes, isGate } from '../../engine/questions.ts';
import type { Question, State } from '../../engine/state.ts';
import { isOpen, openReviews } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { readMark, writeMark } from '../../journal/marks.ts';
import type { FoundRun, Project } from '../../journal/project.ts';
import { learnSecrets } from '../../secrets/known.ts';
import { count } from '../../text/text.ts';
import type { CommandOptions } from '../between-runs.ts';
import { record } from '../record.ts';
import { refreshViews } from '../refresh.ts';
import { whatFollows, whatNext } from './what-next.ts';

/** Any answer to a review but `approve` rejects its task, which runs checks: `options` are for those. */
export async function answer(
  { project, folder, state: before }: FoundRun,
  id: string,
  text: string,
  options: Partial<CommandOptions> = {},
): Promise<string> {
  if (text.trim() === '')
    throw new Refusal(
      'The answer is empty.',
      `Say \`tillgreen answer ${id} approve\`, or give the agent an instruction.`,
    );
  learnSecrets({ root: project.root, goal: before.goal });
  const { kind, task } = openQuestion(before, id);
  if (kind === 'review' && isBareYes(text))
    throw new Refusal(
      `Only "approve" approves ${task}, and any other answer rejects it. Nothing was changed.`,
      `Say \`tillgreen answer ${id} approve\`, or give your reason for rejecting it.`,
    );
  if (kind === 'review' && before.branch && !isApproval(text)) {
    const { reject } = await import('../reject/reject.ts');
    return reject({ project, signal: new AbortController().signal, ...options }, before, [task], text);
  }
  const { questions } = record(folder, (state) => {
    const { task, question } = openQuestion(state, id);
    return { type: 'question-answered', task, question, answer: text };
  });
  // A gate that was not approved is asked again, so that it can be approved later.
  const state = record(folder, dueQuestion);
  await refreshViews(project, state.goal.id);
  if (kind === 'review' && isApproval(text)) return approved(project, state, task);

  const declined = isApproval(text) ? undefined : questionNamed(questions, id);
  const again =
    declined &&
    isGate(declined) &&
    state.questions.find((other) => isOpen(other) && other.task === declined.task && other.text === declined.text);
  if (again) return `Noted. Only "approve" passes a gate, so it stays closed, as ${again.question}.`;
  const next = whatFollows(state);
  return declined?.kind === 'protected-edit'
    ? `Answered. Only "approve" lets the edit land, so this goes back to the agent. ${next}`
    : `Answered. ${next}`;
}

function approved(project: Project, state: State, task: string): string {
  const left = openReviews(state).length;
  if (left > 0) return `Approved ${task}. ${count(left, 'review')} left: tillgreen questions`;
  if (state.run.ending?.state !== 'done') return `Approved ${task}. ${whatNext(state)}`;
  // No hook may come to turn the guard off.
  if (readMark(project, 'active')?.goal === state.goal.id) writeMark(project, 'active', undefined);
  return `Approved ${task}. ${state.goal.id} is done.${state.branch ? ' Take it with: tillgreen accept' : ''}`;
}

/** `Q2`, `q2` and `2` are the same. */
function questionNamed(questions: State['questions'], id: string): Question | undefined {
  return questions.find(({ question }) => question === id.toUpperCase().replace(/^(?=\d)/, 'Q'));
}

function openQuestion({ questions }: State, id: string): Question {
  const asked = questionNamed(questions, id);
  if (asked && isOpen(asked)) return asked;
  const open = questions.filter(isOpen).map(({ question }) => question);
  const why = !asked
    ? `There is no question ${id}.`
    : asked.withdrawn
      ? `${id} was withdrawn: its task has been edited or taken out since.`
      : `${id} has been answered: ${asked.answer}`;
  throw new Refusal(why, open.length > 0 ? `Open: ${open.join(', ')}.` : 'No question is open.');
}
