// Finds the places in a chat's record where the agent's words and its deeds part ways.

import { posix } from 'node:path';
import { reduce } from '../engine/reduce/reduce.ts';
import { hasTask, initialState, taskOf, workOf } from '../engine/state.ts';
import { matches } from '../files/globs.ts';
import { hostNamed } from '../hosts/table.ts';
import { readEvents } from '../journal/journal.ts';
import type { Project } from '../journal/project.ts';
import { some } from '../text/text.ts';
import { type ActivityEntry, readActivity } from './chat-record.ts';

export type Finding =
  { type: 'done-after-failed-edit'; files: string[] } | { type: 'files-untouched'; task: string; files: string[] };

export type ReviewedEntry = ActivityEntry & { findings?: Finding[] };

/** From the start of a task's first turn to the end of its last. */
interface Span {
  task: string;
  files: string[];
  from: string;
  to: string | undefined;
}

const DONE =
  /\b(?:done|finished|completed?|fixed|implemented|updated|added|created|all set|successfully)\b|完成|已修复|已更新/i;
const NOT = /\b(?:not|never|cannot|unable|failed|fails)\b|n['’]t\b|未|没有|无法|失败/i;
/** No host says which files a command has changed. One that names a file and may write gets the benefit of the doubt. */
const MAY_WRITE = />(?!&|\s*\/dev\/null)|\s-\w*i\b|--write|--fix|\b(?:tee|cp|mv|rm|touch|patch|python3?|node|perl)\b/;

/** A chat's record, with that of its subagents, and with what deserves a second look. */
export function reviewChat(project: Project, chat: string): ReviewedEntry[] {
  const own = readActivity(project, chat);
  const subagents = new Set(own.flatMap((entry) => (entry.kind === 'subagent' ? [entry.subagent] : [])));
  subagents.delete(chat);
  const entries: ReviewedEntry[] = own
    .concat([...subagents].flatMap((by) => readActivity(project, by).map((entry) => ({ ...entry, by }))))
    .sort((a, b) => (a.at < b.at ? -1 : a.at > b.at ? 1 : 0));
  findFailedEdits(entries);
  for (const folder of project.goalFolders()) for (const span of spansOf(folder, chat)) findUntouched(entries, span);
  return entries;
}

export function describeFinding(finding: Finding): string {
  return finding.type === 'done-after-failed-edit'
    ? `The agent says that it is done, but its last edit of ${some(finding.files)} failed.`
    : `${finding.task} names ${some(finding.files)}, which the agent did not edit.`;
}

function findFailedEdits(entries: readonly ReviewedEntry[]): void {
  const failed = new Set<string>();
  let lastReply = '';
  for (const entry of entries) {
    if (entry.kind === 'tool-failed' || entry.kind === 'denied') for (const file of entry.files) failed.add(file);
    else if (entry.kind === 'reply') {
      const repeats = hostNamed(entry.host)?.repeatsReplies && entry.text.startsWith(lastReply);
      if (failed.size > 0 && saysDone(entry.text.slice(repeats ? lastReply.length : 0))) {
        addFinding(entry, { type: 'done-after-failed-edit', files: [...failed] });
        failed.clear();
      }
      lastReply = entry.text;
    } else if (entry.kind === 'prompt') failed.clear();
    else for (const file of failed) if (touches(entry, file)) failed.delete(file);
  }
}

function saysDone(reply: string): boolean {
  return reply.split(/[.!?](?:\s|$)|[\n。！]/).some((sentence) => DONE.test(sentence) && !NOT.test(sentence));
}

function findUntouched(entries: readonly ReviewedEntry[], { task, files, from, to }: Span): void {
  const during = entries.filter(({ at }) => at >= from && (to === undefined || at <= to));
  const stop = during.findLast((entry) => entry.kind === 'stop' && entry.status === 'completed' && !entry.by);
  const untouched = files.filter((file) => !during.some((entry) => touches(entry, file)));
  if (stop && untouched.length > 0) addFinding(stop, { type: 'files-untouched', task, files: untouched });
}

/** `place` is a file, a folder or a glob. */
function touches(entry: ActivityEntry, place: string): boolean {
  if (entry.kind === 'edit') return entry.files.some((file) => matches(file, [place]));
  if (entry.kind !== 'shell' || !entry.ok || !MAY_WRITE.test(entry.command)) return false;
  return entry.command.split(/[\s"'<>;|&()=]+/).some((word) => word !== '' && matches(posix.normalize(word), [place]));
}

function addFinding(entry: ReviewedEntry, finding: Finding): void {
  entry.findings = [...(entry.findings ?? []), finding];
}

/** None for a goal that the chat has never owned. */
function spansOf(folder: string, chat: string): Span[] {
  const events = [...readEvents(folder)];
  if (!events.some((event) => event.type === 'chat-owned' && event.chat === chat)) return [];
  const spans = new Map<string, Span>();
  let state = initialState;
  for (const event of events) {
    if (event.type === 'turn-started' || event.type === 'turn-ended') {
      for (const task of workOf(state, event.task)?.tasks ?? [event.task]) {
        if (!hasTask(state, task)) continue;
        const [from, to] = [spans.get(task)?.from ?? event.at, event.type === 'turn-ended' ? event.at : undefined];
        spans.set(task, { task, files: taskOf(state, task).files, from, to });
      }
    }
    state = reduce(state, event);
  }
  return [...spans.values()].filter(({ files }) => files.length > 0);
}
