import { PassThrough } from 'node:stream';
import type { AgentEvent, Turn, TurnResult } from '../engine/agent.ts';
import { type ProcessEnd, type ProcessOptions, runProcess } from '../process/run-process.ts';
import { unlessAborted } from '../reasoning/deadline.ts';
import { parseObject } from '../text/json.ts';
import { clipEvent, LastWords, Lines, withoutResult } from './output.ts';

interface Options extends Pick<ProcessOptions, 'command' | 'shell' | 'needs'> {
  /** Takes one parsed line. If it returns false, the line is logged as raw output. */
  onMessage(message: unknown): boolean;
}

/** An agent program with which we exchange JSON lines, and which exits when its stdin closes. */
export class Dialogue {
  /** Resolves when the program and all that it started are gone. */
  readonly ended: Promise<ProcessEnd>;
  readonly #turn: Turn;
  readonly #input = new PassThrough();
  readonly #stop = new AbortController();
  readonly #lastWords = new LastWords();

  constructor(turn: Turn, { onMessage, ...program }: Options) {
    this.#turn = turn;
    const keep = (text: string) => {
      this.#lastWords.write(text);
      this.emit({ type: 'output', text });
    };
    const lines = new Lines((line) => {
      const message = parseObject(line);
      if (line !== '' && (message === undefined || !onMessage(message))) keep(`${line}\n`);
    });
    this.ended = runProcess({
      ...program,
      cwd: turn.cwd,
      env: turn.env,
      input: this.#input,
      signal: this.#stop.signal,
      onOutput: (text, stream) => (stream === 'stdout' ? lines.write(text) : keep(text)),
    }).finally(() => lines.end());
  }

  send(message: unknown): void {
    if (this.#input.writable) this.#input.write(`${JSON.stringify(message)}\n`);
  }

  emit(event: AgentEvent): void {
    this.#turn.emit(clipEvent(event));
  }

  /** Waits for `answer`, unless the program ends or the turn is cancelled first. */
  async until(answer: Promise<unknown>): Promise<void> {
    // If the program failed, `close` throws its error.
    await unlessAborted(this.#turn.signal, () => Promise.race([answer, this.ended])).catch(() => {});
  }

  /** Closes its stdin, and ends it if it has not left within `graceMs`. */
  async close(graceMs: number): Promise<ProcessEnd> {
    this.#input.end();
    const timer = setTimeout(() => this.#stop.abort(), graceMs);
    return this.ended.finally(() => clearTimeout(timer));
  }

  /** The result of a turn whose program reported none. */
  withoutResult(title: string, end: ProcessEnd): TurnResult {
    const wasStopped = end.how === 'exited' && this.#turn.signal.aborted;
    return withoutResult(title, wasStopped ? { how: 'aborted' } : end, this.#lastWords.text());
  }
}
