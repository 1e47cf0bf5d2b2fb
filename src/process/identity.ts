import { linuxTable } from './tables/linux.ts';
import { psTable } from './tables/ps.ts';
import { type ProcessTable, startedAs } from './tables/table.ts';
import { windowsTable } from './tables/windows.ts';

const tables: Partial<Record<NodeJS.Platform, ProcessTable>> = { linux: linuxTable, win32: windowsTable };

/** This system's list of processes. */
export const table = tables[process.platform] ?? psTable;

/** Names one process for ever: a later one with the same `pid` has another `started`. */
export interface ProcessId {
  pid: number;
  started: string;
}

let own: ProcessId | undefined;

export function ownProcessId(): ProcessId {
  own ??= { pid: process.pid, started: table.get(process.pid)?.started ?? '' };
  return own;
}

/** False for a zombie, and for another process that has been given the same id. */
export function isRunning({ pid, started }: ProcessId): boolean {
  const row = isTaken(pid) ? table.get(pid) : undefined;
  return row !== undefined && startedAs(row, started);
}

/** Whether `id` is an ancestor of this process. */
export function isAncestor(id: ProcessId): boolean {
  if (!isTaken(id.pid)) return false;
  const rows = table.slow ? table.list() : undefined;
  const get = (pid: number) => (rows ? rows.find((row) => row.pid === pid) : table.get(pid));
  const seen = new Set<number>();
  for (let row = get(process.pid); row && !seen.has(row.pid); ) {
    seen.add(row.pid);
    const parent = get(row.parent);
    // A parent that is younger than its child is another process, which was given the real parent's id.
    if (!parent || parent.born > row.born) return false;
    if (parent.pid === id.pid) return startedAs(parent, id.started);
    row = parent;
  }
  return false;
}

/** Whether any process has this id. Signal 0 sends nothing, and is far quicker than a process table. */
function isTaken(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
