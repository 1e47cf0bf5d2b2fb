// Which events need more than the hook's own bundle.

import { type HookEvent, isOurPrompt, typedText } from '../../../hosts/hook-event.ts';
import { hostNamed } from '../../../hosts/table.ts';
import { isTrusted, readMark } from '../../../journal/marks.ts';
import { type Project, topOf } from '../../../journal/project.ts';
import { claimOf, goalOfChat } from '../owner.ts';

/** Whether a prompt may hold a request. `requestIn` reads it. */
export function mayAsk({ text, host }: { text: string; host: string }): boolean {
  const typed = typedText(text);
  if (/^\/goal\b/.test(typed) && hostNamed(host)?.hasGoalCommand) return false;
  return /^[/$](?:tillgreen|goal)\b|run the (?:tillgreen|tasksolver) workflow/i.test(typed);
}

/** Whether the event begins a turn in which a goal could be started. A folder that is no repository may be vast. */
export function isUsersMessage(project: Project, event: HookEvent): boolean {
  if (event.type !== 'prompt' || event.chat === '' || event.parent || isOurPrompt(event.text)) return false;
  return topOf(project.root) !== undefined || isTrusted(project) || mayAsk(event);
}

/** Whether the loop must be loaded for this event. For most it need not. */
export function concernsLoop(project: Project, event: HookEvent): boolean {
  const ownClaim = () => claimOf(project, event.chat);
  switch (event.type) {
    case 'session-start':
      return readMark(project, 'active')?.settings.autoResume === true;
    case 'prompt':
      return (
        !isOurPrompt(event.text) &&
        (mayAsk(event) || goalOfChat(project, event) !== undefined || ownClaim() !== undefined)
      );
    case 'before-tool':
      return event.tool.schedules !== undefined;
    case 'after-tool':
      return event.tool.command !== undefined && ownClaim()?.deferred !== undefined;
    case 'stop':
    case 'session-end':
      return event.chat !== '' && (readMark(project, 'active')?.chats[0] === event.chat || ownClaim() !== undefined);
    default:
      return false;
  }
}
