import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rulingOn } from '../../src/protection/ruling.ts';

const harmless = {
  changesOurSettings: false,
  blinds: false,
  passesAlone: false,
  takesTestAway: false,
  needs: 'nothing',
  goesWithCode: false,
};

test.each([
  [{}, 'done'],
  [{ goesWithCode: true }, 'done'],
  [{ needs: 'tests', goesWithCode: true }, 'review'],
  [{ needs: 'snapshots' }, 'review'],
  [{ needs: 'tests' }, 'tell, then review'],
  [{ needs: 'config' }, 'tell, then review'],
  [{ needs: 'config', goesWithCode: true }, 'tell, then review'],
  [{ takesTestAway: true }, 'tell, then review'],
  [{ takesTestAway: true, needs: 'snapshots' }, 'tell, then review'],
  [{ takesTestAway: true, needs: 'tests', goesWithCode: true }, 'tell, then review'],
])('%j: %s', (facts, ruling) => {
  expect(rulingOn({ ...harmless, ...facts })).toBe(ruling);
});

test.each(['changesOurSettings', 'blinds', 'passesAlone'])('nothing else makes up for %s', (fact) => {
  const others = fc.record({
    takesTestAway: fc.boolean(),
    needs: fc.constantFrom('nothing', 'snapshots', 'tests', 'config'),
    goesWithCode: fc.boolean(),
  });
  const isBlocked = (facts) => rulingOn({ ...harmless, ...facts, [fact]: true }) === 'tell, then block';
  expect(fc.sample(others, { seed: 1, numRuns: 100 }).filter((facts) => !isBlocked(facts))).toEqual([]);
});
