import { dirname, join, resolve } from 'node:path';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import { isFile, readIfThere } from '../../files/files.ts';
import { foldersUp } from '../../journal/project.ts';

interface CompilerOptions {
  baseUrl?: unknown;
  paths?: Record<string, unknown>;
  jsx?: unknown;
  module?: unknown;
  moduleResolution?: unknown;
}

interface Config {
  extends?: unknown;
  references?: { path?: unknown }[];
  compilerOptions?: CompilerOptions;
}

/** One file's own options. Their paths begin at `folder`. */
interface Layer {
  folder: string;
  options: CompilerOptions;
}

const MOST_DEPTH = 8;

/** The options of what a tsconfig.json extends, and last its own: later ones win. */
export function layersOf(file: string, depth = 0): Layer[] {
  const folder = dirname(file);
  const { extends: names, compilerOptions } = readConfig(file);
  const bases = depth < MOST_DEPTH ? [names].flat().flatMap((name) => configAt(folder, name) ?? []) : [];
  return [...bases.flatMap((base) => layersOf(base, depth + 1)), { folder, options: compilerOptions ?? {} }];
}

/** The files that its `references` name. */
export function referencesOf(file: string): string[] {
  return [readConfig(file).references].flat().flatMap((entry) => configAt(dirname(file), entry?.path) ?? []);
}

const readConfig = (file: string): Config => parse(readIfThere(file).replace(/^\ufeff/, '')) ?? {};

function configAt(folder: string, name: unknown): string | undefined {
  if (typeof name !== 'string') return undefined;
  const places = [folder, ...foldersUp(folder).map((each) => join(each, 'node_modules'))].map((base) =>
    resolve(base, name),
  );
  return places.flatMap((path) => [path, `${path}.json`, join(path, 'tsconfig.json')]).find(isFile);
}
