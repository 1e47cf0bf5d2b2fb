// Finds what became of each test that existed.
import { type Line, lacking, linesOf } from './lines.ts';
import type { Test } from './read.ts';

/** Shares of two tests' code that is alike, from 0 to 1. */
const MOSTLY = 0.7;
const HALF = 0.5;
const SOMEWHAT = 0.3;

export const linesIn = ({ head, statements, language }: Test): Line[] => [
  ...linesOf(head, language, 'case'),
  ...linesOf(statements, language),
];

const pairsByTest = new WeakMap<Test, Set<string>>();

/** Each two neighbouring words of its code. */
function wordPairs(test: Test): Set<string> {
  let pairs = pairsByTest.get(test);
  if (!pairs) {
    const words = test.shape.match(/[\p{L}\p{N}_]+/gu) ?? [];
    pairs = new Set(words.map((word, index) => `${words[index - 1]} ${word}`));
    pairsByTest.set(test, pairs);
  }
  return pairs;
}

const wordsOf = (name: string) =>
  new Set(
    name
      .match(/\p{Lu}+(?!\p{Ll})|\p{L}\p{Ll}*|\d+/gu)
      ?.map((word) => word.toLowerCase())
      .filter((word) => !/^(test|should)$/.test(word)),
  );

const likeness = (one: Test, other: Test) => overlap(wordPairs(one), wordPairs(other));

function overlap(ours: Set<string>, theirs: Set<string>): number {
  let shared = 0;
  for (const pair of ours) if (theirs.has(pair)) shared += 1;
  return (2 * shared) / (ours.size + theirs.size || 1);
}

/** By each old test, the one that it is now. A test that was removed has no entry. */
export function matchTests(before: readonly Test[], after: readonly Test[]): Map<Test, Test> {
  const matches = new Map<Test, Test>();
  const [left, come] = [new Set(before), new Set(after)];

  /** Pairs tests that agree in `keys`, the most alike first. */
  const pair = (
    keys: ('path' | 'title' | 'name' | 'shape')[],
    fits = (_old: Test, _fresh: Test, _alike: number) => true,
  ) => {
    const keyOf = (test: Test) => keys.map((key) => test[key]).join('\0');
    const groups = new Map<string, Test[]>();
    for (const test of come) groups.get(keyOf(test))?.push(test) ?? groups.set(keyOf(test), [test]);
    const candidates = [...left].flatMap((old) =>
      (groups.get(keyOf(old)) ?? [])
        .map((fresh) => ({ old, fresh, alike: old.shape === fresh.shape ? 1 : likeness(old, fresh) }))
        .filter(({ fresh, alike }) => fits(old, fresh, alike)),
    );
    for (const { old, fresh } of candidates.sort((a, b) => b.alike - a.alike)) {
      if (!left.has(old) || !come.has(fresh)) continue;
      matches.set(old, fresh);
      left.delete(old);
      come.delete(fresh);
    }
  };

  pair(['path', 'title', 'shape']);
  pair(['path', 'title']);
  pair(['path', 'name', 'shape']);
  pair(['title', 'shape']);
  pair(['name', 'shape']);
  pair(['path', 'name']);
  // Unrelated tests in two suites often share a short name, such as `works`.
  pair(['name'], (old, fresh, alike) => old.title === fresh.title || wordsOf(old.name).size > 2 || alike >= SOMEWHAT);
  pair(['path', 'shape'], (old) => old.shape !== '');
  pair(['shape'], (old) => old.shape !== '');
  pair(['path'], (_old, _fresh, alike) => alike >= MOSTLY);
  pair([], (_old, _fresh, alike) => alike >= MOSTLY);
  pair(['path'], (old, fresh, alike) => alike >= SOMEWHAT && overlap(wordsOf(old.name), wordsOf(fresh.name)) >= HALF);
  const isAlone = (test: Test, among: Set<Test>) =>
    ![...among].some((other) => other !== test && other.path === test.path);
  pair(['path'], (old, fresh, alike) => alike >= SOMEWHAT && isAlone(old, left) && isAlone(fresh, come));

  if (left.size > 0) for (const [old, heir] of heirs(left, after, matches)) matches.set(old, heir);
  return matches;
}

/** Tests that were split or merged: most of their assertions are new in other tests, which together stand for them. */
function heirs(left: Set<Test>, after: readonly Test[], matches: Map<Test, Test>): [Test, Test][] {
  const origins = new Map([...matches].map(([old, fresh]) => [fresh, old]));
  const assertions = (test: Test | undefined) =>
    test ? linesIn(test).flatMap(({ role, shape }) => (role === 'assertion' ? shape : [])) : [];
  const gains = after
    .filter((test) => origins.get(test)?.shape !== test.shape)
    .map((test) => ({ test, gained: lacking(assertions(test), assertions(origins.get(test)), (shape) => shape) }));
  return [...left].flatMap((old): [Test, Test][] => {
    const takers = assertions(old).map((shape) => gains.find(({ gained }) => gained.includes(shape))?.test);
    const found = takers.filter((taker) => taker !== undefined);
    if (!found[0] || found.length < MOSTLY * takers.length) return [];
    const all = [...new Set(found)];
    const [head, statements] = [all.flatMap((test) => test.head), all.flatMap((test) => test.statements)];
    const skips = all.find((test) => test.skips.length > 0)?.skips ?? [];
    return [[old, { ...found[0], head, statements, skips, shape: all.map(({ shape }) => shape).join(' ') }]];
  });
}
