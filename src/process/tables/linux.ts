import { readdirSync, readFileSync } from 'node:fs';
import { quietly, sleepSync } from '../../files/files.ts';
import { type Moment, type ProcessRow, type ProcessTable, signalEach } from './table.ts';

/** Process ids wrap around, but no machine uses them all within this time. */
const NO_WRAP_MS = 500;

let bootId: string | undefined;

export const linuxTable: ProcessTable = {
  slow: false,
  now: () => ({ at: performance.now(), lastPid: lastPid() }),
  get,
  signal: signalEach,

  list(since) {
    const rows: ProcessRow[] = [];
    const seen = new Set<string>();
    // A daemon that forks and exits during a pass would slip through it, so passes repeat while ids are handed out.
    for (let pass = 0, settled = false; pass < 4 && !settled; pass++) {
      const before = lastPid();
      const names = readdirSync('/proc');
      const isNew = handedOutSince(since);
      for (const name of names) {
        if (!/^\d/.test(name) || seen.has(name) || !isNew(Number(name))) continue;
        seen.add(name);
        const row = get(Number(name));
        if (row) rows.push(row);
      }
      settled = lastPid() === before;
    }
    return rows;
  },

  // A child keeps its entry, as a zombie at worst, until the event loop turns.
  startOfChild: (pid) => startOf(readStat(pid)?.born ?? 0),
};

function get(pid: number): ProcessRow | undefined {
  const stat = readStat(pid);
  if (!stat?.alive) return undefined;
  const { parent, group, born } = stat;
  let environment: string | undefined;
  const carries = (name: string) => {
    environment ??= `\0${readEnvironment(pid)}`;
    return environment.includes(`\0${name}=`);
  };
  return { pid, parent, group, born, started: startOf(born), carries };
}

function startOf(ticks: number): string {
  bootId ??= read('/proc/sys/kernel/random/boot_id')?.trim() ?? '';
  return `${bootId}:${ticks}`;
}

function readStat(pid: number) {
  const text = read(`/proc/${pid}/stat`);
  if (!text) return undefined;
  // The program's name comes before these, and may hold spaces and brackets. See proc_pid_stat(5).
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const isKernelThread = (Number(fields[6]) & 0x200000) !== 0;
  return {
    alive: fields[0] !== 'Z' && fields[0] !== 'X',
    parent: Number(fields[1]),
    group: Number(fields[3]),
    born: Number(fields[19]),
    loading: fields[23] === '0' && !isKernelThread,
  };
}

/** In the middle of an exec the environment reads as empty, and a daemon is often just there when its shell exits. */
function readEnvironment(pid: number): string {
  const file = `/proc/${pid}/environ`;
  for (let tries = 0; tries < 200; tries++) {
    const text = read(file);
    if (text !== '') return text ?? '';
    const stat = readStat(pid);
    if (!stat?.alive) break;
    if (stat.loading) sleepSync(1);
    else if (tries > 1) break;
  }
  return '';
}

function handedOutSince(since: Moment | undefined): (pid: number) => boolean {
  const from = since?.lastPid;
  const to = lastPid();
  if (!since || !from || !to || performance.now() - since.at > NO_WRAP_MS) return () => true;
  return from <= to ? (pid) => from < pid && pid <= to : (pid) => from < pid || pid <= to;
}

function lastPid(): number | undefined {
  return Number(read('/proc/sys/kernel/ns_last_pid')) || undefined;
}

const read = (file: string) => quietly(() => readFileSync(file, 'utf8'));
