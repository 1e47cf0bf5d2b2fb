import { expect, test } from 'vitest';
import { reduce } from '../../src/engine/reduce/reduce.ts';
import { queueInWords, reviewQueue } from '../../src/views/review-queue.ts';
import { statusOf } from '../../src/views/status.ts';
import { goalOf, Simulation } from '../engine/simulation.js';

function queueAfter(events, { isTaken, state: runState } = {}) {
  const simulation = new Simulation(goalOf({ tasks: [...'ABCDE'].map((id) => ({ id })) }), 1, { hopeless: ['A'] });
  simulation.run();
  const state = events.reduce((soFar, event) => reduce(soFar, { ...event, seq: soFar.seq + 1 }), simulation.state);
  const status = statusOf(state, false);
  const tasks = status.tasks.map((task) => ({ ...task, evidence: task.evidence && 'checked' }));
  return reviewQueue(state, { ...status, tasks, state: runState ?? status.state }, isTaken);
}

const review = (question, task, ...changes) => ({
  type: 'question-asked',
  question,
  task,
  tasks: [task],
  kind: 'review',
  tests: changes.map((change) => ({ change })),
});
const REVIEWS = [review('Q1', 'C'), review('Q2', 'D', 'changed'), review('Q3', 'E', 'deleted')];

test('a lost test comes before a changed one, then questions, blocked tasks and unproven work, each task once', () => {
  const queue = queueAfter(REVIEWS);
  expect(queue.map(({ task }) => task)).toEqual([...'EDCAB']);
  expect(queueInWords(queue)).toBe('2 test changes, 1 question, 1 blocked task, 1 not-proven task');
});

test('work that is approved or taken needs nobody', () => {
  const approved = queueAfter([{ type: 'work-approved', task: 'B', tasks: ['B'], edits: [] }]);
  expect(approved.map(({ task }) => task)).toEqual([...'ACDE']);
  expect(queueAfter([], { isTaken: true }).map(({ task }) => task)).toEqual(['A']);
});

test('the branch is not rewritten under a live run', () => {
  expect(queueAfter(REVIEWS)[0].choices).toEqual(['approve', 'reject', 'amend']);
  expect(queueAfter(REVIEWS, { state: 'running' })[0].choices).toEqual(['approve']);
});
