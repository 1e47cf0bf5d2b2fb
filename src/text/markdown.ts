import { oneLine } from './text.ts';

export type Part = string | false | null | undefined;

export function sections(...parts: Part[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function list(items: readonly Part[]): string {
  return items.flatMap((item) => (item ? [`- ${item}`] : [])).join('\n');
}

export function code(text: string): string {
  const ticks = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 1));
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text}\``;
}

/** A code block that nothing in `text` can close. */
export function fenced(text: string, language = ''): string {
  const fence = '`'.repeat((text.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

const CODE_SPAN = /((?<!`)`[^`]+`(?!`))/;
/** An underscore within a word, and most ampersands, mean nothing to Markdown. */
const MARKUP = /[\\`*[<~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;

/** Someone else's text on one line, where it can be no link, image or HTML. Its code spans stay, being text already. */
export function inline(text: string): string {
  return oneLine(text)
    .split(CODE_SPAN)
    .map((part, at) => (at % 2 === 1 ? part : part.replace(MARKUP, '\\$&')))
    .join('');
}

export function cell(text: string): string {
  return inline(text).replaceAll('|', '\\|');
}

/** Someone else's text of any length. Each line is escaped alone, so nothing that it begins can reach past it. */
export function blockquote(text: string): string {
  const lines = text.trim().split('\n');
  return lines.map((line) => `> ${inline(line).replace(/^(?:[#>|=:]|-(?! \w))/, '\\$&')}`.trimEnd()).join('\n');
}
