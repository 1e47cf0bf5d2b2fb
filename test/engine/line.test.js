import { expect, test } from 'vitest';
import { afterGates, worksAhead } from '../../src/engine/line.ts';
import { initialState, updateRun } from '../../src/engine/state.ts';

const after = (passes, failures) =>
  [...Array(passes).fill(true), ...Array(failures).fill(false)].reduce(
    (state, passed) => updateRun(state, afterGates(state, passed)),
    { ...initialState, branch: 'tillgreen/g' },
  );

test('however long the gates have passed, work stops going ahead at the fourth failure in a row', () => {
  expect([3, 4].map((failures) => worksAhead(after(40, failures)))).toEqual([true, false]);
});
