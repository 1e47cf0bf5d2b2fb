import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../../errors.ts';
import { hookSettings } from '../../hosts/hook-limits.ts';
import type { Env } from '../../process/environment.ts';
import { findProgram } from '../../process/find-program.ts';
import type { Host } from '../host.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';

export const hosts: readonly Host[] = [cursor, claude, codex, gemini];

/** The hosts of a list such as `cursor,claude`. */
export function hostsNamed(list: string): Host[] {
  const names = list.split(',').map((name) => name.trim().toLowerCase());
  const unknown = names.find((name) => !hosts.some((host) => host.name === name));
  if (unknown !== undefined)
    throw new Refusal(`Unknown host "${unknown}".`, `Give --host any of ${hosts.map(({ name }) => name).join(',')}.`);
  return hosts.filter(({ name }) => names.includes(name));
}

/** Those whose folder the project has, or whose program is on the PATH. Starts nothing. */
export function hostsInUse(root: string, env: Env): Host[] {
  return hosts.filter(
    ({ name, programs }) =>
      existsSync(join(root, dirname(hookSettings[name].file))) || programs.some((program) => findProgram(program, env)),
  );
}

/** Those that get hooks when none is named. */
export function defaultHosts(root: string, env: Env): Host[] {
  const found = hostsInUse(root, env);
  return found.length > 0 ? found : [cursor];
}
