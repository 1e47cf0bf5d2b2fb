import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../errors.ts';
import { cursor } from '../hosts/cursor.ts';
import type { Host } from '../hosts/host.ts';
import { hostNamed, hosts } from '../hosts/table.ts';
import { type Env, findProgram } from '../process/environment.ts';

/** The hosts of a list such as `cursor,claude`. */
export function hostsNamed(list: string): Host[] {
  const names = list.split(',').map((name) => name.trim().toLowerCase());
  const unknown = names.find((name) => !hostNamed(name));
  if (unknown !== undefined)
    throw new Refusal(`Unknown host "${unknown}".`, `Give --host any of ${hosts.map(({ name }) => name).join(',')}.`);
  return hosts.filter(({ name }) => names.includes(name));
}

/** Those whose folder the project has, or whose program is on the PATH. Starts nothing. */
export function hostsInUse(root: string, env: Env): Host[] {
  return hosts.filter(
    ({ hooks, programs }) =>
      existsSync(join(root, dirname(hooks.file))) || programs.some((program) => findProgram(program, env)),
  );
}

/** Those that get hooks when none is named. */
export function defaultHosts(root: string, env: Env): Host[] {
  const found = hostsInUse(root, env);
  return found.length > 0 ? found : [cursor];
}
