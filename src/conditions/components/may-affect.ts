import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { listIfThere, realPath } from '../../files/files.ts';
import { SCRIPT } from '../../files/globs.ts';
import { foldersUp } from '../../journal/project.ts';
import { isLoadedUnasked } from '../../protection/patterns.ts';
import { filesLoadedBy } from '../modules/imports.ts';
import { findTests, mayMean } from './find-tests.ts';
import { findTestRunner, type TestRunner } from './test-runner.ts';

const SETTINGS = /^(?:[\w.-]+\.(?:config|workspace)|\.\w+rc)\.[cm]?[jt]s$/;
const RUNNER_SETTINGS = /^(?:vitest|vite|jest|babel)\.|^\.babelrc/;

/**
 * Whether a change to `paths` may sway the test of the component `name`, given the files in `folder` after it. Only a
 * script or a Markdown file that neither the test nor its runner's settings can load is known not to.
 */
export async function mayAffect(name: string, paths: readonly string[], folder: string): Promise<boolean> {
  const root = realPath(folder);
  const isPlain = (path: string) =>
    (SCRIPT.test(path) || path.endsWith('.md')) &&
    !SETTINGS.test(basename(path)) &&
    !isLoadedUnasked(path) &&
    !mayMean(name, path) &&
    // With a file gone, an import may mean another.
    existsSync(join(root, path));
  if (!paths.every(isPlain)) return true;

  const [test, other] = (await findTests(root, [name])).get(name) ?? [];
  const runner = test && !other && findTestRunner(dirname(join(root, test)));
  if (!runner || !isTransparent(runner)) return true;
  const settings = foldersUp(dirname(join(root, test)))
    .flatMap(listIfThere)
    .filter((file) => SETTINGS.test(basename(file)) && RUNNER_SETTINGS.test(basename(file)));
  const loaded = filesLoadedBy([realPath(join(root, test))], settings);
  if (!loaded) return true;
  // A new a.js beside a.ts may be what the runner takes for "./a".
  const stems = new Set([...loaded].map(stemOf));
  return paths.some((path) => stems.has(stemOf(realPath(resolve(root, path)))));
}

/** Whether all that it loads starts from the test and from settings that are scripts. Jest's may be JSON, or a preset's. */
function isTransparent({ name, flags, env }: TestRunner): boolean {
  const hasOwnSettings = flags.includes('-c') || flags.includes('--config') || env.NODE_OPTIONS !== undefined;
  return name === 'vitest' && !hasOwnSettings;
}

const stemOf = (file: string) => file.replace(/(?:[\\/]index)?(?:\.d)?\.[cm]?[jt]sx?$/, '');
