// What a person does to a goal from outside its run, whether by the terminal, the dashboard or a chat. A live runner
// sees it in the journal. Each command gives what to tell the person.

import type { Event } from '../engine/events.ts';
import { dueQuestion, isApproval, isBareYes, isGate } from '../engine/questions.ts';
import type { Question, State } from '../engine/state.ts';
import { isChatUnderWay, isOpen, openReviews, refuseUnknownTask, stateOf } from '../engine/state.ts';
import { isOutOfRetries } from '../engine/task-state.ts';
import { Refusal } from '../errors.ts';
import { Journal } from '../journal/journal.ts';
import { currentStatus, isHeld, isLive } from '../journal/liveness.ts';
import { readMark, writeMark } from '../journal/marks.ts';
import type { FoundRun, Project } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { shellWord } from '../process/shell-words.ts';
import { refreshStateFile } from '../run/state-file.ts';
import { learnSecrets } from '../secrets/known.ts';
import { maskFields } from '../secrets/mask.ts';
import { count } from '../text/text.ts';
import { refreshReport } from '../ui/report/refresh.ts';
import { carryOn } from '../ui/terminal/next-commands.ts';
import type { CommandOptions } from './between-runs.ts';

/** Records what `choose` makes of the goal's latest state, and gives the state after it. */
export function amend(folder: string, choose: (state: State) => Event | undefined): State {
  const journal = new Journal(folder);
  journal.mask = maskFields;
  try {
    if (journal.decide(choose)) refreshStateFile(folder, journal.state);
    return journal.state;
  } finally {
    journal.close();
  }
}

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
  learnSecrets({ root: project.root, env: cleanEnv(process.env), goal: before.goal });
  const { kind, task } = openQuestion(before, id);
  if (kind === 'review' && isBareYes(text))
    throw new Refusal(
      `Only "approve" approves ${task}, and any other answer rejects it. Nothing was changed.`,
      `Say \`tillgreen answer ${id} approve\`, or give your reason for rejecting it.`,
    );
  if (kind === 'review' && before.branch && !isApproval(text)) {
    const { reject } = await import('./reject/reject.ts');
    return reject({ project, signal: new AbortController().signal, ...options }, before, [task], text);
  }
  const { questions } = amend(folder, (state) => {
    const { task, question } = openQuestion(state, id);
    return { type: 'question-answered', task, question, answer: text };
  });
  // A gate that was not approved is asked again, so that it can be approved later.
  const state = amend(folder, dueQuestion);
  await refreshReport(project, state.goal.id);
  if (kind === 'review' && isApproval(text)) return approved(project, state, task);

  const declined = isApproval(text) ? undefined : questionNamed(questions, id);
  const again =
    declined &&
    isGate(declined) &&
    state.questions.find((other) => isOpen(other) && other.task === declined.task && other.text === declined.text);
  if (again) return `Noted. Only "approve" passes a gate, so it stays closed, as ${again.question}.`;
  const next = isLive(state) ? 'The run takes it from here.' : `Carry on with: ${carryOn(state)}`;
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

/** With `now`, turns are stopped too, but never a chat's. `howToResume` is added if the run has been paused. */
export function pause({ folder }: FoundRun, now: boolean, howToResume = ''): string {
  const state = amend(folder, (before) => {
    const isChat = isChatUnderWay(before);
    return (isChat || isHeld(before)) && before.paused !== 'now' ? { type: 'paused', now: now && !isChat } : undefined;
  });
  const status = currentStatus(state);
  if (status.state !== 'paused')
    return `${state.goal.id} is not running (${status.state}), so there is nothing to pause.`;
  const what =
    state.paused === 'now'
      ? 'Running turns are stopped, and their work is kept.'
      : 'Running turns finish, and no new one begins.';
  return `Paused ${state.goal.id}. ${what}${howToResume}`;
}

/** Ends a pause. */
export function resume({ folder, state: before }: FoundRun): string {
  const state = amend(folder, ({ paused }) => (paused ? { type: 'resumed' } : undefined));
  return state.branch && isLive(state) && before.paused ? `Resumed ${state.goal.id}.` : whatNext(state);
}

/** Gives one blocked task, or all, their retries back. */
export function retry({ folder, state: before }: FoundRun, only?: string): string {
  amend(folder, (state) => {
    refuseUnknownTask(state, only);
    if (only !== undefined && !isOutOfRetries(stateOf(state, only)))
      throw new Refusal(`${only} has not run out of retries, so there is nothing to give back.`);
    return { type: 'retries-granted', how: 'all', only };
  });
  const blocked = before.tasks.filter(isOutOfRetries).length;
  return `Gave ${only === undefined ? `${count(blocked, 'blocked task')} their` : `${only} its`} retries back.`;
}

/** Whether the goal goes on by itself, and if not, what to type. */
export function whatNext(state: State): string {
  const { id } = state.goal;
  if (state.run.ending?.state === 'done') return `${id} is done.`;
  if (state.chat) return `${id} runs in a chat. If that has stopped, send it: /tillgreen resume`;
  if (!isLive(state)) return `${id} is not running. Carry on with: tillgreen run ${shellWord(id)}`;
  return state.paused ? `${id} is paused until you resume it.` : `${id} is running.`;
}
