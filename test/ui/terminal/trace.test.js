import { expect, test } from 'vitest';
import { traceOf } from '../../../src/ui/terminal/trace.ts';

const turn = (role) => [
  { type: 'turn-started', task: 'A', attempt: 1, role },
  { type: 'turn-ended', task: 'A', message: role },
];
const checked = (outcome) => ({ type: 'checked', task: 'A', verdict: { outcome, results: [] } });

test('the checks after a review are about the turn before it', () => {
  const steps = traceOf([...turn('worker'), checked('passed'), ...turn('reviewer'), checked('failed')], '.', 'A');
  expect(steps).toMatchObject([
    { thought: 'worker', observation: { passed: false } },
    { thought: 'reviewer', observation: null },
  ]);
});
