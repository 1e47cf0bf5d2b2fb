import { isBuiltin } from 'node:module';
import { dirname, join, resolve, sep } from 'node:path';
import { isFile, realPath } from '../../files/files.ts';
import { foldersUp } from '../../journal/project.ts';
import { readManifest } from '../../packages/manifest.ts';
import { layersOf, referencesOf } from './tsconfig.ts';

/** A file of the project or of its workspace; or someone else's package, with its entry if that was found. */
export type Resolved = { isPackage: false; file: string } | { isPackage: true; file?: string };

/** From a tsconfig.json, with absolute targets. */
interface Aliases {
  paths?: Record<string, string[]>;
  baseUrl?: string;
}

const ENDINGS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.d.ts', '.json'];
const CONDITIONS = new Set(['source', 'types', 'import', 'require', 'node', 'default']);

/** Finds the file behind a specifier as TypeScript and bundlers do. It remembers what it has read, so it serves one tree. */
export class Resolver {
  readonly #aliases = new Map<string, Aliases[]>();

  resolve(specifier: string, importer: string): Resolved | undefined {
    const name = specifier.replace(/\?.*/, '');
    if (name.startsWith('node:')) return { isPackage: true };
    if (/^\.\.?(?:\/|$)/.test(name)) return resolved(fileAt(join(dirname(importer), name)));
    const folders = foldersUp(dirname(importer));
    for (const { paths = {}, baseUrl } of this.#aliasesFor(folders)) {
      const places = [...substitute(paths, name, (targets) => targets), ...(baseUrl ? [join(baseUrl, name)] : [])];
      const file = firstFile(places);
      if (file) return resolved(file);
    }
    if (isBuiltin(name)) return { isPackage: true };
    return name.startsWith('#') ? ownImport(name, folders) : inPackage(name, folders);
  }

  #aliasesFor(folders: readonly string[]): Aliases[] {
    const file = folders
      .flatMap((folder) => ['tsconfig.json', 'jsconfig.json'].map((name) => join(folder, name)))
      .find(isFile);
    if (!file) return [];
    let found = this.#aliases.get(file);
    if (!found) {
      // Vite's template keeps its options in the files that it refers to.
      found = [file, ...referencesOf(file)].map(aliasesIn);
      this.#aliases.set(file, found);
    }
    return found;
  }
}

function resolved(file: string | undefined): Resolved | undefined {
  if (file === undefined) return undefined;
  const real = realPath(file);
  return { isPackage: real.includes(`${sep}node_modules${sep}`), file: real };
}

const firstFile = (places: readonly string[]) => places.map(fileAt).find(Boolean);

/** `a.js` may be what `a.ts` compiles to. */
function fileAt(path: string): string | undefined {
  const [, stem, kind] = /^(.*)\.([cm]?)jsx?$/.exec(path) ?? [];
  const sources = stem === undefined ? [] : [`${stem}.${kind}ts`, `${stem}.tsx`];
  const declarations = stem === undefined ? [] : [`${stem}.jsx`, `${stem}.d.${kind}ts`];
  const ended = (base: string) => ENDINGS.map((ending) => base + ending);
  return [...sources, path, ...declarations, ...ended(path), ...ended(join(path, 'index'))].find(isFile);
}

/** The targets of the key that fits `name` best, each with its `*` filled in. */
function substitute<T>(map: Record<string, T>, name: string, targetsOf: (value: T) => string[]): string[] {
  const fits = Object.entries(map).flatMap(([key, value]) => {
    const [before = '', after] = key.split('*');
    if (after === undefined) return key === name ? [{ rank: Infinity, value, rest: '' }] : [];
    const isFit = name.length >= key.length - 1 && name.startsWith(before) && name.endsWith(after);
    return isFit ? [{ rank: before.length, value, rest: name.slice(before.length, name.length - after.length) }] : [];
  });
  const [best] = fits.sort((a, b) => b.rank - a.rank);
  return best ? targetsOf(best.value).map((target) => target.replaceAll('*', () => best.rest)) : [];
}

/** The paths in a value of a package's `exports` or `imports`. */
function targetsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(targetsIn);
  return Object.entries(value ?? {}).flatMap(([key, inner]) => (CONDITIONS.has(key) ? targetsIn(inner) : []));
}

function ownImport(name: string, folders: readonly string[]): Resolved | undefined {
  const folder = folders.find((each) => isFile(join(each, 'package.json')));
  if (!folder) return undefined;
  const targets = substitute(readManifest(folder).imports ?? {}, name, targetsIn);
  return resolved(firstFile(targets.map((target) => join(folder, target))));
}

function inPackage(specifier: string, folders: readonly string[]): Resolved | undefined {
  const [, name = '', rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
  const installed = folders
    .map((folder) => join(folder, 'node_modules', name))
    .find((folder) => isFile(join(folder, 'package.json')));
  if (!installed) {
    const declares = ({ dependencies, devDependencies, peerDependencies }: ReturnType<typeof readManifest>) =>
      Object.hasOwn({ ...dependencies, ...devDependencies, ...peerDependencies }, name);
    return folders.map(readManifest).some(declares) ? { isPackage: true } : undefined;
  }
  const { exports, types, main } = readManifest(installed);
  const hasPaths = typeof exports === 'object' && Object.keys(exports ?? {}).some((key) => key.startsWith('.'));
  const targets = exports
    ? substitute(hasPaths ? (exports as Record<string, unknown>) : { '.': exports }, `.${rest}`, targetsIn)
    : targetsIn(rest || [types, main, '.']);
  const entry = resolved(firstFile(targets.map((target) => join(installed, target))));
  return entry ?? (resolved(join(installed, 'package.json'))?.isPackage ? { isPackage: true } : undefined);
}

function aliasesIn(file: string): Aliases {
  const aliases: Aliases = {};
  for (const { folder, options } of layersOf(file)) {
    if (typeof options.baseUrl === 'string') aliases.baseUrl = resolve(folder, options.baseUrl);
    if (!options.paths) continue;
    const absolute = (targets: unknown) =>
      targetsIn(targets).map((target) => resolve(aliases.baseUrl ?? folder, target));
    aliases.paths = Object.fromEntries(Object.entries(options.paths).map(([key, targets]) => [key, absolute(targets)]));
  }
  return aliases;
}
