// A patch as the dashboard shows it: by file, with line numbers, and with a person's comments.

import { oneLine, shorten } from '../text/text.ts';
import { type DiffLine, diffLines, revealed, type TaskPatch } from './diff-lines.ts';

/** A file with more lines than this comes after the others, which would else be out of sight. */
const LONG_FILE = 1000;

/** Its text has no sign in front. */
export interface NumberedLine extends DiffLine {
  before?: number;
  now?: number;
}

export interface FileDiff {
  path: string;
  lines: NumberedLine[];
  added: number;
  removed: number;
}

export interface LineComment {
  path: string;
  /** In the old file if the line was removed, and else in the new one. */
  line: number;
  isRemoved: boolean;
  code: string;
  text: string;
}

export function fileDiff({ path, diff }: TaskPatch['files'][number]): FileDiff {
  const file: FileDiff = { path, lines: [], added: 0, removed: 0 };
  let [before, now] = [0, 0];
  for (const { kind, text } of diffLines(diff)) {
    if (kind === 'file') continue;
    if (kind === 'note' || text.startsWith('\\')) {
      const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
      if (hunk) [before, now] = [Number(hunk[1]), Number(hunk[2])];
      file.lines.push({ kind: 'note', text });
      continue;
    }
    if (kind !== 'same') file[kind]++;
    file.lines.push({
      kind,
      text: text.slice(1),
      before: kind === 'added' ? undefined : before++,
      now: kind === 'removed' ? undefined : now++,
    });
  }
  return file;
}

export function longFilesLast(files: readonly FileDiff[]): FileDiff[] {
  return files.toSorted((a, b) => Number(a.lines.length > LONG_FILE) - Number(b.lines.length > LONG_FILE));
}

/** An empty comment on that line. */
export function commentOn(path: string, { text, before, now }: NumberedLine): LineComment {
  return { path, line: now ?? before ?? 0, isRemoved: now === undefined, code: shorten(text.trim(), 300), text: '' };
}

export function isSameLine(a: LineComment, b: LineComment): boolean {
  return a.path === b.path && a.line === b.line && a.isRemoved === b.isRemoved && a.code === b.code;
}

export function lineName({ path, line, isRemoved }: LineComment): string {
  return `${revealed(oneLine(path))}, ${isRemoved ? 'removed ' : ''}line ${line}`;
}

/** What the agent is told. */
export function requestText(remark: string, comments: readonly LineComment[]): string {
  const onLines = comments.map((comment) => `In ${lineName(comment)}:\n> ${comment.code}\n${comment.text.trim()}`);
  return [remark.trim(), ...onLines].filter(Boolean).join('\n\n');
}
