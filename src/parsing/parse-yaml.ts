import { type Event, parseEvents, YAMLException } from 'js-yaml';
import { maxFaults } from './faults.ts';
import { pastCount } from './read-text.ts';

export const maxDepth = 64;
export const tooDeep = `nested more than ${maxDepth} deep`;

/** The parser keeps an event for each value, so the size of the file alone does not bound its time or memory. */
const maxMarks = 1_000_000;
/** Nearly every value needs one of these, so counting them bounds the values before any is parsed. */
const mark = /[,:[{]|[-?](?=-{0,2}\s)/g;
/** How many characters may be parsed again for the sake of closing brackets, or of further errors. */
const maxReparsed = 4_000_000;

/** Something wrong at a position in the text. */
export interface Flaw {
  offset: number;
  message: string;
}

/** Offsets refer to `text`, which has the same lines as the text that was given. */
export type Parsed = { text: string } & ({ events: Event[] } | { flaws: Flaw[] });

const needsQuotes =
  'this value is not valid YAML; text that holds ": " or begins with punctuation needs quotes around all of it';
const needsSingleQuotes = 'put text with backslashes in single quotes';
const isQuoting = ({ message }: Flaw) => message === needsQuotes || message.endsWith(needsSingleQuotes);

/**
 * The syntax of YAML or JSON, or its errors. A mistake in quoting is often repeated and affects only its line, so that
 * value is blanked and parsing goes on. Any other error ends the search, since later ones may only follow from it.
 */
export function parseYaml(source: string): Parsed {
  let parsed = parseOnce(source);
  if ('events' in parsed) return parsed;
  const flaws = [parsed.flaw];
  while (isQuoting(parsed.flaw) && flaws.length < maxFaults && flaws.length * source.length < maxReparsed) {
    const next = parseOnce(withoutValue(parsed.text, parsed.flaw.offset));
    if ('events' in next || !isQuoting(next.flaw) || next.flaw.offset <= parsed.flaw.offset) break;
    flaws.push(next.flaw);
    parsed = next;
  }
  return { text: parsed.text, flaws };
}

const startOfLine = (text: string, at: number) => (at <= 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1);

/** The value on the line of `offset` becomes a plain word of the same length. */
function withoutValue(text: string, offset: number): string {
  const start = startOfLine(text, offset);
  const mask = (_: string, key: string, value: string) => key + 'x'.repeat(value.length);
  return text.slice(0, start) + text.slice(start).replace(/^([ -]*(?:[\w-]+: +)?)(.*)/, mask);
}

function parseOnce(source: string): { text: string } & ({ events: Event[] } | { flaw: Flaw }) {
  let text = source;
  const excess = pastCount(text, mark, maxMarks);
  if (excess !== undefined) {
    const message = 'over the limit of 10,000 tasks or a million separators; split it up';
    return { text, flaw: { offset: excess, message } };
  }
  // Looked for first, since YAML would read such a comment as the beginning of the next key.
  const comment = /^\s*[{/]/.test(text) ? text.search(/^[ \t]*\/[/*]/m) : -1;
  if (comment >= 0) return { text, flaw: { offset: comment, message: 'comments begin with "#", also in JSON' } };
  for (let reparsed = 0; ; ) {
    try {
      // The parser's count includes the innermost scalar. The exact limit is applied once aliases are expanded.
      return { text, events: parseEvents(text, { maxDepth: maxDepth + 2 }) };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const offset = Math.min(error.mark?.position ?? 0, text.length);
      reparsed += text.length;
      // People close a list of several lines directly under its key. The specification wants one more space.
      const isEarlyBracket = error.reason === 'deficient indentation' && /[\]}]/.test(text.charAt(offset));
      if (!isEarlyBracket || reparsed > maxReparsed) {
        return { text, flaw: findStray(text, offset) ?? { offset, message: explain(error.reason, text, offset) } };
      }
      text = `${text.slice(0, offset)} ${text.slice(offset)}`;
    }
  }
}

/** Things that come along with pasted or merged text. */
const strays: [RegExp, string][] = [
  [/^(<{7}|={7}|>{7})/m, 'a merge conflict is not resolved'],
  [/^```/m, 'a Markdown fence is not YAML; remove this line'],
  [/^[ -]*([\w-]+:)?\u00a0/m, 'this line has a no-break space, as from a web page; type a plain one'],
];

/** Searches the line of the error and the one before, since the parser often notices a line late. */
function findStray(text: string, offset: number): Flaw | undefined {
  const start = Math.max(startOfLine(text, startOfLine(text, offset) - 1), offset - 1000);
  const near = text.slice(start, offset) + text.slice(offset, offset + 1000).split('\n', 1)[0];
  for (const [pattern, message] of strays) {
    const index = near.search(pattern);
    if (index >= 0) return { offset: start + index, message };
  }
  return undefined;
}

/** The parser names the rule that was broken, which is seldom the mistake that was made. */
function explain(reason: string, text: string, offset: number): string {
  if (reason.includes('maxDepth')) return tooDeep;
  if (reason.includes('escape')) return `${reason}; ${needsSingleQuotes}`;
  if (reason.startsWith('deficient'))
    return 'a bracket or quote is still open here; close it above, or indent this line';
  const before = text.slice(startOfLine(text, offset), offset);
  if (reason.startsWith('bad indentation') && /[:-] /.test(before)) return needsQuotes;
  return reason;
}
