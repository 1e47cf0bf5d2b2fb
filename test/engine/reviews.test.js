import { describe, expect, test } from 'vitest';
import { gateChecks } from '../../src/checks/check.ts';
import { describeChangedTests } from '../../src/engine/reviews.ts';
import { redTestsOf, stateOf } from '../../src/engine/state.ts';
import { failureCount } from '../../src/engine/task-state.ts';
import { statusOf } from '../../src/views/status.ts';
import { goalOf, refusedSetup, Simulation } from './simulation.js';

const tasks = [{ id: 'A' }, { id: 'B', dependsOn: ['A'] }, { id: 'C' }];
const changed = { path: 'test/a.js', title: 'adds', change: 'changed', before: ['is(3)'], now: ['is(4)'] };
const review = { why: 'passes only with its edit to test/a.js', tests: [changed] };
const edits = [{ path: 'test/a.js', kind: 'test', change: 'modified', digest: 'd1', approved: false }];

const status = ({ state }) => statusOf(state, false);
const states = (simulation) => status(simulation).tasks.map(({ state }) => state);
const turns = (simulation) => simulation.events('turn-started').map(({ event }) => event.task);

/** A run in which A gets these verdicts in turn, and the last one from then on. */
function ran(verdicts, { odds, ...settings } = {}) {
  const verdict = (task) => (task !== 'A' ? undefined : verdicts.length > 1 ? verdicts.shift() : verdicts[0]);
  const simulation = new Simulation(goalOf({ tasks, maxRetries: 3, ...settings }), 1, { verdict, ...odds });
  simulation.run();
  return simulation;
}

describe('work that changes what a test expects', () => {
  const verdict = { unproven: true, review, edits };

  test('lands in one turn, its dependants go on, and the run ends in review', () => {
    const simulation = ran([verdict]);
    expect(turns(simulation)).toEqual(['A', 'B', 'C']);
    expect(states(simulation)).toEqual(['review', 'done', 'done']);
    expect(status(simulation)).toMatchObject({ state: 'review', questions: [{ task: 'A', options: ['approve'] }] });
    expect(status(simulation).tasks[0]).toMatchObject({ commit: expect.any(String), evidence: 'unproven' });
    expect(status(simulation).questions[0].text).toMatch(
      /test\/a.js: adds \(changed\)\n +before: is\(3\)\n +now: +is\(4\)/,
    );
  });

  test('is asked about once, however often the goal is run', () => {
    const simulation = ran([verdict]);
    expect(simulation.run()).toEqual({ state: 'review' });
    expect([simulation.state.questions.length, turns(simulation).length]).toEqual([1, 3]);
  });

  test('is done once approved, and so is the goal, with no further run', () => {
    const simulation = ran([verdict]);
    simulation.answer('A', 'approve');
    expect(status(simulation)).toMatchObject({ state: 'done', questions: [] });
    expect(status(simulation).tasks[0]).toMatchObject({ state: 'done', evidence: 'checked' });
    expect(simulation.state.edits).toMatchObject([{ approved: true }]);
  });

  test('keeps the goal in review until the last approval', () => {
    const simulation = new Simulation(goalOf({ tasks }), 1, { 'changed-test': 1 });
    simulation.run();
    const afterEach = ['C', 'A', 'B'].map((task) => {
      simulation.answer(task, 'approve');
      return status(simulation).state;
    });
    expect(afterEach).toEqual(['review', 'review', 'done']);
  });

  test('does not hide a blocked task, before or after its approval', () => {
    const simulation = ran([verdict], { odds: { hopeless: ['C'] } });
    expect([status(simulation).state, ...states(simulation)]).toEqual(['blocked', 'review', 'done', 'blocked']);
    simulation.answer('A', 'approve');
    expect([status(simulation).state, ...states(simulation)]).toEqual(['blocked', 'done', 'done', 'blocked']);
  });

  test('is pending again after any other answer, with its edit unapproved', () => {
    const simulation = ran([verdict]);
    simulation.answer('A', 'Do not approve: 3 was right');
    expect(status(simulation)).toMatchObject({ state: 'stopped', reason: 'rejected', questions: [] });
    expect(stateOf(simulation.state, 'A')).toMatchObject({ standing: { status: 'pending' }, approved: [] });
    expect(simulation.run()).toEqual({ state: 'review' });
  });

  test('takes the reviews of its dependants with it when it is rejected, and leaves the others', () => {
    const simulation = new Simulation(goalOf({ tasks }), 1, { 'changed-test': 1 });
    simulation.run();
    const { tip, landings } = simulation.state;
    simulation.record({
      ...{ type: 'rejected', task: 'A', tasks: ['A'], reason: '3 was right', dependants: ['B'], displaced: [] },
      ...{ from: tip, tip: 'rewound', landings: landings.slice(2), kept: [], replayed: [], edits: [], redGates: [] },
    });
    expect(states(simulation)).toEqual(['pending', 'pending', 'review']);
    expect(status(simulation).questions).toMatchObject([{ task: 'C' }]);
  });
});

describe.each([
  ['removes a test', { review: { ...review, tellFirst: true }, edits }, ['review', 'done', 'done']],
  ['blinds a check', { outcome: 'needs-approval', review, edits }, ['blocked', 'pending', 'done']],
])('an agent whose edit %s', (_, verdict, ends) => {
  const turnsOfA = (simulation) => turns(simulation).filter((task) => task === 'A').length;

  test('is told once, and then a person is asked', () => {
    const simulation = ran([verdict]);
    expect([turnsOfA(simulation), states(simulation)]).toEqual([2, ends]);
    expect(status(simulation).questions).toMatchObject([{ task: 'A' }]);
  });

  test('is not told where no retry is allowed', () => {
    const simulation = ran([verdict], { maxRetries: 0 });
    expect([turnsOfA(simulation), states(simulation)]).toEqual([1, ends]);
  });

  test('keeps its retries, and needs no person once it takes the edit back', () => {
    const simulation = ran([verdict, { outcome: 'failed' }, {}], { maxRetries: 1 });
    expect(turnsOfA(simulation)).toBe(3);
    expect(status(simulation)).toMatchObject({ state: 'done', questions: [] });
  });

  test('is not told again after a failure in between', () => {
    const simulation = ran([verdict, { outcome: 'failed' }, verdict]);
    expect([turnsOfA(simulation), states(simulation)]).toEqual([3, ends]);
  });
});

test('a long list of changed tests says what it leaves out', () => {
  expect(describeChangedTests(Array(23).fill(changed))).toMatch(/is\(4\)\nAnd 3 more tests, in the diff.$/);
});

describe('a gate that is red from the start', () => {
  const gate = { kind: 'gate', key: 'test', name: 'test', ms: 1 };
  const failing = (...ids) => ({
    ...gate,
    ...{ ok: false, cause: { type: 'exit', code: 1 }, output: '', tolerated: true },
    failing: ids.map((id) => ({ id })),
  });

  test('may fail only the tests that have never passed', () => {
    const results = { A: failing('x', 'y'), B: failing('y'), C: { ...gate, ok: true } };
    const allowed = [];
    const verdict = (task, state) => {
      allowed.push(gateChecks(state)[0].mayFail);
      return { results: [results[task]] };
    };
    const simulation = new Simulation(goalOf({ tasks, gates: ['test'] }), 1, { tip: [failing('x', 'y')], verdict });
    expect(simulation.run()).toEqual({ state: 'done' });
    expect([...allowed, gateChecks(simulation.state)[0].mayFail]).toEqual([['x', 'y'], ['x', 'y'], ['y'], undefined]);
    expect(status(simulation).tasks.map(({ evidence }) => evidence)).toEqual(['checked', 'proven', 'proven']);
  });

  test('keeps the tests that may fail when a later run finds it worse', () => {
    const odds = { tip: [failing('x')], verdict: () => ({ results: [failing('x')] }) };
    const simulation = new Simulation(goalOf({ tasks, gates: ['test'] }), 1, odds);
    simulation.run();
    simulation.record({ type: 'run-started', runner: { pid: 1, started: '' }, allowRed: true });
    simulation.record({ type: 'tip-checked', results: [{ ...failing('y'), tolerated: undefined }] });
    expect([simulation.state.tipIsRed, gateChecks(simulation.state)[0].mayFail]).toEqual([true, ['x']]);
  });

  test('does not let work that was checked side by side break what has just been mended', () => {
    // Each task mends one test, and breaks all that it is allowed to.
    const verdict = (task, state) => ({ results: [failing(...redTestsOf(state, 'test').filter((id) => id !== task))] });
    for (let seed = 0; seed < 30; seed++) {
      const goal = goalOf({ tasks, gates: ['test'], jobs: 3 });
      const simulation = new Simulation(goal, seed, { tip: [failing('A', 'B', 'C', 'x')], verdict });
      simulation.run();
      expect(redTestsOf(simulation.state, 'test')).toEqual(['x']);
    }
  });
});

describe('a failure that no agent can mend', () => {
  const obstructed = { outcome: 'obstructed', results: [refusedSetup] };

  /** Set-up is refused whenever a worktree is prepared, until `odds.refused` is changed. */
  function refusedAtOnce(odds = { refused: 1 }) {
    const simulation = new Simulation(goalOf({ tasks: [{ id: 'A' }] }), 1, odds);
    simulation.run();
    return simulation;
  }

  test('before the turn is asked about, and the turn waits for the answer', () => {
    const odds = { refused: 1 };
    const simulation = refusedAtOnce(odds);
    expect([turns(simulation), simulation.state.run.rounds]).toEqual([[], 0]);
    expect(status(simulation).questions).toMatchObject([
      { options: ['retry'], text: expect.stringMatching(/npm ci fails because a package registry[\s\S]*E403/) },
    ]);
    odds.refused = 0;
    simulation.answer('A', 'retry');
    expect([simulation.run().state, turns(simulation)]).toEqual(['done', ['A']]);
  });

  test('is asked about again if `retry` finds it still there', () => {
    const simulation = refusedAtOnce();
    simulation.answer('A', 'retry');
    simulation.run();
    expect([turns(simulation), status(simulation).questions]).toMatchObject([[], [{ id: 'Q2' }]]);
  });

  test('goes to the agent with any other answer, though it is still there', () => {
    const simulation = refusedAtOnce();
    simulation.answer('A', 'Do without that package');
    expect([simulation.run().state, turns(simulation)]).toEqual(['done', ['A']]);
  });

  test('after the turn costs no retry, holds up only dependants, and `retry` needs no second turn', () => {
    const simulation = ran([obstructed, {}]);
    expect(states(simulation)).toEqual(['blocked', 'pending', 'done']);
    expect(failureCount(stateOf(simulation.state, 'A'))).toBe(0);
    simulation.answer('A', 'retry');
    expect([simulation.run().state, turns(simulation)]).toEqual(['done', ['A', 'C', 'B']]);
  });

  test('after the turn gives the agent another, if the answer is an instruction', () => {
    const simulation = ran([obstructed, {}]);
    simulation.answer('A', 'Do without that package');
    expect([simulation.run().state, turns(simulation)]).toEqual(['done', ['A', 'C', 'A', 'B']]);
  });
});
