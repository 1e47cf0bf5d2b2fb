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

/** A program's own folder, less the names in `settings`. NAME=JSON gives one's empty form, and NAME=none says it has none. */
export function ownFolder(folder: string, settings: string, ...others: string[]): Needs {
  const entries = settings.split(' ').map((entry) => entry.split('='));
  const pathOf = ([name = '']: string[]) => join(folder, name);
  const empty = entries.flatMap((entry) => (entry[1] ? [[pathOf(entry), entry[1] === 'none' ? null : entry[1]]] : []));
  return { folders: [folder, ...others], except: entries.map(pathOf), emptyForms: Object.fromEntries(empty) };
}

/** Where macOS keeps logins. */
export const keychains = (env: Env) => (process.platform === 'darwin' ? [join(homeOf(env), 'Library/Keychains')] : []);

/** For Cursor's program and its SDK. */
export const cursorNeeds: NeedsOf = ({ env, line }) => ({
  ...ownFolder(
    env.CURSOR_CONFIG_DIR || join(homeOf(env), '.cursor'),
    'hooks.json={"version":1,"hooks":{}} hooks mcp.json={"mcpServers":{}} rules commands skills agents plugins extensions argv.json sandbox.json',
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
    const stats = quietly(() => statSync(file));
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
