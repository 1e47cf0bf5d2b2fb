import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../errors.ts';
import { portablePath, readIfThere } from '../files/files.ts';
import { findGates } from '../goals/find-gates.ts';
import { DEFAULTS_FILE, defaultGoal } from '../install/defaults-file.ts';
import { foldersUp, Project } from '../journal/project.ts';
import { readManifest } from '../packages/manifest.ts';
import { inferSetup, scriptRunner } from '../packages/package-managers.ts';
import { shellWord } from '../text/shell-words.ts';
import { slug } from '../text/text.ts';
import { type Conventions, componentFiles, importPath } from './component-files.ts';
import { conventionsOf, shapeOf, sourcesIn, uses } from './conventions.ts';
import { gatesWithStubs, TEST_BUILT } from './gates.ts';
import { componentName, kebab } from './names.ts';
import { fill, inScript, inYaml } from './templates.ts';
import { alreadyThere, isThere, writeNew } from './write-new.ts';

const MOST_JOBS = 4;

/**
 * Writes a stub and a failing test for each name into the package at `home`, and one goal that has a task for each.
 * The goal, and every path in it and in the result, belongs to the project at `root`, which may hold many packages.
 */
export function newComponents(root: string, given: readonly string[], home = root) {
  const names = given.map(componentName);
  const twice = names.find((name, at) => names.findIndex((other) => other.toLowerCase() === name.toLowerCase()) < at);
  if (twice) throw new Refusal(`${twice} is named twice. Nothing was written.`, 'Name each component once.');
  const sources = sourcesIn(home);
  const conventions = conventionsOf(home, sources);
  refuseNamesakes(names, sources, conventions);

  const way = portablePath(root, home);
  const fromRoot = (path: string) => posix.join(way, path);
  const files = new Map<string, string>();
  const start = devServer(home);
  const tasks = names.map((name) => {
    const { file, test, texts } = componentFiles(name, conventions);
    for (const [path, text] of texts) files.set(fromRoot(path), text);
    const values = { id: inYaml(kebab(name)), name, file: inYaml(fromRoot(file)), test: inYaml(fromRoot(test)) };
    const task = (page: string) => fill('component/task.yaml', { ...values, page }).trimEnd();
    if (!start) return task('');
    // Under a folder of tests it is protected, so an agent cannot write the wanted text into the page.
    const page = `${isThere(join(home, 'tests')) ? 'tests' : 'test'}/previews/${kebab(name)}.html`;
    files.set(fromRoot(page), fill('component/preview.html', { name, from: inScript(importPath(page, file)) }));
    const command = home === root ? start : inYaml(runIn(root, home, start));
    return task(`- page_shows: { start: ${command}, path: ${inYaml(`/${page}`)}, text: Nothing is due }`);
  });

  const defaults = existsSync(join(root, DEFAULTS_FILE)) ? defaultGoal(root) : undefined;
  const usual = defaults?.gates ?? findGates(root);
  const gates = gatesFor(usual, root, home, conventions);
  // The project's own gates that the new tests make red.
  const redGates = usual.filter((gate) => !gates.includes(gate));
  if (gates.some((gate) => gate.includes(TEST_BUILT)) && !isThere(join(home, TEST_BUILT)))
    files.set(fromRoot(TEST_BUILT), fill('test-built.mjs'));

  const settings = names.length > 1 ? [`jobs: ${Math.min(names.length, MOST_JOBS)}`] : [];
  settings.push(...list('setup', defaults?.setup ? [] : setupFor(root, home)));
  if (redGates.length > 0) settings.push('', "# The project's checks, less the tests of components that are stubs.");
  if (!isDeepStrictEqual(gates, defaults?.gates)) settings.push(...list('gates', gates));
  const goal = freeGoalFile(root, slug(names.map(kebab).join('-'), 48));
  const title = inYaml(`Build ${new Intl.ListFormat('en-GB').format(names)}`);
  files.set(goal, fill('component/goal.yaml', { title, settings: settings.join('\n'), tasks: tasks.join('\n\n') }));

  writeNew(root, files);
  return { goal, files: [...files.keys()], redGates: defaults ? redGates : [] };
}

function gatesFor(usual: readonly string[], root: string, home: string, { runner }: Conventions): string[] {
  const mended = (gates: readonly string[], folder: string) =>
    gatesWithStubs(gates, readManifest(folder).scripts ?? {}, runner);
  if (home === root) return mended(usual, root);
  // A command for the tests of every package cannot be told to leave some out, so this package's own takes its place.
  const others = mended(usual, root).filter((gate) => !/\btest\b(?!:types)/.test(gate));
  const tests = mended(findGates(home), home).filter((gate) => gate.includes(TEST_BUILT));
  return [...new Set([...others, ...tests.map((gate) => runIn(root, home, gate))])];
}

/** A run infers the root's set-up alone, which is not enough for a package that has a lockfile of its own. */
function setupFor(root: string, home: string): string[] {
  const own = inferSetup(home, root).filter(({ cwd }) => cwd !== root);
  if (own.length === 0) return [];
  return [...inferSetup(root, root), ...own].map(({ command, cwd }) => runIn(root, cwd, command));
}

/** A goal's commands start in `root`, so one for another folder needs a `cd`. */
function runIn(root: string, folder: string, command: string): string {
  return folder === root ? command : `cd ${shellWord(portablePath(root, folder))} && ${command}`;
}

function list(key: string, values: readonly string[]): string[] {
  return values.length > 0 ? [`${key}:`, ...values.map((value) => `  - ${inYaml(value)}`)] : [];
}

/** `Button.jsx` or `button/index.tsx` would make an import of a new `Button.tsx` ambiguous, or clash on some disks. */
function refuseNamesakes(names: readonly string[], sources: readonly string[], { folder }: Conventions): void {
  const bare = (name: string) => name.replace(/[-_]/g, '').toLowerCase();
  const taken = sources.filter((file) => {
    if (!file.startsWith(`${folder}/`)) return false;
    const path = posix.relative(folder, file);
    const { name, layout } = shapeOf(path);
    return path.split('/').length === (layout === 'file' ? 1 : 2) && names.map(bare).includes(bare(name));
  });
  if (taken.length > 0) throw alreadyThere(taken);
}

/** A goal's id comes from its file's name, so the name must be free both as a file and as the id of an earlier run. */
function freeGoalFile(root: string, name: string): string {
  const project = new Project(root);
  for (let n = 1; ; n++) {
    const id = n === 1 ? name : `${name}-${n}`;
    if (!isThere(join(root, 'goals', `${id}.yaml`)) && !project.hasGoal(id)) return `goals/${id}.yaml`;
  }
}

/** The command that starts the app, if plain Vite would serve a preview page and Playwright is there. */
function devServer(root: string): string | undefined {
  const config = ['ts', 'js', 'mts', 'mjs'].map((ending) => readIfThere(join(root, `vite.config.${ending}`))).join('');
  const isPlainVite =
    /^vite(?: dev| serve)?$/.test(String(readManifest(root).scripts?.dev)) &&
    existsSync(join(root, 'index.html')) &&
    !/\b(?:root|base|https)\s*:/.test(config);
  if (!isPlainVite || !uses(root, 'playwright-core')) return undefined;
  const manager = scriptRunner(foldersUp(root));
  return `${manager} run dev ${manager === 'npm' ? '-- ' : ''}--port $PORT`;
}
