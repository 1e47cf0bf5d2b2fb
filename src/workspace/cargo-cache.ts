// Gives a worktree the dependencies that cargo has built in another. Cargo tells by the times of files whether the
// project's own crates have changed, which would pass a neighbour's code for this tree's. So nothing of those is taken.

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { foldersUpTo, isInside, listIfThere, readIfThere, realPath } from '../files/files.ts';
import { readToml } from '../packages/toml.ts';
import type { Env } from '../process/environment.ts';
import { valueAt } from '../text/json.ts';
import { Archive } from './archive.ts';
import { type Place, projectFiles } from './place.ts';

/** With these settings a dependency is built from files of the project's, or told where they are. */
const REDIRECTS = /^\s*\[*(?:source|env|paths)\b/m;

export class CargoCache {
  readonly #store: string;
  /** By target folder. That and `project` are from the worktree's top. */
  readonly #kept = new Map<string, { archive: Archive; project: string; commit: string }>();

  constructor(store: string) {
    this.#store = store;
  }

  get isEmpty(): boolean {
    return this.#kept.size === 0;
  }

  /** For a worktree in which no agent has run. `env` is what its checks get, and `ours` what our own programs do. */
  async keep({ folder, to, names }: Place, commit: string, env: Env, ours: Env): Promise<void> {
    if (!names.has('Cargo.toml')) return;
    // A library's lockfile is written by its first build.
    for (const lockfile of projectFiles(foldersUpTo(folder, to)).filter((file) => basename(file) === 'Cargo.lock')) {
      const project = dirname(lockfile);
      const target = resolve(project, env.CARGO_BUILD_BUILD_DIR || env.CARGO_TARGET_DIR || 'target');
      if (!isInside(realPath(target), to) || redirects(project, to)) continue;
      const paths = builtDependencies(target, lockfile).map((path) => relative(target, path));
      const archive = paths.length > 0 && (await Archive.pack(target, paths, this.#store, ours));
      if (archive) this.#kept.set(relative(to, target), { archive, project: relative(to, project), commit });
    }
  }

  /** Fills the target folders that the worktree does not have yet. With `onlyFrom`, only with what that commit built. */
  async give(top: string, onlyFrom?: string): Promise<void> {
    for (const [path, { archive, project, commit }] of this.#kept) {
      const target = join(top, path);
      if ((onlyFrom ?? commit) !== commit || redirects(resolve(top, project), top)) continue;
      if (existsSync(target) || !existsSync(dirname(target)) || !isInside(realPath(dirname(target)), top)) continue;
      mkdirSync(target, { recursive: true });
      // It is there before any build, so it must stay out of commits whether or not the project ignores it.
      writeFileSync(join(target, '.gitignore'), '*\n');
      writeFileSync(join(target, 'CACHEDIR.TAG'), 'Signature: 8a477f597d28d172789f06886806bc55\n');
      await archive.unpack(target);
    }
  }
}

function redirects(project: string, top: string): boolean {
  const configs = foldersUpTo(project, top).flatMap((above) => listIfThere(join(above, '.cargo')));
  return configs.some((file) => REDIRECTS.test(readIfThere(file)));
}

/** Each unit of a build has a fingerprint named PACKAGE-HASH, and has that hash in the names of its files. */
function builtDependencies(target: string, lockfile: string): string[] {
  const packages = [valueAt(readToml(lockfile), 'package')].flat();
  const namesOf = (isFetched: boolean) =>
    new Set(packages.filter((one) => !!valueAt(one, 'source') === isFetched).map((one) => valueAt(one, 'name')));
  const [fetched, own] = [namesOf(true), namesOf(false)];
  const unitOf = (path: string) => /^(.+)-([\da-f]{16})(?:\.|$)/.exec(basename(path)) ?? [];
  // A build for another platform has its profiles one folder further down.
  const profiles = listIfThere(target).flatMap((folder) => [folder, ...listIfThere(folder)]);
  return profiles.flatMap((profile) => {
    const units = listIfThere(join(profile, '.fingerprint')).map(unitOf);
    const hashes = new Set(units.flatMap(([, name, hash]) => (fetched.has(name) && !own.has(name) ? [hash] : [])));
    return ['.fingerprint', 'build', 'deps']
      .flatMap((name) => listIfThere(join(profile, name)))
      .filter((path) => hashes.has(unitOf(path)[2]));
  });
}
