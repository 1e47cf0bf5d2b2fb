import { PassThrough } from 'node:stream';

/** A wrapper that reads all of its stdin before it starts the program would wait for ever. */
const SILENCE_MS = 10_000;

/** The stdin of a program that takes further messages while it works, and ends once that is closed. */
export class OpenInput {
  readonly stream = new PassThrough();
  readonly #silence = setTimeout(() => this.close(), SILENCE_MS).unref();

  send(line: string): void {
    if (this.stream.writable) this.stream.write(`${line}\n`);
  }

  noteOutput(): void {
    clearTimeout(this.#silence);
  }

  close(): void {
    clearTimeout(this.#silence);
    this.stream.end();
  }
}
