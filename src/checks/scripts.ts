// The project's scripts that a command calls, as far as their text shows it.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isInside, quietly, readIfThere } from '../files/files.ts';

const MOST_FILES = 20;
const MOST_BYTES = 200_000;

const filesNamedIn = (text: string) => [
  ...(text.match(/[\w./-]*[./][\w./-]*/g) ?? []),
  ...(/\b(?:npm|pnpm|yarn|bun) /.test(text) ? ['package.json'] : []),
  ...(/\bmake\b/.test(text) ? ['Makefile'] : []),
];

/** Whether a script that `command` calls in `folder`, or one that this calls, holds `word`. */
export function scriptsMention(word: string, command: string, folder: string): boolean {
  const named = new Set(filesNamedIn(command));
  let read = 0;
  for (const name of named) {
    const file = resolve(folder, name);
    const stats = isInside(file, folder) ? quietly(() => statSync(file, { throwIfNoEntry: false })) : undefined;
    if (!stats?.isFile() || stats.size > MOST_BYTES) continue;
    const text = readIfThere(file);
    if (text.includes(word)) return true;
    if (++read === MOST_FILES) break;
    for (const next of filesNamedIn(text)) named.add(next);
  }
  return false;
}
