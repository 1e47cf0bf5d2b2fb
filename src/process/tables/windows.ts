import { join } from 'node:path';
import { type ProcessRow, type ProcessTable, spawnSync } from './table.ts';

/** Creation times come from a clock that ticks this coarsely. */
const TICK_MS = 16;

/**
 * Windows shows no other process's environment, but it remembers a parent's id after the parent has gone. So only
 * parents are followed, and a process escapes if its parent began and ended unseen.
 */
export const windowsTable: ProcessTable = {
  slow: true,
  hidesMarks: true,
  now: () => ({ at: performance.now() }),
  get: (pid) => query(`-Filter 'ProcessId=${pid}'`)[0],
  list: () => query(''),
  startOfChild: (_pid, spawnedAt) => `${spawnedAt - TICK_MS}..${Date.now() + TICK_MS}`,

  // A program without a window cannot be asked to stop. No /T: it follows parent ids that may have been reused.
  signal(pids) {
    if (pids.length > 0) system('taskkill.exe', ['/F', ...pids.flatMap((pid) => ['/PID', String(pid)])]);
  },
};

/** PowerShell 7 hands its module path down, and with that Windows PowerShell can load none of its own modules. */
export function forWindowsPowerShell(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => name.toUpperCase() !== 'PSMODULEPATH'));
}

function query(filter: string): ProcessRow[] {
  const script = `Get-CimInstance Win32_Process ${filter} | Where-Object CreationDate | ForEach-Object {
    '{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds() }`;
  const text = system('WindowsPowerShell/v1.0/powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script]);
  return [...text.matchAll(/^(\d+) (\d+) (\d+)/gm)].map(([, pid, parent, born]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(parent),
    born: Number(born),
    started: String(born),
    carries: () => false,
  }));
}

function system(program: string, args: string[]): string {
  const file = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', program);
  return (
    spawnSync(file, args, {
      env: forWindowsPowerShell(process.env),
      encoding: 'utf8',
      windowsHide: true,
      maxBuffer: 1 << 26,
    }).stdout ?? ''
  );
}
