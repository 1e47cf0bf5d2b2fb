import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';

test.for([
  [3, 'small small large'],
  [1, 'small large'],
])('with %i retries, a task that only looked easy reaches the deep model', ([retries, models], { box }) => {
  box.goal({ models: { fast: 'small', deep: 'large' }, max_retries_per_task: retries, tasks: [fileTask('a')] });
  box.agent('echo $TILLGREEN_MODEL >>tried; [ $TILLGREEN_MODEL = small ] || touch a.txt');
  box.run(0);
  expect(box.landed('tried').trim().replaceAll('\n', ' ')).toBe(models);
});

test('an easy task begins on the fast model, and a hard one on the deep', ({ box }) => {
  box.goal({
    models: { fast: 'small', deep: 'large' },
    tasks: [
      fileTask('easy', { title: 'Fix the typo in README.md' }),
      fileTask('hard', { title: 'Design a distributed cache, compare the trade-offs and plan the migration' }),
    ],
  });
  box.agent('echo $TILLGREEN_MODEL >$T.txt');
  box.run(0);
  expect([box.landed('easy.txt'), box.landed('hard.txt')]).toEqual(['small\n', 'large\n']);
});
