import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { readIfThere } from '../files/files.ts';
import { parseObject } from '../text/json.ts';

type Entries = Record<string, unknown>;

interface Manifest {
  name?: unknown;
  vendored?: unknown;
  packageManager?: unknown;
  bin?: string | Entries;
  main?: unknown;
  types?: unknown;
  exports?: unknown;
  imports?: Entries;
  peerDependencies?: Entries;
  jest?: unknown;
  scripts?: Entries;
  dependencies?: Entries;
  devDependencies?: Entries;
}

/** A folder's package.json. One that is missing or broken says nothing. */
export function readManifest(folder: string): Manifest {
  return parseObject<Manifest>(readIfThere(join(folder, 'package.json'))) ?? {};
}

/** The folder of tillgreen's own package.json, whether this code runs from the bundle or from the source. */
export function packageRoot(): string {
  let folder = import.meta.dirname;
  while (!existsSync(join(folder, 'package.json')) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}

export function ownManifest(): {
  version: string;
  bin: Record<string, string>;
  devDependencies?: Record<string, string>;
} {
  return JSON.parse(readFileSync(join(packageRoot(), 'package.json'), 'utf8'));
}

/** The main file of an optional peer, installed beside tillgreen or in the project at `root`. Loads nothing. */
export function findPeer(name: string, root: string): string | undefined {
  for (const folder of [packageRoot(), root]) {
    try {
      return createRequire(join(folder, 'package.json')).resolve(name);
    } catch {
      // Not there.
    }
  }
  return undefined;
}
