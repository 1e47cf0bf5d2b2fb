import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Excerpt } from './excerpt.ts';

const HEAD_BYTES = 8_000_000;
const TAIL_BYTES = 2_000_000;

/** The output of a check or an agent, of any size. The file gets its head as it comes, and its tail at `close`. */
export class Output {
  readonly #file: string;
  readonly #excerpt = new Excerpt();
  #descriptor: number | undefined;
  /** False after `close`, and after a failed write: a log must never fail the work that it describes. */
  #writable = true;
  #headBytes = 0;
  /** A ring that holds the last of what came after the head. */
  #tail: Buffer | undefined;
  #tailBytes = 0;

  constructor(file: string) {
    this.#file = file;
  }

  write(text: string): void {
    this.#excerpt.write(text);
    if (!this.#writable || text === '') return;
    const bytes = Buffer.from(text);
    const head = bytes.subarray(0, HEAD_BYTES - this.#headBytes);
    this.#headBytes += head.length;
    this.#append(head);
    for (let at = head.length; at < bytes.length; ) {
      this.#tail ??= Buffer.alloc(TAIL_BYTES);
      const copied = bytes.copy(this.#tail, this.#tailBytes % TAIL_BYTES, at);
      at += copied;
      this.#tailBytes += copied;
    }
  }

  close(): void {
    if (this.#tail) {
      const next = this.#tailBytes % TAIL_BYTES;
      const leftOut = this.#tailBytes - TAIL_BYTES;
      if (leftOut > 0) this.#append(Buffer.from(`\n[… ${leftOut} bytes left out …]\n`));
      if (leftOut >= 0) this.#append(this.#tail.subarray(next));
      this.#append(this.#tail.subarray(0, next));
      this.#tail = undefined;
    }
    this.#writable = false;
    try {
      if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    } catch {
      // Some file systems report a full disk only now.
    }
    this.#descriptor = undefined;
  }

  /** The part that helps an agent most: plain text of at most 8 KB. It does not depend on the file. */
  telling(): string {
    return this.#excerpt.text();
  }

  #append(bytes: Buffer): void {
    if (!this.#writable || bytes.length === 0) return;
    try {
      if (this.#descriptor === undefined) {
        mkdirSync(dirname(this.#file), { recursive: true });
        this.#descriptor = openSync(this.#file, 'w');
      }
      writeFileSync(this.#descriptor, bytes);
    } catch {
      this.#writable = false;
    }
  }
}
