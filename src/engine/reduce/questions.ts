import type { EventOf } from '../events.ts';
import { asks, isApproval, isGate, manualStep, whatIsLeft } from '../questions.ts';
import { hasTask, isOpen, type Question, type State, stateOf, taskOf, updateTasks } from '../state.ts';
import { failureCount, isDone, withFailures } from '../task-state.ts';
import { release } from './work.ts';

export function asked(
  state: State,
  { type: _type, seq: _seq, at: _at, ...question }: EventOf<'question-asked'>,
): State {
  const next = question.kind === 'protected-edit' ? release(state, question.task) : state;
  return linkQuestions({
    ...next,
    unasked: question.kind === 'agent' ? state.unasked.slice(1) : state.unasked,
    questions: [...state.questions, { ...question, answer: null }],
  });
}

export function answered(state: State, event: EventOf<'question-answered'>): State {
  const question = state.questions.find((candidate) => candidate.question === event.question);
  if (!question) return state;
  const questions = state.questions.map((other) => (other === question ? { ...other, answer: event.answer } : other));
  if (isGate(question)) return linkQuestions({ ...state, questions });

  const approved = question.kind === 'protected-edit' && isApproval(event.answer);
  const { maxRetries } = state.goal;
  const next = updateTasks(state, question.tasks, (task) => ({
    approved: approved ? [...task.approved, ...(question.edits ?? [])] : task.approved,
    saved: task.saved && { ...task.saved, ready: approved },
    // An answer is always worth one more attempt.
    standing: withFailures(task.standing, Math.min(failureCount(task), maxRetries)),
    repairs: Math.min(task.repairs, maxRetries),
  }));
  return linkQuestions({ ...next, questions });
}

/** Withdraws the questions that `isMoot` picks out, and the gates that no longer stand or no longer have a result to judge. */
export function withdraw(state: State, isMoot: (question: Question) => boolean = () => false): State {
  const isGone = (question: Question) =>
    !hasTask(state, question.task) ||
    (isGate(question) && !isStillInGoal(state, question)) ||
    (question.kind === 'after' && !isDone(stateOf(state, question.task)));
  const questions = state.questions.map((question): Question => {
    // An approval is of one result, and does not pass the next.
    const counts = isOpen(question) || (question.kind === 'after' && !question.withdrawn);
    return (counts && isGone(question)) || ((isOpen(question) || question.kind === 'manual') && isMoot(question))
      ? { ...question, withdrawn: true }
      : question;
  });
  return linkQuestions({ ...state, questions, unasked: state.unasked.filter(({ task }) => hasTask(state, task)) });
}

function isStillInGoal(state: State, question: Question): boolean {
  const task = taskOf(state, question.task);
  const gates = [...(state.goal.humanGates ?? []), ...(task.nature === 'manual' ? [manualStep(task)] : [])];
  return task.status === undefined && gates.some((gate) => asks(question, gate));
}

/** Points each task at the first open question that it waits for. */
function linkQuestions(state: State): State {
  const awaited = new Map(
    state.questions
      .filter(isOpen)
      .toReversed()
      .flatMap(({ question, tasks }) => tasks.map((id) => [id, question] as const)),
  );
  const tasks = state.tasks.map((task) => {
    const question = awaited.get(task.id) ?? null;
    return question === task.question ? task : { ...task, question };
  });
  return { ...state, tasks };
}

/** A question or an answer that comes after the run has ended outdates what the ending says. */
export function reviseBlockedEnding(state: State): State {
  if (state.run.ending?.state !== 'blocked') return state;
  const detail = whatIsLeft(state) || 'Every question has its answer, and the goal can go on.';
  return { ...state, run: { ...state.run, ending: { state: 'blocked', detail } } };
}
