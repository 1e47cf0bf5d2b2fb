import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Refusal } from '../errors.ts';

export type Env = Readonly<Record<string, string>>;

/** The user's environment, less what would point git at their checkout when we were started from a git hook or alias. */
export function cleanEnv(env: Variables): Env {
  const local = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|\w+_PATHSPECS)$/;
  // Windows spells it Path. Only process.env itself ignores case, and a copy could end up with both spellings.
  const spelt = (name: string) => (process.platform === 'win32' && name.toUpperCase() === 'PATH' ? 'PATH' : name);
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || local.test(name) ? [] : [[spelt(name), value]],
    ),
  );
}

/** An environment as it comes, in which a variable may be unset. */
export type Variables = Readonly<Record<string, string | undefined>>;

/** `text` with each `$NAME` or `${NAME}` replaced by that variable, and `$$` by `$`. `what` names it in a refusal. */
export function expandVariables(text: string, env: Variables, what: string): string {
  return text.replace(/\$(?:\$|\{(\w+)\}|([A-Za-z_]\w*))/g, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    const value = name === undefined ? '$' : env[name];
    if (value !== undefined) return value;
    throw new Refusal(
      `${what} needs the variable ${name}, which is not set.`,
      'Set it, or write $$ for a dollar sign.',
    );
  });
}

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

export function isProgram(file: string): boolean {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
