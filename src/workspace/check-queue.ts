// Which checks run at once: `check_jobs` of them, or else as many as the cores can carry.

import { availableParallelism } from 'node:os';
import type { Outcome } from '../engine/results.ts';
import { watchCoreUse } from '../process/core-use.ts';
import { unlessAborted } from '../process/signals.ts';

/** Fewer looks show only a command's start. */
const FEWEST_LOOKS = 3;
/** A command that wants less of a core than this only waits. */
const IDLE = 0.15;
/** With less of a core left over, no more work begins. */
const SPARE = 0.25;
/** Others must have run for this part of a check's time, to be the cause of its time-out. */
const CROWDED = 0.1;

export interface QueuedCheck {
  /** What it uses is learned under this name. */
  command: string;
  signal: AbortSignal;
  /** It calls `onStart` with each process that it starts. */
  run(onStart: (pid: number) => void): Promise<Outcome>;
  /** Undoes what a run that timed out has left. */
  reset(): Promise<void>;
  onWaited(ms: number): void;
}

/** A place in the line, and then among those that run. */
interface Turn {
  arrival: number;
  /** The most checks that may run while it does, itself included. */
  room: number;
  /** The cores that it is expected to want. */
  expected(): number;
  /** What it was seen to want: the number of looks, and their sum. */
  looks: number;
  seen: number;
  /** The most checks that ran at once while it did, and for how long it was not alone. */
  crowd: number;
  sharedMs: number;
}

export class CheckQueue {
  readonly #jobs: number | undefined;
  readonly #cores: number;
  readonly #watch: typeof watchCoreUse;
  readonly #waiting = new Map<Turn, () => void>();
  readonly #running = new Set<Turn>();
  /** The cores that each command wanted the last time, and the most that any command of a program did. */
  readonly #wanted = new Map<string, number>();
  /** For commands that timed out in a crowd, and not alone. */
  readonly #rooms = new Map<string, number>();
  #arrivals = 0;
  #countedAt = 0;

  constructor(jobs?: number, cores = availableParallelism(), watch = watchCoreUse) {
    [this.#jobs, this.#cores, this.#watch] = [jobs, cores, watch];
  }

  /** Runs a check in its turn. One that times out beside others is run again alone, and only that counts. */
  async run(check: QueuedCheck): Promise<Outcome> {
    const { command } = check;
    const turn = this.#turnFor(command);
    const first = await this.#measure(turn, check);
    if (first.outcome.cause?.type !== 'timeout' || turn.sharedMs < first.ms * CROWDED) return first.outcome;
    await check.reset();
    check.onWaited(first.ms);
    const { outcome } = await this.#measure({ ...this.#turnFor(command), arrival: turn.arrival, room: 1 }, check);
    if (outcome.cause?.type !== 'timeout') this.#rooms.set(command, Math.floor(turn.crowd / 2));
    return outcome;
  }

  /** Gives a turn to work that uses another machine's cores. */
  elsewhere<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return this.#inTurn({ ...this.#turnFor(''), expected: () => 0 }, signal, work);
  }

  #turnFor(command: string): Turn {
    // A command of an unknown program may only wait, so it is held back only where others already use the cores.
    const guess = this.#load() > 0 ? 1 : 0;
    return {
      arrival: this.#arrivals++,
      room: this.#rooms.get(command) ?? this.#jobs ?? Number.POSITIVE_INFINITY,
      expected: () => this.#wanted.get(command) ?? this.#wanted.get(programOf(command)) ?? guess,
      looks: 0,
      seen: 0,
      crowd: 1,
      sharedMs: 0,
    };
  }

  #measure(turn: Turn, { command, signal, run, onWaited }: QueuedCheck): Promise<{ outcome: Outcome; ms: number }> {
    const came = performance.now();
    const program = programOf(command);
    const learn = (cores: number) =>
      this.#wanted.set(command, cores).set(program, Math.max(cores, this.#wanted.get(program) ?? 0));
    const onLook = (cores: number) => {
      turn.looks++;
      turn.seen += cores;
      if (turn.looks >= FEWEST_LOOKS && !this.#wanted.has(command)) learn(meanOf(turn));
      this.#admit();
    };
    return this.#inTurn(turn, signal, async () => {
      const began = performance.now();
      onWaited(began - came);
      let stop = () => {};
      const outcome = await run((pid) => {
        stop();
        if (this.#jobs === undefined) stop = this.#watch(pid, onLook);
      }).finally(() => stop());
      // A quick failure says nothing of what the command does once it gets further.
      if (turn.looks >= FEWEST_LOOKS) learn(meanOf(turn));
      else if (outcome.ok) learn(0);
      return { outcome, ms: performance.now() - began };
    });
  }

  async #inTurn<T>(turn: Turn, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const started = new Promise<void>((start) => this.#waiting.set(turn, start));
    this.#admit();
    try {
      await unlessAborted(started, signal);
      return await work();
    } finally {
      this.#waiting.delete(turn);
      this.#countShared();
      this.#running.delete(turn);
      this.#admit();
    }
  }

  /** Starts those that fit, in the order in which they came. One that needs no core passes those that wait for one. */
  #admit(): void {
    let isFull = false;
    for (const [turn, start] of [...this.#waiting].sort(([a], [b]) => a.arrival - b.arrival)) {
      if ([turn, ...this.#running].some(({ room }) => this.#running.size >= room)) return;
      if (this.#jobs === undefined && turn.expected() > 0) {
        isFull ||= this.#load() > this.#cores - SPARE;
        if (isFull) continue;
      }
      this.#countShared();
      this.#waiting.delete(turn);
      this.#running.add(turn);
      for (const one of this.#running) one.crowd = Math.max(one.crowd, this.#running.size);
      start();
    }
  }

  /** No check counts for more than half the cores, or a suite that takes them all would hold up the next task's start. */
  #load(): number {
    const most = Math.max(1, this.#cores / 2);
    const wants = (turn: Turn) => (turn.looks >= FEWEST_LOOKS ? meanOf(turn) : turn.expected());
    return [...this.#running].reduce((sum, turn) => sum + Math.min(most, wants(turn)), 0);
  }

  /** To be called before the number that run changes. */
  #countShared(): void {
    const now = performance.now();
    if (this.#running.size > 1) for (const turn of this.#running) turn.sharedMs += now - this.#countedAt;
    this.#countedAt = now;
  }
}

const meanOf = ({ looks, seen }: Turn) => (seen / looks < IDLE ? 0 : seen / looks);

/** With a space at its end, which tells it from a command of one word. */
const programOf = (command: string) => `${/^\s*(?:\w+=\S*\s+)*(\S*)/.exec(command)?.[1]} `;
