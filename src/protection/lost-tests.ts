import type { RanTest } from '../test-results/list.ts';
import { isData, isFixture, isTest } from './patterns.ts';

/** Tests that ran before a change and do not run after it, by what explains that. */
export interface Losses {
  /** The change is in their own source, or in the data that they are made from. */
  removed: { test: RanTest; paths: string[] }[];
  /** It is not. */
  unexplained: RanTest[];
  /** How many tests run now that did not before, and are none of the old ones under another id. */
  gained: number;
}

export interface Source {
  /** The changed files, from the project's root, each with its text before the change. */
  changed: readonly { path: string; before: string }[];
  /** Tests that are in another place or have another name now. */
  renamed: readonly { name: string; to?: { name: string } | undefined }[];
}

/** A test's name without its parameters or its subtest. */
const stemOf = (name: string) => /^\w+(?=[[(/])/.exec(name)?.[0] ?? name;

export function lossesBetween(before: readonly RanTest[], now: readonly RanTest[], source: Source): Losses {
  const [had, has] = [new Set(before.map(({ id }) => id)), new Set(now.map(({ id }) => id))];
  const gained = new Map<string, number>();
  for (const { id, name } of now) if (!had.has(id)) gained.set(name, (gained.get(name) ?? 0) + 1);
  const take = (name: string) => {
    const left = gained.get(name) ?? 0;
    if (left > 0) gained.set(name, left - 1);
    return left > 0;
  };
  const isMoved = ({ name }: RanTest) =>
    take(name) ||
    source.renamed.some(
      ({ name: old, to }) => to && (old === name || old === stemOf(name)) && take(to.name + name.slice(old.length)),
    );

  const losses: Losses = { removed: [], unexplained: [], gained: 0 };
  const data = source.changed.filter(({ path }) => isTest(path) && (isFixture(path) || isData(path)));
  for (const test of before.filter((one) => !has.has(one.id) && !isMoved(one))) {
    const own = source.changed.filter(({ path, before: text }) =>
      test.file === undefined ? text.includes(stemOf(test.name)) : path === test.file,
    );
    const paths = (own.length > 0 ? own : data).map(({ path }) => path);
    if (paths.length > 0) losses.removed.push({ test, paths });
    else losses.unexplained.push(test);
  }
  return { ...losses, gained: [...gained.values()].reduce((sum, left) => sum + left, 0) };
}
