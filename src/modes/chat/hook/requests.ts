import { type HookEvent, isOurPrompt, typedText } from '../../../hosts/hook-event.ts';
import { isTrusted, readMark } from '../../../journal/marks.ts';
import { type Project, topOf } from '../../../journal/project.ts';
import { claimOf, goalOfChat } from '../owner.ts';

/** What a person can ask of us in a chat. */
export type Request =
  | { command: 'start'; goal?: string }
  | { command: 'status' | 'pause' | 'clear' }
  | { command: 'resume'; force: boolean }
  | { command: 'answer'; question: string; text: string }
  | Steering;

export interface Steering {
  command: 'add' | 'reload' | 'tell' | 'retry' | 'skip';
  words: string;
}

const PHRASE =
  /(?:^|[\n.!,:;]\s*|\b(?:please|now|then)\s+)[\s"'`>]*run the (?:tillgreen|tasksolver) workflow(?: for\s+(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|(\S[^\n]*?\.(?:ya?ml|json|md)\b|\S+)))?/i;
const COMMAND = /^\s*[/$](?:tillgreen|goal(?=\s+(?:status|pause|resume|clear)\s*$))(?:\s+(\w+))?(?:\s+([\s\S]*?))?\s*$/;

export function requestIn(prompt: string): Request | undefined {
  if (isOurPrompt(prompt)) return undefined;
  const text = typedText(prompt).slice(0, 100_000);
  const [asked, command = 'status', rest = ''] = COMMAND.exec(text) ?? [];
  if (asked === undefined) {
    const [phrase, ...spellings] = PHRASE.exec(text) ?? [];
    return phrase === undefined ? undefined : { command: 'start', goal: goalName(spellings.find(Boolean)) };
  }
  const [, question = '', answer = ''] = /^(\S*)\s*([\s\S]*)$/.exec(rest) ?? [];
  switch (command) {
    case 'start':
      return { command, goal: goalName(rest.replace(/^(["'`])(.*)\1$/, '$2')) };
    case 'status':
    case 'pause':
    case 'clear':
      return { command };
    case 'resume':
      return { command, force: rest.includes('--force') };
    case 'answer':
      return { command, question, text: answer.replace(/^"([\s\S]*)"$/, '$1') };
    case 'add':
    case 'reload':
    case 'tell':
    case 'retry':
    case 'skip':
      return { command, words: rest };
    default:
      return undefined;
  }
}

/** Whether the event begins a turn in which a goal could be started. A folder that is no repository may be vast. */
export function isUsersMessage(project: Project, event: HookEvent): boolean {
  if (event.type !== 'prompt' || event.chat === '' || event.parent || isOurPrompt(event.text)) return false;
  return topOf(project.root) !== undefined || isTrusted(project) || requestIn(event.text) !== undefined;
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
        (requestIn(event.text) !== undefined || goalOfChat(project, event) !== undefined || ownClaim() !== undefined)
      );
    case 'after-tool':
      return event.tool.command !== undefined && ownClaim()?.deferred !== undefined;
    case 'stop':
    case 'session-end':
      return event.chat !== '' && (readMark(project, 'active')?.chats[0] === event.chat || ownClaim() !== undefined);
    default:
      return false;
  }
}

function goalName(typed: string | undefined): string | undefined {
  return typed?.replace(/^@/, '').replace(/[.,;:!?。，！"'`)]+$/, '') || undefined;
}
