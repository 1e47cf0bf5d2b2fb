// What a person types next. Every screen and message takes it from here.

import { headHasMoved } from '../engine/git-names.ts';
import { isGate } from '../engine/questions.ts';
import type { State } from '../engine/state.ts';
import { openReviews } from '../engine/state.ts';
import { brokenOf, isOutOfRetries } from '../engine/task-state.ts';
import { shellWord } from '../text/shell-words.ts';
import { oneLine } from '../text/text.ts';
import type { QuestionStatus, Status } from './status.ts';
import { isUnderWay } from './status.ts';

interface Commands {
  start: string;
  carryOn: string;
  /** Added to `carryOn`, it tries blocked tasks again. */
  retryFlag: string;
  answerHeading: string;
  /** `isLatest`: a command that names no goal would find this one. */
  answer(question: string, words: string, isLatest: boolean): string;
}

/** What a command needs to find the goal. `isLatest`: one that names none would find it. */
export const goalOption = ({ goal }: State, isLatest: boolean): string =>
  isLatest ? '' : ` --goal ${shellWord(goal.id)}`;

const IN_CHAT: Commands = {
  start: 'tillgreen start',
  carryOn: 'tillgreen resume',
  retryFlag: '--force',
  answerHeading: 'Answer in the chat',
  // The person's words reach the hook as they are, with no shell between.
  answer: (question, words) => `/tillgreen answer ${question} ${words}`,
};

export function commandsFor(state: State): Commands {
  const { goal, chat } = state;
  const { cluster } = state.run;
  if (chat) return IN_CHAT;
  const where = cluster ? ` --temporal ${shellWord(cluster.address)} --remote ${shellWord(cluster.remote)}` : '';
  const run = `tillgreen run ${shellWord(goal.id)}${where}`;
  return {
    start: run,
    carryOn: run,
    retryFlag: '--resume',
    answerHeading: 'Answer',
    answer(question, words, isLatest) {
      const which = goalOption(state, isLatest);
      return `tillgreen answer ${question}${words.startsWith('-') ? `${which} -- ${shellWord(words)}` : ` ${shellWord(words)}${which}`}`;
    },
  };
}

export const carryOn = (state: State): string => commandsFor(state).carryOn;

export const reviewCommand = ({ goal }: State, isLatest: boolean): string =>
  `tillgreen review${isLatest ? '' : ` ${shellWord(goal.id)}`}`;

export function answerCommand(
  state: State,
  { id, recommended, options }: QuestionStatus,
  isLatest: boolean,
  text = recommended ?? options[0] ?? 'TEXT',
): string {
  return commandsFor(state).answer(id, oneLine(text), isLatest);
}

/** Nothing but `approve` passes a human gate. */
export function takesOwnWords({ questions }: State, { id }: QuestionStatus): boolean {
  return !questions.some((asked) => asked.question === id && isGate(asked));
}

/** What to type next, each with its purpose. */
export function nextCommands(
  state: State,
  status: Status,
  isLatest: boolean,
  isTaken?: boolean,
): [command: string, why: string][] {
  const { carryOn: again, start, retryFlag } = commandsFor(state);
  const { branch } = status;
  const which = goalOption(state, isLatest);
  const [question] = status.questions;
  const stuck = state.tasks.find(isOutOfRetries);
  const accepted = state.accepted?.commit === state.tip ? state.accepted : undefined;
  const isOnBranch = state.landings.some(({ commit }) => commit);
  const hasLanded =
    branch !== null &&
    !(isTaken ?? (!isOnBranch || accepted?.into !== undefined)) &&
    (isOnBranch || state.taken.length > 0);
  const isOver = !isUnderWay(status);
  const rerun = branch && state.run.allowRed && state.redGates.length > 0 ? `${again} --allow-red` : again;
  const steps: (false | undefined | [string, string])[] = [
    question && [
      answerCommand(state, question, isLatest),
      question.kind === 'review'
        ? 'any other answer rejects it'
        : takesOwnWords(state, question)
          ? 'or answer in your own words'
          : 'pass this gate',
    ],
    status.state === 'paused' && [`tillgreen resume${which}`, 'carry on'],
    stuck && [`tillgreen log ${shellWord(stuck.id)}${which}`, 'see why it failed'],
    stuck && branch !== null && [`tillgreen retry ${shellWord(stuck.id)}${which}`, 'give it all its retries back'],
    isOver && status.reason === 'gate' && [`${start} --allow-red`, 'if mending that gate is part of the goal'],
    isOver &&
      status.state !== 'done' &&
      status.state !== 'review' &&
      (stuck || (status.state === 'blocked' && !question && state.final?.failures.length)
        ? [`${rerun} ${retryFlag}`, 'carry on, and try what is stuck again']
        : [
            rerun,
            status.reason === 'agent'
              ? 'once the agent works; or add --agent or --agent-command'
              : status.state === 'not-started'
                ? 'begin'
                : 'carry on',
          ]),
    isOver &&
      hasLanded &&
      state.run.warnings.includes(headHasMoved(state.goal.id)) && [`tillgreen update${which}`, 'your branch has moved'],
    isOver &&
      hasLanded && [`git log -p ${isOnBranch ? state.base.slice(0, 8) : 'HEAD'}..${branch}`, 'review what landed'],
    isOver &&
      hasLanded &&
      !state.final?.failures.length &&
      !state.tasks.some((task) => isOutOfRetries(task) && brokenOf(task.standing)) &&
      (accepted?.url
        ? [`gh pr view --web ${shellWord(accepted.url)}`, 'it is offered as a pull request']
        : (state.goal.issues || state.offers.length > 0) && openReviews(state).length === 0
          ? [`tillgreen accept --pr --each${which}`, 'open the pull requests that are missing']
          : openReviews(state).length > 0
            ? [`tillgreen accept --approve${which}`, 'approve every review, and take what landed']
            : [`tillgreen accept${which}`, 'take what landed; `tillgreen reject TASK` takes one out first']),
  ];
  return steps.flatMap((step) => (step ? [step] : []));
}

/** Whether, going by `nextCommands`, the work can be taken without approving anything. */
export function mayAccept(steps: readonly [string, string][]): boolean {
  return steps.some(([command]) => /^tillgreen accept(?! --approve)/.test(command));
}
