import { type State, stateOf, taskOf, type Work } from '../engine/state.ts';
import { fenced, list, sections } from '../text/markdown.ts';
import { answerSection, taskSection } from './task.ts';

export function reviewPrompt(state: State, work: Work, diff: string): string {
  const reasons = work.tasks.flatMap((id) => stateOf(state, id).rejections.flatMap(({ reason }) => reason ?? []));
  return `${sections(
    "You are reviewing another agent's work on the task below. Its checks pass already; look for what they cannot see.",
    ...work.tasks.map((id) => taskSection(taskOf(state, id))),
    reasons.length > 0 && `## Why the user rejected an earlier result\n\n${list([...new Set(reasons)])}`,
    answerSection(state, work),
    `## The change\n\nIt is the commit at HEAD in this folder.\n\n${fenced(diff, 'diff')}`,
    `## Rules\n\n${list([
      'Read, and run what you like, but change nothing: your edits are thrown away.',
      'Send it back only for a bug, a part of the task that is missing, or code that is bent to pass a check. Never for taste.',
      'If only the user can say whether it is right, run `tillgreen ask "QUESTION"` and stop.',
      'To send it back, end your reply with a line that begins `CHANGES REQUESTED:`, and say in a few sentences what must change. Otherwise end with `APPROVED`.',
    ])}`,
  )}\n`;
}
