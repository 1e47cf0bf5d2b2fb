/** One part of a task's change, file by file. Paths are from the repository's top. */
export interface TaskPatch {
  kind: 'landed' | 'repair' | 'unlanded';
  /** Null in a chat. */
  commit: string | null;
  files: { path: string; diff: string }[];
}

export interface DiffLine {
  /** A `note` is git's own: a hunk's place, or a file's mode. */
  kind: 'file' | 'note' | 'added' | 'removed' | 'same';
  text: string;
}

/** A patch as a page shows it. */
export function diffLines(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let inHunk = false;
  for (const line of diff.trimEnd().split('\n')) {
    if (line.startsWith('diff --git ')) {
      inHunk = false;
      lines.push({ kind: 'file', text: line.slice(line.lastIndexOf(' b/') + 3) });
      continue;
    }
    inHunk ||= line.startsWith('@@');
    if (!inHunk && /^(?:index |--- |\+\+\+ )/.test(line)) continue;
    const text = revealed(line);
    if (!inHunk || line.startsWith('@@')) lines.push({ kind: 'note', text });
    else lines.push({ kind: line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : 'same', text });
  }
  return lines;
}

/** A patch for where it stays text, and so keeps the lines that name its files. */
export function plainDiff(diff: string | null): string[] {
  const lines = diff?.trimEnd().split('\n') ?? [];
  return lines.filter((line) => !/^(?:diff --git|index )/.test(line)).map(revealed);
}

/** A carriage return, an escape or a change of direction could hide the code around it. */
export function revealed(line: string): string {
  return line.replace(/\r$/, '').replace(/[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}
