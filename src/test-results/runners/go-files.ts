// Go compiles every file of tests in a package, and links every package's tests, whichever of them it then runs.

import { dirname } from 'node:path';
import { filesNear, readIfThere } from '../../files/files.ts';

const SEARCH = { deepest: 12, mostFolders: 5000, not: /^[._]|^(?:vendor|testdata|node_modules)$/ };
/** Anything at a file's top level but its package, its imports, comments and functions that act only when called. */
const ACTS_BY_ITSELF =
  /^(?!func (?!init\b|TestMain\b)[\p{L}_]|package |import |\/\/(?!go:debug)|[})]\s*$|\s).|^(?:import)?\s+_ "/mu;

/** The files of tests under `folder` that the tests with these `names` can do without. */
export function unneededFiles(folder: string, names: readonly string[]): string[] {
  const packages = new Map<string, Map<string, string>>();
  for (const file of filesNear([folder], SEARCH).filter((path) => path.endsWith('_test.go')))
    packages.set(dirname(file), (packages.get(dirname(file)) ?? new Map()).set(file, readIfThere(file)));
  return [...packages.values()].flatMap((texts) => unneededAmong(texts, names));
}

/** `texts` are those of one package's files of tests, by path. */
export function unneededAmong(texts: ReadonlyMap<string, string>, names: readonly string[]): string[] {
  const left = new Map([...texts].map(([file, text]) => [file, { text, functions: functionsIn(text) }]));
  const used = new Set(names);
  const isCalled = ({ functions }: { functions: string[] }) => functions.some((name) => used.has(name));
  if (![...left.values()].some(isCalled)) return [...left.keys()];
  for (let before = 0; before !== left.size; ) {
    before = left.size;
    for (const [file, one] of left) {
      if (!isCalled(one) && !ACTS_BY_ITSELF.test(one.text)) continue;
      for (const word of one.text.match(/[\p{L}\p{N}_]+/gu) ?? []) used.add(word);
      left.delete(file);
    }
  }
  return [...left.keys()];
}

const functionsIn = (text: string): string[] => text.match(/(?<=\bfunc\s+)[\p{L}\p{N}_]+/gu) ?? [];
