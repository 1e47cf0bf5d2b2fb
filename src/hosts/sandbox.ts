// A host may run its agent's commands in a sandbox, while its hooks run outside. Checks that ran inside would fail for
// want of a port, a network or a writable home, and their processes would have ids that mean nothing outside.

import { readlinkSync } from 'node:fs';
import { quietly } from '../files/files.ts';
import { hosts } from './table.ts';

/** The Linux namespaces of this process. Elsewhere there are none to tell apart. */
export function namespaces(): string | undefined {
  return quietly(() => ['pid', 'net', 'mnt'].map((kind) => readlinkSync(`/proc/self/ns/${kind}`)).join(' '));
}

/** Whether this command runs in a host's sandbox. `hookNamespaces` are those of the hook that saw the command begin. */
export function isSandboxed(hookNamespaces: string | undefined): boolean {
  const isMarked = hosts.some((host) => host.sandboxVariables?.some((name) => process.env[name]));
  return isMarked || (hookNamespaces !== undefined && hookNamespaces !== namespaces());
}
