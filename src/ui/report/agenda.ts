import { isOpen, type State } from '../../engine/state.ts';
import { count, some } from '../../text/text.ts';
import type { Report } from '../../views/report.ts';
import type { QuestionStatus } from '../../views/status.ts';
import type { TimeSpent } from '../../views/time-spent.ts';
import { answerCommand, nextCommands, takesOwnWords } from '../terminal/next-commands.ts';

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
  const asking = new Set(state.questions.filter(isOpen).flatMap(({ tasks }) => tasks));
  const stuck = report.tasks.flatMap(({ id, state }) => (state === 'blocked' && !asking.has(id) ? [id] : []));

  const commands = nextCommands(state, report, isLatest, isTaken).flatMap(([command, why]): NextStep[] => {
    if (/^\/?tillgreen (?:answer|questions)\b/.test(command)) return [];
    const isAboutStuck = command.startsWith('tillgreen log') && stuck.length > 0;
    const text = isAboutStuck ? `see why ${some(stuck)} ${stuck.length > 1 ? 'are' : 'is'} blocked` : why;
    return [{ text: text.replace(/^./, (letter) => letter.toUpperCase()), command }];
  });
  const next: NextStep[] = [];
  if (questions.length > 0) {
    const places = some(questions.map(({ id, task }) => `${id} on ${task}`));
    next.push({ text: `Answer ${count(questions.length, 'question')}: ${places}`, command: null, see: 'questions' });
  }
  if (concerns.length > 0)
    next.push({ text: `Take a careful look at ${count(concerns.length, 'thing')}`, command: null, see: 'concerns' });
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
