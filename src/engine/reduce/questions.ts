import type { EventOf } from '../events.ts';
import { asks, isApproval, isGate, isRetry, manualStep, whatIsLeft } from '../questions.ts';
import {
  hasTask,
  isAwaited,
  isOpen,
  type Question,
  type State,
  stateOf,
  taskOf,
  tasksInReview,
  undone,
  updateRun,
  updateTasks,
} from '../state.ts';
import { brokenOf, failureCount, isDone, withEarlierEvidence, withFailures } from '../task-state.ts';
import { release } from './work.ts';

export function asked(
  state: State,
  { type: _type, seq: _seq, at: _at, ...question }: EventOf<'question-asked'>,
): State {
  const next =
    question.kind === 'protected-edit' || question.kind === 'environment' ? release(state, question.task) : state;
  const [first] = state.unasked;
  return linkQuestions({
    ...next,
    unasked: first?.kind === question.kind && first.task === question.task ? state.unasked.slice(1) : state.unasked,
    questions: [...state.questions, { ...question, answer: null }],
  });
}

export function answered(state: State, event: EventOf<'question-answered'>): State {
  const question = state.questions.find((candidate) => candidate.question === event.question);
  if (!question) return state;
  const questions = state.questions.map((other) => (other === question ? { ...other, answer: event.answer } : other));
  if (isGate(question)) return linkQuestions({ ...state, questions });

  if (question.kind === 'review')
    return (isApproval(event.answer) ? approveReview : declineReview)({ ...state, questions }, question, event.answer);
  const isObstacle = question.kind === 'environment';
  const approved = isObstacle ? isRetry(event.answer) : question.kind !== 'agent' && isApproval(event.answer);
  const { maxRetries } = state.goal;
  const next = updateTasks(state, question.tasks, (task) => ({
    approved: approved ? [...task.approved, ...(question.edits ?? [])] : task.approved,
    // Work that met an obstacle before its turn still needs that turn.
    saved: task.saved && { ...task.saved, ready: approved && (!isObstacle || task.saved.ready) },
    progress: isObstacle ? { feedback: null } : undefined,
    // An answer is always worth one more attempt.
    standing: withFailures(task.standing, Math.min(failureCount(task), maxRetries)),
    repairs: Math.min(task.repairs, maxRetries),
  }));
  return linkQuestions({ ...next, questions });
}

export function approveReview(state: State, { tasks, edits = [] }: Pick<Question, 'tasks' | 'edits'>): State {
  const next = updateTasks(state, tasks, ({ approved }) => ({ approved: [...approved, ...edits], isApproved: true }));
  const waiting = tasksInReview(state);
  const cleared = tasks.filter((id) => !waiting.has(id));
  return {
    ...updateTasks(next, cleared, ({ standing }) => {
      if (standing.status === 'done') return { standing: withEarlierEvidence(standing) };
      const broken = brokenOf(standing);
      return (
        broken &&
        'failures' in standing && {
          standing: { ...standing, broken: { ...broken, was: withEarlierEvidence(broken.was) } },
        }
      );
    }),
    landings: state.landings.map((landing) =>
      landing.tasks.some((id) => cleared.includes(id)) ? { ...landing, unapproved: false } : landing,
    ),
    edits: state.edits.map((edit) => (edits.includes(edit.digest) ? { ...edit, approved: true } : edit)),
  };
}

/**
 * Only where there is no branch: from a branch, `reject` takes the commit out. The work stays in the working tree, as
 * the task's own and unapproved.
 */
function declineReview(state: State, { tasks, edits = [] }: Question, reason: string): State {
  const own = state.landings.filter((landing) => landing.tasks.some((id) => tasks.includes(id)));
  const [base, commit] = [own[0]?.base, own.at(-1)?.tip];
  const next = updateTasks(state, tasks, ({ id }) => ({
    standing: undone(state, id),
    saved: id === tasks[0] && base && commit ? { tasks, base, commit, ready: false } : null,
  }));
  const ending = state.run.ending && ({ state: 'stopped', reason: 'rejected', detail: `You said: ${reason}` } as const);
  return withdraw({
    ...updateRun(next, { ending }),
    landings: state.landings.filter((landing) => !own.includes(landing)),
    edits: state.edits.filter(({ digest }) => !edits.includes(digest)),
    final: null,
  });
}

/** Withdraws the questions that `isMoot` picks out, and the gates that no longer stand or no longer have a result to judge. */
export function withdraw(state: State, isMoot: (question: Question) => boolean = () => false): State {
  const isGone = (question: Question) =>
    // A review is of a commit, which stays on the branch whatever becomes of its task.
    (question.kind !== 'review' && !hasTask(state, question.task)) ||
    (isGate(question) && !isStillInGoal(state, question)) ||
    (question.kind === 'after' && !question.isKept && !isDone(stateOf(state, question.task)));
  const questions = state.questions.map((question): Question => {
    // An approval is of one result, and does not pass the next.
    const counts = isOpen(question) || (question.kind === 'after' && !question.withdrawn);
    return (counts && isGone(question)) || ((isOpen(question) || question.kind === 'manual') && isMoot(question))
      ? { ...question, withdrawn: true }
      : question;
  });
  return linkQuestions({
    ...state,
    questions,
    unasked: state.unasked.filter(({ task, kind }) => kind === 'review' || hasTask(state, task)),
  });
}

/** A gate's answer is kept only until the work that it judged has landed again, or is asked to change. */
export function withoutKeptGates(state: State, ids: readonly string[]): State {
  const isOver = ({ isKept, task }: Question) => isKept && ids.includes(task);
  if (!state.questions.some(isOver)) return state;
  const questions = state.questions.map((asked) => (isOver(asked) ? { ...asked, isKept: false } : asked));
  return withdraw({ ...state, questions });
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
      .filter(isAwaited)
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
