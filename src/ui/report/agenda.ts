import type { State } from '../../engine/state.ts';
import { count } from '../../text/text.ts';
import { answerCommand, nextCommands, reviewCommand, takesOwnWords } from '../../views/next-commands.ts';
import type { Report } from '../../views/report.ts';
import { queueInWords, reviewQueue } from '../../views/review-queue.ts';
import type { QuestionStatus } from '../../views/status.ts';
import type { TimeSpent } from '../../views/time-spent.ts';

/** A report, with what its reader has to do. */
export interface Briefing extends Omit<Report, 'questions'> {
  next: NextStep[];
  /** For each of `runs`. */
  times: TimeSpent[];
  questions: (QuestionStatus & { commands: NextStep[] })[];
}

export interface NextStep {
  text: string;
  command: string | null;
  /** The part of the report that it sends the reader to. */
  see?: 'questions' | 'concerns';
}

/** `isLatest` is false when a command that names no goal would find another. */
export function withAgenda(
  report: Report & Pick<Briefing, 'times'>,
  state: State,
  isLatest: boolean,
  isTaken?: boolean,
): Briefing {
  const { questions, concerns } = report;
  const queue = reviewQueue(state, report, isTaken);
  // `review` does all that these would.
  const covered = queue.length > 0 ? /^\/?tillgreen (?:answer|log|retry|review)\b|^git log/ : /^\/?tillgreen answer\b/;
  const commands = nextCommands(state, report, isLatest, isTaken).flatMap(([command, why]): NextStep[] =>
    covered.test(command) ? [] : [{ text: why.replace(/^./, (letter) => letter.toUpperCase()), command }],
  );
  const next: NextStep[] = [];
  const see = questions.length > 0 ? 'questions' : concerns.length > 0 ? 'concerns' : undefined;
  if (queue.length > 0)
    next.push({ text: `Step through ${queueInWords(queue)}`, command: reviewCommand(state, isLatest), see });
  else if (see) next.push({ text: `Take a careful look at ${count(concerns.length, 'thing')}`, command: null, see });
  next.push(...commands);
  if (next.length === 0)
    next.push({
      text: report.state === 'done' ? 'Nothing: the goal is done' : 'Nothing yet: the run is going on',
      command: null,
    });

  const ownWords = (question: Report['questions'][number]) =>
    question.kind === 'review'
      ? { text: 'rejects it', command: answerCommand(state, question, isLatest, 'YOUR REASON') }
      : {
          text: question.options.length > 0 ? 'or in your own words' : '',
          command: answerCommand(state, question, isLatest, 'YOUR ANSWER'),
        };
  return {
    ...report,
    next,
    questions: questions.map((question) => ({
      ...question,
      commands: [
        ...question.options.map((option) => ({
          text: option === question.recommended ? 'recommended' : '',
          command: answerCommand(state, question, isLatest, option),
        })),
        ...(takesOwnWords(state, question) ? [ownWords(question)] : []),
      ],
    })),
  };
}
