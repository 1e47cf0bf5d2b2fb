import { expect } from 'vitest';
import { fileTask, test } from '../../support/sandbox.js';

test('validate and start say which keys of a goal belong in tillgreen.yaml', ({ box }) => {
  const keys = { guard: { always: true }, after_stop: 'true' };
  box.goal({ ...keys, tasks: [fileTask('A')] });
  for (const command of ['validate', 'start'])
    expect(box.cli(0, [command, 'goal.yaml']).stderr).toMatch(/guard\.always.*after_stop.*tillgreen\.yaml/);
  box.write({ 'tillgreen.yaml': keys });
  expect(box.cli(0, ['validate', 'goal.yaml']).stderr).toBe('');
});
