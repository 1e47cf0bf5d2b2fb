import { expect, test } from 'vitest';
import { tally } from '../../src/test-results/tally.ts';

test.each([
  ['# tests 1\n# suites 0\n# pass 0\n# fail 0\n# skipped 1\n', 0],
  [' Test Files  1 skipped (1)\n      Tests  2 skipped | 1 todo (3)\n', 0],
  ['Tests:       1 failed, 1 skipped, 2 passed, 4 total\n', 3],
  ['No tests found, exiting with code 0\n', 0],
  ['No tests found, exiting with code 0\n  4 passing (2ms)\n', 4],
  ['===== 1 skipped, 1 deselected in 0.01s =====\n', 0],
  ['1 skipped in 0.01s\n2 passed, 1 warning in 0.01s\n', 2],
  ['Ran 2 tests in 0.000s\n\nOK (skipped=2)\n', 0],
  ['Ran 2 tests in 0.000s\n\nOK\n', 2],
  ['test result: ok. 3 passed; 0 failed; 1 ignored; 0 measured\ntest result: ok. 1 passed; 0 failed; 0 ignored\n', 4],
  ['     Summary [   0.021s] 14 tests run: 14 passed, 177 skipped\n', 14],
  ['Built 0 files in 0.1s\n', undefined],
])('%j says that %s ran', (output, ran) => expect(tally(output)).toBe(ran));
