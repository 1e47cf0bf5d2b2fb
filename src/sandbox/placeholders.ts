// A mount can protect only a name that exists. So settings that an agent's folder lacks are there, empty, during a run.

import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { listIfThere, quietly, readIfThere, replaceFile } from '../files/files.ts';
import type { Needs } from '../process/confinement.ts';
import { isRunning, ownProcessId, type ProcessId } from '../process/identity.ts';
import { parseObject } from '../text/json.ts';

interface Placeholder {
  path: string;
  /** Undefined for a folder. */
  text?: string;
}

interface Use {
  /** Until it has let go. */
  holder?: ProcessId;
  made: Placeholder[];
}

/** All runs of a user share them, and removing one undoes its mounts. So the last to end removes all, a killed run's too. */
export class Placeholders {
  /** It holds a `Use` for each run. */
  readonly #folder: string;
  readonly #file: string;
  #made: Placeholder[] | undefined;

  constructor(folder: string) {
    this.#folder = folder;
    this.#file = join(folder, `${randomUUID()}.json`);
  }

  provide({ except = [], emptyForms = {} }: Needs): void {
    if (except.length === 0) return;
    if (!this.#made) this.#record([], ownProcessId());
    const made = except.flatMap((path) => (emptyForms[path] === null ? [] : (make(path, emptyForms[path]) ?? [])));
    if (made.length > 0) this.#record(made, ownProcessId());
  }

  release(): void {
    if (this.#made) this.#record([]);
    this.#made = undefined;
    const files = listIfThere(this.#folder);
    const uses = files.flatMap((file) => parseObject<Use>(readIfThere(file)) ?? []);
    if (files.length === 0 || uses.some(({ holder }) => holder && isRunning(holder))) return;
    for (const placeholder of uses.flatMap(({ made }) => made)) remove(placeholder);
    for (const file of files) rmSync(file, { force: true });
    quietly(() => rmdirSync(this.#folder));
  }

  #record(more: readonly Placeholder[], holder?: ProcessId): void {
    const made = [...(this.#made ?? []), ...more];
    this.#made = made;
    quietly(() => replaceFile(this.#file, JSON.stringify({ holder, made } satisfies Use), { makeFolder: true }));
  }
}

function make(path: string, json = '{}'): Placeholder | undefined {
  if (lstatSync(path, { throwIfNoEntry: false })) return undefined;
  const text = extname(path).startsWith('.json') ? json : extname(path) ? '' : undefined;
  return quietly(() => {
    if (text === undefined) mkdirSync(path);
    else writeFileSync(path, text, { flag: 'wx' });
    return { path, text };
  });
}

/** One that the user has filled meanwhile stays. */
function remove({ path, text }: Placeholder): void {
  quietly(() => {
    if (text === undefined) rmdirSync(path);
    else if (readFileSync(path, 'utf8') === text) rmSync(path);
  });
}
