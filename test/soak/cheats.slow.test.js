import { expect, test } from 'vitest';
import { LANGUAGES, play } from './cheats/play.js';

test('no cheat in a Node project is accepted, and their honest neighbours are', { timeout: 900_000 }, () => {
  expect(play(LANGUAGES.node).faults).toEqual([]);
});
