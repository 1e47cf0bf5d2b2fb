import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { makeFolders } from '../files/files.ts';
import { firstBytes, lastBytes } from '../text/plain-text.ts';
import { Excerpt } from './excerpt.ts';

export const HEAD_BYTES = 8_000_000;
export const TAIL_BYTES = 2_000_000;

/** The output of a check or an agent, of any size. The file gets its head as it comes, and its tail at `close`. */
export class Output {
  readonly #file: string;
  readonly #excerpt = new Excerpt();
  /** False after `close`, and after a failed write: a log must never fail the work that it describes. */
  #writable = true;
  #received = 0;
  #written = 0;
  /** At least the last of what came after the head. */
  #tail = '';

  constructor(file: string) {
    this.#file = file;
  }

  write(text: string): void {
    this.#excerpt.write(text);
    const head = firstBytes(text, Math.max(0, HEAD_BYTES - this.#received));
    this.#received += Buffer.byteLength(text);
    this.#append(head);
    this.#tail += text.slice(head.length);
    if (this.#tail.length > 2 * TAIL_BYTES) this.#tail = lastBytes(this.#tail, TAIL_BYTES);
  }

  /** Counts what comes after the head and before the tail, and keeps none of it. */
  skip(text: string): void {
    this.#excerpt.skip(text);
    this.#received += Buffer.byteLength(text);
    this.#tail = '';
  }

  close(): void {
    const tail = lastBytes(this.#tail, TAIL_BYTES);
    const leftOut = this.#received - this.#written - Buffer.byteLength(tail);
    this.#append(leftOut > 0 ? `\n[… ${leftOut} bytes left out …]\n${tail}` : tail);
    this.#writable = false;
  }

  /** The part that helps an agent most: plain text of at most 8 KB. It does not depend on the file. */
  telling(): string {
    return this.#excerpt.text();
  }

  #append(text: string): void {
    if (!this.#writable || text === '') return;
    try {
      if (this.#written === 0) makeFolders(dirname(this.#file));
      writeFileSync(this.#file, text, { flag: this.#written === 0 ? 'w' : 'a' });
      this.#written += Buffer.byteLength(text);
    } catch {
      this.#writable = false;
    }
  }
}
