import type { State } from '../../engine/state.ts';
import { OUR_PROMPT, type Stop } from '../../hosts/hook-event.ts';
import { readMark, writeMark } from '../../journal/marks.ts';
import type { Project } from '../../journal/project.ts';
import { isReview } from '../../prompts/chat.ts';

/**
 * An agent may stop to wait for a command, with its work half done, or leave a server running that never ends. Only it
 * knows which. So it is asked, once for each command, before its work is checked.
 */
export function askAboutBackground(project: Project, state: State, stop: Stop): string | undefined {
  const { background = [] } = stop;
  const { chat, paused, run, active } = state;
  const isAtWork = chat?.owner?.id === stop.chat && !paused && !run.ending && active.length > 0;
  // A review's verdict is in this very reply.
  if (!isAtWork || active.some(isReview)) return undefined;
  const asked = readMark(project, 'background') ?? [];
  if (background.every((id) => asked.includes(id))) return undefined;
  writeMark(project, 'background', background);
  return `${OUR_PROMPT} A command of yours still runs in the background, so nothing has been checked yet. If the task needs it to end, wait for that now, without ending your turn, and then finish the task. The checks run as soon as you next end your turn.`;
}
