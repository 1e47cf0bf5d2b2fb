// What each chat's agent did: one JSON object a line, appended by any number of hooks at once.
import { closeSync, constants, fstatSync, lstatSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInside, portablePath, readIfThere, realPath } from '../files/files.ts';
import { type HookEvent, type ToolCall, typedText } from '../hosts/hook-event.ts';
import type { Project } from '../journal/project.ts';
import { redacted } from '../secrets/hide.ts';
import { parseObject } from '../text/json.ts';
import { activityFile, archive, archiveOldChats, openChats, partsOf } from './archive.ts';

/** Something that happened in a chat. Paths are from the project's root, where they lie in it. */
export type ChatEntry =
  | { kind: 'session-start' | 'session-end' }
  | { kind: 'subagent'; subagent: string }
  | { kind: 'prompt' | 'reply' | 'error'; text: string }
  | { kind: 'edit'; tool: string; files: string[] }
  | { kind: 'tool'; tool: string; subject?: string }
  | { kind: 'tool-failed'; tool: string; subject?: string; files: string[]; output?: string }
  | { kind: 'shell'; command: string; ok: boolean; output?: string }
  | { kind: 'denied'; tool: string; command?: string; files: string[]; reason: string }
  | { kind: 'stop'; status: 'completed' | 'aborted' | 'error' }
  | { kind: 'after-edit' | 'after-stop'; command: string; files?: string[]; ok: boolean; output: string };

export type RecordedEntry = ChatEntry & {
  /** An ISO time. */
  at: string;
  host: string;
  /** The subagent's chat, when a subagent did it. */
  by?: string;
};

const PART_BYTES = 8 * 2 ** 20;
const TEXT_LENGTH = 2000;
const MOST_FILES = 200;
const APPEND = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | (constants.O_NOFOLLOW ?? 0);

/** A subagent's entries go into the record of the chat that started it, where the host names that. */
export function recordActivity(
  project: Project,
  { host, chat, parent }: { host: string; chat: string; parent?: string | undefined },
  entries: readonly ChatEntry[],
): void {
  if (entries.length === 0) return;
  const chats = openChats(project);
  const id = parent || chat;
  const file = activityFile(project, id);
  const stamp = { at: new Date().toISOString(), host, by: parent && parent !== chat ? chat : undefined };
  const lines = entries.map((entry) =>
    JSON.stringify({ ...stamp, ...entry }, (key, value) => cappedAndRedacted(project, key, value)),
  );
  // The first newline closes whatever a writer that was killed left unfinished.
  const bytes = Buffer.from(`\n${lines.join('\n')}\n`);
  const descriptor = openSync(file, APPEND, 0o600);
  let size: number;
  try {
    writeFileSync(descriptor, bytes);
    size = fstatSync(descriptor).size;
  } finally {
    closeSync(descriptor);
  }
  if (size > PART_BYTES) archive(file);
  else if (size === bytes.length) archiveOldChats(chats);
}

function cappedAndRedacted({ root }: Project, key: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, MOST_FILES);
  if (typeof value !== 'string') return value;
  if (['text', 'output', 'command', 'subject', 'reason'].includes(key)) return redacted(value, TEXT_LENGTH, root);
  return value.slice(0, 500);
}

/** All that is kept of a chat, archived parts included, oldest first. Broken lines are skipped. */
export function readActivity(project: Project, chat: string): RecordedEntry[] {
  const file = activityFile(project, chat);
  const entriesIn = (part: string) => readIfThere(part).split('\n').flatMap(parseEntry);
  const began = ([first]: RecordedEntry[]) => Date.parse(first?.at ?? '') || 0;
  // A hook that was held up may give a later part an earlier name.
  const archived = partsOf(file)
    .map(entriesIn)
    .sort((a, b) => began(a) - began(b));
  return [...archived, entriesIn(file)].flat();
}

export function parseEntry(line: string): RecordedEntry[] {
  const entry = parseObject<RecordedEntry>(line);
  return typeof entry?.at === 'string' && typeof entry.kind === 'string' ? [entry] : [];
}

/** What an event adds to the record. A tool call is recorded once, when its outcome is known. */
export function entriesFor(event: HookEvent, root: string, subject: string | undefined): ChatEntry[] {
  switch (event.type) {
    case 'session-start':
    case 'session-end':
      return [{ kind: event.type }];
    case 'subagent-start':
      return [{ kind: 'subagent', subagent: event.subagent }];
    case 'prompt':
      return [{ kind: 'prompt', text: typedText(event.text) }];
    case 'reply':
      return [{ kind: 'reply', text: event.text }];
    case 'stop':
      return [
        ...(event.reply ? [{ kind: 'reply', text: event.reply } as const] : []),
        { kind: 'stop', status: event.status },
      ];
    case 'before-tool':
      return [];
    case 'after-tool': {
      const { name: tool, command, edits } = event.tool;
      const { ok, output } = event;
      const files = projectPaths(root, edits);
      if (files.length > 0) return [ok ? { kind: 'edit', tool, files } : { kind: 'tool-failed', tool, files, output }];
      if (command !== undefined) return [{ kind: 'shell', command, ok, output: output || undefined }];
      return [ok ? { kind: 'tool', tool, subject } : { kind: 'tool-failed', tool, subject, files, output }];
    }
  }
}

export function denialEntry({ name, command, edits }: ToolCall, root: string, reason: string): ChatEntry {
  return { kind: 'denied', tool: name, command, files: projectPaths(root, edits), reason };
}

/** Paths as a goal spells them. One outside the project stays absolute. */
export function projectPaths(root: string, paths: readonly string[]): string[] {
  return paths.map((path) => {
    const inside = isInside(path, root) ? path : realPath(path);
    return isInside(inside, root) ? portablePath(root, inside) : path;
  });
}

/** The second report may have to wait for the first one's formatter. */
const ECHO_MS = 60_000;

/**
 * Whether an edit has just been reported through another channel. The first report leaves a token and the second takes
 * it away, so the two may come in either order or at once, and either may never come.
 */
export function isEcho(project: Project, chat: string, files: readonly string[], channel: string): boolean {
  const token = join(openChats(project), `${quickHash([chat, ...files].join('\n'))}.edit`);
  try {
    writeFileSync(token, channel, { flag: 'wx' });
    return false;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  // An empty token is one that the other report is writing this instant.
  const echo = Date.now() - lstatSync(token).mtimeMs < ECHO_MS && readIfThere(token) !== channel;
  rmSync(token, { force: true });
  if (!echo) writeFileSync(token, channel);
  return echo;
}

/** `node:crypto` would take longer to load than the whole hook. */
function quickHash(text: string): string {
  let value = 0;
  for (let at = 0; at < text.length; at++) value = (value * 65_599 + text.charCodeAt(at)) % 68_719_476_731;
  return value.toString(36);
}
