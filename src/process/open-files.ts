// What other processes have open. Linux tells in /proc, other systems through `lsof`, and Windows not at all.

import { spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { listIfThere, quietly, readIfThere, realPath } from '../files/files.ts';

export interface Ports {
  client: number;
  server: number;
}

export const canSeeOpenFiles = process.platform !== 'win32';

export function workingFolderOf(pid: number): string | undefined {
  if (process.platform === 'linux') return quietly(() => readlinkSync(`/proc/${pid}/cwd`));
  return /^n(.+)$/m.exec(lsof([pid], '-d', 'cwd', '-Fn'))?.[1];
}

/** Those of `pids` whose working folder is in or under `folder`. */
export function workingIn(folder: string, pids: readonly number[]): number[] {
  if (pids.length === 0) return [];
  const top = `${realPath(folder)}/`;
  const folders =
    process.platform === 'linux'
      ? pids.map((pid) => [pid, workingFolderOf(pid)])
      : [...lsof(pids, '-d', 'cwd', '-Fn').matchAll(/^p(\d+)\n(?:f.*\n)?n(.+)$/gm)].map((match) => match.slice(1));
  return folders.flatMap(([pid, cwd]) => (`${cwd}/`.startsWith(top) ? Number(pid) : []));
}

/** Whether one of `pids` has made this connection within the machine. */
export function isClientAmong(pids: readonly number[], ports: Ports): boolean {
  if (pids.length === 0) return false;
  return process.platform === 'linux' ? byProc(pids, ports) : lsof(pids, '-t', `-iTCP:${ports.client}`) !== '';
}

/** A row of these tables has the local and the remote `ADDRESS:PORT` in hexadecimal, and the socket's inode tenth. */
function byProc(pids: readonly number[], { client, server }: Ports): boolean {
  const portOf = (address = '') => Number.parseInt(address.slice(-4), 16);
  const sockets = ['tcp', 'tcp6']
    .flatMap((name) => readIfThere(`/proc/net/${name}`).split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter(([, local, remote]) => portOf(local) === client && portOf(remote) === server)
    .map((fields) => `socket:[${fields[9]}]`);
  return pids
    .flatMap((pid) => listIfThere(`/proc/${pid}/fd`))
    .some((link) => sockets.includes(quietly(() => readlinkSync(link)) ?? ''));
}

function lsof(pids: readonly number[], ...args: string[]): string {
  // On macOS it is in a folder that many a PATH lacks.
  const program = process.platform === 'darwin' ? '/usr/sbin/lsof' : 'lsof';
  return spawnSync(program, ['-nP', '-a', '-p', pids.join(), ...args], { encoding: 'utf8' }).stdout?.trim() ?? '';
}
