// The chats' records as .cursor/agent-events.json: one array of {type, ts, payload}, which a canvas or a script can import.

import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../errors.ts';
import { isInside, realPath, replaceFile } from '../files/files.ts';
import { AGENT_EVENTS_FILE, identity, keepsAgentEvents, writeMark } from '../journal/marks.ts';
import type { Project } from '../journal/project.ts';
import { chatsFolder, recordedChats } from './archive.ts';
import { type RecordedEntry, readActivity } from './chat-record.ts';

const MOST_CHATS = 6;
const MOST_EVENTS = 2000;

interface AgentEvent {
  type: 'file_edit' | 'tool_use' | 'agent_response' | 'agent_stop';
  /** In milliseconds since 1970. */
  ts: number;
  /** In the field names of Cursor's hooks. */
  payload: Record<string, unknown>;
}

/** Writes the file, and has each stop of a chat renew it. Gives where a file that was there before has been moved. */
export function switchEventsOn(project: Project): string | undefined {
  const file = inProject(project, AGENT_EVENTS_FILE);
  const moved =
    existsSync(file) && !keepsAgentEvents(project) ? `.cursor/archive/agent-events-${Date.now()}.json` : undefined;
  if (moved) {
    mkdirSync(dirname(inProject(project, moved)), { recursive: true });
    renameSync(file, join(project.root, moved));
  }
  writeAgentEvents(project);
  project.create();
  writeMark(project, 'agent-events', identity(project));
  return moved;
}

/** The file stays, since a canvas may import it. Gives whether it was being renewed. */
export function switchEventsOff(project: Project): boolean {
  const wasOn = keepsAgentEvents(project);
  writeMark(project, 'agent-events', undefined);
  return wasOn;
}

export function writeAgentEvents(project: Project): void {
  const events = recordedChats(chatsFolder(project))
    .slice(0, MOST_CHATS)
    .flatMap((chat) => readActivity(project, chat).flatMap((entry) => eventsOf(entry, chat, project.root)))
    .sort((a, b) => a.ts - b.ts)
    .slice(-MOST_EVENTS);
  replaceFile(inProject(project, AGENT_EVENTS_FILE), `${JSON.stringify(events, null, 2)}\n`, { makeFolder: true });
}

function eventsOf(entry: RecordedEntry, chat: string, root: string): AgentEvent[] {
  const event = (type: AgentEvent['type'], fields: object): AgentEvent => ({
    type,
    ts: Date.parse(entry.at),
    payload: { ...fields, conversation_id: chat },
  });
  const toolUse = (tool_name: string, tool_input: object, ok: boolean, tool_output?: string) => [
    event('tool_use', { tool_name, tool_input, ok, tool_output }),
  ];
  switch (entry.kind) {
    case 'edit':
      return entry.files.map((file) => event('file_edit', { file_path: resolve(root, file) }));
    case 'shell':
      return toolUse('Shell', { command: entry.command }, entry.ok, entry.output);
    case 'tool':
      return toolUse(entry.tool, { subject: entry.subject }, true);
    case 'tool-failed':
      return toolUse(entry.tool, { subject: entry.subject, files: entry.files }, false, entry.output);
    case 'denied':
      return toolUse(entry.tool, { command: entry.command, files: entry.files }, false, entry.reason);
    case 'reply':
      return [event('agent_response', { text: entry.text })];
    case 'stop':
      return [event('agent_stop', { status: entry.status })];
    default:
      return [];
  }
}

/** Through a link that came with a repository, we could be made to write anywhere. */
function inProject({ root }: Project, name: string): string {
  const file = join(root, name);
  if (isInside(realPath(dirname(file)), root)) return file;
  throw new Refusal(`${dirname(file)} is a link to a place outside the project.`, 'Replace it with a folder.');
}
