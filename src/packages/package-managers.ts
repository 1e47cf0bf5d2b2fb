import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { foldersUpTo, readIfThere } from '../files/files.ts';
import { readManifest } from './manifest.ts';

interface PackageManager {
  name: string;
  lockfile: string;
  /** Of several with a lockfile for one manifest, the one that it declares is used, or else the first. */
  manifest: string;
  /** Installs exactly what the lockfile says. */
  install: string;
  /** Brings the lockfile in line with the manifest. */
  lock: string;
  /** Tells versions apart that share a lockfile's name. */
  recognises?: RegExp;
  isOptional?: true;
}

const npm = {
  name: 'npm',
  manifest: 'package.json',
  install: 'npm ci --no-audit --no-fund',
  lock: 'npm install --package-lock-only --ignore-scripts --no-audit --no-fund',
};
const bun = {
  name: 'bun',
  manifest: 'package.json',
  install: 'bun install --frozen-lockfile',
  lock: 'bun install --ignore-scripts',
};

const managers: readonly PackageManager[] = [
  {
    name: 'pnpm',
    lockfile: 'pnpm-lock.yaml',
    manifest: 'package.json',
    install: 'pnpm install --frozen-lockfile',
    lock: 'pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts',
  },
  {
    name: 'yarn',
    lockfile: 'yarn.lock',
    manifest: 'package.json',
    recognises: /^__metadata:/m,
    install: 'yarn install --immutable',
    lock: 'yarn install --no-immutable --mode=update-lockfile',
  },
  {
    name: 'yarn',
    lockfile: 'yarn.lock',
    manifest: 'package.json',
    install: 'yarn install --frozen-lockfile',
    lock: 'yarn install --ignore-scripts',
  },
  { lockfile: 'bun.lock', ...bun },
  { lockfile: 'bun.lockb', ...bun },
  { lockfile: 'npm-shrinkwrap.json', ...npm },
  { lockfile: 'package-lock.json', ...npm },
  {
    name: 'uv',
    lockfile: 'uv.lock',
    manifest: 'pyproject.toml',
    install: 'uv sync --locked',
    lock: 'uv lock',
    // The lockfile records settings of whoever wrote it, and is out of date for everyone else.
    isOptional: true,
  },
  {
    name: 'poetry',
    lockfile: 'poetry.lock',
    manifest: 'pyproject.toml',
    // Poetry 2 fails on an application that is no package, unless that says so.
    install: 'poetry install --no-interaction || poetry install --no-interaction --no-root',
    // Poetry 1 needs the flag to keep the other versions, and Poetry 2 refuses it.
    lock: 'poetry lock --no-interaction --no-update || poetry lock --no-interaction',
    isOptional: true,
  },
  {
    name: 'pipenv',
    lockfile: 'Pipfile.lock',
    manifest: 'Pipfile',
    install: 'pipenv sync --dev',
    lock: 'pipenv lock',
    isOptional: true,
  },
];

const MANAGED = [...new Set(managers.map(({ manifest }) => manifest))];
const MANIFEST = /^(?:package\.json|pyproject\.toml|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?)$/;
const OTHER_SETUP_FILES =
  /^(?:\.npmrc|\.yarnrc(?:\.yml)?|pnpm-workspace\.yaml|(?:.*requirements|constraints).*\.txt|setup\.(?:py|cfg)|Pipfile|go\.sum|Cargo\.lock|Gemfile(?:\.lock)?|composer\.(?:json|lock))$/;

/** What a compiler makes a Python extension or a Node addon from. */
export const NATIVE_SOURCE =
  /\.(?:[ch](?:pp|xx)?|cc|hh|cuh?|mm?|pyx|pxd|pxi|rs|f|f90|zig|gypi?|cmake)(?:\.in|\.tp)?$|(?:^|\/)(?:CMakeLists\.txt|meson\.build)$/;

export interface Command {
  command: string;
  cwd: string;
  /** The user's own environment may serve where it cannot pass, as when they are offline. */
  isOptional?: boolean;
}

/** Whether the file makes its folder a package. */
export function isManifest(path: string): boolean {
  return MANIFEST.test(posix.basename(path));
}

/** Whether it is a lockfile that one of `managers` can regenerate. */
export function isLockfile(path: string): boolean {
  return managers.some(({ lockfile }) => lockfile === posix.basename(path));
}

/** Whether a change to this file calls for `setup` again. */
export function affectsSetup(path: string): boolean {
  const isRequirements = /(?:^|\/)requirements\/[^/]+\.txt$/.test(path);
  return isManifest(path) || isLockfile(path) || isRequirements || OTHER_SETUP_FILES.test(posix.basename(path));
}

/** What installs a project's dependencies. A package of a workspace has its lockfile further up, at most at `top`. */
export function inferSetup(project: string, top: string): Command[] {
  const found = new Map<string, Command>();
  const own = MANAGED.filter((manifest) => existsSync(join(project, manifest)));
  for (const cwd of foldersUpTo(project, top)) {
    const declared = declaredIn(cwd);
    for (const manager of [...managers.filter(({ name }) => name === declared), ...managers]) {
      const { manifest, install, isOptional } = manager;
      if (own.includes(manifest) && !found.has(manifest) && existsSync(join(cwd, manifest)) && isUsedIn(manager, cwd))
        found.set(manifest, { command: install, cwd, isOptional });
    }
  }
  return [...found.values()];
}

/** The program that runs a package's scripts. `folders` are its own and those above it, nearest first. */
export function scriptRunner(folders: readonly string[]): string {
  const lockedIn = (folder: string) =>
    managers.find((manager) => manager.manifest === 'package.json' && isUsedIn(manager, folder))?.name;
  return folders.map((folder) => declaredIn(folder) ?? lockedIn(folder)).find(Boolean) ?? 'npm';
}

function declaredIn(folder: string): string | undefined {
  return /^(npm|pnpm|yarn|bun)@/.exec(String(readManifest(folder).packageManager))?.[1];
}

/** What regenerates the lockfile at this absolute path. */
export function lockCommand(file: string): Command | undefined {
  const cwd = dirname(file);
  const manager = managers.find((candidate) => join(cwd, candidate.lockfile) === file && isUsedIn(candidate, cwd));
  return manager && { command: manager.lock, cwd };
}

function isUsedIn({ lockfile, recognises }: PackageManager, folder: string): boolean {
  const file = join(folder, lockfile);
  return existsSync(file) && (recognises?.test(readIfThere(file)) ?? true);
}
