import { expect, test } from 'vitest';
import { forecastOf } from '../../src/views/forecast.ts';

const tasks = (count, more = () => ({})) =>
  Array.from({ length: count }, (_, at) => ({
    id: `T${at}`,
    dependsOn: [],
    after: [],
    conditions: [{}],
    estimateMs: 100,
    ...more(at),
  }));
const chain = (count) => tasks(count, (at) => ({ dependsOn: at > 0 ? [`T${at - 1}`] : [] }));

function forecast(goal, { available = Number.POSITIVE_INFINITY, pace = { turns: 0 }, left = goal.tasks, ...ms } = {}) {
  const timings = { setup: 0, gates: 100, conditions: new Map(), acceptance: 0, gateCores: 0, cores: 4, ...ms };
  return forecastOf({ goal: { agents: [], ...goal }, pace }, left, timings, available);
}

test('with work ahead, a chain waits only for its last gate', () => {
  expect(forecast({ tasks: chain(10) })).toMatchObject({ ms: 1200, agentsMs: 1000 });
  expect(forecast({ tasks: chain(10) }, { gatesPass: true }).ms).toBe(1100);
  expect(forecast({ tasks: chain(10), workAhead: false }).ms).toBe(2200);
});

test('nothing begins ahead of a human gate', () => {
  expect(forecast({ tasks: chain(10), humanGates: [{ task: 'T4', when: 'after' }] }).ms).toBe(1300);
});

test('jobs, parallel groups and batches decide which turns overlap', () => {
  const agents = (goal) => forecast(goal).agentsMs;
  expect(agents({ tasks: tasks(5), jobs: 4 })).toBe(200);
  expect(agents({ tasks: tasks(4, (at) => ({ parallelGroup: at < 3 ? 'a' : undefined })) })).toBe(200);
  expect(agents({ tasks: tasks(3, () => ({ batch: 'b', estimateMs: undefined })) })).toBe(600_000);
  expect(agents({ tasks: tasks(5, (at) => ({ estimateMs: at === 4 ? 400 : 100 })), jobs: 2 })).toBe(400);
});

test('gates queue for the cores that they use, and for check_jobs', () => {
  const goal = { tasks: tasks(8), jobs: 4 };
  expect(forecast(goal).ms).toBe(400);
  expect(forecast(goal, { gateCores: 4 }).ms).toBe(1100);
  expect(forecast({ ...goal, checkJobs: 1 }).ms).toBe(1100);
  expect(forecast({ ...goal, checkJobs: 1, batchGates: 4 }).ms).toBe(500);
});

test('set-up, conditions and acceptance count where they run', () => {
  const ms = { gates: 0, setup: 1000, conditions: new Map([['T0', 10]]), acceptance: 1 };
  expect(forecast({ tasks: tasks(1) }, ms).ms).toBe(2 * 1000 + 100 + 3 * 10 + 1);
});

test('tasks that are done hold nothing up', () => {
  const goal = { tasks: chain(10) };
  expect(forecast(goal, { left: goal.tasks.slice(7) }).agentsMs).toBe(300);
});

test('a task with no estimate goes by the pace so far, the other estimates, or a guess', () => {
  const mixed = { tasks: tasks(3, (at) => ({ estimateMs: at === 0 ? 50 : undefined })) };
  expect(forecast(mixed, { pace: { turns: 2, ms: 40 } })).toMatchObject({
    agentsMs: 90,
    usual: { from: 'pace', tasks: 2 },
  });
  expect(forecast(mixed)).toMatchObject({ agentsMs: 150, usual: { from: 'estimates' } });
  expect(forecast({ tasks: tasks(1, () => ({ estimateMs: undefined })) }).usual.from).toBe('assumption');
  expect(forecast({ tasks: tasks(1) }).usual).toBeUndefined();
});

test('it proposes the smallest batch_gates that fits, and none where that would not help', () => {
  const goal = { tasks: chain(40), checkJobs: 1 };
  const slow = (available, batchGates) => forecast({ ...goal, batchGates }, { gates: 400, available });
  expect(slow(20_000).proposal).toBeUndefined();
  const { batchGates, ms } = slow(8000).proposal;
  expect([batchGates, ms]).toEqual([3, slow(8000, 3).ms]);
  expect(slow(8000, 2).ms).toBeGreaterThan(8000);
  expect(slow(1000).proposal.batchGates).toBe(4);
  expect(forecast(goal, { gates: 10, available: 1000 }).proposal).toBeUndefined();
});
