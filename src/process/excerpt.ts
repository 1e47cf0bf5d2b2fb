import { firstBytes, lastBytes, plainText } from '../text/plain-text.ts';
import { count } from '../text/text.ts';

/** In bytes. The tail gets what the head and the failures leave. */
const LIMIT = 8000;
const HEAD = 1000;
const FAILURES = 3500;
/** What is kept of a line in the head or the failures, and of each end of a line in the tail. */
const EARLY_LINE = 400;
const LINE_END = 1500;
/** Room for one note of what was left out. */
const GAP = 50;

/** Lines of context. Test runners put the expected and the actual value well below the test's name. */
const BEFORE = 2;
const AFTER = 14;

/** Lines are thinned out whenever this many characters have gathered. */
const BLOCK = 1 << 18;
const CUT = ' [… part of a long line left out …] ';

const FAILURE = /fail(?:ed|ure|ing|s)?\b|error\b|exception\b|not ok|panic|traceback|fatal|assertion|ERR!|[✖✗✘✕×●]/i;
/** A passing test may have "error" in its name, and a summary may count no failures. */
const HARMLESS =
  /^\s*(?:[✓✔√]|ok\b|PASS\b|--- PASS|=== RUN|# Subtest)|\b(?:PASSED|\.\.\. ok)\b|\b0 fail|\bfail\w*:? 0\b/;

interface Line {
  number: number;
  /** With its line end. */
  text: string;
  fails: boolean;
}

/** Keeps, in constant memory, the part of a stream of output that tells most about a failure. */
export class Excerpt {
  #kept: Line[] = [];
  /** Raw text that follows the kept lines. */
  #pending = '';
  /** The number of the last line that was skipped. */
  #skipped = 0;

  write(text: string): void {
    this.#pending += text;
    if (this.#pending.length < BLOCK) return;
    const cut = this.#pending.lastIndexOf('\n') + 1;
    this.#kept = this.#keptWith(this.#pending.slice(0, cut));
    this.#pending = shortenUnfinished(this.#pending.slice(cut));
  }

  /** Counts the lines of `text`, and keeps none of them. */
  skip(text: string): void {
    if (this.#pending !== '') this.#kept = this.#keptWith(this.#pending);
    this.#pending = '';
    this.#skipped = this.#lastNumber + lineEndsBefore(text, text.length);
  }

  get #lastNumber(): number {
    return Math.max(this.#kept.at(-1)?.number ?? 0, this.#skipped);
  }

  text(): string {
    const lines = this.#keptWith(this.#pending);
    const gapBefore = (at: number) => (lines[at]?.number ?? 0) - (lines[at - 1]?.number ?? 0) - 1;
    const note = (gap: number) => (gap > 0 ? `[… ${count(gap, 'line')} left out …]\n` : '');
    return lines.map(({ text }, at) => note(gapBefore(at)) + text).join('');
  }

  #keptWith(raw: string): Line[] {
    const next = this.#lastNumber + 1;
    const text = plainText(raw);
    // The middle of a block can be dropped unread if it names no failure.
    const [from, to] = [text.indexOf('\n', LIMIT) + 1, text.lastIndexOf('\n', text.length - LIMIT) + 1];
    const isQuiet = from > 0 && from < to && !FAILURE.test(text.slice(from, to));
    const added = isQuiet
      ? [...linesOf(text.slice(0, from), next), ...linesOf(text.slice(to), next + lineEndsBefore(text, to))]
      : linesOf(text, next);
    return mostTelling(this.#kept.concat(added));
  }
}

export const namesFailure = (raw: string): boolean =>
  FAILURE.test(raw) && linesOf(plainText(raw), 1).some(({ fails }) => fails);

/** Splitting would do, but on a flood of output its garbage doubles the heap. */
function lineEndsBefore(text: string, end: number): number {
  let found = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) found++;
  return found;
}

function linesOf(text: string, first: number): Line[] {
  return (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line, at) => ({
    number: first + at,
    text: line,
    fails: FAILURE.test(line) && !HARMLESS.test(line),
  }));
}

/** All of `lines` if they fit. Otherwise the head, the first failures with their context, and the tail. */
function mostTelling(lines: Line[]): Line[] {
  if (fitting(lines, LIMIT, (text) => text).kept.length === lines.length) return lines;
  const head = fitting(lines, HEAD, startOf);
  const context = new Set<Line>();
  for (const [at, { fails }] of lines.entries())
    if (fails)
      for (const line of lines.slice(Math.max(head.kept.length, at - BEFORE), at + AFTER + 1)) context.add(line);
  const failures = fitting(context, FAILURES, startOf);
  const tail = fitting(lines.toReversed(), LIMIT - head.bytes - failures.bytes - 2 * GAP, endsOf).kept.reverse();
  return [...head.kept, ...failures.kept].filter(({ number }) => number < (tail[0]?.number ?? 0)).concat(tail);
}

/** As many of the first `lines` as fit in `room`, once shortened, and with a note at each gap between them. */
function fitting(lines: Iterable<Line>, room: number, shorten: (text: string) => string) {
  const kept: Line[] = [];
  let bytes = 0;
  for (const line of lines) {
    const text = shorten(line.text);
    const cost = Buffer.byteLength(text) + (Math.abs(line.number - (kept.at(-1) ?? line).number) > 1 ? GAP : 0);
    if (bytes + cost > room) break;
    bytes += cost;
    kept.push({ ...line, text });
  }
  return { kept, bytes };
}

const startOf = (line: string) =>
  Buffer.byteLength(line) > EARLY_LINE + GAP ? `${firstBytes(line, EARLY_LINE)} […]\n` : line;

const endsOf = (line: string) =>
  Buffer.byteLength(line) > 2 * (LINE_END + GAP) ? firstBytes(line, LINE_END) + CUT + lastBytes(line, LINE_END) : line;

/** A line that is redrawn for ever, or that never ends, must not fill the memory. */
function shortenUnfinished(line: string): string {
  const redrawn = line.slice(line.lastIndexOf('\r', line.length - LIMIT) + 1);
  // `endsOf` takes the seam out later, since the line is still too long to fit.
  return redrawn.length > BLOCK / 2 ? redrawn.slice(0, LIMIT) + CUT + redrawn.slice(-LIMIT) : redrawn;
}
