// Cargo and Go can be told to use one folder, or one go.work, for every copy of a project.

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { foldersUpTo, isInside, readIfThere } from '../files/files.ts';
import { homeOf } from '../files/home.ts';
import { readToml } from '../packages/toml.ts';
import type { Env } from '../process/environment.ts';
import { valueAt } from '../text/json.ts';
import { counterpart } from './moved-paths.ts';
import { OWN_FOLDER, type Place } from './place.ts';

/** Cargo takes a file older than its last build for unchanged, so a shared folder would give a neighbour's program. */
export function ownCargoFolders(env: Env, { folder, to }: Place): Env {
  const home = env.CARGO_HOME ?? join(homeOf(env), '.cargo');
  const configs = [...foldersUpTo(folder).map((above) => join(above, '.cargo')), home].flatMap((at) =>
    ['config', 'config.toml'].map((name) => join(at, name)).filter(existsSync),
  );
  const isShared = (key: string, given: string | undefined) => {
    const chosen = configs.flatMap((file) => {
      const value = valueAt(readToml(file), 'build', key);
      return typeof value === 'string'
        ? resolve(dirname(dirname(file)), value.replace('{workspace-root}', folder))
        : [];
    });
    const path = given ? resolve(folder, given) : chosen[0];
    return path !== undefined && !isInside(path, to);
  };
  const own = join(to, OWN_FOLDER, 'target');
  return {
    ...(isShared('target-dir', env.CARGO_TARGET_DIR || env.CARGO_BUILD_TARGET_DIR) && { CARGO_TARGET_DIR: own }),
    ...(isShared('build-dir', env.CARGO_BUILD_BUILD_DIR) && { CARGO_BUILD_BUILD_DIR: own }),
  };
}

/** A go.work that the workspace has no copy of lists the checkout's modules, so it gets one that lists its own. */
export function ownGoWork({ GOWORK: theirs }: Env, place: Place): Env {
  if (!theirs || !isAbsolute(theirs) || isInside(theirs, place.to) || !existsSync(theirs)) return {};
  const folders = /((?:^\s*(?:use\s+)?|=>\s*))("[^"\n]+"|\S+)(?=\s*(?:\/\/.*)?$)/gm;
  const text = readIfThere(theirs).replace(folders, (all, before: string, word: string) => {
    const given = word.replace(/^"|"$/g, '');
    const path = resolve(dirname(theirs), given);
    if (given.startsWith('//') || !existsSync(join(path, 'go.mod'))) return all;
    return before + JSON.stringify(counterpart(path, place) ?? path);
  });
  const own = join(place.to, OWN_FOLDER, 'go.work');
  mkdirSync(dirname(own), { recursive: true });
  writeFileSync(own, text);
  writeFileSync(`${own}.sum`, readIfThere(`${theirs}.sum`));
  return { GOWORK: own };
}
