import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { foldersUpTo, quietly, readIfThere } from '../files/files.ts';
import { asObject, isMapping, parseObject, printJson } from '../text/json.ts';

type Entries = Record<string, unknown>;

interface Manifest {
  name?: unknown;
  vendored?: unknown;
  packageManager?: unknown;
  bin?: string | Entries;
  peerDependencies?: Entries;
  jest?: unknown;
  scripts?: Entries;
  dependencies?: Entries;
  devDependencies?: Record<string, string>;
}

/** A folder's package.json. One that is missing or broken says nothing. */
export function readManifest(folder: string): Manifest {
  return parseObject<Manifest>(readIfThere(join(folder, 'package.json'))) ?? {};
}

let ownRoot: string | undefined;

/** The folder of tillgreen's own package.json, whether this code runs from the bundle or from the source. */
export function packageRoot(): string {
  const here = import.meta.dirname;
  ownRoot ??= foldersUpTo(here).find((folder) => existsSync(join(folder, 'package.json'))) ?? here;
  return ownRoot;
}

export function ownManifest(): Manifest & { version: string; files: string[]; bin: Record<string, string> } {
  return JSON.parse(readFileSync(join(packageRoot(), 'package.json'), 'utf8'));
}

/** The main file of an optional peer, installed beside tillgreen or in the project at `root`. Loads nothing. */
export function findPeer(name: string, root: string): string | undefined {
  const from = (folder: string) => quietly(() => createRequire(join(folder, 'package.json')).resolve(name));
  return from(packageRoot()) ?? from(root);
}

const CLASH = Symbol('clash');

/**
 * A three-way merge of a package.json by its keys. Two tasks that each add a dependency touch neighbouring lines, which
 * git calls a conflict. Undefined when they really disagree.
 */
export function mergeManifest(base: string, ours: string, theirs: string): string | undefined {
  const [old, landed, own] = [base, ours, theirs].map((text) => parseObject(text));
  const merged = old && landed && own ? merge(old, landed, own, '') : CLASH;
  return isMapping(merged) ? printJson(merged, ours) : undefined;
}

function merge(base: unknown, ours: unknown, theirs: unknown, name: string): unknown {
  const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
  if (same(base, theirs) || same(ours, theirs)) return ours;
  if (same(base, ours)) return theirs;
  const [old, landed, own] = [base === undefined ? {} : asObject(base), asObject(ours), asObject(theirs)];
  // In `exports` and `imports` the order of keys has a meaning.
  if (!old || !landed || !own || name === 'exports' || name === 'imports') return CLASH;
  const keys = [...new Set([...Object.keys(landed), ...Object.keys(own)])];
  if (/dependencies$/i.test(name)) keys.sort((a, b) => a.localeCompare(b, 'en'));
  const entries = keys.map((key) => [key, merge(old[key], landed[key], own[key], key)] as const);
  return entries.some(([, value]) => value === CLASH) ? CLASH : Object.fromEntries(entries);
}

/** The scripts in the text of a package.json, by name. */
export function scriptsByName(text: string): Record<string, unknown> {
  return asObject(parseObject(text)?.scripts) ?? {};
}

/** The globs of a workspace's packages. */
export function workspacesOf({ workspaces }: Entries): string[] {
  const globs = asObject(workspaces)?.packages ?? workspaces;
  return Array.isArray(globs) ? globs.map(String) : [];
}
