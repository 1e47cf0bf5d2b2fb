import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import type { Host } from './host.ts';
import type { Payload } from './payload.ts';

/** Every host, in the order in which `init` and `doctor` list them. */
export const hosts: readonly Host[] = [cursor, claude, codex, gemini];

export function hostNamed(name: string): Host | undefined {
  return hosts.find((host) => host.name === name);
}

/** Other hosts copy Claude Code's format, so a payload is taken for its own only when no other host recognises it. */
export function senderOf(payload: Payload): Host | undefined {
  const candidates = hosts.filter((host) => host.recognises(payload));
  return candidates.find((host) => host !== claude) ?? candidates[0];
}

/** The files by which a project can change our hooks, or turn them off. */
export const HOST_SETTINGS: readonly string[] = hosts.flatMap(({ hooks: { file, overrideFile } }) =>
  overrideFile ? [file, overrideFile] : [file],
);
