// How many cores a command wants. CPU time over wall time would not do: in a crowd it shows only what the command got.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { listIfThere, readIfThere } from '../files/files.ts';

interface Probe {
  everyMs: number;
  /** The threads of a process and its descendants that run, or wait only for a core. */
  look(pid: number): number | Promise<number>;
}

const LONGEST_PAUSE_MS = 1000;

const proc: Probe = { everyMs: 80, look: runnableUnder };
const ps: Probe = { everyMs: 1000, look: runnableByPs };

function runnableUnder(pid: number): number {
  let runnable = 0;
  for (const thread of listIfThere(`/proc/${pid}/task`)) {
    const stat = readIfThere(`${thread}/stat`);
    if (stat[stat.lastIndexOf(')') + 2] === 'R') runnable++;
    for (const child of readIfThere(`${thread}/children`).match(/\d+/g) ?? []) runnable += runnableUnder(Number(child));
  }
  return runnable;
}

/** It lists no threads, so a process counts by its share of the cores where that is more. */
async function runnableByPs(pid: number): Promise<number> {
  const args = ['-ax', ...['pid', 'ppid', 'pcpu', 'stat'].flatMap((name) => ['-o', `${name}=`])];
  const text = await new Promise<string>((resolve) =>
    execFile('/bin/ps', args, { env: { LC_ALL: 'C' } }, (_, stdout) => resolve(stdout)),
  );
  const rows = [...text.matchAll(/^\s*(\d+)\s+(\d+)\s+([\d.]+)\s+(\S)/gm)];
  const under = ([, id, , percent, state]: RegExpMatchArray): number =>
    rows
      .filter((row) => row[2] === id)
      .reduce((sum, child) => sum + under(child), Math.max(state === 'R' ? 1 : 0, Number(percent) / 100));
  const root = rows.find((row) => Number(row[1]) === pid);
  return root ? under(root) : 0;
}

/** Calls `onLook` with the cores that `pid` and its descendants want, again and again. Gives the function that stops it. */
export function watchCoreUse(pid: number, onLook: (cores: number) => void): () => void {
  if (process.platform === 'win32') return () => {};
  const { everyMs, look } = existsSync(`/proc/self/task/${process.pid}/children`) ? proc : ps;
  const began = performance.now();
  let timer: NodeJS.Timeout | undefined;
  const wait = () => {
    // A look costs more in a large suite, and tells less the longer that has run.
    const pause = Math.max(everyMs, Math.min(LONGEST_PAUSE_MS, (performance.now() - began) / 20));
    timer = setTimeout(async () => {
      const cores = await look(pid);
      if (!timer) return;
      wait();
      onLook(cores);
    }, pause).unref();
  };
  wait();
  return () => {
    clearTimeout(timer);
    timer = undefined;
  };
}
