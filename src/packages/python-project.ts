// What a Python project's own files say of it.

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listIfThere, portablePath, readIfThere } from '../files/files.ts';
import { asObject, valueAt } from '../text/json.ts';
import { readToml } from './toml.ts';

/** What the tests need, by the names that projects give it. Files for documentation or deployment are left out. */
const REQUIREMENTS =
  /^(?:(?:(?:dev|tests?)[-_])?requirements|requirements[-_./](?:base|common|dev|development|tests?|testing))\.txt$/;
const NO_PACKAGE = /^(?:tests?|testing|docs?|examples?|scripts|tools|benchmarks?|migrations|build|setup|conftest)$/;

/** As an index spells it: in lower case, with hyphens. */
export function projectName(folder: string): string | undefined {
  const toml = readToml(join(folder, 'pyproject.toml'));
  const name =
    valueAt(toml, 'project', 'name') ??
    valueAt(toml, 'tool', 'poetry', 'name') ??
    /^name\s*[=:]\s*([\w.-]+)/m.exec(readIfThere(join(folder, 'setup.cfg')))?.[1] ??
    /\bsetup\([\s\S]*?\bname\s*=\s*["']([\w.-]+)["']/.exec(readIfThere(join(folder, 'setup.py')))?.[1];
  return typeof name === 'string' ? name.toLowerCase().replace(/[-_.]+/g, '-') : undefined;
}

/** The names by which its code is imported. */
export function packagesOf(folder: string): string[] {
  const own = `${projectName(folder)?.replaceAll('-', '_')}.py`;
  const names = [join(folder, 'src'), join(folder, 'lib'), folder]
    .flatMap(listIfThere)
    .filter((path) => basename(path) === own || existsSync(join(path, '__init__.py')))
    .map((path) => basename(path, '.py'));
  return [...new Set(names)].filter((name) => /^[A-Za-z]\w*$/.test(name) && !NO_PACKAGE.test(name));
}

/** From `folder`. */
export function requirementFiles(folder: string): string[] {
  return [folder, join(folder, 'requirements')]
    .flatMap(listIfThere)
    .map((path) => portablePath(folder, path))
    .filter((path) => REQUIREMENTS.test(path));
}

const strings = (list: unknown) => [list].flat().filter((entry) => typeof entry === 'string');
const ownDependencies = (folder: string) =>
  strings(valueAt(readToml(join(folder, 'pyproject.toml')), 'project', 'dependencies'));

/** The extras and the dependency groups of its pyproject.toml. */
export function dependencyGroups(folder: string): { kind: 'extra' | 'group'; name: string; entries: string[] }[] {
  const toml = readToml(join(folder, 'pyproject.toml'));
  const named = (kind: 'extra' | 'group', table: unknown) =>
    Object.entries(asObject(table) ?? {}).map(([name, list]) => ({ kind, name, entries: strings(list) }));
  return [
    ...named('group', toml['dependency-groups']),
    ...named('extra', valueAt(toml, 'project', 'optional-dependencies')),
  ];
}

/** All that its pyproject.toml asks for, with every extra and group. */
export function dependenciesOf(folder: string): string[] {
  return [...ownDependencies(folder), ...dependencyGroups(folder).flatMap(({ entries }) => entries)];
}

/** Its own dependencies, and those of its groups for tests or, if it has none, for development. */
export function neededByTests(folder: string): string[] {
  const groups = dependencyGroups(folder);
  const forTests = groups.filter(({ name }) => /^test(?:s|ing)?$/.test(name));
  const chosen = forTests.length > 0 ? forTests : groups.filter(({ name }) => /^dev(?:elopment)?$/.test(name));
  return [...ownDependencies(folder), ...chosen.flatMap(({ entries }) => entries)];
}
