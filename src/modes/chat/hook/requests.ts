import { isOurPrompt, typedText } from '../../../hosts/hook-event.ts';
import { mayAsk } from './concerns.ts';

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
const COMMAND = /^\s*[/$]tillgreen(?:\s+(\w+))?(?:\s+([\s\S]*?))?\s*$/;
const GOAL_FILE = /^\s*[/$](?:tillgreen|goal)\s+(\S+\.(?:ya?ml|json|md)|"[^"\n]+\.(?:ya?ml|json|md)")$/;
/** Cursor gives some users a `/goal` of its own, which takes a sentence. So only words that are no sentence mean ours. */
const GOAL_COMMAND =
  /^[/$]goal(?=$|\s+(?:status|pause|clear|resume(?:\s+--force)?|start(?:\s+(?:\S+|"[^"\n]+"))?|answer\s+Q\d+\s.*)$)/s;

export function requestIn(prompt: { text: string; host: string }): Request | undefined {
  if (isOurPrompt(prompt.text) || !mayAsk(prompt)) return undefined;
  const typed = typedText(prompt.text).slice(0, 100_000);
  const text = typed.replace(GOAL_FILE, '/tillgreen start $1').replace(GOAL_COMMAND, '/tillgreen');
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

function goalName(typed: string | undefined): string | undefined {
  return typed?.replace(/^@/, '').replace(/[.,;:!?。，！"'`)]+$/, '') || undefined;
}
