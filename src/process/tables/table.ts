import type { SpawnSyncOptionsWithStringEncoding } from 'node:child_process';
import { quietly } from '../../files/files.ts';

/** A process as the system lists it. Zombies are never listed. */
export interface ProcessRow {
  pid: number;
  parent: number;
  /** The id that ties it to an ancestor even after that has exited: its session, process group or first parent. */
  group: number;
  /** Tells it from every other process that had or will have its id. */
  started: string;
  /** Its start, on a scale that only orders processes. */
  born: number;
  /** It has lost its parent, has no terminal, and its environment is hidden. `born` is then by `Date.now()`. */
  isUntraceable?: boolean;
  /** Whether it was started with this environment variable. */
  carries(name: string): boolean;
}

/** A point in time, with whatever lets a table skip the processes that are older. */
export interface Moment {
  /** By `performance.now()`. */
  at: number;
  lastPid?: number | undefined;
}

/** One platform's view of its processes. Everything is synchronous, because a second Ctrl-C cannot wait. */
export interface ProcessTable {
  /** Whether `list` has to start a program. */
  readonly slow: boolean;
  /** It cannot read environments, so it finds nothing of a tree that has no known member. */
  hidesMarks?: boolean;
  now(): Moment;
  get(pid: number): ProcessRow | undefined;
  /** At least the processes that began after `since`. */
  list(since?: Moment): ProcessRow[];
  /** The `started` of a child that was spawned between `spawnedAt` (by `Date.now()`) and now. Starts no program. */
  startOfChild(pid: number, spawnedAt: number): string;
  signal(pids: readonly number[], signal: 'SIGTERM' | 'SIGKILL'): void;
}

/** Whether `row` is the process that `started` describes: exactly, or as a span `FROM..TO` that holds its birth. */
export function startedAs(row: ProcessRow, started: string): boolean {
  const span = /^(\d+)\.\.(\d+)$/.exec(started);
  return span ? Number(span[1]) <= row.born && row.born <= Number(span[2]) : row.started === started;
}

/** Passes over a process that has gone already, or has become another user's. */
export function signalEach(pids: readonly number[], signal: 'SIGTERM' | 'SIGKILL'): void {
  for (const pid of pids) {
    quietly(() => process.kill(pid, signal));
    // A stopped process would not see the request until it was killed.
    if (signal === 'SIGTERM') quietly(() => process.kill(pid, 'SIGCONT'));
  }
}

/** Loads node:child_process only when it is called: that takes 5 ms, and `status` has no other use for it. */
export function spawnSync(file: string, args: string[], options: SpawnSyncOptionsWithStringEncoding) {
  return process.getBuiltinModule('node:child_process').spawnSync(file, args, options);
}
