import { expect, test } from 'vitest';
import { stateOf, workOf } from '../../src/engine/state.ts';
import { IN_WORKSPACE } from '../../src/prompts/feedback.ts';
import { briefFor } from '../../src/prompts/task.ts';
import { goalOf, Simulation } from './simulation.js';

const [X, A, B] = [{ id: 'X' }, { id: 'A', batch: 'k' }, { id: 'B', batch: 'k', dependsOn: ['X'] }];
const statuses = ({ state }) => Object.fromEntries(state.tasks.map(({ id, standing }) => [id, standing.status]));
const edit = (simulation, tasks, settings) =>
  simulation.record({ type: 'goal-loaded', goal: goalOf({ tasks, ...settings }) });

/** X has been rejected, and the commit of A and B taken out with it. */
function afterRejection({ odds = {}, displaced = false, ...settings } = {}) {
  const later = {};
  const tasks = [X, A, displaced ? { ...B, dependsOn: [] } : B];
  const simulation = new Simulation(goalOf({ tasks }), 1, later);
  simulation.run();
  simulation.record({
    type: 'rejected',
    task: 'X',
    tasks: ['X'],
    reason: null,
    dependants: displaced ? [] : ['A', 'B'],
    displaced: displaced ? ['A', 'B'] : [],
    from: simulation.state.tip,
    tip: 'c0',
    kept: [{ tasks: ['A', 'B'], commit: 'kept', parent: 'x' }],
    ...{ replayed: [], landings: [], edits: [], redGates: [] },
  });
  edit(simulation, tasks, settings);
  Object.assign(later, odds);
  simulation.history = [];
  return simulation;
}

const landings = ({ state }) => state.landings.map(({ tasks }) => tasks.join());
const turns = (simulation) => simulation.events('turn-started').map(({ event }) => event.task);
const briefOf = (simulation, task) => {
  const { before } = simulation.events('turn-started').find(({ event }) => event.task === task);
  return briefFor(before, workOf(before, task), 'worker', IN_WORKSPACE);
};

test.each([{}, { jobs: 3 }, { displaced: true }])(
  'a saved commit lands for its whole batch, with no turn: %j',
  (how) => {
    const simulation = afterRejection(how);
    expect(simulation.run().state).toBe('done');
    expect([landings(simulation), turns(simulation)]).toEqual([['X', 'A,B'], ['X']]);
  },
);

test('it waits for a stuck task that one member needs, and what only comes after it goes on', () => {
  const simulation = afterRejection({ odds: { hopeless: ['X'] } });
  edit(simulation, [X, A, B, { id: 'C', after: ['A'] }, { id: 'D', batch: 'k' }]);
  expect(simulation.run().state).toBe('blocked');
  expect(landings(simulation).sort()).toEqual(['C', 'D']);
  expect(stateOf(simulation.state, 'A').saved).toMatchObject({ tasks: ['A', 'B'], ready: true });
});

test.each([
  ['its lead', [{ ...X, dependsOn: ['A'] }, A, B], ['A', 'X', 'B']],
  [
    'a member',
    [
      { ...X, dependsOn: ['B'] },
      { ...A, dependsOn: ['X'] },
      { ...B, dependsOn: [] },
    ],
    ['B', 'X', 'A'],
  ],
])('a batch is split where what it waits for waits for %s', (_, tasks, order) => {
  const simulation = afterRejection();
  edit(simulation, tasks);
  expect(simulation.run().state).toBe('done');
  expect(landings(simulation)).toEqual(order);
});

test.each([
  ['skipped', [X, A, { ...B, status: 'skipped' }]],
  ['removed', [X, A]],
])('the share of a member that was %s goes to an agent, to be taken out', (_, tasks) => {
  const simulation = afterRejection();
  edit(simulation, tasks);
  expect(simulation.run().state).toBe('done');
  expect(turns(simulation).sort()).toEqual(['A', 'X']);
  expect(briefOf(simulation, 'A')).toMatch(/no longer part of this work[\s\S]*B: Do B/i);
});

function blocked() {
  const odds = { hopeless: ['B'] };
  const simulation = new Simulation(goalOf({ tasks: [X, A, B] }), 1, odds);
  simulation.run();
  odds.hopeless = [];
  simulation.history = [];
  return simulation;
}

const conditions = [{ kind: 'file_exists', path: 'mended' }];

test.each([
  ['a member is mended', [X, A, { ...B, conditions }], 'A,B'],
  ['the lead is mended', [X, { ...A, conditions }, B], 'A,B'],
  ['a member is skipped', [X, A, { ...B, status: 'skipped' }], 'A'],
  ['a member is removed', [X, A], 'A'],
])('a blocked batch goes on with its work when %s', (_, tasks, landed) => {
  const simulation = blocked();
  edit(simulation, tasks);
  expect(stateOf(simulation.state, 'A')).toMatchObject({
    standing: { failures: 0 },
    progress: { feedback: null },
    saved: { tasks: ['A', 'B'] },
  });
  expect(simulation.run().state).toBe('done');
  expect([landings(simulation), turns(simulation)]).toEqual([['X', landed], ['A']]);
});

test('an edit elsewhere frees no batch, and more retries do not give back those that were used', () => {
  const simulation = blocked();
  edit(simulation, [X, A, B, { id: 'C' }]);
  expect(statuses(simulation)).toMatchObject({ A: 'blocked', B: 'blocked' });
  edit(simulation, [X, A, B], { maxRetries: 1 });
  expect(stateOf(simulation.state, 'A').standing).toMatchObject({ status: 'pending', failures: 1 });
});

test("a member's new description goes to an agent before the saved commit lands", () => {
  const simulation = afterRejection();
  edit(simulation, [X, A, { ...B, description: 'Otherwise.' }]);
  simulation.run();
  expect(briefOf(simulation, 'A')).toContain('Otherwise.');
});
