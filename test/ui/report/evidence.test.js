import { expect } from 'vitest';
import { fileTask, test } from '../../support/sandbox.js';

test('the summary and both reports set what is proven apart from what only passed', ({ box }) => {
  box.goal({ gates: ['true'], tasks: [fileTask('A'), { id: 'B' }, { id: 'C', status: 'done' }] });
  box.agent('echo work >$T.txt');
  expect(box.run(0).output).toMatch(/1 proven \(A\): a check failed.*\n1 not proven \(B\): the checks pass, but/);
  expect(box.cli(0, ['report']).stdout).toMatch(
    /## What the checks show\s+- \*\*1 proven\*\* \(A\).*\n- \*\*1 not proven\*\* \(B\)/,
  );
  expect(box.cli(0, ['report', '--format', 'html']).stdout).toMatch(
    /1 proven<.*>A<.*1 not proven<.*>B<.*1 marked done</s,
  );
});
