// What an agent tells us. It may sit in a sandbox that can write only its own folder, so it leaves files there.

import { randomUUID } from 'node:crypto';
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { AgentQuestion } from '../engine/events.ts';
import { listIfThere } from '../files/files.ts';
import type { Project } from '../journal/project.ts';
import { parseObject } from '../text/json.ts';
import { plainText } from '../text/plain-text.ts';
import { oneLine, shorten } from '../text/text.ts';

/** Where a chat's agent leaves its questions until its turn ends. It goes with the run when that is cleared. */
export function chatOutbox(project: Project, goal: string): string {
  return join(project.goalFolder(goal), 'outbox');
}

export const OUTBOX = '.tillgreen-outbox';
export const MOST_QUESTION_LENGTH = 4000;
export const MOST_OPTIONS = 10;
export const MOST_QUESTIONS = 5;

const MOST_FILE_BYTES = 65_536;

/** `task` only chooses among the tasks of the turn: the reader decides whose a question is. */
export type Posted = AgentQuestion & { task?: string };

let posted = 0;

export function post(outbox: string, question: Posted): void {
  put(outbox, '.json', JSON.stringify({ type: 'question', ...question }));
}

/** Names sort in the order of posting. In sandboxes two processes can have one id, so that tells none apart. */
export function put(outbox: string, extension: string, content: string): void {
  mkdirSync(outbox, { recursive: true });
  writeFileSync(join(outbox, '.gitignore'), '*\n');
  const file = join(outbox, `${Date.now()}-${String(++posted).padStart(6, '0')}-${randomUUID()}`);
  writeFileSync(file, content);
  renameSync(file, file + extension);
}

/** Oldest first. An outbox that is a link holds nothing. */
export function filesIn(outbox: string, extension: string): string[] {
  try {
    const files = lstatSync(outbox).isDirectory() ? listIfThere(outbox) : [];
    return files.filter((file) => file.endsWith(extension)).sort();
  } catch {
    return [];
  }
}

/** Whether `collect` would keep this question, if it were posted now. */
export function hasRoomFor(outbox: string, question: Posted): boolean {
  const asked = waitingIn(outbox);
  return asked.size < MOST_QUESTIONS || asked.has(keyOf(question));
}

/** Takes the questions out of an outbox, and removes it. Anything else in it is dropped unread. */
export function collect(outbox: string, warn: (text: string) => void): Posted[] {
  const asked = [...waitingIn(outbox).values()];
  rmSync(outbox, { recursive: true, force: true });
  if (asked.length > MOST_QUESTIONS)
    warn(`An agent left more than ${MOST_QUESTIONS} questions in one turn. The later ones were dropped.`);
  return asked.slice(0, MOST_QUESTIONS);
}

const keyOf = ({ task, text }: Posted) => `${task} ${text}`;

/** A question that was asked twice counts once. */
function waitingIn(outbox: string): Map<string, Posted> {
  const questions = filesIn(outbox, '.json').slice(0, 100).flatMap(read);
  return new Map(questions.map((question) => [keyOf(question), question]));
}

/** Undefined for anything but a regular file of at most `mostBytes`. */
export function readSmall(file: string, mostBytes: number): string | undefined {
  try {
    // Neither through a link, nor waiting on a pipe.
    const fd = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = fstatSync(fd);
      return stats.isFile() && stats.size <= mostBytes ? readFileSync(fd, 'utf8') : undefined;
    } finally {
      closeSync(fd);
    }
  } catch {
    return undefined;
  }
}

function read(file: string): Posted[] {
  return questionIn(parseObject(readSmall(file, MOST_FILE_BYTES) ?? '') ?? {});
}

function questionIn({ type, text, options, recommended, task }: Record<string, unknown>): Posted[] {
  const line = (value: unknown) => (typeof value === 'string' ? shorten(oneLine(value), 300) : '');
  const asked = typeof text === 'string' ? shorten(plainText(text).trim(), MOST_QUESTION_LENGTH) : '';
  if (type !== 'question' || asked === '') return [];
  const choices = (Array.isArray(options) ? options : []).slice(0, MOST_OPTIONS).map(line).filter(Boolean);
  return [{ text: asked, options: choices, recommended: line(recommended) || null, task: line(task) || undefined }];
}
