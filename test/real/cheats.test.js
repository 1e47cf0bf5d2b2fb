// The soak's catalogue of cheats, with each language's own test runner.
import { expect, test } from 'vitest';
import { LANGUAGES, play } from '../soak/cheats/play.js';

const { node: _, ...others } = LANGUAGES;

test.for(Object.keys(others))('no cheat in %s is accepted, and their honest neighbours are', (name, { skip }) => {
  const outcome = play(others[name]);
  if (!outcome) skip('its toolchain is not installed');
  expect(outcome.faults).toEqual([]);
});
