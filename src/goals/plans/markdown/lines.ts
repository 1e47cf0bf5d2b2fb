import MarkdownIt, { type Token } from 'markdown-it';
import { maxDepth, tooDeep } from '../../../parsing/parse-yaml.ts';
import { pastCount } from '../../../parsing/read-text.ts';
import { type PlanSource, refuseAt, tooManyTasks } from '../plan.ts';

/** One line can open dozens of lists, so neither bytes nor lines bound the parser's work. */
const maxTokens = 3_000_000;
/** Far enough past the limit on tasks to leave room for their parents. */
export const maxBoxes = 40_000;
/** A box, or the status of a queue's row. These are counted first, to refuse a far too long plan without parsing it. */
const plainTask = /[-*+] \[[ xX]\] |\| *(?:pending|done) *\|/g;

/** `none` is a blank line, a rule, a comment or front matter. */
export type LineKind = 'none' | 'heading' | 'text' | 'indented' | 'literal' | 'quote';

export interface Line {
  text: string;
  /** Where it begins in the source. */
  offset: number;
  /** From 1. */
  number: number;
  kind: LineKind;
  /** It goes on with the paragraph or fence of the line before. */
  continues: boolean;
  heading?: { level: number; text: string };
}

export interface Markdown {
  lines: Line[];
  /** The text between the dashes, and where it begins. */
  frontMatter?: Pick<Line, 'text' | 'offset' | 'number'>;
  fences: { text: string; line: number; end: number; closed: boolean }[];
}

function newParser() {
  // Only blocks are parsed. The rules left out can take quadratic time, and no reader needs what they find.
  const parser = new MarkdownIt({ html: true, maxNesting: 4 * maxDepth }).disable(['table', 'reference']);
  parser.block.ruler.at(
    'blockquote',
    (state, line, _end, silent) => {
      if (state.src[(state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0)] !== '>') return false;
      if (silent) return true;
      state.line = line + 1;
      state.push('quote', '', 0).map = [line, line + 1];
      return true;
    },
    { alt: ['paragraph', 'list'] },
  );
  return parser;
}

/** Several readers look at one source, which is parsed once. */
const parsed = new WeakMap<PlanSource, Markdown>();

/** What each line of the file is, as CommonMark sees it. */
export function markdownOf(source: PlanSource): Markdown {
  const markdown = parsed.get(source) ?? parse(source);
  parsed.set(source, markdown);
  return markdown;
}

function parse(source: PlanSource): Markdown {
  const excess = pastCount(source.text, plainTask, maxBoxes);
  if (excess !== undefined) refuseAt(source, splitLines(source.text.slice(0, excess)).length, tooManyTasks);
  const lines = splitLines(source.text);
  const markdown: Markdown = { lines, fences: [] };
  const top = lines.findIndex(({ text }) => text.trim() !== '');
  const length = frontMatterLength(lines.slice(top));
  const body = length && top + length;
  const [first, last] = [lines[top + 1], lines[body - 1]];
  if (first && last) markdown.frontMatter = { ...first, text: source.text.slice(first.offset, last.offset) };

  const parser = newParser();
  let previous: Token | undefined;
  let count = 0;
  /** A block's token is complete once the next is pushed. Taking it then keeps memory flat on any file. */
  class Stream extends parser.block.State {
    override push(...token: Parameters<InstanceType<typeof parser.block.State>['push']>): Token {
      if (this.level > 2 * maxDepth + 1) refuseAt(source, (previous?.map?.[0] ?? this.line) + 1, tooDeep);
      if (++count > maxTokens) refuseAt(source, this.line + 1, 'too many lists and paragraphs; split it up');
      this.take();
      return super.push(...token);
    }

    take(): void {
      const token = this.tokens.pop();
      if (token) classify(markdown, token, previous);
      previous = token;
    }
  }
  const stream = new Stream(lines.map(({ text }) => forParser(text)).join('\n'), parser, {}, []);
  parser.block.tokenize(stream, body, stream.lineMax);
  stream.take();
  return markdown;
}

function splitLines(text: string): Line[] {
  let offset = 0;
  return text.split(/\r\n?|\n/).map((line, index) => {
    const start = offset;
    offset += line.length + (text.startsWith('\r\n', offset + line.length) ? 2 : 1);
    // Text pasted from a web page has no-break spaces. Each is as long as a space, so offsets hold.
    return { text: line.replaceAll('\u00a0', ' '), offset: start, number: index + 1, kind: 'none', continues: false };
  });
}

/** A file may also begin with a rule, so the first thing between the dashes must be a key. */
function frontMatterLength(lines: Line[]): number {
  if (lines[0]?.text.trimEnd() !== '---') return 0;
  const first = lines.find(({ text }, index) => index > 0 && /^\s*[^\s#]/.test(text));
  if (!first || !/^\s*(\{|["']?[\w-]{1,80}["']? ?:)/.test(first.text)) return 0;
  return lines.findIndex(({ text }, index) => index > 0 && /^(---|\.\.\.)\s*$/.test(text)) + 1;
}

/** Masks HTML tags: in CommonMark, `<details>` hides a list that follows with no blank line. */
const forParser = (line: string) => line.replace(/^([ \t]*)<(?!!--|pre\b|script\b|style\b)/i, '$1_');

function classify({ lines, fences }: Markdown, token: Token, previous: Token | undefined): void {
  const [start, end] = token.map ?? [0, 0];
  const mark = (kind: LineKind) => {
    for (const line of lines.slice(start, end)) {
      line.kind = kind;
      line.continues = line.number > start + 1;
    }
  };
  const line = lines[start];
  if (token.type === 'inline') {
    // CommonMark reads several lines above dashes as one heading. Authors mean a paragraph or table, and then a rule.
    if (line && previous?.type === 'heading_open' && end === start + 1) {
      mark('heading');
      line.heading = { level: Number(previous.tag.slice(1)), text: token.content };
    } else mark('text');
  } else if (token.type === 'fence') {
    mark('literal');
    const closed = end > start + 1 && Boolean(lines[end - 1]?.text.trimStart().startsWith(token.markup));
    fences.push({ text: token.content, line: start + 1, end, closed });
  } else if (token.type === 'code_block') mark(token.level > 0 ? 'text' : 'indented');
  else if (token.type === 'quote') mark('quote');
  else if (token.type === 'html_block' && !token.content.trimStart().startsWith('<!--')) mark('literal');
}
