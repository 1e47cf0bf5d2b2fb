import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, resolve, sep } from 'node:path';
import enhanced from 'enhanced-resolve';
import { createPathsMatcher } from 'get-tsconfig';
import memoize from 'memoize';
import { isFile, portablePath, quietly, realPath } from '../../files/files.ts';
import { foldersUp } from '../../journal/project.ts';
import { readManifest } from '../../packages/manifest.ts';
import { parseObject } from '../../text/json.ts';
import { readTsconfig } from './tsconfig.ts';

/** A file of the project or of its workspace; or someone else's package, with its entry if that was found. */
export type Resolved = { isPackage: false; file: string } | { isPackage: true; file?: string };

/** Unlike the library's own, it caches nothing of a worktree, and takes a package.json that is broken or has a BOM. */
const fileSystem = { ...fs, readJsonSync: (file: unknown) => parseObject(fs.readFileSync(String(file), 'utf8')) ?? {} };

const CONDITIONS = ['source', 'import', 'require', 'node'];

/** The second is for a workspace package whose `types` point to a build that has not been made. */
const resolvers = [['types', ...CONDITIONS], CONDITIONS].map((conditionNames) =>
  enhanced.create.sync({
    fileSystem,
    conditionNames,
    mainFields: ['types', 'main'],
    extensions: ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.d.ts', '.json'],
    extensionAlias: {
      '.js': ['.ts', '.tsx', '.js', '.jsx', '.d.ts'],
      '.jsx': ['.ts', '.tsx', '.jsx'],
      '.mjs': ['.mts', '.mjs', '.d.mts'],
      '.cjs': ['.cts', '.cjs', '.d.cts'],
    },
    extensionAliasForExports: true,
  }),
);

/** Finds the file behind a specifier as TypeScript and bundlers do. It caches tsconfig files, so it serves one tree. */
export function createResolver(): (specifier: string, importer: string) => Resolved | undefined {
  const aliasesIn = memoize(aliasesOf);
  return (specifier, importer) => {
    const [name, folder] = [specifier.replace(/\?.*/, ''), dirname(importer)];
    if (name.startsWith('node:')) return { isPackage: true };
    if (name.startsWith('.')) return find(name, folder);
    const config = foldersUp(folder)
      .flatMap((each) => [join(each, 'tsconfig.json'), join(each, 'jsconfig.json')])
      .find(isFile);
    for (const path of config ? aliasesIn(config).flatMap((targetsOf) => targetsOf(name)) : []) {
      const found = find(`./${portablePath(folder, path)}`, folder);
      if (found) return found;
    }
    if (isBuiltin(name)) return { isPackage: true };
    return find(name, folder) ?? (isDependency(name, folder) ? { isPackage: true } : undefined);
  };
}

/** The `paths` of a tsconfig.json or jsconfig.json, and of those that it refers to: Vite's template keeps them there. */
function aliasesOf(file: string): ((name: string) => string[])[] {
  const referred = [readTsconfig(file).references]
    .flat()
    .flatMap((reference) => (typeof reference?.path === 'string' ? resolve(dirname(file), reference.path) : []))
    .map((path) => (isFile(path) ? path : join(path, 'tsconfig.json')));
  // The library throws on `paths` that TypeScript refuses too.
  return [file, ...referred].flatMap(
    (path) => quietly(() => createPathsMatcher({ path, config: readTsconfig(path) })) ?? [],
  );
}

function find(request: string, folder: string): Resolved | undefined {
  for (const resolver of resolvers) {
    // The library throws where it finds nothing, and escapes a `#` in a path with a NUL.
    const file = (quietly(() => resolver(folder, request)) || '').replaceAll('\0', '');
    if (file) return { isPackage: isInstalled(file), file: realPath(file) };
  }
  return undefined;
}

/** Whether `specifier` is in someone else's package: one that is installed, or only listed in a package.json. */
function isDependency(specifier: string, folder: string): boolean {
  const name = /^(?:@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? '';
  const folders = foldersUp(folder);
  const manifest = folders.map((each) => join(each, 'node_modules', name, 'package.json')).find(isFile);
  if (manifest) return isInstalled(manifest);
  return folders
    .map(readManifest)
    .some((each) => Object.hasOwn({ ...each.dependencies, ...each.devDependencies, ...each.peerDependencies }, name));
}

/** False for a workspace package, which node_modules only links to. */
const isInstalled = (file: string) => realPath(file).includes(`${sep}node_modules${sep}`);
