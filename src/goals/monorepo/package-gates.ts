// In a monorepo, a landing need only be checked in the packages that it changes, and in those that use them.

import type { Gate } from '../../engine/goal.ts';
import { isWithin } from '../../files/globs.ts';
import { findGates } from '../find-gates.ts';
import { cargo } from './cargo.ts';
import { go } from './go.ts';
import { javascript } from './javascript.ts';
import type { Monorepo, Split } from './monorepo.ts';

/** At the root, and read by no package's checks. */
const UNREAD = /^(?:docs?|LICEN[CS]E|\.(?:changeset|github|gitlab|vscode|idea|devcontainer|claude|cursor))$/;

/** The project's own gates, split by package where the parts do all that the whole did. `files` are from its root. */
export function findPackageGates(root: string, files: readonly string[]): Gate[] {
  const commands = findGates(root);
  let gates: Gate[] = commands.map((run) => ({ run }));
  for (const monorepo of [javascript, cargo, go].flatMap((read) => read(root, files, commands) ?? [])) {
    for (const split of monorepo.splits) {
      if (split.commands.size < (split.whole ? 2 : 1)) continue;
      const parts = gatesOf(monorepo, split, files);
      gates = split.whole ? gates.flatMap((gate) => (gate.run === split.whole ? parts : gate)) : [...gates, ...parts];
    }
  }
  return gates;
}

function gatesOf(monorepo: Monorepo, { whole, readsOthers, commands }: Split, files: readonly string[]): Gate[] {
  const folders = monorepo.packages.map(({ folder }) => folder).filter((folder) => folder !== '.');
  const { shared, unread } = outside(folders, files);
  const not = (paths: readonly string[]) => paths.map((path) => `!${path}`);
  const gates = [...commands].map(([folder, run]): Gate => {
    const used = reach(monorepo, folder);
    const own = used.filter((one) => one !== '.').map((one) => `${one}/**`);
    const rest = used.includes('.') ? ['**', ...not(folders.filter((one) => !used.includes(one)))] : ['*.*', ...shared];
    // A crate's documentation, and so its tests, may come from the README beside it.
    return { run, inputs: [...rest, ...not(used.includes('.') ? unread : ['*.md', ...unread]), ...own] };
  });
  if (!whole) return gates;

  // The root's gate would also take in a new package, or one that gets its first test.
  const others = readsOthers ? folders.filter((folder) => !commands.has(folder)).map((folder) => `${folder}/**`) : [];
  const known = folders.filter((folder) => commands.has(folder)).map((folder) => `${folder}/${monorepo.manifest}`);
  return [...gates, { run: whole, inputs: [`*/**/${monorepo.manifest}`, ...others, ...not(known)], dormant: true }];
}

/** A package, with all that it uses, also by way of others. */
function reach({ packages }: Monorepo, folder: string): string[] {
  const found = new Set([folder]);
  for (const one of found)
    for (const used of packages.find((other) => other.folder === one)?.uses ?? []) found.add(used);
  return [...found];
}

/** The largest files and folders that are in no package and hold none. `*.*` stands for those with a dot at the root. */
function outside(folders: readonly string[], files: readonly string[]): { shared: string[]; unread: string[] } {
  const found = new Set<string>();
  for (const file of files) {
    if (folders.some((folder) => isWithin(file, folder))) continue;
    const steps = file.split('/').map((_, at, names) => names.slice(0, at + 1).join('/'));
    found.add(steps.find((path) => !folders.some((folder) => isWithin(folder, path))) ?? file);
  }
  const isDotted = (path: string) => /^[^/]*\.[^/]*$/.test(path);
  return {
    shared: [...found].filter((path) => !isDotted(path) && !UNREAD.test(path) && !path.endsWith('.md')),
    unread: [...found].filter((path) => isDotted(path) && UNREAD.test(path)),
  };
}
