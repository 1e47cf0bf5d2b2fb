import { stripVTControlCharacters, styleText } from 'node:util';
import { eastAsianWidth } from 'get-east-asian-width';
import { plainText } from '../../text/plain-text.ts';
import type { TaskStatus } from '../../views/status.ts';

type Format = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export type Style = (format: Format, text: string) => string;

export const unstyled: Style = (_, text) => text;

/** Colour on a terminal, unless NO_COLOR or the terminal says otherwise. FORCE_COLOR beats both, in a pipe too. */
export function styleFor(stream: NodeJS.WriteStream): Style {
  const forced = process.env.FORCE_COLOR;
  const hasColour = forced === undefined ? stream.isTTY && stream.hasColors() : forced !== '0' && forced !== 'false';
  return hasColour ? (format, text) => styleText(format, text, { validateStream: false }) : unstyled;
}

/** Whether what has been written can be drawn over. */
export function canRedraw(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

/** Each state has a sign of its own, so that colour is never the only signal. */
export const looks: Record<TaskStatus['state'], { sign: string; format: Format }> = {
  pending: { sign: '·', format: 'dim' },
  running: { sign: '▸', format: 'cyan' },
  checking: { sign: '◆', format: 'cyan' },
  review: { sign: '?', format: 'yellow' },
  done: { sign: '✓', format: 'green' },
  blocked: { sign: '✗', format: 'red' },
  skipped: { sign: '–', format: 'dim' },
};

/** Indents untrusted text, and takes out its control characters. */
export function quoted(text: string, indent = '    '): string {
  return plainText(text)
    .trimEnd()
    .replace(/^(?=.)/gm, indent);
}

/** In a terminal's cells, of which a Chinese character takes two. */
export function widthOf(text: string): number {
  let width = 0;
  for (const character of stripVTControlCharacters(text)) width += eastAsianWidth(character.codePointAt(0) ?? 0);
  return width;
}

export const padded = (text: string, width: number) => text + ' '.repeat(Math.max(0, width - widthOf(text)));

/** Breaks long lines between words. What follows a break begins with its line's indent, and then `lead`. */
export function wrap(text: string, columns: number, lead = ''): string {
  return text.replace(/^( *)(.+)$/gm, (line, indent: string, rest: string) => {
    if (widthOf(line) <= columns) return line;
    const [first = '', ...words] = rest.split(/(?<! )(?= )/);
    const lines: string[] = [];
    let current = indent + first;
    for (const word of words) {
      if (widthOf(current + word) <= columns) current += word;
      else {
        lines.push(current);
        current = indent + lead + word.trimStart();
      }
    }
    return [...lines, current].join('\n');
  });
}

/** Breaks one line at the last cell, as code must be. What follows a break begins with `lead`. */
export function cut(line: string, columns: number, lead = ''): string[] {
  const rows: string[] = [];
  let [row, width] = ['', 0];
  for (const character of line) {
    const cells = eastAsianWidth(character.codePointAt(0) ?? 0);
    if (width + cells > columns) {
      rows.push(row);
      [row, width] = [lead, widthOf(lead)];
    }
    row += character;
    width += cells;
  }
  return [...rows, row];
}
