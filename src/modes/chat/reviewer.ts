// A chat's reviewer is a subagent of the host's. Its brief goes by file, and its verdict comes back in the chat's reply.

import { join } from 'node:path';
import { readActivity } from '../../activity/chat-record.ts';
import { messageBytes } from '../../engine/agent.ts';
import { readReview } from '../../engine/extra-turns.ts';
import type { State, Work } from '../../engine/state.ts';
import { replaceFile } from '../../files/files.ts';
import { readablePatch } from '../../git/readable-patch.ts';
import type { Stop } from '../../hosts/hook-event.ts';
import { hostNamed } from '../../hosts/table.ts';
import type { Project } from '../../journal/project.ts';
import { isReview, REVIEW_HEADING } from '../../prompts/chat.ts';
import { IN_CHAT } from '../../prompts/feedback.ts';
import { MOST_REVIEWED_BYTES, reviewPrompt } from '../../prompts/task.ts';
import { mask } from '../../secrets/mask.ts';
import { lastBytes } from '../../text/plain-text.ts';
import { safeName } from '../../text/safe-name.ts';
import type { Visit } from './visit.ts';

const APPROVES = /^[\s>*_#`-]*APPROVED\b/m;
const HEADING = new RegExp(`^[\\s>*_#\`-]*${REVIEW_HEADING} [*_\`]*([^\\s:*\`]+)[:*\`]*`, 'im');

export const briefFileOf = (project: Project, { goal }: State, task: string) =>
  join(project.goalFolder(goal.id), 'logs', safeName(task), 'review.md');

export async function writeBriefs({ project, journal: { state }, snapshots }: Visit): Promise<void> {
  for (const work of state.active) {
    if (work.phase.name !== 'working' || !isReview(work)) continue;
    const { base, commit } = work.phase.turn;
    const diff = await readablePatch(snapshots.repo, base, commit, { maxBytes: MOST_REVIEWED_BYTES });
    replaceFile(briefFileOf(project, state, work.task), mask(reviewPrompt(state, work, diff, IN_CHAT)), {
      makeFolder: true,
    });
  }
}

/**
 * The reviewer's last words on `work`, or nothing if the chat is to be asked again. That happens once, and whenever it
 * has `onlyAnswered` the user. After that a person must look, since silence is no approval.
 */
export function reviewIn(
  project: Project,
  state: State,
  work: Work,
  { stop, onlyAnswered }: { stop: Stop; onlyAnswered: boolean },
): string | undefined {
  const entries = readActivity(project, stop.chat);
  const isNew = ({ at }: { at: string }) => at > work.since;
  const replies = entries.filter((entry) => entry.kind === 'reply');
  const textOf = (entry: (typeof entries)[number] | undefined) => (entry && 'text' in entry ? entry.text : '');
  // Cursor's stop has no reply, so that comes from the record.
  let said = stop.reply ?? replies.filter(isNew).map(textOf).join('\n');
  if (hostNamed(stop.host)?.repeatsReplies) said = after(said, textOf(replies.findLast((entry) => !isNew(entry))));

  const parts = said.split(HEADING);
  const own = parts.filter((_, at) => at % 2 === 0 && parts[at - 1] === work.task).join('\n');
  const message = lastBytes(own || (state.active.filter(isReview).length > 1 ? '' : said), messageBytes('reviewer'));
  const { remarks, doubt } = readReview({ message, outcome: 'finished', ms: 0 });
  if (remarks || doubt || APPROVES.test(message)) return message.trim();
  const isFirst = entries.filter((entry) => entry.kind === 'stop' && isNew(entry)).length === 1;
  return isFirst || onlyAnswered ? undefined : 'NEEDS A PERSON: The chat passed on no verdict.';
}

/** `text` less an earlier reply that it repeats. The record keeps only the ends of a long one. */
function after(text: string, earlier: string): string {
  const end = earlier.slice(-200);
  const at = text.startsWith(earlier.slice(0, 200)) ? text.indexOf(end) : -1;
  return at < 0 ? text : text.slice(at + end.length);
}
