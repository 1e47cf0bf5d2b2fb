// What the fuzz tests share. SEED=… RUNS=… runs them with other or more cases.
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';

export const settings = (runs) => ({ seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? runs) });

/** The values of a file of JSON lines in test/fixtures. */
export function fixture(...parts) {
  const lines = fs.readFileSync(path.join(import.meta.dirname, '../fixtures', ...parts), 'utf8').split('\n');
  return lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
}

const awkward = [
  ...['', '__proto__', 'constructor', 'toString', '\0', '\ud800', '../..', '/', '\x1b[2J', 'a'.repeat(5000)],
  ...[null, undefined, true, -1, 0.5, 1e308, [], [null], {}, { toString: 0 }],
];

/** Every place in a JSON value, as the keys that lead to it. */
function placesIn(value) {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return entries.flatMap(([key, inner]) => [[key], ...placesIn(inner).map((place) => [key, ...place])]);
}

const holderOf = (value, place) => place.slice(0, -1).reduce((inner, key) => inner[key], value);

/**
 * One of `samples`, with up to three of its values, at any depth, replaced. Random JSON would be turned away at the
 * first field; this gets as far as real input does.
 */
export function damaged(samples) {
  const known = samples.flatMap((sample) => placesIn(sample).map((place) => holderOf(sample, place)[place.at(-1)]));
  const value = fc.oneof(fc.constantFrom(...awkward), fc.constantFrom(...known), fc.jsonValue({ maxDepth: 2 }));
  const changes = fc.array(fc.tuple(fc.nat(), value), { maxLength: 3 });
  return fc.tuple(fc.constantFrom(...samples), changes).map(([sample, list]) => {
    const copy = structuredClone(sample);
    for (const [at, replacement] of list) {
      const places = placesIn(copy);
      const place = places[at % places.length];
      holderOf(copy, place)[place.at(-1)] = structuredClone(replacement);
    }
    return JSON.parse(JSON.stringify(copy));
  });
}
