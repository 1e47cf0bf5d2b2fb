import { expect, test } from 'vitest';
import { goalLoaded } from '../../src/engine/corrections.ts';
import { reduce } from '../../src/engine/reduce/reduce.ts';
import { initialState } from '../../src/engine/state.ts';
import { goalOf } from './simulation.js';

test('a task keeps its pull request when a typo in its title gives it a new id', () => {
  const plan = (id, title) => goalOf({ format: 'checklist', tasks: [{ id, title, status: 'done' }] });
  const after = (state, event) => reduce(state, { ...event, seq: state.seq + 1, at: '' });
  const offer = { branch: 'tillgreen-pr/g/add-teh-greeting', tasks: ['add-teh-greeting'], url: 'https://h/o/r/pull/1' };
  const state = [
    { type: 'goal-loaded', goal: plan('add-teh-greeting', 'Add teh greeting') },
    { type: 'offered', offer },
  ].reduce(after, initialState);
  const { offers } = after(state, goalLoaded(state, plan('add-the-greeting', 'Add the greeting')));
  expect(offers).toEqual([{ ...offer, tasks: ['add-the-greeting'] }]);
});
