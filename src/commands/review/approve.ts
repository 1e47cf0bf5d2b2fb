import { isOpen, refuseUnknownTask, stateOf } from '../../engine/state.ts';
import { isDone } from '../../engine/task-state.ts';
import { Refusal } from '../../errors.ts';
import { readEvents } from '../../journal/journal.ts';
import type { FoundRun } from '../../journal/project.ts';
import { historyOf } from '../../views/history.ts';
import { refuseAgent } from '../person.ts';
import { record } from '../record.ts';
import { refreshViews } from '../refresh.ts';

/** Approves landed work about which no question is open, as it is in `found`. It then needs a person no more. */
export async function approveWork({ project, folder, state: seen }: FoundRun, task: string): Promise<string> {
  refuseAgent('review', seen);
  refuseUnknownTask(seen, task);
  const { editors } = historyOf(readEvents(folder));
  record(folder, (state) => {
    const own = state.landings.filter(({ tasks }) => tasks.includes(task));
    const wasSeen = own.every(({ tip }) => seen.landings.some((landing) => landing.tip === tip));
    if (own.length === 0 || !wasSeen || !isDone(stateOf(state, task)))
      throw new Refusal(`${task} has not landed, or has changed since it was shown.`, 'Review it again.');
    const asked = state.questions.find((one) => isOpen(one) && one.kind === 'review' && one.tasks.includes(task));
    if (asked) throw new Refusal(`${task} is in review.`, `Say \`tillgreen answer ${asked.question} approve\`.`);
    const edits = state.edits.flatMap(({ digest }) => (editors.get(digest)?.includes(task) ? digest : []));
    return { type: 'work-approved', task, tasks: own[0]?.tasks ?? [task], edits };
  });
  await refreshViews(project, seen.goal.id);
  return `Approved ${task}.`;
}
