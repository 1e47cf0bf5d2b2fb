import { expect, test } from 'vitest';
import { traceOf } from '../../../src/ui/terminal/trace.ts';
import { historyOf } from '../../../src/views/history.ts';

const turn = (role) => [
  { type: 'turn-started', task: 'A', attempt: 1, role },
  { type: 'turn-ended', task: 'A', message: role },
];
const checked = (outcome) => ({ type: 'checked', task: 'A', verdict: { outcome, results: [] } });

test('the checks after a review are about the turn before it', () => {
  const begun = [{ type: 'run-started' }, { type: 'task-picked', task: 'A', tasks: ['A'] }];
  const events = [...begun, ...turn('worker'), checked('passed'), ...turn('reviewer'), checked('failed')];
  const steps = traceOf(historyOf(events), '.', 'A');
  expect(steps).toMatchObject([
    { thought: 'worker', observation: { passed: false } },
    { thought: 'reviewer', observation: null },
  ]);
});
