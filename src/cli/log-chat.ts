import { chatsFolder, recordedChats } from '../activity/archive.ts';
import { itemOf, type ReviewedEntry, reviewChat } from '../activity/chat-activity.ts';
import { Refusal } from '../errors.ts';
import { findProject, Project } from '../journal/project.ts';
import { count, oneLine, shorten, some } from '../text/text.ts';
import { quoted, type Style, styleFor } from '../ui/terminal/style.ts';
import { clock } from '../views/wording.ts';
import { print } from './terminal.ts';

const LINE_LENGTH = 200;
const OUTPUT_LINES = 5;

/** `name` is a chat's id or the start of one. Without it, the latest chat is shown. */
export function logChat(name: string | undefined, flags: { json?: boolean }): void {
  const project = new Project(findProject(process.cwd()));
  const chats = recordedChats(chatsFolder(project));
  const chat = chooseChat(chats, name, project.root);
  const entries = reviewChat(project, chat);
  if (flags.json) {
    print(entries.map((entry) => JSON.stringify({ chat, ...entry })).join('\n'));
    return;
  }
  const style = styleFor(process.stdout);
  const flagged = entries.flatMap((entry) => entry.findings ?? []).length;
  const facts = [entries[0]?.host, entries[0]?.at.slice(0, 10), count(entries.length, 'event')];
  if (flagged > 0) facts.push(`${flagged} to look at`);
  const others = chats.filter((other) => other !== chat);
  print(
    [
      style('bold', oneLine([`Chat ${chat}`, ...facts].filter(Boolean).join(' · '))),
      ...entries.map((entry) => render(entry, style)),
      ...(name === undefined && others.length > 0 ? [style('dim', oneLine(`Other chats: ${some(others)}`))] : []),
    ].join('\n'),
  );
}

function chooseChat(chats: readonly string[], name: string | undefined, root: string): string {
  if (chats[0] === undefined)
    throw new Refusal(
      `No chat has been recorded in ${root}.`,
      '`tillgreen init` installs the hooks that record chats.',
    );
  if (name === undefined) return chats[0];
  const [chat, ...others] = chats.includes(name) ? [name] : chats.filter((id) => id.startsWith(name));
  if (chat !== undefined && others.length === 0) return chat;
  throw new Refusal(
    `${chat === undefined ? 'No recorded chat' : 'More than one chat'} has an id that begins with ${name}.`,
    `Name one of these: ${some(chat === undefined ? chats : [chat, ...others], 10)}.`,
  );
}

function render(entry: ReviewedEntry, style: Style): string {
  const { at, text, tool, failed, output, by, discrepancies = [] } = itemOf(entry);
  const kind = entry.kind.padEnd(13);
  const detail = shorten(oneLine(`${by ? '(subagent) ' : ''}${detailOf(entry, text, tool)}`), LINE_LENGTH);
  const tail = failed ? output?.trim().split('\n').slice(-OUTPUT_LINES).join('\n') : undefined;
  return [
    `${style('dim', clock(at))} ${failed ? style('red', kind) : kind} ${detail}`.trimEnd(),
    ...(tail ? [style('dim', quoted(tail))] : []),
    ...discrepancies.map((each) => style('yellow', `  ! ${oneLine(each)}`)),
  ].join('\n');
}

/** The text after the entry's kind, without repeating what the kind says. */
function detailOf(entry: ReviewedEntry, text: string, tool: string | undefined): string {
  switch (entry.kind) {
    case 'tool':
    case 'tool-failed':
      return `${tool} ${text}`;
    case 'denied':
      return entry.command ?? `${tool} ${text}`;
    case 'shell':
      return `${entry.ok ? '' : 'failed: '}${text}`;
    case 'after-edit':
    case 'after-stop':
      return `${entry.ok ? 'passed' : 'failed'}: ${text}`;
    case 'session-start':
    case 'session-end':
      return '';
    default:
      return text;
  }
}
