import { describe, expect } from 'vitest';
import { test } from '../../support/sandbox.js';
import { CAP_MB, inside, past } from './cases.js';

describe.each([
  ['refused', past],
  ['taken', inside],
])(`%s within ${CAP_MB} MB`, (_, cases) => {
  test.for(cases)('%s', ([, act, expected], { box }) => {
    const { output, megabytes } = act(box);
    expect(output).toMatch(expected);
    expect(megabytes).toBeLessThan(CAP_MB);
  });
});
