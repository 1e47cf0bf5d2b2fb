// An agent program's raw output: cut into lines, kept as its last words, and clipped for the log.

import { type AgentEvent, messageBytes, type Role, type TurnResult } from '../engine/agent.ts';
import type { ProcessEnd } from '../process/run-process.ts';
import { mask } from '../secrets/mask.ts';
import { firstBytes, lastBytes, plainText } from '../text/plain-text.ts';

/** In characters. A line can hold a whole file or an image, but one that never ends must not fill the memory. */
const LONGEST_LINE = 8_000_000;

/** Splits a stream of text into lines. Of a line that is too long, only the start is passed on. */
export class Lines {
  readonly #onLine: (line: string) => void;
  #line = '';
  /** The line has been passed on, and its newline is still to come. */
  #isAhead = false;

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  write(text: string): void {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) this.#pass();
      this.#line += part.slice(0, LONGEST_LINE - this.#line.length);
    }
  }

  /** Passes on a line that has no newline yet, if `isWhole` shows that it needs none. */
  passIf(isWhole: (line: string) => boolean): void {
    if (!isWhole(this.#line)) return;
    this.#pass();
    this.#isAhead = true;
  }

  /** Passes on a last line that has no newline. */
  end(): void {
    if (this.#line !== '') this.#pass();
  }

  #pass(): void {
    const line = this.#line;
    this.#line = '';
    const isRest = this.#isAhead && line.trim() === '';
    this.#isAhead = false;
    if (!isRest) this.#onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
  }
}

/** The end of what a program printed, as the message of its turn. */
export class LastWords {
  readonly #bytes: number;
  #raw = '';

  constructor(role?: Role) {
    this.#bytes = messageBytes(role);
  }

  write(text: string): void {
    // Much more than the message needs, since `text` removes escape codes and redrawn lines.
    this.#raw = (this.#raw + text).slice(-16 * this.#bytes);
  }

  text(): string {
    return lastBytes(mask(plainText(this.#raw)).trim(), this.#bytes);
  }
}

/** The most text of one event. */
const EVENT_BYTES = 16_000;

export function clipEvent(event: AgentEvent): AgentEvent {
  if (event.type === 'text') return { ...event, text: clip(event.text) };
  if (event.type === 'tool-call' && event.detail) return { ...event, detail: clip(event.detail) };
  if (event.type === 'tool-result' && event.output) return { ...event, output: clip(event.output) };
  return event;
}

export function clip(text: string, bytes = EVENT_BYTES): string {
  return Buffer.byteLength(text) <= bytes ? text : `${firstBytes(mask(text), bytes - Buffer.byteLength('…'))}…`;
}

/** The result of a turn whose program reported none. `said` is the last that it printed. */
export function withoutResult(title: string, end: ProcessEnd, said: string): TurnResult {
  if (end.how === 'missing') return { outcome: 'unusable', message: end.message };
  if (end.how !== 'exited') return { outcome: 'failed', message: `${title} was stopped.` };
  return { outcome: 'failed', message: said || `${title} exited with code ${end.code} and gave no result.` };
}
