// Reads a chat's record for screens, and marks where what the agent says does not match what it did.

import { posix } from 'node:path';
import { matches } from '../files/globs.ts';
import { hostNamed } from '../hosts/table.ts';
import { readEvents } from '../journal/journal.ts';
import type { Project } from '../journal/project.ts';
import { some } from '../text/text.ts';
import { type ActivityItem, byTime } from '../views/activity.ts';
import { historyOf } from '../views/history.ts';
import { type ChatEntry, type RecordedEntry, readActivity } from './chat-record.ts';

type Discrepancy =
  { type: 'done-after-failed-edit'; files: string[] } | { type: 'files-untouched'; task: string; files: string[] };

/** As `log --chat --json` prints it. */
export type ReviewedEntry = RecordedEntry & { findings?: Discrepancy[] };

/** From the start of a task's first turn to the end of its last. */
interface TaskSpan {
  task: string;
  files: string[];
  from: string;
  to: string | undefined;
}

const DONE =
  /\b(?:done|finished|completed?|fixed|implemented|updated|added|created|all set|successfully)\b|完成|已修复|已更新/i;
const NOT = /\b(?:not|never|cannot|unable|failed|fails)\b|n['’]t\b|未|没有|无法|失败/i;
/** No host says which files a command changed. So one that matches this is taken to have edited every file that it names. */
const MAY_WRITE = />(?!&|\s*\/dev\/null)|\s-\w*i\b|--write|--fix|\b(?:tee|cp|mv|rm|touch|patch|python3?|node|perl)\b/;

/** A chat's record, with that of its subagents, and with its discrepancies marked. */
export function reviewChat(project: Project, chat: string): ReviewedEntry[] {
  const own = readActivity(project, chat);
  const subagents = new Set(own.flatMap((entry) => (entry.kind === 'subagent' ? [entry.subagent] : [])));
  subagents.delete(chat);
  const entries: ReviewedEntry[] = own
    .concat([...subagents].flatMap((by) => readActivity(project, by).map((entry) => ({ ...entry, by }))))
    .sort(byTime);
  findFailedEdits(entries);
  for (const folder of project.goalFolders()) for (const span of spansOf(folder, chat)) findUntouched(entries, span);
  return entries;
}

function describeDiscrepancy(discrepancy: Discrepancy): string {
  return discrepancy.type === 'done-after-failed-edit'
    ? `The agent says that it is done, but its last edit of ${some(discrepancy.files)} failed.`
    : `${discrepancy.task} names ${some(discrepancy.files)}, which the agent did not edit.`;
}

function findFailedEdits(entries: readonly ReviewedEntry[]): void {
  const failed = new Set<string>();
  let lastReply = '';
  for (const entry of entries) {
    if (entry.kind === 'tool-failed' || entry.kind === 'denied') for (const file of entry.files) failed.add(file);
    else if (entry.kind === 'reply') {
      const repeats = hostNamed(entry.host)?.repeatsReplies && entry.text.startsWith(lastReply);
      if (failed.size > 0 && saysDone(entry.text.slice(repeats ? lastReply.length : 0))) {
        mark(entry, { type: 'done-after-failed-edit', files: [...failed] });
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

function findUntouched(entries: readonly ReviewedEntry[], { task, files, from, to }: TaskSpan): void {
  const during = entries.filter(({ at }) => at >= from && (to === undefined || at <= to));
  const stop = during.findLast((entry) => entry.kind === 'stop' && entry.status === 'completed' && !entry.by);
  const untouched = files.filter((file) => !during.some((entry) => touches(entry, file)));
  if (stop && untouched.length > 0) mark(stop, { type: 'files-untouched', task, files: untouched });
}

/** `place` is a file, a folder or a glob. */
function touches(entry: RecordedEntry, place: string): boolean {
  if (entry.kind === 'edit') return entry.files.some((file) => matches(file, [place]));
  if (entry.kind !== 'shell' || !entry.ok || !MAY_WRITE.test(entry.command)) return false;
  return entry.command.split(/[\s"'<>;|&()=]+/).some((word) => word !== '' && matches(posix.normalize(word), [place]));
}

function mark(entry: ReviewedEntry, discrepancy: Discrepancy): void {
  entry.findings = [...(entry.findings ?? []), discrepancy];
}

/** None for a goal that the chat has never owned. */
function spansOf(folder: string, chat: string): TaskSpan[] {
  const events = [...readEvents(folder)];
  if (!events.some((event) => event.type === 'chat-owned' && event.chat === chat)) return [];
  const loads = events.filter((event) => event.type === 'goal-loaded');
  return [...historyOf(events).tasks].flatMap(([task, { records }]) => {
    const [first, last] = [records[0], records.at(-1)];
    if (!first || !last) return [];
    // The goal may have been edited since. What counts is what the task named at its last turn.
    const files = loads.findLast(({ seq }) => seq < last.seq)?.goal.tasks.find(({ id }) => id === task)?.files ?? [];
    return files.length > 0 ? [{ task, files, from: first.summary.started_at, to: last.ended?.at }] : [];
  });
}

/** An entry of a chat's record, in the shape that screens show. */
export function itemOf(entry: ReviewedEntry): ActivityItem {
  return {
    at: entry.at,
    failed: false,
    ...itemFields(entry),
    by: entry.by,
    discrepancies: entry.findings?.map(describeDiscrepancy),
  };
}

function itemFields(entry: ChatEntry): Pick<ActivityItem, 'kind' | 'text'> & Partial<ActivityItem> {
  switch (entry.kind) {
    case 'prompt':
    case 'reply':
    case 'error':
      return { kind: entry.kind, text: entry.text, failed: entry.kind === 'error' };
    case 'subagent':
      return { kind: 'subagent', text: entry.subagent };
    case 'edit':
      return { kind: 'edit', text: some(entry.files), tool: entry.tool, files: entry.files };
    case 'tool':
      return { kind: 'tool', text: entry.subject ?? '', tool: entry.tool };
    case 'tool-failed': {
      const { tool, files, subject = some(files), output } = entry;
      return { kind: files.length > 0 ? 'edit' : 'tool', text: subject, failed: true, tool, files, output };
    }
    case 'denied': {
      const { tool, files, command = some(files), reason } = entry;
      return { kind: 'denied', text: command, failed: true, tool, files, output: reason };
    }
    case 'shell':
      return { kind: 'shell', text: entry.command, failed: !entry.ok, output: entry.output };
    case 'after-edit':
    case 'after-stop': {
      const text = `${entry.command} ${some(entry.files ?? [])}`.trimEnd();
      return { kind: 'check', text, failed: !entry.ok, output: entry.output };
    }
    case 'stop':
      return { kind: 'stop', text: entry.status, failed: entry.status === 'error' };
    default:
      return { kind: 'session', text: entry.kind === 'session-end' ? 'ended' : 'started' };
  }
}
