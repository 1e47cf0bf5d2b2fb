// What agent programs must write outside their workspace: sessions and logins, but no settings, hooks or programs.

import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { quietly, readIfThere } from '../files/files.ts';
import { baseFolders, homeOf } from '../files/home.ts';
import type { Needs } from '../process/confinement.ts';
import { type Env, findProgram } from '../process/environment.ts';

/** `line` is the program's command line, or the script that starts it. */
export type NeedsOf = (given: { env: Env; cwd: string; line: string }) => Needs;

const MOST_SCRIPT_BYTES = 20_000;

/** The settings in a program's own folder. */
interface Settings {
  /** With spaces between them. Empty, each is a folder, a blank file or `{}`. */
  names: string;
  /** More of them, each with the JSON that sets nothing. Null where even an empty file has an effect. */
  emptyForms: Record<string, object | null>;
}

/** A program's own folder, less its settings, and `others`. */
export function ownFolder(folder: string, { names, emptyForms }: Settings, ...others: string[]): Needs {
  const forms = Object.entries(emptyForms).map(([name, form]) => [join(folder, name), form && JSON.stringify(form)]);
  return {
    folders: [folder, ...others],
    except: [...names.split(' '), ...Object.keys(emptyForms)].map((name) => join(folder, name)),
    emptyForms: Object.fromEntries(forms),
  };
}

/** Where macOS keeps logins. */
export const keychains = (env: Env) => (process.platform === 'darwin' ? [join(homeOf(env), 'Library/Keychains')] : []);

/** For Cursor's program and its SDK. */
export const cursorNeeds: NeedsOf = ({ env, line }) => ({
  ...ownFolder(
    env.CURSOR_CONFIG_DIR || join(homeOf(env), '.cursor'),
    {
      names: 'hooks rules commands skills agents plugins extensions argv.json sandbox.json',
      emptyForms: { 'hooks.json': { version: 1, hooks: {} }, 'mcp.json': { mcpServers: {} } },
    },
    join(baseFolders(env).config, 'cursor'),
    ...keychains(env),
  ),
  hasOwnSandbox: /--sandbox\b(?![= ]disabled)/.test(line),
});

/** What a shell command needs: that of each known program which it names, or which a script that it names does. */
export function needsOfCommand(
  command: string,
  { cwd, env }: { cwd: string; env: Env },
  known: readonly { name: string; needs?: NeedsOf }[],
): Needs {
  const scripts = (command.match(/"[^"]*"|'[^']*'|[^\s;&|]+/g) ?? []).flatMap((quoted) => {
    const word = quoted.replace(/^(["'])(.*)\1$/s, '$2').replace(/^(?:~|\$HOME)(?=\/)/, () => homeOf(env));
    const file = (!word.includes('/') && findProgram(word, env)) || resolve(cwd, word);
    const stats = quietly(() => statSync(file, { throwIfNoEntry: false }));
    return stats?.isFile() && stats.size <= MOST_SCRIPT_BYTES ? [readIfThere(file)] : [];
  });
  // Cursor's program is also called `agent`, which is too common a word to look for anywhere else.
  const line = [command.replace(/^agent\s/, 'cursor-agent '), ...scripts].join('\n');
  const all = known.flatMap(({ name, needs }) =>
    needs && new RegExp(`(?<![\\w.])${name}(?![\\w./])`).test(line) ? [needs({ env, cwd, line })] : [],
  );
  return {
    folders: all.flatMap(({ folders = [] }) => folders),
    except: all.flatMap(({ except = [] }) => except),
    emptyForms: Object.assign({}, ...all.map(({ emptyForms }) => emptyForms)),
    replaces: all.flatMap(({ replaces = [] }) => replaces),
    hasOwnSandbox: all.some(({ hasOwnSandbox }) => hasOwnSandbox),
  };
}
