import type { Recorded } from '../engine/events.ts';
import { hasTask, type State, taskOf } from '../engine/state.ts';
import { count, oneLine, shorten, some } from '../text/text.ts';
import { questionsOf, type Status } from '../views/status.ts';
import { optionsOf, progress, stateText } from '../views/wording.ts';

/** What `notify` tells a person. */
export interface Notice {
  event: 'question' | 'blocked' | 'end';
  goal: string;
  tasks: string[];
  questions: string[];
  /** How the run ended. */
  state: Status['state'] | null;
  /** One line. */
  title: string;
  details: string[];
}

/** The notice for a question or a block. `state` is the state after the event. */
export function noticeOf(event: Recorded, state: State): Notice | undefined {
  if (event.type !== 'question-asked' && event.type !== 'task-blocked') return undefined;
  const { task } = event;
  const about = { goal: state.goal.id, tasks: [task], state: null };
  const name = `${task} (${shorten(oneLine(hasTask(state, task) ? taskOf(state, task).title : ''), 80)})`;
  if (event.type === 'task-blocked')
    return { ...about, event: 'blocked', questions: [], title: `${name} is blocked`, details: [event.reason] };

  const { question, text, options, recommended } = event;
  const unblocks = questionsOf(state).find(({ id }) => id === question)?.unblocks ?? 0;
  const choices = optionsOf({ options, recommended });
  return {
    ...about,
    event: 'question',
    questions: [question],
    title:
      event.kind === 'review'
        ? `${name} has landed, and needs your review, ${question}`
        : `${name} needs an answer to ${question}, which unblocks ${count(unblocks, 'task')}`,
    details: [shorten(text, 1000), ...(choices.length > 0 ? [shorten(`Options: ${choices.join(' | ')}`, 400)] : [])],
  };
}

/** `cost` is the bill in words. */
export function endNotice({ goal, state, reason, detail, tasks, questions }: Status, cost: string | null): Notice {
  const blocked = tasks.flatMap((task) => (task.state === 'blocked' ? [task.id] : []));

  const facts = [progress({ tasks }), questions.length > 0 && count(questions.length, 'open question'), cost];
  return {
    event: 'end',
    goal,
    tasks: [],
    questions: questions.map(({ id }) => id),
    state,
    title: `the run ended, ${stateText({ state, reason })}: ${facts.filter(Boolean).join(', ')}`,
    // Only the first line: the rest may be a check's output, which is not for a chat room.
    details: [detail?.split('\n')[0] ?? '', blocked.length > 0 ? `Blocked: ${some(blocked, 10)}` : ''].filter(Boolean),
  };
}

/** Many notices as one, so that a burst floods no phone and runs into no rate limit. */
export function digest(notices: readonly [Notice, ...Notice[]]): Notice {
  const questions = notices.flatMap((notice) => notice.questions);
  return {
    ...notices[0],
    event: questions.length > 0 ? 'question' : 'blocked',
    tasks: notices.flatMap(({ tasks }) => tasks),
    questions,
    title: `${count(notices.length, 'thing')} need you`,
    details: [...notices.slice(0, 10).map(({ title }) => title), ...(notices.length > 10 ? ['…'] : [])],
  };
}
