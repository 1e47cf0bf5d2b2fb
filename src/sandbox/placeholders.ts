// A mount can protect only a name that exists. So settings that an agent's folder lacks are there, empty, during a run.

import { lstatSync, mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { quietly, readIfThere } from '../files/files.ts';
import type { Needs } from '../process/confinement.ts';

export interface Placeholder {
  path: string;
  /** Undefined for a folder. */
  text?: string;
}

/** Gives those that it made. An empty `.env` would hide the one in the home folder, so none is made. */
export function makePlaceholders({ except = [], emptyJson = {} }: Needs): Placeholder[] {
  return except.flatMap((path) => {
    if (basename(path) === '.env' || lstatSync(path, { throwIfNoEntry: false })) return [];
    const text = extname(path).startsWith('.json') ? (emptyJson[path] ?? '{}') : extname(path) ? '' : undefined;
    const made = quietly(() => {
      if (text === undefined) mkdirSync(path);
      else writeFileSync(path, text, { flag: 'wx' });
      return { path, text };
    });
    return made ?? [];
  });
}

/** One that the user has filled meanwhile stays. */
export function removePlaceholders(placeholders: readonly Placeholder[]): void {
  for (const { path, text } of placeholders) {
    if (text === undefined) quietly(() => rmdirSync(path));
    else if (readIfThere(path) === text) rmSync(path, { force: true });
  }
}
