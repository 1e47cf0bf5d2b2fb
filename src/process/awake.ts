// Time-outs count only the time that this process is awake. A laptop sleeps every night, and a terminal has Ctrl-Z.

import { LONGEST_TIMER_MS } from './signals.ts';

const TICK_MS = 250;
/** Of a longer gap between two ticks, only this much counts. */
const MOST_COUNTED_MS = 1000;
/** A busy machine may hold a tick up too, but hardly for this long. */
const SLEEP_MS = 3000;

let clock: { steady: number; wall: number; awakeMs: number; sleeps: number } | undefined;

/** Some systems' steady clocks stop while they sleep, so only the wall clock shows that they did. */
function read(): { awakeMs: number; sleeps: number } {
  const now = { steady: performance.now(), wall: Date.now() };
  if (!clock) setInterval(read, TICK_MS).unref();
  const last = clock ?? { ...now, awakeMs: 0, sleeps: 0 };
  const awakeMs = last.awakeMs + Math.min(now.steady - last.steady, MOST_COUNTED_MS);
  clock = { ...now, awakeMs, sleeps: last.sleeps + (now.wall - last.wall > SLEEP_MS ? 1 : 0) };
  return clock;
}

/** Measures from the moment at which it is made. */
export class Stopwatch {
  readonly #began = read();

  /** The time awake. */
  get ms(): number {
    return Math.round(read().awakeMs - this.#began.awakeMs);
  }

  /** Connections break in a sleep, and other programs' own time-outs run on. So a failure across one says nothing. */
  get hasSlept(): boolean {
    return read().sleeps > this.#began.sleeps;
  }
}

/** Calls `expire` after `ms` awake. */
export class Timeout {
  #watch = new Stopwatch();
  #timer: NodeJS.Timeout;

  constructor(ms: number, expire: () => void) {
    const wait = (left: number) => setTimeout(look, Math.min(left, LONGEST_TIMER_MS));
    const look = () => {
      const left = ms - this.#watch.ms;
      if (left > 0) this.#timer = wait(left);
      else expire();
    };
    this.#timer = wait(ms);
  }

  /** Counts from now. */
  refresh(): void {
    this.#watch = new Stopwatch();
  }

  clear(): void {
    clearTimeout(this.#timer);
  }
}
