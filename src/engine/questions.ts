import { count } from '../text/text.ts';
import type { Event, Unasked } from './events.ts';
import type { HumanGate, Task } from './goal.ts';
import type { CheckResult } from './results.ts';
import { describeCheck, isObstacle } from './results.ts';
import { missingReview } from './reviews.ts';
import { readyTasks } from './schedule.ts';
import type { Work } from './state.ts';
import { isOpen, type Question, type State, stateOf } from './state.ts';
import { evidenceOf, isBlocked, isDone, isPending } from './task-state.ts';

const AGREES =
  /^(?:y|yes|yep|yeah|ok|okay|lgtm|fine|good|great|sure|right|correct|accept|accepted|approve|approved|ship|ahead|批准|同意|通过|好的?|可以|👍)$/;
const FILLS = /^(?:i|it|s|is|that|this|all|looks|sounds|to|me|go|the|change|edit|please|thanks)$/;

/** An answer that does nothing but agree, and so must not be taken as a rejection. */
export function isBareYes(answer: string): boolean {
  const words = (answer.toLowerCase().match(/[\p{L}\p{N}]+|👍/gu) ?? []).filter((word) => !FILLS.test(word));
  return !isApproval(answer) && words.length > 0 && words.every((word) => AGREES.test(word));
}

/** `approve`, alone or before a remark for the agent. */
export function isApproval(answer: string): boolean {
  return /^approved?\s*(?:$|[.!,:;–—-])/i.test(answer.trim());
}

/**
 * The next question that is due: one that an agent has left, a review, or a human gate. A gate before a task is due from the
 * start, so that it can be answered long before it holds anything up; and again at once, if the answer was not yes.
 */
export function dueQuestion(state: State): Event | undefined {
  const unasked = state.unasked[0] ?? missingReview(state);
  if (unasked) return questionAsked(state, unasked);
  const gate = [...(state.goal.humanGates ?? []), ...manualSteps(state)].find((candidate) => isDue(state, candidate));
  return (
    gate &&
    questionAsked(state, {
      task: gate.task,
      tasks: [gate.task],
      kind: gate.when,
      text: gate.question,
      options: ['approve'],
      recommended: null,
    })
  );
}

/** Any other answer to a question about an obstacle is an instruction for the agent. */
export function isRetry(answer: string): boolean {
  return /^retry\W*$/i.test(answer.trim()) || isApproval(answer);
}

/** What keeps a task's worktree from being set up, unless a person has told its agent what to do about that. */
export function obstacleToTurn(state: State, task: string): CheckResult | undefined {
  const { feedback } = stateOf(state, task).progress;
  const obstacle =
    feedback?.kind === 'first-look'
      ? feedback.failures.find((one) => one.kind === 'setup' && isObstacle(one))
      : undefined;
  if (!obstacle) return undefined;
  const answer = state.questions.findLast((asked) => asked.kind === 'environment' && asked.task === task)?.answer;
  return answer && !isRetry(answer) ? undefined : obstacle;
}

/** For a failure that no agent can mend. The task keeps its work and its retries. */
export function obstacleQuestion(state: State, { task, tasks }: Work, result: CheckResult): Event {
  const what = result.cause?.type === 'environment' && result.cause.what;
  const cause = what === 'disk' ? 'a disk is full' : 'a package registry refuses it, or cannot be reached';
  const output = (result.output ?? '').split('\n').slice(-12).join('\n');
  return questionAsked(state, {
    task,
    tasks,
    kind: 'environment',
    text: `${describeCheck(result, tasks)} fails because ${cause}. No agent can mend that.\n${output}\nMend it and answer "retry", or say what the agent should do instead.`,
    options: ['retry'],
    recommended: null,
  });
}

/** The event that gives a question the next number. */
export function questionAsked(state: State, asked: Unasked): Event {
  return { type: 'question-asked', question: `Q${state.questions.length + 1}`, ...asked };
}

type Gate = Omit<HumanGate, 'when'> & { when: HumanGate['when'] | 'manual' };

/** A manual task is asked for when its turn has come, and not before. */
function manualSteps(state: State): Gate[] {
  if (!state.goal.tasks.some((task, at) => task.nature === 'manual' && isPending(state.tasks[at]))) return [];
  return readyTasks(state)
    .filter((task) => task.nature === 'manual')
    .map(manualStep);
}

export function manualStep({ id, title }: Task): Gate {
  return {
    task: id,
    when: 'manual',
    question: `This step is a person's to do: ${title.replace(/[\p{L}\p{N}]$/u, '$&.')}\nApprove once it is done, or to go on without it.`,
  };
}

function isDue(state: State, gate: Gate): boolean {
  const task = stateOf(state, gate.task);
  if (task.standing.status === 'skipped' || evidenceOf(task) === 'imported') return false;
  if (isDone(task) !== (gate.when === 'after')) return false;
  return !state.questions.some(
    (asked) => asks(asked, gate) && !asked.withdrawn && (asked.answer === null || isApproval(asked.answer)),
  );
}

export function asks({ task, kind, text }: Question, gate: Gate): boolean {
  return task === gate.task && kind === gate.when && text === gate.question;
}

export function isGate({ kind }: Pick<Question, 'kind'>): boolean {
  return kind === 'before' || kind === 'after' || kind === 'manual';
}

/** Why a run ends with work left. */
export function whatIsLeft(state: State): string {
  const blocked = state.tasks.filter((task) => isBlocked(task) && !isDone(task) && !task.question).length;
  const questions = state.questions.filter(isOpen).length;
  return [
    [blocked > 0 && `${count(blocked, 'task')} blocked.`, questions > 0 && `${count(questions, 'question')} open.`]
      .filter(Boolean)
      .join(' '),
    ...(state.final?.failures ?? []).map(({ result }) =>
      `The final check fails: ${describeCheck(result)}\n${result.output ?? ''}`.trimEnd(),
    ),
  ]
    .filter(Boolean)
    .join('\n');
}
