import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listIfThere } from '../../files/files.ts';
import { foldersUp } from '../../journal/project.ts';
import { readManifest } from '../../packages/manifest.ts';

export interface TestRunner {
  name: 'vitest' | 'jest';
  /** Where it is started. */
  folder: string;
  /** The package whose program it is. Create React App wraps Jest in its own. */
  package: 'vitest' | 'jest' | 'react-scripts';
  /** What the `test` script gives it that decides how a test runs, as opposed to which. */
  flags: string[];
  env: Record<string, string>;
}

type Package = TestRunner['package'];

const PACKAGES: Package[] = ['vitest', 'react-scripts', 'jest'];
const CONFIG = { vitest: /^vitest\.(?:config|workspace)\./, jest: /^jest\.config\./, 'react-scripts': /^$/ };
const FLAG_WITH_VALUE = /^(?:-c|--config|--env|--environment|--testEnvironment|--root|--rootDir|--dir|--mode)$/;
const SWITCH = /^--(?:dom|globals)$/;

/** The runner for tests in the existing folder `from`: that of the nearest package which names one. It need not be installed. */
export function findTestRunner(from: string): TestRunner | undefined {
  const folders = foldersUp(from);
  for (const [at, nearest] of folders.entries()) {
    const { dependencies, devDependencies } = readManifest(nearest);
    const declared = { ...dependencies, ...devDependencies };
    // A project that is moving from one to the other has both, and its script says which is in use.
    const found =
      PACKAGES.find((name) => scriptFor(name, nearest)) ??
      PACKAGES.find((name) => hasConfig(name, nearest)) ??
      PACKAGES.find((name) => name in declared);
    if (!found) continue;
    // A workspace may have its settings below the package that installs the runner, or above it.
    const isSetUp = (folder: string, level: number) =>
      scriptFor(found, folder) ||
      hasConfig(found, folder) ||
      (found === 'vitest' && level <= at && hasFile(folder, /^vite\.config\./));
    const folder = folders.find(isSetUp) ?? nearest;
    const name = found === 'vitest' ? 'vitest' : 'jest';
    return { name, folder, package: found, ...settingsIn(scriptFor(found, folder) ?? []) };
  }
  return undefined;
}

/** The runner's script, if it is installed. */
export function programOf(runner: TestRunner): string | undefined {
  for (const folder of foldersUp(runner.folder)) {
    const installed = join(folder, 'node_modules', runner.package);
    const { bin } = readManifest(installed);
    const file = typeof bin === 'string' ? bin : bin?.[runner.package];
    if (typeof file === 'string' && existsSync(join(installed, file))) return join(installed, file);
  }
  return undefined;
}

function hasFile(folder: string, name: RegExp): boolean {
  return listIfThere(folder).some((path) => name.test(basename(path)));
}

function hasConfig(name: Package, folder: string): boolean {
  return hasFile(folder, CONFIG[name]) || (name === 'jest' && readManifest(folder).jest !== undefined);
}

/** The words of the command in a package's test script that starts `name`. */
function scriptFor(name: Package, folder: string): string[] | undefined {
  const { scripts } = readManifest(folder);
  return [scripts?.test, scripts?.['test:unit']]
    .flatMap((script) => (typeof script === 'string' ? script.split(/&&|\|\||;/) : []))
    .map((command) => (command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/["']/g, '')))
    .find((words) => words.some((word) => basename(word).replace(/\.m?js$/, '') === name));
}

function settingsIn(words: readonly string[]): Pick<TestRunner, 'flags' | 'env'> {
  const flags: string[] = [];
  const env: Record<string, string> = {};
  for (const [at, word] of words.entries()) {
    const [, key = word, value] = /^([^=]+)=(.*)$/.exec(word) ?? [];
    if (FLAG_WITH_VALUE.test(key)) flags.push(key, value ?? words[at + 1] ?? '');
    else if (SWITCH.test(word)) flags.push(word);
    else if (word === '--experimental-vm-modules') env.NODE_OPTIONS = `${env.NODE_OPTIONS ?? ''} ${word}`.trim();
    else if (value !== undefined && /^[A-Z_][A-Z\d_]*$/.test(key)) env[key] = value.replace(/\$\{?NODE_OPTIONS\}?/, '');
  }
  return { flags, env };
}
