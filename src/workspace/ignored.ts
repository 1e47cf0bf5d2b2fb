// Ignored files that a fresh checkout would lack. A check that sees them is not checking the commit.

import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listIfThere, portablePath, removeFolder } from '../files/files.ts';
import { PROGRAM } from '../git/readable-patch.ts';
import type { Slot } from './slot.ts';

/** Installs, and the caches of tools that know for themselves what is out of date. */
const CACHE =
  /^(?:node_modules|\.?venv|__pycache__|\.(?:yarn|tox|nox|gradle|kotlin|next|nuxt|turbo|nx|angular|parcel-cache|build|terraform|dart_tool|\w+_cache|\w+cache)|.*\.(?:o|obj|egg-info))$/;
const REPORT =
  /^(?:\.?coverage(?:\..*)?|htmlcov|\.nyc_output|logs?|junit\.xml|.*\.(?:log|tsbuildinfo)|.*[-_](?:reports?|results))$/;
/** A build's own folder, by a file inside it or beside it. Without that, each check would build everything anew. */
const BUILDS: readonly (readonly [folder: RegExp, inside: string[], beside: string[]])[] = [
  [/./, ['CACHEDIR.TAG', 'CMakeCache.txt', 'build.ninja'], []],
  // Not Maven's, which keeps a class whose source is gone.
  [/^target$/, [], ['Cargo.toml', 'build.sbt']],
  [/^build$/, [], ['build.gradle', 'build.gradle.kts']],
  [/^(?:_build|deps)$/, [], ['mix.exs', 'dune-project']],
  [/^obj$/, ['project.assets.json'], []],
];

/** Paths from the worktree's top. */
export async function ignoredIn({ worktree, kept, built }: Slot, listed = worktree.ignored()): Promise<string[]> {
  const own = new Set([...kept, ...built].map(withoutSlash));
  const above = new Set([...own].flatMap(foldersAbove));
  const found = (path: string): string[] => {
    const file = join(worktree.folder, path);
    if (own.has(path) || foldersAbove(path).some((folder) => own.has(folder)) || isCache(file)) return [];
    if (!above.has(path) || !lstatSync(file).isDirectory()) return [path];
    return listIfThere(file).flatMap((entry) => found(portablePath(worktree.folder, entry)));
  };
  const all = (await listed).map(withoutSlash);
  // Git also names a folder that no rule covers, if all that it holds is ignored.
  const holders = new Set(all.flatMap(foldersAbove));
  return all.filter((path) => !holders.has(path)).flatMap(found);
}

/** Whether an ignored file may be what a condition needs. No check reads the reports and logs of another. */
export const mayBeBuilt = (path: string) => !REPORT.test(basename(path));

/** Python takes its bytecode for current if the source has the same size and the same second, as a quick edit may. */
export async function removeBytecode({ worktree }: Slot): Promise<void> {
  const folders = (await worktree.ignored()).filter((path) => /(?:^|\/)__pycache__\/$/.test(path));
  for (const folder of folders) await removeFolder(join(worktree.folder, folder));
}

/** Whether code among `paths`, which are from `top`, has been written `since` a moment. */
export function holdsNewCode(top: string, paths: readonly string[], since: number): boolean {
  const isNew = (file: string): boolean => {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return !isCache(file) && listIfThere(file).some(isNew);
    return PROGRAM.test(file) && (stats?.ctimeMs ?? 0) > since;
  };
  return paths.some((path) => isNew(join(top, path)));
}

function isCache(file: string): boolean {
  const has = (folder: string, names: string[]) => names.some((name) => existsSync(join(folder, name)));
  const name = basename(file);
  return (
    CACHE.test(name) ||
    BUILDS.some(([folder, inside, beside]) => folder.test(name) && (has(file, inside) || has(dirname(file), beside)))
  );
}

const withoutSlash = (path: string) => path.replace(/\/$/, '');

function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
