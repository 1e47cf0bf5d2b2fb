import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Variables } from './environment.ts';

/** Where the PATH of `env` has a program. Starts nothing. */
export function findProgram(name: string, env: Variables): string | undefined {
  const windows = process.platform === 'win32';
  const variable = (wanted: string) =>
    windows ? Object.entries(env).findLast(([key]) => key.toUpperCase() === wanted)?.[1] : env[wanted];
  const endings = windows ? (variable('PATHEXT') ?? '.COM;.EXE;.BAT;.CMD').split(';') : [''];
  return (variable('PATH') ?? '')
    .split(delimiter)
    .filter(Boolean)
    .flatMap((folder) => endings.map((ending) => join(folder.replace(/^"(.*)"$/, '$1'), name + ending)))
    .find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
