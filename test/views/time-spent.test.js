import { expect, test } from 'vitest';
import { timesSpent } from '../../src/views/time-spent.ts';

const task = (id, ...dependsOn) => ({ id, dependsOn, after: [] });
const goal = { jobs: 2, gates: ['lint', 'test'], tasks: [task('A'), task('B'), task('C', 'A')] };

/** Each event is its time, its type and its fields. */
const times = (...events) =>
  timesSpent(
    events.map(([ms, type, more]) => ({ type, at: new Date(ms).toISOString(), ...more })),
    goal,
  );
const run = (...events) => times([0, 'run-started'], ...events)[0];
const figures = ({ parts }) =>
  Object.fromEntries(
    Object.entries(parts).flatMap(([part, { wall_ms, total_ms }]) => (total_ms ? [[part, [wall_ms, total_ms]]] : [])),
  );
const turn = (id, from, to, outcome = 'finished') => [
  [from, 'turn-started', { task: id }],
  [to, 'turn-ended', { task: id, ms: to - from, outcome }],
];
const inOrder = (...events) => events.sort(([a], [b]) => a - b);
const checked = (at, id, ...spent) => [at, 'checked', { task: id, verdict: { results: [] }, spent }];
const gates = (ms) => ({ use: 'gates', ago: ms, ms, gates: 2 });

test('a moment counts once for the run, and for each part that was under way in all', () => {
  const time = run(
    ...inOrder(...turn('A', 10, 50), ...turn('B', 10, 70), checked(90, 'A', gates(40))),
    [90, 'landed', { task: 'A' }],
    [100, 'run-ended'],
  );
  expect(figures(time)).toEqual({ agents: [60, 100], gates: [20, 40], other: [20, 20] });
  expect(time).toMatchObject({ wall_ms: 100, agents_alone_ms: 60, commits: 1, gate_runs: 1, complete: true });
});

test("the agents' own time keeps to the graph, and not to the order that the checks forced", () => {
  expect(run(...turn('A', 0, 10), ...turn('B', 20, 30), ...turn('C', 40, 50)).agents_alone_ms).toBe(20);
});

test('a check is thrown away if it is cancelled, or the same work is stacked again', () => {
  const stacked = (at) => [at, 'stacked', { task: 'B' }];
  const time = run(
    stacked(0),
    checked(10, 'B', gates(10)),
    stacked(10),
    [15, 'step-cancelled', { task: 'B', spent: [gates(5)] }],
    stacked(15),
    checked(35, 'B', gates(20)),
    ...turn('B', 35, 36),
    stacked(36),
  );
  expect(figures(time)).toEqual({ agents: [1, 1], gates: [20, 20], discarded: [15, 15] });
  expect(time.gate_runs_by_task).toEqual({ B: 3 });
});

test('a usage limit and a pause are waits only while nothing goes on', () => {
  const picked = (at) => [at, 'task-picked', { task: 'A' }];
  const time = run(
    picked(0),
    ...turn('A', 0, 10, 'limited'),
    [10, 'task-released', { task: 'A' }],
    picked(110),
    ...inOrder(...turn('A', 110, 130), [120, 'paused']),
    [150, 'resumed'],
    [151, 'run-ended'],
  );
  expect(figures(time)).toEqual({ agents: [30, 30], waiting: [120, 120], other: [1, 1] });
});

test('an older journal shows what its results hold', () => {
  const results = [
    { kind: 'condition', ms: 5 },
    { kind: 'gate', ms: 10 },
    { kind: 'gate', ms: 10 },
  ];
  const time = run(
    [20, 'tip-checked', { results: results.slice(1) }],
    [50, 'checked', { task: 'A', verdict: { results } }],
  );
  expect(figures(time)).toEqual({ first: [20, 20], conditions: [5, 5], gates: [20, 20], other: [5, 5] });
  expect(time).toMatchObject({ gate_runs: 2, complete: false });
});

test('what comes after a kill belongs to neither run', () => {
  const [killed, next] = times(
    [0, 'run-started'],
    [10, 'turn-started', { task: 'A' }],
    [30, 'task-picked', { task: 'B' }],
    [500, 'question-answered', { task: 'C' }],
    [1000, 'run-started'],
    [1001, 'turn-ended', { task: 'A', ms: 900 }],
    [1010, 'run-ended'],
    [2000, 'final-checked', { results: [], failures: [] }],
  );
  expect([figures(killed), figures(next)]).toEqual([{ agents: [20, 20], other: [10, 10] }, { other: [10, 10] }]);
});
