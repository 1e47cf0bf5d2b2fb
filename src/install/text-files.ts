import { Refusal } from '../errors.ts';
import { digestOf } from '../files/files.ts';
import type { Content, Edit } from './edits.ts';

const NOTICE = 'Written by `tillgreen init`';
/** Its checksum is of the text as we wrote it. Older versions wrote none. */
const NOTICE_LINE = /^(?:<!--|#) Written by `tillgreen init`(?: \((\w+)\))?.*\n?/m;
const MARKDOWN_MARKS = ['<!-- tillgreen:begin -->', '<!-- tillgreen:end -->'] as const;

export function markdownFile(file: string, head: Record<string, string | boolean> | undefined, body: string): Edit {
  const yaml = (value: string | boolean) => (/[:#]/.test(String(value)) ? JSON.stringify(value) : value);
  const fields = Object.entries(head ?? {}).map(([key, value]) => `${key}: ${yaml(value)}\n`);
  return wholeFile(
    file,
    `${head ? `---\n${fields.join('')}---\n\n` : ''}${body}\n\n`,
    (text) => `${text}<!-- ${notice(text)} -->\n`,
  );
}

export function tomlFile(file: string, fields: Record<string, string>): Edit {
  const toml = (value: string) => (value.includes('\n') ? `'''\n${value}\n'''` : JSON.stringify(value));
  const lines = Object.entries(fields).map(([key, value]) => `${key} = ${toml(value)}\n`);
  return wholeFile(file, lines.join(''), (text) => `${text}# ${notice(text)}\n`);
}

const notice = (text: string) => `${NOTICE} (${checksum(text)}), which renews the text above unless you edit it.`;

/** A formatter may change white space. */
const checksum = (text: string) => digestOf(text.replace(/\s+/g, ''), 8);

/** What follows our notice in `text`, if what is above it is still as we wrote it. `ours` is what we would write now. */
function addedTo(text: string, ours: string): string | undefined {
  const plain = text.replaceAll('\r\n', '\n');
  const found = NOTICE_LINE.exec(plain);
  // With no checksum, only the way in which tillgreen is called may differ.
  const isOurs = (part: string) => checksum(part.replace(/`[^`]*`/g, '')) === checksum(ours.replace(/`[^`]*`/g, ''));
  if (!found) return undefined;
  const [above, below] = [plain.slice(0, found.index), plain.slice(found.index + found[0].length)];
  if (found[1] ? found[1] === checksum(above) : isOurs(above)) return below;
  // An older TOML file began with the notice.
  return above === '' && isOurs(below) ? '' : undefined;
}

/** A file of that name is the user's, unless it begins with our text as we wrote it. What they add below is kept. */
function wholeFile(file: string, content: string, signed: (text: string) => string): Edit {
  return {
    file,
    apply(text) {
      const added = text === undefined ? '' : addedTo(text, content);
      return added === undefined ? text : (signed(content) + added).replaceAll('\n', lineEnd(text));
    },
    undo(text) {
      const added = text === undefined ? '' : addedTo(text, content);
      if (added === undefined) return text;
      // A host reads a rule only under its front matter.
      const [head = ''] = /^---\n.*?\n---\n/s.exec(content) ?? [];
      return added.trim() === '' ? undefined : (head + added).replaceAll('\n', lineEnd(text));
    },
  };
}

/** A section of the user's Markdown file, under the same terms as a whole file. */
export function markdownSection(file: string, body: string): Edit {
  const content = `${body}\n\n`;
  const [begin, end] = MARKDOWN_MARKS;
  const signed = `${content}<!-- ${notice(content)} -->`;
  const added = (text = '') => {
    const inside = text.split(begin)[1]?.split(end)[0];
    if (inside === undefined || !text.includes(end)) return '';
    return addedTo(inside.includes(NOTICE) ? inside : `${inside}<!-- ${NOTICE} -->`, content)?.trim();
  };
  return {
    file,
    apply(text) {
      const own = added(text);
      return own === undefined ? text : section(file, [signed, own].filter(Boolean).join('\n\n')).apply(text);
    },
    undo(text) {
      const own = added(text);
      if (own === '') return section(file, signed).undo(text);
      return own === undefined
        ? text
        : text?.replace(new RegExp(`${begin}.*?${end}`, 's'), () => own.replaceAll('\n', lineEnd(text)));
    },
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
