import { stripVTControlCharacters } from 'node:util';
import { eastAsianWidth } from 'get-east-asian-width';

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
