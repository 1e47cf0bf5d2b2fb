import type { State, Work } from '../engine/state.ts';
import { isBlocked, isDone } from '../engine/task-state.ts';
import type { Recalled } from '../memory/notes.ts';
import { code, list, sections } from '../text/markdown.ts';
import { count, oneLine, shorten, some } from '../text/text.ts';
import { IN_CHAT } from './feedback.ts';
import { MEMORY_RULE, notesSection } from './notes.ts';
import { ASK_RULE, briefFor, protectionRule } from './task.ts';

/** Followed by a task's id, it begins that task's review in a reply. */
export const REVIEW_HEADING = 'Review of';

export const isReview = ({ phase }: Work) => phase.name === 'working' && phase.turn.role === 'reviewer';

type Recall = (tasks: readonly string[]) => Recalled;

/**
 * The prompt for the tasks that a chat is working on. Undefined when it has none. `recall` gives tasks' notes, and
 * `briefFile` the file with a reviewer's brief.
 */
export function chatPrompt(state: State, recall: Recall, briefFile: (task: string) => string): string | undefined {
  const reviews = state.active.filter(isReview).map(({ task }) => `${task}: ${code(briefFile(task))}`);
  const work = workPrompt(state, recall);
  if (reviews.length === 0) return work;
  return sections(
    work,
    '# Review',
    'The work below has passed its checks, and must now be read by someone who did not write it. For each, start a fresh subagent, and tell it only to read that file (with `cat`, if need be) and do as it says. Only if you cannot start one, follow the file yourself.',
    list(reviews),
    `Change nothing for it, whatever the reviewer finds. End your turn with a line \`${REVIEW_HEADING} ID\` for each, and under it the reviewer's verdict word for word, on a line of its own that begins \`APPROVED\`, \`CHANGES REQUESTED:\` or \`NEEDS A PERSON:\`.`,
  );
}

function workPrompt(state: State, recall: Recall): string | undefined {
  const works = state.active.flatMap((work) =>
    work.phase.name === 'working' && !isReview(work) ? [{ work, role: work.phase.turn.role }] : [],
  );
  if (works.length === 0) return undefined;
  const { goal } = state;
  const done = state.tasks.filter(isDone).length;
  const blocked = state.tasks.filter(isBlocked).map(({ id }) => id);
  const progress = `Goal "${shorten(oneLine(goal.title), 200)}": ${done} of ${count(state.tasks.length, 'task')} done.`;
  const rules = (tasks: readonly string[]) => [
    'Work on nothing else. Do not commit, and do not edit the goal. `tillgreen check` tries the checks now.',
    protectionRule(state, tasks),
    `${ASK_RULE}${works.length > 1 ? ' Add `--task ID`.' : ''}`,
    `${MEMORY_RULE}${works.length > 1 ? ' Such a note needs `--task ID`.' : ''}`,
    blocked.length > 0 &&
      `${some(blocked)} got stuck. Leave that alone, unless what it left in the working tree breaks a gate.`,
  ];
  const stop =
    'end your turn. The checks are then run for you, and only they decide; you will get the failure or the next task.';

  if (goal.chat?.delegate) {
    return sections(
      `${progress} You only coordinate: write no code and run no tests yourself.`,
      `Hand ${works.length > 1 ? 'each brief below, at the same time, to its own' : 'the brief below to a'} fresh \`orchestrate-worker\` subagent, word for word and with nothing else. When ${works.length > 1 ? 'all have' : 'it has'} reported, ${stop}`,
      ...works.map(
        ({ work, role }) =>
          `<brief>\n${sections(briefFor(state, work, role, IN_CHAT), notesSection(recall(work.tasks)), `## Rules\n\n${list([...rules(work.tasks), 'End with a short report of what you changed.'])}`)}\n</brief>`,
      ),
    );
  }
  return sections(
    progress,
    works.length > 1 &&
      `The ${works.length} tasks below are independent: do them all in this turn, side by side with subagents if you can.`,
    ...works.map(({ work, role }) => briefFor(state, work, role, IN_CHAT)),
    notesSection(recall(works.flatMap(({ work }) => work.tasks))),
    `## Rules\n\n${list([...rules(works.flatMap(({ work }) => work.tasks)), `When you have finished, ${stop}`])}`,
  );
}
