import { oneLine } from '../../text/text.ts';
import { type DiffLine, diffLines, revealed, type TaskPatch } from '../../views/diff-lines.ts';
import { changeLabels } from '../../views/wording.ts';
import { cut, type Style } from './style.ts';

const FORMATS = { file: 'bold', note: 'cyan', added: 'green', removed: 'red', same: null } as const;

/** A change that has only landed needs none. `git apply` passes over it. */
function headingOf({ kind, commit }: TaskPatch, all: readonly TaskPatch[]): string[] {
  const isPlain = all.length === 1 && kind === 'landed';
  return isPlain ? [] : [`# ${changeLabels[kind]}${commit ? `: ${commit.slice(0, 8)}` : ''}`];
}

/** As git would print it, for a program to read. */
export function* exactPatch(patches: readonly TaskPatch[]): Generator<string> {
  for (const patch of patches) {
    for (const heading of headingOf(patch, patches)) yield `${heading}\n`;
    for (const { diff } of patch.files) yield diff;
  }
}

/**
 * For a person: in colour, and with nothing that could drive the terminal. Each file keeps git's header, which pagers
 * such as delta read, unless the lines are folded at `columns`.
 */
export function* patchLines(patches: readonly TaskPatch[], style: Style, columns?: number): Generator<string> {
  for (const patch of patches) {
    for (const heading of headingOf(patch, patches)) yield style('yellow', heading);
    for (const { path, diff } of patch.files) {
      const lines = columns ? diffLines(diff) : linesWithHeader(diff);
      for (const { kind, text } of lines) {
        const format = FORMATS[kind];
        const shown = kind === 'file' && columns ? `━━ ${oneLine(path)}` : text;
        for (const row of columns ? cut(shown.replaceAll('\t', '    '), columns, '↪') : [shown])
          yield format ? style(format, row) : row;
      }
    }
  }
}

function linesWithHeader(diff: string): DiffLine[] {
  const lines = diffLines(diff);
  const firstHunk = lines.findIndex(({ kind, text }) => kind === 'note' && text.startsWith('@@'));
  const header = (firstHunk < 0 ? diff.trimEnd() : diff.slice(0, diff.indexOf('\n@@'))).split('\n');
  const hunks = firstHunk < 0 ? [] : lines.slice(firstHunk);
  return [...header.map((line): DiffLine => ({ kind: 'file', text: revealed(line) })), ...hunks];
}
