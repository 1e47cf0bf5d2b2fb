import { expect, test } from 'vitest';
import { historyOf } from '../../src/views/history.ts';
import { reportOf } from '../../src/views/report.ts';
import { statusOf } from '../../src/views/status.ts';
import { goalOf, Simulation } from '../engine/simulation.js';

test('an answer is shown under every task that waited for it', () => {
  const simulation = new Simulation(goalOf({ tasks: [{ id: 'A' }, { id: 'B' }, { id: 'C' }] }), 1);
  const asked = { task: 'A', tasks: ['A', 'B'], kind: 'agent', text: 'Which?', options: [] };
  const questions = [
    { ...asked, question: 'Q1', answer: 'This' },
    { ...asked, question: 'Q2', answer: null },
  ];
  const state = { ...simulation.state, questions };
  const { tasks } = reportOf(state, statusOf(state, false), historyOf([]));
  const answer = { id: 'Q1', text: 'Which?', answer: 'This' };
  expect(tasks.map(({ answers }) => answers)).toEqual([[answer], [answer], []]);
});
