import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

type Env = Readonly<Record<string, string | undefined>>;

export const homeOf = (env: Env): string => env.HOME || env.USERPROFILE || homedir();

/** `path` with `home` in place of a leading tilde. */
export const fromHome = (path: string, home: string): string => path.replace(/^~(?=[\\/]|$)/, () => home);

/** The user's folders by the XDG convention. */
export function baseFolders(env: Env) {
  const base = (name: string, usual: string) => (isAbsolute(env[name] ?? '') && env[name]) || join(homeOf(env), usual);
  return {
    cache: base('XDG_CACHE_HOME', '.cache'),
    config: base('XDG_CONFIG_HOME', '.config'),
    data: base('XDG_DATA_HOME', '.local/share'),
    state: base('XDG_STATE_HOME', '.local/state'),
  };
}
