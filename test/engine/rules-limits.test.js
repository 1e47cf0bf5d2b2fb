// What a run's limits let it begin, as `status` tells it.
import { expect, test } from 'vitest';
import { statusOf } from '../../src/views/status.ts';
import { goalOf, Simulation } from './simulation.js';

const MINUTE_MS = 60_000;
const START = Date.UTC(2030, 0);

/** One run. `turns` say how its first turns end, and `states` are those that `status` showed on the way. */
function play(goal, { limits, turns } = {}) {
  const states = new Set();
  class Watched extends Simulation {
    record(event) {
      super.record(event.type === 'run-started' ? { ...event, limits } : event);
      states.add(statusOf(this.state, true).state);
    }
  }
  const simulation = new Watched(goalOf(goal), 1, { turns });
  simulation.run();
  const calls = simulation.events('turn-started').map(({ event }) => event.task);
  return { calls, states: [...states], status: statusOf(simulation.state, false) };
}

test('a deadline passes over what would take too long, and the rest is done', () => {
  const tasks = [
    { id: 'long', estimateMs: 120 * MINUTE_MS },
    { id: 'short', estimateMs: MINUTE_MS },
  ];
  const { calls, status } = play({ tasks }, { limits: { deadline: START + 60 * MINUTE_MS } });
  expect(calls).toEqual(['short']);
  expect(status).toMatchObject({ state: 'stopped', reason: 'deadline' });
});

test('a usage limit that names no reset is waited out, and costs no round or attempt', () => {
  const turns = [{ outcome: 'finished' }, { outcome: 'limited' }];
  const { calls, states, status } = play({ tasks: [{ id: 'A' }, { id: 'B' }] }, { turns });
  expect(calls).toEqual(['A', 'B', 'B']);
  expect(states).toContain('waiting');
  expect(status).toMatchObject({ state: 'done', rounds: { used: 2 }, tasks: [{ attempts: 1 }, { attempts: 1 }] });
});
