// Which process is at the other end of a connection within this machine.

import { spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { listIfThere, quietly, readIfThere } from '../files/files.ts';

export interface Ports {
  client: number;
  server: number;
}

/** Whether one of `pids` has made the connection. False where the system does not tell, as on Windows. */
export function isClientAmong(pids: readonly number[], ports: Ports): boolean {
  if (pids.length === 0 || process.platform === 'win32') return false;
  return process.platform === 'linux' ? byProc(pids, ports) : byLsof(pids, ports);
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
    .flatMap((pid) => quietly(() => listIfThere(`/proc/${pid}/fd`)) ?? [])
    .some((link) => sockets.includes(quietly(() => readlinkSync(link)) ?? ''));
}

function byLsof(pids: readonly number[], { client }: Ports): boolean {
  const args = ['-nPt', '-a', '-p', pids.join(), `-iTCP:${client}`];
  return Boolean(spawnSync('lsof', args, { encoding: 'utf8' }).stdout?.trim());
}
