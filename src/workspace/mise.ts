import { readlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { isInside, listIfThere, quietly, realPath } from '../files/files.ts';
import { baseFolders, fromHome, homeOf } from '../files/home.ts';
import { readToml } from '../packages/toml.ts';
import type { Env } from '../process/environment.ts';
import { valueAt } from '../text/json.ts';
import { counterpart, type Move } from './moved-paths.ts';

/** mise trusts settings by their path. This has it trust in a workspace what it trusts in the checkout, and no more. */
export function miseTrust(env: Env, move: Move): Env {
  const [home, folders] = [homeOf(env), baseFolders(env)];
  const state = env.MISE_STATE_DIR ?? join(folders.state, 'mise');
  const config = env.MISE_CONFIG_DIR ?? join(folders.config, 'mise');
  const settings = readToml(env.MISE_GLOBAL_CONFIG_FILE ?? join(config, 'config.toml')).settings;
  // The variable takes the place of the setting, so it must hold the setting's paths too.
  const listed = [env.MISE_TRUSTED_CONFIG_PATHS?.split(delimiter) ?? valueAt(settings, 'trusted_config_paths')]
    .flat()
    .flatMap((path) => (typeof path === 'string' && path ? fromHome(path, home) : []));
  // In paranoid mode it trusts a file's content, which an agent can change.
  const isParanoid = /^(?:1|true|yes)$/.test(env.MISE_PARANOID ?? String(valueAt(settings, 'paranoid')));
  const approved = isParanoid
    ? []
    : listIfThere(join(state, 'trusted-configs')).flatMap((link) => quietly(() => readlinkSync(link)) ?? []);
  const own = [
    ...[...listed, ...approved].flatMap((path) => counterpart(path, move) ?? []),
    ...(listed.some((path) => isInside(move.from, realPath(path))) ? [move.to] : []),
  ];
  return own.length > 0 ? { MISE_TRUSTED_CONFIG_PATHS: [...new Set([...listed, ...own])].join(delimiter) } : {};
}
