// A command can be run with only some of its tests. That says something of those tests, and nothing of the command.

import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Failing } from '../engine/results.ts';
import { realPath } from '../files/files.ts';
import type { Env } from '../process/environment.ts';
import type { RanTest } from './list.ts';
import type { Launch, Wanted } from './source.ts';

/** A variable has room for only so many names. */
const MOST_NAMES = 500;

export function wantedByIds(ids: readonly string[]): Wanted[] {
  const places = new Map<string, string[]>();
  for (const id of ids) {
    const [place = '', ...titles] = id.split(' > ');
    const names = titles.slice(-1).map((title) => title.replace(/ \(\d+\)$/, ''));
    places.set(place, [...(places.get(place) ?? []), ...names]);
  }
  return [...places].map(([place, names]) => ({ place, names }));
}

export function isAmong({ id, name, file }: RanTest, { place, names }: Wanted): boolean {
  if (file !== undefined && (file === place || id.startsWith(`${place} > `))) return true;
  // Go and cargo do not say in which file a test is.
  return file === undefined && names.some((one) => one === name || one.endsWith(`::${name}`));
}

/** Whether a narrowed run has named what fails, or else has passed tests of each place that was asked for. */
export function answers(
  only: readonly Wanted[],
  hasPassed: boolean,
  { ran = [], failing }: { ran?: readonly RanTest[]; failing: readonly Failing[] },
): boolean {
  return hasPassed ? only.every((wanted) => ran.some((test) => isAmong(test, wanted))) : failing.length > 0;
}

/** Whether `failing` has that test, and with its message if it has one. Numbers and frames differ from run to run. */
export function failsAlike({ id, message }: Failing, failing: readonly Failing[] = []): boolean {
  const gist = (text = '') => text.replace(/^\s+at .*\n?|0x[\da-f]+|\d+/gm, '').trim();
  return failing.some((other) => other.id === id && (message === undefined || gist(other.message) === gist(message)));
}

/** For a runner that goes by names: the part of each that `pattern` matches. Undefined unless it matches them all. */
export function namesFor(only: readonly Wanted[], pattern: RegExp): string[] | undefined {
  const found = only.flatMap(({ names }) => (names.length > 0 ? names.map((name) => pattern.exec(name)?.[0]) : ['']));
  const names = [...new Set(found)].map((name) => name ?? '');
  return names.includes('') || names.length > MOST_NAMES ? undefined : names;
}

/** For the files of reporters/: leaves them the paths that `pattern` matches, under `name`. */
export function leaveFiles(
  name: string,
  pattern: RegExp,
  { cwd, folder }: Launch,
  only: readonly Wanted[],
): Env | undefined {
  const files = only.flatMap(({ place }) => (pattern.test(place) ? realPath(resolve(cwd, place)) : []));
  if (files.length === 0) return undefined;
  writeFileSync(join(folder, name), JSON.stringify(files));
  return {};
}
