import { LONGEST_TIMER_MS } from '../process/signals.ts';

/** A signal that aborts with its parent, or when its time is up. */
export class Deadline {
  expired = false;
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  readonly #parent: AbortSignal | undefined;
  readonly #follow = () => this.#controller.abort(this.#parent?.reason);
  #timer: NodeJS.Timeout | undefined;

  constructor(parent: AbortSignal | undefined) {
    this.#parent = parent;
    if (parent?.aborted) this.#follow();
    parent?.addEventListener('abort', this.#follow);
  }

  /** Counts from now, in place of any earlier time. */
  set(seconds: number): void {
    clearTimeout(this.#timer);
    const expire = () => {
      this.expired = true;
      this.#controller.abort(new DOMException(`Timed out after ${seconds} s`, 'TimeoutError'));
    };
    this.#timer = setTimeout(expire, Math.min(seconds * 1000, LONGEST_TIMER_MS));
  }

  release(): void {
    clearTimeout(this.#timer);
    this.#parent?.removeEventListener('abort', this.#follow);
  }

  /** Stops whatever still runs under the signal. */
  end(): void {
    this.release();
    this.#controller.abort();
  }
}

/** Settles as `work` does, or rejects at the abort: work that ignores the signal is left behind. */
export async function unlessAborted<T>(signal: AbortSignal, work: () => T | PromiseLike<T>): Promise<T> {
  signal.throwIfAborted();
  const over = new AbortController();
  return new Promise<T>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason), { signal: over.signal });
    Promise.resolve(work()).then(resolve, reject);
  }).finally(() => over.abort());
}
