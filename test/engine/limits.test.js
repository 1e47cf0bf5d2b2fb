// Usage limits on a clock that the simulation moves.

import { expect, test } from 'vitest';
import { decide } from '../../src/engine/decide.ts';
import { statusOf } from '../../src/views/status.ts';
import { goalOf, Simulation } from './simulation.js';

const hour = (hours) => Date.UTC(2030, 0, 1, hours);
const limited = (hours) => ({ outcome: 'limited', resetsAt: hour(hours) });
const named = (...names) => names.map((name) => ({ kind: 'named', name }));

function play(goal, turns) {
  const simulation = new Simulation(goalOf({ tasks: [{ id: 'A' }], ...goal }), 1, { turns });
  const ending = simulation.run();
  const starts = simulation.events('turn-started').map(({ event }) => [event.agent, new Date(event.at).getUTCHours()]);
  const waits = simulation.history.flatMap(({ before }) => statusOf(before, true).waiting_until ?? []);
  return { ending, starts, waits: [...new Set(waits)].map(Date.parse), state: simulation.state, simulation };
}

test('no call comes before the reset, no attempt is used, and the task finishes', () => {
  const { ending, starts, waits, state } = play({ agents: named('x') }, [limited(3)]);
  expect(starts).toEqual([
    ['x', 0],
    ['x', 3],
  ]);
  expect([ending.state, waits, state.tasks[0].spent.attempts, state.run.rounds]).toEqual(['done', [hour(3)], 1, 1]);
});

test.for(['limited', 'outage'])('%s hands over to the next agent with no wait', (outcome) => {
  const { starts, waits } = play({ agents: named('x', 'y'), tasks: [{ id: 'A' }, { id: 'B' }] }, [{ outcome }]);
  expect([starts.map(([agent]) => agent), waits]).toEqual([['x', 'y', 'y'], []]);
});

test('the time shown is that of an agent that can still work', () => {
  const { starts, waits } = play({ agents: named('x', 'y') }, [limited(2), limited(5), { outcome: 'unusable' }]);
  expect(starts.slice(2)).toEqual([
    ['x', 2],
    ['y', 5],
  ]);
  expect(waits).toEqual([hour(2), hour(5)]);
});

test('a reset that is days away ends the run at once', () => {
  const { ending, starts } = play({}, [limited(72)]);
  expect([ending.reason, starts.length]).toEqual(['usage-limit', 1]);
});

test.for(['now', 'after-turns'])('a run that is paused (%s) still ends at its deadline', (paused) => {
  const simulation = new Simulation(goalOf({ tasks: [{ id: 'A' }] }), 1, { turns: [] });
  simulation.run();
  const [{ before }] = simulation.events('task-picked');
  const state = { ...before, paused, run: { ...before.run, deadline: hour(2) } };
  expect(decide(state, hour(1))).toEqual({ steps: [], wakeAt: hour(2) });
  expect(decide(state, hour(2)).event.ending).toMatchObject({ state: 'stopped', reason: 'deadline' });
});

test('a review that times out is not passed off as an approval', () => {
  const { simulation, state } = play({ tasks: [{ id: 'A', review: true }] }, [
    { outcome: 'finished' },
    { outcome: 'timeout' },
  ]);
  const doubts = simulation.events('landed').map(({ before }) => before.tasks[0].progress.doubt);
  expect(state.tasks[0].standing.status).toBe('done');
  expect(doubts).toEqual(['was not read to the end by its reviewer (timeout)']);
});
