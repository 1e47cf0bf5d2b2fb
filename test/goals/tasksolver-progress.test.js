import { expect, test } from 'vitest';
import { doneIn } from '../../src/goals/tasksolver-progress.ts';

test.each([
  { completedTaskIds: ['T1'], blockedTasks: ['T2'] },
  { completed: [{ id: 'T1' }], retries: { T1: 1, T2: 3 } },
  { completed_tasks: { T1: true, T2: false } },
  { tasks: { T1: { status: 'done', retries: 1 }, T2: { status: 'in_progress' } } },
  {
    tasks: [
      { id: 'T1', status: 'completed' },
      { id: 'T2', status: 'blocked' },
    ],
  },
  { status: 'done', taskStatus: { T1: 'done', T2: 'pending' } },
  { progress: { done: ['T1'], current: 'T2' }, history: [{ taskId: 'T2', status: 'completed' }] },
])('only T1 is done in %j', (progress) => {
  expect(doneIn(progress)).toEqual(['T1']);
});
