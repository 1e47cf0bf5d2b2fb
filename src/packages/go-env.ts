import { join } from 'node:path';
import { readIfThere } from '../files/files.ts';
import { baseFolders, homeOf } from '../files/home.ts';
import type { Env } from '../process/environment.ts';

/** One of Go's settings: its variable, or else what `go env -w` has saved. */
export function goSetting(name: string, env: Env): string | undefined {
  const folders: Record<string, string | undefined> = {
    win32: env.APPDATA,
    darwin: join(homeOf(env), 'Library', 'Application Support'),
  };
  const saved = () => readIfThere(env.GOENV || join(folders[process.platform] ?? baseFolders(env).config, 'go', 'env'));
  return env[name] || new RegExp(`^${name}=(.+)$`, 'm').exec(saved())?.[1];
}
