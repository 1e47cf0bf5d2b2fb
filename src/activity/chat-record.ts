// What each chat's agent did: one JSON object a line, appended by any number of hooks at once.

import { closeSync, constants, fstatSync, openSync, writeSync } from 'node:fs';
import { readIfThere } from '../files/files.ts';
import type { Project } from '../journal/project.ts';
import { redacted } from '../secrets/mask.ts';
import { parseObject } from '../text/json.ts';
import { activityFile, archive, archiveOldChats, openChats, partsOf } from './archive.ts';

/** Something that happened in a chat. Paths are from the project's root, where they lie in it. */
export type Happening =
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

export type ActivityEntry = Happening & {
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

/** A subagent's doings go into the record of the chat that started it, where the host names that. */
export function recordActivity(
  project: Project,
  { host, chat, parent }: { host: string; chat: string; parent?: string | undefined },
  happenings: readonly Happening[],
): void {
  if (happenings.length === 0) return;
  const chats = openChats(project);
  const id = parent || chat;
  const file = activityFile(project, id);
  const stamp = { at: new Date().toISOString(), host, by: parent && parent !== chat ? chat : undefined };
  const lines = happenings.map((happening) => JSON.stringify({ ...stamp, ...happening }, fitToKeep));
  // The first newline closes whatever a writer that was killed left unfinished.
  const bytes = Buffer.from(`\n${lines.join('\n')}\n`);
  const descriptor = openSync(file, APPEND, 0o600);
  let size: number;
  try {
    writeSync(descriptor, bytes);
    size = fstatSync(descriptor).size;
  } finally {
    closeSync(descriptor);
  }
  if (size > PART_BYTES) archive(file);
  else if (size === bytes.length) archiveOldChats(chats);
}

function fitToKeep(key: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, MOST_FILES);
  if (typeof value !== 'string') return value;
  if (/^(?:text|output|command|subject|reason)$/.test(key)) return redacted(value, TEXT_LENGTH);
  return value.slice(0, 500);
}

/** All that is kept of a chat, archived parts included, oldest first. Broken lines are skipped. */
export function readActivity(project: Project, chat: string): ActivityEntry[] {
  const file = activityFile(project, chat);
  return [...partsOf(file), file].flatMap((part) => readIfThere(part).split('\n').flatMap(parseEntry));
}

export function parseEntry(line: string): ActivityEntry[] {
  const entry = parseObject<ActivityEntry>(line);
  return typeof entry?.at === 'string' && typeof entry.kind === 'string' ? [entry] : [];
}
