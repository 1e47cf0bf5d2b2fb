import { existsSync, readdirSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { findTestRunner } from '../conditions/components/test-runner.ts';
import { readTsconfig } from '../conditions/modules/tsconfig.ts';
import { Refusal } from '../errors.ts';
import { isFile, listIfThere, readIfThere } from '../files/files.ts';
import { foldersUp } from '../journal/project.ts';
import { readManifest } from '../packages/manifest.ts';
import { tally } from '../reasoning/bm25.ts';
import { some } from '../text/text.ts';
import type { Conventions } from './component-files.ts';

const NOT_SOURCE = /^(?:\.|(?:node_modules|dist|build|out|coverage|public|vendor|e2e|cypress|playwright)$)/;
const TEST = /\.(test|spec)\.[jt]sx?$/;
const TEST_FOLDER = /^((?:src\/)?(?:tests?|spec|__tests__))\//;
const USUAL_FOLDERS = ['src/components', 'components', 'app/components', 'src/app/components'];
/** How many components are read to learn the project's style. */
const MOST_READ = 20;

/** Whether the project, or the workspace around it, declares a package. */
export function uses(root: string, name: string): boolean {
  return foldersUp(root).some((folder) => {
    const { dependencies, devDependencies, peerDependencies } = readManifest(folder);
    return name in { ...dependencies, ...devDependencies, ...peerDependencies };
  });
}

/** The JavaScript and TypeScript files of a project, by their path from its root. */
export function sourcesIn(root: string, folder = ''): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (!entry.isDirectory()) return /\.[jt]sx?$/.test(path) ? [path] : [];
    // A folder with a manifest is another package, with habits of its own.
    return NOT_SOURCE.test(entry.name) || existsSync(join(root, path, 'package.json')) ? [] : sourcesIn(root, path);
  });
}

/** Where its files differ, the project's commonest way is taken. It reads files, and starts nothing. */
export function conventionsOf(root: string, sources: readonly string[]): Conventions {
  const has = (name: string) => uses(root, name);
  if (!has('react')) {
    const below = reactPackagesIn(root);
    throw new Refusal(
      `${root} has no package.json that depends on React.`,
      below.length > 0
        ? `Run this in the package that the component is for: ${some(below, 10)}.`
        : 'Run this inside a React project, or make one with `tillgreen new project DIR NAME`.',
    );
  }
  const runner = findTestRunner(root)?.name;
  if (!runner) {
    throw new Refusal(
      'This project has neither Vitest nor Jest, so nothing could run a test. Nothing was written.',
      'Add one, as with `npm install --save-dev vitest`, and try again.',
    );
  }
  const folder = componentFolder(root, sources);
  const components = sources.filter((file) => file.startsWith(`${folder}/`) && isComponent(root, file));
  const samples = components.length > 0 ? components : sources.filter((file) => isComponent(root, file));
  const shapes = components.map((file) => shapeOf(posix.relative(folder, file)));

  const tsconfig = ['tsconfig.app.json', 'tsconfig.json'].map((name) => join(root, name)).find(isFile);
  const options = tsconfig ? readTsconfig(tsconfig).compilerOptions : undefined;
  const extension = commonest(samples.map(extensionOf)) ?? (tsconfig ? 'tsx' : 'jsx');
  const texts = samples.slice(0, MOST_READ).map((file) => readIfThere(join(root, file)));
  const jsx = options?.jsx;
  const isTyped = extension === 'tsx';

  return {
    folder,
    layout: commonest(shapes.map(({ layout }) => layout)) ?? 'file',
    kebabCase: commonest(shapes.map(({ name }) => /^[a-z]/.test(name))) ?? false,
    extension,
    // With TypeScript's newer transforms, that import is an unused variable.
    importsReact:
      isTyped && jsx?.startsWith('react')
        ? jsx === 'react'
        : texts.length > 0 && texts.every((text) => /^import (?:\* as )?React\b/m.test(text)),
    importEnding:
      isTyped && /^node(?:1[1-9]|2\d|next)$/i.test(options?.moduleResolution ?? options?.module ?? '') ? '.js' : '',
    tests: testHabits(sources, folder),
    runner,
    globalsFrom: runner === 'vitest' ? runner : isTyped && !has('@types/jest') ? '@jest/globals' : undefined,
    dom: domOf(runner, has),
    testingLibrary: has('@testing-library/react'),
  };
}

/** The folders below `root` that hold a React package, such as `frontend` and `apps/web`. */
function reactPackagesIn(root: string, folder = '', depth = 2): string[] {
  if (existsSync(join(root, folder, 'package.json')) && uses(join(root, folder), 'react')) return [folder];
  const inside = depth > 0 ? listIfThere(join(root, folder)).map((path) => basename(path)) : [];
  return inside.flatMap((name) =>
    NOT_SOURCE.test(name) ? [] : reactPackagesIn(root, posix.join(folder, name), depth - 1),
  );
}

function domOf(runner: Conventions['runner'], has: (name: string) => boolean): string | undefined {
  if (runner === 'vitest') return ['jsdom', 'happy-dom'].find(has);
  if (has('jest-environment-jsdom') || has('react-scripts')) return 'jsdom';
  return ['@happy-dom/jest-environment'].find(has);
}

function componentFolder(root: string, sources: readonly string[]): string {
  const inUse = sources.flatMap((file) => (TEST.test(file) ? [] : (/^(?:.*?\/)??components(?=\/)/i.exec(file) ?? [])));
  const usual = inUse.find((folder) => USUAL_FOLDERS.includes(folder.toLowerCase()));
  return (
    usual ??
    USUAL_FOLDERS.find((folder) => existsSync(join(root, folder))) ??
    commonest(inUse) ??
    (existsSync(join(root, 'src')) || sources.every((file) => !/x$/.test(file)) ? 'src/components' : 'components')
  );
}

function isComponent(root: string, file: string): boolean {
  if (TEST.test(file) || /\.stories\.|\/__\w+__\//.test(file)) return false;
  return /x$/.test(file) || (file.endsWith('.js') && /<\/\w|\/>/.test(readIfThere(join(root, file))));
}

function extensionOf(file: string): Conventions['extension'] {
  return file.endsWith('.tsx') ? 'tsx' : file.endsWith('.jsx') ? 'jsx' : 'js';
}

/** How a component's file, given from the components' folder, is named. */
export function shapeOf(file: string): { name: string; layout: Conventions['layout'] } {
  const { dir, name } = posix.parse(file);
  const parent = posix.basename(dir);
  if (name === 'index' && parent) return { name: parent, layout: 'index' };
  return { name, layout: name === parent ? 'folder' : 'file' };
}

function testHabits(sources: readonly string[], folder: string): Conventions['tests'] {
  const all = sources.filter((file) => TEST.test(file));
  // Tests of components are the best guide. Other tests may lie in folders where this runner does not look.
  const tests =
    [(file: string) => /(?:^|\/)components\//i.test(file), (file: string) => /x$/.test(file)]
      .map((fits) => all.filter(fits))
      .find((some) => some.length > 0) ?? all;
  const suffix = commonest(tests.map((file) => (TEST.exec(file)?.[1] === 'spec' ? 'spec' : 'test'))) ?? 'test';
  const place = commonest(
    tests.map((file) => {
      if (file.startsWith(`${folder}/`) || !TEST_FOLDER.test(file))
        return file.includes('/__tests__/') ? './__tests__' : './beside';
      return /^.*?\/components(?=\/)/i.exec(file)?.[0] ?? posix.dirname(file);
    }),
  );
  if (place === undefined || place === './beside') return { place: 'beside', suffix };
  return { place: place === './__tests__' ? '__tests__' : { folder: place }, suffix };
}

function commonest<const T>(values: readonly T[]): T | undefined {
  return [...tally(values)].sort(([, a], [, b]) => b - a)[0]?.[0];
}
