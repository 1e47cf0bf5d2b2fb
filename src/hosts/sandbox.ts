// A host may run its agent's commands in a sandbox, while its hooks run outside. Checks that ran inside would fail for
// want of a port, a network or a writable home, and their processes would have ids that mean nothing outside.
import { readlinkSync } from 'node:fs';

/** Codex sets the first on macOS, and the second wherever it cuts off the network. */
const VARIABLES = ['CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'];

/** The Linux namespaces of this process. Elsewhere there are none to tell apart. */
export function namespaces(): string | undefined {
  try {
    return ['pid', 'net', 'mnt'].map((kind) => readlinkSync(`/proc/self/ns/${kind}`)).join(' ');
  } catch {
    return undefined;
  }
}

/** Whether this command is confined in a way that the hook which announced it was not. */
export function isSandboxed(hookNamespaces: string | undefined): boolean {
  return (
    VARIABLES.some((name) => process.env[name]) || (hookNamespaces !== undefined && hookNamespaces !== namespaces())
  );
}
