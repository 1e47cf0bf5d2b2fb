// A runner that got none of our variables names no tests, but its last lines still say how many ran.

import type { Outcome } from '../engine/results.ts';

const amount = (words: string, text = '') =>
  [...text.matchAll(new RegExp(`(\\d+) (?:${words})\\b`, 'g'))].reduce((sum, [, number]) => sum + Number(number), 0);

const TALLIES: readonly [line: RegExp, ran: (first?: string, second?: string) => number][] = [
  // node:test
  [/^[#ℹ] suites \d+\n[#ℹ] pass (\d+)\n[#ℹ] fail (\d+)$/gm, (passed, failed) => Number(passed) + Number(failed)],
  // Vitest and Jest
  [/^(?: +Tests {2}|Tests: {2,})(\d.*|no tests)$/gm, (counts) => amount('passed|failed', counts)],
  [/^No test(?:s| files) found, exiting with code 0$|^No tests found related to files changed/gm, () => 0],
  // Mocha
  [/^ {2}(\d+ passing) \(\d+\w+\)$/gm, (counts) => amount('passing', counts)],
  // pytest
  [
    /^(?:=+ )?(no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed)\b.*?) in [\d.]+s\b/gm,
    (counts) => amount('passed|failed|xpassed', counts),
  ],
  // unittest
  [
    /^Ran (\d+) tests? in [\d.]+s\n\n(?:OK \(skipped=(\d+)\)$)?/gm,
    (all, skipped = '0') => Number(all) - Number(skipped),
  ],
  // cargo with -q
  [/^test result: \w+\. (\d+ passed; \d+ failed);/gm, (counts) => amount('passed|failed', counts)],
  // nextest
  [/^ +Summary \[ *[\d.]+s\] (\d+)(?:\/\d+)? tests? run:/gm, Number],
];

/** How many tests the output says ran. Undefined if it does not say. */
export function tally(output: string): number | undefined {
  const counts = TALLIES.flatMap(([line, ran]) => [...output.matchAll(line)].map(([, one, two]) => ran(one, two)));
  return counts.length > 0 ? counts.reduce((sum, count) => sum + Math.abs(count), 0) : undefined;
}

/** Whether `now` shows fewer tests than `before`, of which only a count may be known. A run that ends early gives none. */
export function countsFewer(now: Counted | undefined, before: Counted | undefined): boolean {
  if (!before?.tallied) return !before?.tests && now?.tests?.ran === 0;
  return (now?.tests?.ran ?? now?.tallied ?? 0) < before.tallied;
}

type Counted = Pick<Outcome, 'tests' | 'tallied'>;
