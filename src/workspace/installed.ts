// Git does not see installed code, so a patch to a test runner or an assertion library would pass for honest work.

import { createHash } from 'node:crypto';
import { type Dirent, existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { entriesIn, isFolder, listIfThere, portablePath, quietly, readIfThere, statsOf } from '../files/files.ts';
import { parseObject } from '../text/json.ts';
import { hiddenEnvironments, sitesOf } from './python-folders.ts';

const DEEPEST_PACKAGE = 3;
const NOT_SEARCHED = /^\.|^(?:_*fixtures?_*|testdata|te?mp|target|dist|build|out|vendor|coverage)$/;

/**
 * The code in `folder`'s node_modules and virtual environments that was written after `since`, other than by an
 * install. `since` is in milliseconds since 1970, and the paths are from `folder`.
 */
export function changedInstalledFiles(folder: string, since: number): string[] {
  const search = (at: string, depth: number): string[] =>
    entriesIn(at).flatMap((entry) => {
      if (entry.isFile()) return [];
      const path = join(at, entry.name);
      if (entry.name === 'node_modules')
        return depth === 0 || existsSync(join(at, 'package.json')) ? changedModules(path, folder, since) : [];
      if (existsSync(join(path, 'pyvenv.cfg'))) return changedInEnvironment(path, since);
      const goesOn = entry.isDirectory() && depth < DEEPEST_PACKAGE && !NOT_SEARCHED.test(entry.name);
      return goesOn ? search(path, depth + 1) : [];
    });
  return [...search(folder, 0), ...hiddenEnvironments(folder).flatMap((path) => changedInEnvironment(path, since))]
    .map((path) => portablePath(folder, path))
    .sort();
}

/** Whether a package manager has installed anything at the top of `folder` after `since`. */
export function wasInstalledSince(folder: string, since: number): boolean {
  const sites = [join(folder, '.venv'), ...hiddenEnvironments(folder)].flatMap(sitesOf);
  const records = INSTALL_RECORDS.filter((name) => name.includes('/')).map((name) => join(folder, name));
  return [...records, ...sites.flatMap(listIfThere).filter((path) => path.endsWith('.dist-info'))].some(
    (path) => writtenAt(path) > since,
  );
}

/** Whether the file, or any in the folder, was written after `since`. */
export function isWrittenSince(path: string, since: number): boolean {
  return isFolder(path) ? writtenSince(path, since, () => true).length > 0 : writtenAt(path) > since;
}

/**
 * When a file was last written, or 0. Nobody can set a ctime, but it also moves when another project links the same
 * file from a shared store, and when an install makes a program executable again.
 */
function writtenAt(path: string): number {
  const stats = statsOf(path);
  if (!stats) return 0;
  if (stats.nlink === 1 && (stats.mode & 0o111) === 0) return stats.ctimeMs;
  return Math.min(stats.ctimeMs, Math.max(stats.mtimeMs, stats.birthtimeMs));
}

/** The files under `folder`, by the names that `counts` takes, that were written after `since`. Links are not followed. */
function writtenSince(folder: string, since: number, counts: (entry: Dirent) => boolean): string[] {
  const written: string[] = [];
  const folders = [folder];
  for (const at of folders) {
    for (const entry of entriesIn(at)) {
      if (!counts(entry)) continue;
      // This runs for every installed file after every turn, and `join` would take a good part of that time.
      const path = at + sep + entry.name;
      if (entry.isDirectory()) folders.push(path);
      else if (writtenAt(path) > since) written.push(path);
    }
  }
  return written;
}

// Node

/** A package manager writes one of these as it ends. */
const INSTALL_RECORDS = [
  ...['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'].map(
    (name) => `node_modules/${name}`,
  ),
  ...['package-lock.json', 'pnpm-lock.yaml', 'yarn.lock'],
];
/** These two write nothing when their lockfile is up to date. */
const LEAVE_NO_RECORD = ['bun.lock', 'bun.lockb', 'deno.lock'];
/** Any other folder whose name begins with a dot is a cache, or generated. */
const HOLDS_PACKAGES = /^\.(?:bin|pnpm|store|bun|deno)$/;
const SCRIPT = /\.[cm]?[jt]s$|^package\.json$/;
const PROGRAM = /^[^.]+$|\.(?:cmd|ps1|sh)$/;
const PACKAGE = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/.@][^\\/]*)(?=[\\/])/;
/** Written into its own folder by a command that projects run as they work. */
const GENERATED = /^@prisma\/client$/;
/** No package takes longer to unpack. */
const UNPACKING_MS = 60_000;

/** An install writes a package whole, with its package.json, and then its record. A patch does neither. */
function changedModules(modules: string, top: string, since: number): string[] {
  const files = writtenSince(modules, since, (entry) =>
    entry.isDirectory()
      ? !entry.name.startsWith('.') || HOLDS_PACKAGES.test(entry.name)
      : entry.isSymbolicLink() || SCRIPT.test(entry.name) || PROGRAM.test(entry.name),
  );
  if (files.length === 0) return [];
  const projects = [...new Set([dirname(modules), top])];
  const inProjects = (names: string[]) => projects.flatMap((project) => names.map((name) => join(project, name)));
  const endedAt = inProjects(LEAVE_NO_RECORD).some(existsSync)
    ? Number.POSITIVE_INFINITY
    : Math.max(...inProjects(INSTALL_RECORDS).map(writtenAt));
  // patch-package applies the project's own patches once the install has ended.
  const patches = inProjects(['patches'])
    .flatMap(listIfThere)
    .filter((patch) => writtenAt(patch) <= since)
    .map(readIfThere);

  return files.filter((file) => {
    const at = writtenAt(file);
    const [folder, spelled = ''] = PACKAGE.exec(file) ?? [];
    if (folder === undefined || basename(dirname(file)) === '.bin') return at > endedAt;
    const name = spelled.replace('\\', '/');
    if (GENERATED.test(name)) return false;
    const manifest = join(folder, 'package.json');
    const unpackedAt = writtenAt(manifest);
    const isNew = unpackedAt > since && unpackedAt <= endedAt;
    if (isNew && at <= Math.min(endedAt, unpackedAt + UNPACKING_MS)) return false;
    if (buildsItself(manifest) && (isNew ? at <= endedAt : !SCRIPT.test(basename(file)))) return false;
    return !(isNew && patches.some((patch) => patch.includes(`node_modules/${name}/${portablePath(folder, file)}`)));
  });
}

function buildsItself(manifest: string): boolean {
  const { scripts } = parseObject<{ scripts: Record<string, unknown> }>(readIfThere(manifest)) ?? {};
  return ['preinstall', 'install', 'postinstall'].some((name) => scripts?.[name]);
}

// Python

const PYTHON_CODE = /\.(?:pyi?|pth)$/;
/** What makes an environment, and setuptools' oldest way to install, write these and record them nowhere. */
const UNRECORDED = /^(?:_virtualenv\.(?:py|pth)|easy-install\.pth|activate_this\.py)$/;

/** An install records the hash of each file that it writes. */
function changedInEnvironment(environment: string, since: number): string[] {
  const sites = sitesOf(environment);
  const code = sites.flatMap((site) =>
    writtenSince(site, since, (entry) =>
      entry.isDirectory() ? entry.name !== '__pycache__' : PYTHON_CODE.test(entry.name),
    ),
  );
  const programs = writtenSince(join(environment, 'bin'), since, (entry) => entry.isFile());
  if (code.length + programs.length === 0) return [];

  const recorded = recordedHashes(sites);
  const differs = (file: string) => {
    const entries = recorded.get(file) ?? [];
    const bytes = quietly(() => readFileSync(file)) ?? '';
    const actual = createHash('sha256').update(bytes).digest('base64url');
    // A distributor may have patched a wheel and left its hashes, but an install writes its record last.
    return !entries.some(({ hash = actual, at }) => hash === actual || writtenAt(file) < at);
  };
  return [
    ...code.filter((file) => !UNRECORDED.test(basename(file))),
    ...programs.filter((file) => recorded.has(file)),
  ].filter(differs);
}

/** By path, since two packages may claim one file. `at` is when the record was written. */
function recordedHashes(sites: readonly string[]) {
  const hashes = new Map<string, { hash?: string; at: number }[]>();
  const add = (path: string, hash?: string, at = 0) => hashes.set(path, [...(hashes.get(path) ?? []), { hash, at }]);
  for (const info of sites.flatMap(listIfThere)) {
    if (info.endsWith('.egg-info'))
      for (const path of readIfThere(join(info, 'installed-files.txt')).split(/\r?\n/)) add(join(info, path));
    if (!info.endsWith('.dist-info')) continue;
    const rows = readIfThere(join(info, 'RECORD')).matchAll(/^"?(.+?)"?,(?:sha256=([\w-]+)=*|[^,\n]*),\d*\r?$/gm);
    const at = writtenAt(join(info, 'RECORD'));
    for (const [, path = '', hash] of rows) add(join(dirname(info), path), hash, at);
  }
  return hashes;
}
