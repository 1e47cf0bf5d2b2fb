import { firstBytes, lastBytes, plainText } from './plain-text.ts';

/** In bytes. The tail gets what the head and the failures leave. */
const LIMIT = 8000;
const HEAD = 1000;
const FAILURES = 3500;
const FAILURE_LINE = 400;
/** Room for one note of what was left out. */
const GAP = 50;

/** Lines of context. Test runners put the expected and the actual value well below the test's name. */
const BEFORE = 2;
const AFTER = 14;

/** Text is digested in blocks of about this many characters, so that nearly all of it is never split into lines. */
const BLOCK = 1 << 16;
const CUT = ' [… part of a long line left out …] ';

const FAILURE = /fail(?:ed|ure|ing|s)?\b|error\b|exception\b|not ok|panic|traceback|fatal|assertion|ERR!|[✖✗✘✕×●]/i;
/** A passing test may have "error" in its name, and a summary may count no failures. */
const HARMLESS =
  /^\s*(?:[✓✔√]|ok\b|PASS\b|--- PASS|=== RUN|# Subtest)|\b(?:PASSED|\.\.\. ok)\b|\b0 fail|\bfail\w*:? 0\b/;

/** A piece of the plain text, with its place there. */
interface Piece {
  from: number;
  to: number;
  text: string;
}

/** Keeps, in constant memory, the part of a stream of output that tells most about a failure. */
export class Excerpt {
  /** Raw text that has not been digested. It starts at the start of a line. */
  #pending = '';
  #length = 0;
  #head = '';
  #tail = '';
  readonly #failures: Piece[] = [];
  #failuresLength = 0;
  #contextOwed = 0;

  write(text: string): void {
    for (let at = 0; at < text.length; at += BLOCK) {
      this.#pending += text.slice(at, at + BLOCK);
      if (this.#pending.length >= BLOCK) this.#digest();
    }
  }

  text(): string {
    this.#digest();
    const unfinished = clean(this.#pending);
    const length = this.#length + unfinished.length;
    const start = this.#head + unfinished;
    if (length <= LIMIT && Buffer.byteLength(start) <= LIMIT) return start;

    const head = firstBytes(start, HEAD).replace(/(?<=\n)[^\n]*$/, '');
    const pieces: Piece[] = [{ from: 0, to: head.length, text: head }];
    let spent = 0;
    for (const line of this.#failures.filter(({ to }) => to > head.length)) {
      const cost = Buffer.byteLength(line.text) + (line.from === pieces.at(-1)?.to ? 0 : GAP);
      if (spent + cost > FAILURES) break;
      spent += cost;
      pieces.push(line);
    }
    const end = lastBytes(this.#tail + unfinished, LIMIT - Buffer.byteLength(head) - spent - GAP);
    const tail = end.replace(/^[^\n]{0,400}\n(?=.)/, '');
    const from = length - tail.length;
    return join([...pieces.filter((piece) => piece.from < from), { from, to: length, text: tail }]);
  }

  #digest(): void {
    const cut = this.#pending.lastIndexOf('\n') + 1;
    const block = clean(this.#pending.slice(0, cut));
    this.#pending = this.#pending.slice(cut);
    if (this.#pending.length > BLOCK / 2) this.#pending = shortenUnfinished(this.#pending);

    if (this.#failuresLength < HEAD + FAILURES && (this.#contextOwed > 0 || FAILURE.test(block))) this.#search(block);
    this.#head += block.slice(0, LIMIT - this.#head.length);
    this.#tail = (block.length < LIMIT ? this.#tail + block : block).slice(-LIMIT);
    this.#length += block.length;
  }

  #search(block: string): void {
    // The last lines of the block before may be the context of this one's first.
    const earlier = this.#tail.split('\n').slice(0, -1).slice(-BEFORE);
    const lines = [...earlier, ...block.split('\n').slice(0, -1)];
    let from = earlier.reduce((at, line) => at - line.length - 1, this.#length);
    const pieces = lines.map((text) => {
      const piece = { from, to: from + text.length + 1, text };
      from = piece.to;
      return piece;
    });
    for (let index = earlier.length; index < lines.length && this.#failuresLength < HEAD + FAILURES; index++) {
      const line = lines[index] ?? '';
      if (FAILURE.test(line) && !HARMLESS.test(line)) this.#contextOwed = AFTER + 1;
      if (this.#contextOwed === 0) continue;
      this.#contextOwed--;
      for (const piece of pieces.slice(Math.max(0, index - BEFORE), index + 1)) this.#keep(piece);
    }
  }

  #keep({ from, to, text }: Piece): void {
    if (to <= (this.#failures.at(-1)?.to ?? 0)) return;
    const start = firstBytes(text, FAILURE_LINE);
    this.#failures.push({ from, to, text: start.length < text.length ? `${start} […]\n` : `${start}\n` });
    this.#failuresLength += start.length + 1;
  }
}

/** Plain text, without the middle of any line that could never fit. */
function clean(text: string): string {
  let plain = plainText(text);
  // Hops from one line's start to the last within reach, which is far quicker than measuring every line.
  for (let start = 0; plain.length - start > LIMIT; ) {
    const next = plain.lastIndexOf('\n', start + LIMIT) + 1;
    if (next > start) start = next;
    else {
      const newline = plain.indexOf('\n', start);
      const end = newline < 0 ? plain.length : newline;
      plain = plain.slice(0, start) + withoutMiddle(plain.slice(start, end), 1500) + plain.slice(end);
    }
  }
  return plain;
}

/** A line that is redrawn for ever, or that never ends, must not fill the memory. */
function shortenUnfinished(line: string): string {
  const redrawn = line.slice(line.lastIndexOf('\r', line.length - LIMIT) + 1);
  return redrawn.length > BLOCK / 2 ? withoutMiddle(redrawn, LIMIT) : redrawn;
}

/** The last character stays as it is, since it may be half of a pair that the next write completes. */
function withoutMiddle(line: string, endLength: number): string {
  const start = firstBytes(line.split(CUT, 1)[0] ?? '', 1500);
  return start + CUT + line.slice(-endLength).replace(/^[\udc00-\udfff]/, '');
}

function join(pieces: readonly Piece[]): string {
  let text = '';
  let reached = 0;
  for (const { from, to, text: piece } of pieces) {
    if (from > reached) text += `${text.endsWith('\n') ? '' : '\n'}[… ${from - reached} characters left out …]\n`;
    text += piece;
    reached = to;
  }
  return text;
}
