import { namesFailure } from './excerpt.ts';
import { HEAD_BYTES, TAIL_BYTES } from './output.ts';

/** In characters. The middle is kept or skipped in blocks of at least this size. */
const BLOCK = 1 << 16;
/** An excerpt has no room for more failures than this. */
const MOST_FAILING_BLOCKS = 70;

export interface Keeper {
  write(text: string): void;
  /** Counts `text`, and keeps none of it. */
  skip(text: string): void;
}

/**
 * Passes on, through `clean`, only what a log or an excerpt can keep of a command's output: its head, its first failures
 * and its tail. Cleaning all of a flood would cost more than reading it. No piece is ever cut.
 */
export class Flood {
  readonly #keeper: Keeper;
  readonly #clean: (text: string) => string;
  #head = 0;
  /** What may yet be the tail, and its length. */
  #blocks: string[] = [];
  #held = 0;
  #failing = 0;
  #followsFailure = false;

  constructor(keeper: Keeper, clean: (text: string) => string) {
    this.#keeper = keeper;
    this.#clean = clean;
  }

  write(piece: string): void {
    if (this.#head < HEAD_BYTES) {
      const cleaned = this.#clean(piece);
      this.#head += cleaned.length;
      this.#keeper.write(cleaned);
      return;
    }
    const last = this.#blocks.pop() ?? '';
    this.#blocks.push(...(last.length < BLOCK ? [last + piece] : [last, piece]));
    this.#held += piece.length;
    while (this.#held - (this.#blocks[0]?.length ?? 0) >= TAIL_BYTES) this.#leave(this.#blocks.shift() ?? '');
  }

  flush(): void {
    for (const block of this.#blocks.splice(0)) this.#keeper.write(this.#clean(block));
    this.#held = 0;
  }

  #leave(block: string): void {
    this.#held -= block.length;
    const fails = this.#failing < MOST_FAILING_BLOCKS && namesFailure(block);
    if (fails) this.#failing++;
    if (fails || this.#followsFailure) this.#keeper.write(this.#clean(block));
    else this.#keeper.skip(block);
    this.#followsFailure = fails;
  }
}
