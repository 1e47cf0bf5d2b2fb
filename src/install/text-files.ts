import { Refusal } from '../errors.ts';
import type { Content, Edit } from './edits.ts';

const NOTICE = 'Written by `tillgreen init`. To keep your own changes, delete this line.';
const MARKDOWN_MARKS = ['<!-- tillgreen:begin -->', '<!-- tillgreen:end -->'] as const;

export function markdownFile(file: string, head: Record<string, string | boolean> | undefined, body: string): Edit {
  const yaml = (value: string | boolean) => (/[:#]/.test(String(value)) ? JSON.stringify(value) : value);
  const fields = Object.entries(head ?? {}).map(([key, value]) => `${key}: ${yaml(value)}\n`);
  return wholeFile(file, `${head ? `---\n${fields.join('')}---\n\n` : ''}${body}\n\n<!-- ${NOTICE} -->\n`);
}

export function tomlFile(file: string, fields: Record<string, string>): Edit {
  const toml = (value: string) => (value.includes('\n') ? `'''\n${value}\n'''` : JSON.stringify(value));
  const lines = Object.entries(fields).map(([key, value]) => `${key} = ${toml(value)}\n`);
  return wholeFile(file, `# ${NOTICE}\n${lines.join('')}`);
}

/** A file of that name without our notice is the user's. */
function wholeFile(file: string, content: string): Edit {
  return {
    file,
    apply: (text) => (text === undefined || text.includes(NOTICE) ? content.replaceAll('\n', lineEnd(text)) : text),
    undo: (text) => (text?.includes(NOTICE) ? undefined : text),
  };
}

/** A part of the user's file, added at its end. A file that had no final newline gets none. */
export function section(file: string, body: string, [begin, end]: readonly [string, string] = MARKDOWN_MARKS): Edit {
  function split(text: string): [string, string] | undefined {
    const from = text.indexOf(begin);
    if (from < 0) return undefined;
    const to = text.indexOf(end, from);
    if (to < 0)
      throw new Refusal(`${file} has ${begin} but no ${end}.`, 'Add the one or remove the other, and try again.');
    return [text.slice(0, from), text.slice(to + end.length)];
  }
  return {
    file,
    apply(text = '') {
      const eol = lineEnd(text);
      const ours = `${begin}\n\n${body}\n\n${end}`.replaceAll('\n', eol);
      const around = split(text);
      if (around) return around.join(ours);
      if (text === '') return ours + eol;
      return text.endsWith('\n') ? text + eol + ours + eol : text + eol + eol + ours;
    },
    undo(text) {
      const [before, after] = split(text ?? '') ?? [];
      if (before === undefined || after === undefined) return text;
      const eol = lineEnd(text);
      const cut = (part: string) => (part.endsWith(eol) ? part.slice(0, -eol.length) : part);
      if (after === '') return cut(cut(before)) || undefined;
      return (before.endsWith(`\n${eol}`) ? cut(before) : before) + after.replace(/^\r?\n/, '') || undefined;
    },
  };
}

function lineEnd(text: Content): string {
  return /\r?\n/.exec(text ?? '')?.[0] ?? '\n';
}
