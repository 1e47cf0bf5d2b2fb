// What an agent did, in one shape for chats and headless runs, and what every screen shows of it.
import { escapeRegExp } from '../text/text.ts';

export const ACTIVITY_KINDS = [
  'prompt',
  'reply',
  'edit',
  'shell',
  'tool',
  'denied',
  'subagent',
  'check',
  'output',
  'stop',
  'session',
  'error',
] as const;

export type ActivityKind = (typeof ACTIVITY_KINDS)[number];

/** No string in it is to be trusted: agents and their commands wrote them. */
export interface ActivityItem {
  /** An ISO time. */
  at: string;
  kind: ActivityKind;
  /** The words, command or subject. */
  text: string;
  failed: boolean;
  tool?: string;
  /** What an edit changed or meant to, from the project's root. */
  files?: string[];
  output?: string;
  /** In a headless run. */
  task?: string;
  attempt?: number;
  /** The subagent that did it. */
  by?: string;
  /** Where what the agent says does not match what it did. */
  discrepancies?: string[];
}

export const byTime = (a: { at: string }, b: { at: string }) => (a.at < b.at ? -1 : a.at > b.at ? 1 : 0);

/** A goal or a chat whose activity can be read. */
export interface ActivitySource {
  type: 'goal' | 'chat';
  id: string;
  /** A goal's title, or the beginning of a chat's first prompt. */
  title: string;
  /** When it was last written to. */
  at: string;
}

export interface FileEdits {
  path: string;
  edits: number;
  failed: number;
  /** From 0 to 1: its edits against those of the file with most. */
  heat: number;
}

/** An item must meet every part that is given. */
export interface ActivityFilter {
  kinds?: readonly ActivityKind[];
  failed?: boolean;
  task?: string;
  file?: string;
  /** Each of its words occurs somewhere in the item, in any case. */
  text?: string;
}

export type ActivityTotals = ReturnType<typeof activityTotals>;

/** The counts are of everything. Each list is cut to its limit in `most`, with the latest or most edited first. */
export function activityTotals(items: readonly ActivityItem[], most: Record<'failures' | 'files' | 'flagged', number>) {
  const [failures, files] = [failedCalls(items), editsPerFile(items)];
  return {
    total: items.length,
    counts: countsByKind(items),
    failed_calls: failures.length,
    failures: latestOf(failures, most.failures),
    edited_files: files.length,
    files: files.slice(0, most.files),
    flagged: latestOf(
      items.filter(({ discrepancies }) => discrepancies),
      most.flagged,
    ),
  };
}

/** The last `most` items, the latest first. */
export const latestOf = (items: readonly ActivityItem[], most: number) => items.slice(-most).reverse();

/** The kinds that occur, in the order of `ACTIVITY_KINDS`. */
export function countsByKind(items: readonly ActivityItem[]): { kind: ActivityKind; count: number; failed: number }[] {
  const counts = new Map(ACTIVITY_KINDS.map((kind) => [kind, { kind, count: 0, failed: 0 }]));
  for (const { kind, failed } of items) {
    const entry = counts.get(kind);
    if (!entry) continue;
    entry.count++;
    if (failed) entry.failed++;
  }
  return [...counts.values()].filter(({ count }) => count > 0);
}

const CALLS: readonly ActivityKind[] = ['edit', 'shell', 'tool', 'denied'];

/** The tool calls that failed or were refused. */
export function failedCalls(items: readonly ActivityItem[]): ActivityItem[] {
  return filterActivity(items, { kinds: CALLS, failed: true });
}

/** The most edited first. An edit that failed or was refused is counted apart, since it changed nothing. */
export function editsPerFile(items: readonly ActivityItem[]): FileEdits[] {
  const byPath = new Map<string, FileEdits>();
  for (const { kind, files, failed } of items) {
    if (!files || (kind !== 'edit' && kind !== 'denied')) continue;
    for (const path of files) {
      const file = byPath.get(path) ?? { path, edits: 0, failed: 0, heat: 0 };
      file[failed ? 'failed' : 'edits']++;
      byPath.set(path, file);
    }
  }
  const files = [...byPath.values()].sort(
    (a, b) => b.edits - a.edits || b.failed - a.failed || (a.path < b.path ? -1 : 1),
  );
  const most = files[0]?.edits || 1;
  return files.map((file) => ({ ...file, heat: file.edits / most }));
}

export function filterActivity(items: readonly ActivityItem[], filter: ActivityFilter): ActivityItem[] {
  const { kinds, failed, task, file, text = '' } = filter;
  // A pattern finds a word in any case without making a lower-case copy of each item.
  const words = (text.match(/\S+/g) ?? []).map((word) => new RegExp(escapeRegExp(word), 'i'));
  const holds = (item: ActivityItem, word: RegExp) =>
    [item.text, item.tool, item.task, item.output].some((part) => part !== undefined && word.test(part)) ||
    item.files?.some((path) => word.test(path));
  return items.filter(
    (item) =>
      (!kinds || kinds.includes(item.kind)) &&
      (failed === undefined || item.failed === failed) &&
      (task === undefined || item.task === task) &&
      (file === undefined || item.files?.includes(file)) &&
      words.every((word) => holds(item, word)),
  );
}
