import fc from 'fast-check';
import { expect, test } from 'vitest';
import { afterGates } from '../../src/engine/line.ts';
import { roundLimit } from '../../src/engine/schedule.ts';
import { initialState, isOpen, openReviews, stateOf, taskOf, tasksInReview, workOf } from '../../src/engine/state.ts';
import { evidenceOf, isBlocked, isSettled } from '../../src/engine/task-state.ts';
import { statusOf } from '../../src/views/status.ts';
import { goalOf, Simulation } from './simulation.js';

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const edges = fc.uniqueArray(fc.nat(8), { maxLength: 3 });
const node = fc.record({
  dependsOn: edges,
  after: edges,
  parallelGroup: maybe(fc.constantFrom('p', 'q')),
  batch: maybe(fc.constantFrom('x', 'y')),
  place: fc.nat(),
});

/** Edges point to lower numbers, so there is no cycle. The file's order has nothing to do with them. */
function tasksOf(nodes) {
  const below = (at, others) => others.filter((other) => other < at).map((other) => `T${other}`);
  return nodes
    .map((task, at) => ({ ...task, id: `T${at}`, dependsOn: below(at, task.dependsOn), after: below(at, task.after) }))
    .sort((a, b) => a.place - b.place);
}

const goals = (settings) =>
  fc
    .record({
      tasks: fc.array(node, { minLength: 1, maxLength: 10 }).map(tasksOf),
      jobs: maybe(fc.integer({ min: 1, max: 5 })),
      maxRetries: fc.nat(3),
      ...settings,
    })
    .map(goalOf);

const mishaps = 'red red-gate conflict limited failed timeout needs-approval gate-broken regression'.split(' ');
const rarerMishaps = 'changed-test removed-test needed-edit obstructed refused'.split(' ');
const odds = fc.record({
  ...Object.fromEntries(mishaps.map((name) => [name, fc.constantFrom(0, 0, 0, 0.1, 0.1, 0.4, 0.4, 1)])),
  ...Object.fromEntries(rarerMishaps.map((name) => [name, fc.constantFrom(0, 0, 0, 0, 0.1, 0.4)])),
  interrupt: fc.constantFrom(0, 0, 0.03),
});

/** Asserts something of two runs in a row, of any goal with any luck. The simulation throws if one does not end. */
function always(holds) {
  const anyGoal = goals({
    maxRounds: maybe(fc.integer({ min: 1, max: 15 })),
    gates: fc.constantFrom([], ['gate'], ['gate']),
    batchGates: maybe(fc.integer({ min: 1, max: 4 })),
  });
  const property = fc.property(anyGoal, fc.nat(), odds, (goal, seed, chances) => {
    const simulation = new Simulation(goal, seed, chances);
    for (let runs = 0; runs < 2; runs++) holds(simulation, simulation.run());
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
}

const isDone = (state, id) => stateOf(state, id).standing.status === 'done';
const isStuck = (state, id) =>
  !isDone(state, id) &&
  (isBlocked(stateOf(state, id)) || taskOf(state, id).dependsOn.some((other) => isStuck(state, other)));

test('no task starts before its dependencies are done or beneath it, and those that it comes after are settled', () => {
  always((simulation) => {
    const early = simulation.events('task-picked').filter(({ event, before }) => {
      const tasks = event.repair ? [] : event.tasks.map((id) => taskOf(before, id));
      const isMet = (id) => isDone(before, id) || event.ahead?.tasks.includes(id);
      return tasks.some(
        ({ dependsOn, after }) =>
          !dependsOn.every(isMet) || !after.every((id) => isMet(id) || isStuck(before, id) || event.tasks.includes(id)),
      );
    });
    expect(early.map(({ event }) => event)).toEqual([]);
  });
});

test('no more run at once than `jobs`, or else one parallel group, and none shares a task or a worker', () => {
  const isDistinct = (items) => new Set(items).size === items.length;
  always(({ history }) => {
    const crowded = history.find(({ before }) => {
      const { active, goal } = before;
      const working = active.filter(({ phase }) => phase.name !== 'queued');
      const groups = working.map(({ task }) => taskOf(before, task).parallelGroup);
      const oneGroup = groups.every((group) => group !== undefined && group === groups[0]);
      const fits = goal.jobs ? working.length <= goal.jobs : working.length <= 1 || oneGroup;
      return (
        !fits || !isDistinct(active.flatMap(({ tasks }) => tasks)) || !isDistinct(active.map(({ worker }) => worker))
      );
    });
    expect(crowded?.before.active).toBeUndefined();
  });
});

test('every run ends, within its rounds, with no work in hand, and says `done` or `review` only if it is', () => {
  const endings = new Set();
  always(({ state }, ending) => {
    endings.add(ending.reason ?? ending.state);
    expect(state.run.rounds).toBeLessThanOrEqual(roundLimit(state));
    expect(state.active).toEqual([]);
    if (ending.state === 'done' || ending.state === 'review') {
      expect(ending.state).toBe(openReviews(state).length > 0 ? 'review' : 'done');
      expect(state.tasks.filter(({ id }) => !isDone(state, id))).toEqual([]);
      expect(state.final).toEqual({ failures: [] });
    } else if (ending.state !== 'interrupted') expect(ending.detail).not.toBe('');
  });
  // Otherwise the odds would not be putting the scheduler to the test.
  expect([...endings].sort()).toEqual(['agent', 'blocked', 'done', 'interrupted', 'review', 'rounds', 'usage-limit']);
});

test('only a candidate that passed on the very tip lands, and no task lands twice', () => {
  always((simulation) => {
    for (const { event, before } of simulation.events('landed')) {
      const work = workOf(before, event.task);
      const { onto, candidate, verdict } = work.phase.stack;
      expect([onto, candidate, verdict.outcome]).toEqual([before.tip, event.commit, 'passed']);
      expect(work.tasks.some((id) => isDone(before, id))).toBe(work.repair);
      const needed = work.repair ? [] : work.tasks.flatMap((id) => taskOf(before, id).dependsOn);
      expect(needed.filter((id) => !isDone(before, id) && !work.tasks.includes(id))).toEqual([]);
    }
  });
});

test('failing gates, conflicts and interruptions never keep work ahead from being done, and a group lands whole', () => {
  let borrowed = 0;
  const slow = goals({ gates: fc.constant(['gate']), batchGates: maybe(fc.nat(3).map((n) => n + 1)) });
  const property = fc.property(slow, fc.nat(), (goal, seed) => {
    const odds = { conflict: 0.3, 'red-gate': 0.2, interrupt: 0.01 };
    const simulation = new Simulation({ ...goal, maxRetries: 50 }, seed, odds);
    let ending = simulation.run();
    while (ending.state === 'interrupted') ending = simulation.run();
    expect(ending).toEqual({ state: 'done' });
    for (const [at, { event, before }] of simulation.history.entries()) {
      const { gatesOn, tip } = (simulation.history[at - 1]?.event.type === 'landed' && before.landings.at(-1)) || {};
      if (!gatesOn || gatesOn === tip) continue;
      borrowed++;
      expect(event.type).toBe('landed');
    }
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
  expect(borrowed).toBeGreaterThan(20);
});

test('whatever a person changes, and whenever, only work that has heard it and was checked by it lands', () => {
  const seen = new Set();
  const anyGoal = goals({ gates: fc.constantFrom([], ['gate']), batchGates: maybe(fc.integer({ min: 1, max: 4 })) });
  const property = fc.property(anyGoal, fc.nat(), odds, (goal, seed, chances) => {
    const simulation = new Simulation(goal, seed, { ...chances, steer: 0.1 });
    for (let runs = 0; runs < 2; runs++) {
      const { state: ending } = simulation.run();
      const { active, tasks, final } = simulation.state;
      expect(active).toEqual([]);
      if (ending === 'done') expect([tasks.every(isSettled), final?.failures ?? []]).toEqual([true, []]);
    }
    const [shown, judged] = [new Map(), new Map()];
    const asked = (state, id) => [taskOf(state, id).description, stateOf(state, id).messages];
    for (const { event, before } of simulation.history) {
      const work = event.task && workOf(before, event.task);
      if (!work) continue;
      seen.add(`${event.type} ${work.phase.name}`);
      for (const id of work.repair ? [] : work.tasks) {
        const { status, conditions } = taskOf(before, id);
        if (event.type === 'turn-started' || event.type === 'landed') expect(status).toBeUndefined();
        if (event.type === 'turn-started') shown.set(id, asked(before, id));
        if (event.type === 'stacked') judged.set(id, conditions);
        if (event.type === 'landed') expect([shown.get(id), judged.get(id)]).toEqual([asked(before, id), conditions]);
      }
    }
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
  for (const type of ['task-told', 'task-skipped'])
    for (const phase of ['preparing', 'working', 'capturing', 'queued']) expect(seen).toContain(`${type} ${phase}`);
});

test('steering costs no retry, and no round that the run lacks', () => {
  const anyGoal = goals({ gates: fc.constantFrom([], ['gate']), maxRetries: fc.constant(0) });
  const property = fc.property(anyGoal, fc.nat(), (goal, seed) => {
    expect(new Simulation(goal, seed, { steer: 0.2 }).run()).toEqual({ state: 'done' });
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});

test('work goes ahead only while the gates mostly pass, and never past a human gate', () => {
  const tasks = [{ id: 'A' }, { id: 'B', dependsOn: ['A'] }];
  const basesOfB = (settings, odds) => {
    const simulation = new Simulation(goalOf({ tasks, gates: ['gate'], maxRetries: 9, ...settings }), 1, odds);
    simulation.run();
    return simulation.events('task-picked').flatMap(({ event }) => (event.task === 'B' ? [event.ahead?.tasks] : []));
  };
  expect(basesOfB({})).toEqual([['A']]);
  expect(basesOfB({ workAhead: false })).toEqual([undefined]);
  expect(basesOfB({ humanGates: [{ task: 'A', when: 'after', question: 'Good?' }] })).toEqual([]);
  expect(basesOfB({}, { 'red-gate': 1 })).toEqual([['A']]);
});

test('work stops going ahead once a formatter rewrites what it would begin on', () => {
  const tasks = [
    { id: 'A' },
    { id: 'B', dependsOn: ['A'] },
    { id: 'C', dependsOn: ['B'] },
    { id: 'D', dependsOn: ['C'] },
  ];
  const verdict = (task) => ({ fixed: `formatted ${task}` });
  const simulation = new Simulation(goalOf({ tasks, gates: ['gate'] }), 1, { verdict });
  expect(simulation.run()).toEqual({ state: 'done' });
  const picks = simulation.events('task-picked').filter(({ before }) => before.landings.length > 0);
  expect(new Set(picks.map(({ event }) => event.ahead))).toEqual(new Set([undefined]));
});

test('the window opens at eight, and widens quickly once fifteen landings in a row have passed', () => {
  let state = { ...initialState, goal: goalOf({ tasks: [], jobs: 32, gates: ['gate'] }) };
  const windowAfter = (landings) => {
    for (let n = 0; n < landings; n++) state = { ...state, run: { ...state.run, ...afterGates(state, true) } };
    return Math.floor(state.run.window);
  };
  expect([windowAfter(1), windowAfter(14), windowAfter(7)]).toEqual([8, 8, 15]);
});

test('unproven work is in review whenever a run has ended', () => {
  always(({ state }) => {
    const unproven = state.tasks.filter((task) => evidenceOf(task) === 'unproven').map(({ id }) => id);
    expect(unproven.filter((id) => !tasksInReview(state).has(id))).toEqual([]);
  });
});

test('edited tests hold no task up, cost at most one more turn, and leave only approvals to give', () => {
  const property = fc.property(goals(), fc.nat(), (goal, seed) => {
    const simulation = new Simulation(goal, seed, { 'changed-test': 0.4, 'removed-test': 0.4, 'needed-edit': 0.4 });
    expect(['done', 'review']).toContain(simulation.run().state);
    expect(simulation.state.tasks.filter(({ spent }) => spent.attempts > 2)).toEqual([]);
    for (const { task } of simulation.state.questions.filter(isOpen)) simulation.answer(task, 'approve');
    expect(statusOf(simulation.state, false)).toMatchObject({
      state: 'done',
      tasks: goal.tasks.map(() => ({ state: 'done', evidence: 'checked' })),
    });
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});

test('a hopeless task uses its retries, and holds back only those that depend on it', () => {
  const property = fc.property(goals(), fc.nat(), (batched, seed) => {
    // A batch shares its fate.
    const goal = { ...batched, tasks: batched.tasks.map((task) => ({ ...task, batch: undefined })) };
    const simulation = new Simulation(goal, seed, { hopeless: ['T0'] });
    expect(simulation.run().state).toBe('blocked');
    const { state } = simulation;
    const needs = (id) => id === 'T0' || taskOf(state, id).dependsOn.some(needs);
    const { tasks } = statusOf(state, false);
    expect(tasks.find(({ id }) => id === 'T0')).toMatchObject({ state: 'blocked', attempts: goal.maxRetries + 1 });
    for (const { id, state: status, attempts } of tasks.filter((task) => task.id !== 'T0'))
      expect([status, attempts]).toEqual(needs(id) ? ['pending', 0] : ['done', 1]);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test('conflicts, usage limits and interruptions alone never keep a goal from being done', () => {
  const property = fc.property(goals(), fc.nat(), (goal, seed) => {
    const simulation = new Simulation(goal, seed, { conflict: 0.5, limited: 0.2, interrupt: 0.02 });
    let ending = simulation.run();
    while (ending.state === 'interrupted') ending = simulation.run();
    expect(ending).toEqual({ state: 'done' });
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test('tasks go in file order, but with `jobs` the longest path goes first', () => {
  const tasks = [{ id: 'short' }, { id: 'long' }, { id: 'tail', dependsOn: ['long'] }];
  const orderWith = (jobs) => {
    const simulation = new Simulation(goalOf({ tasks, jobs }), 1);
    simulation.run();
    return simulation.events('task-picked').map(({ event }) => event.task);
  };
  expect(orderWith(undefined)).toEqual(['short', 'long', 'tail']);
  expect(orderWith(1)).toEqual(['long', 'short', 'tail']);
});

test('a usage limit is waited out for 5 s, doubling up to 15 minutes, and for eight hours at most', () => {
  const simulation = new Simulation(goalOf({ tasks: [{ id: 'A' }] }), 1, { limited: 1 });
  expect(simulation.run()).toMatchObject({ state: 'stopped', reason: 'usage-limit' });
  const starts = simulation.events('turn-started').map(({ event }) => Date.parse(event.at) / 1000);
  const waits = starts.slice(1).map((start, at) => Math.round(start - starts[at]));
  expect(waits.slice(0, 10)).toEqual([5, 10, 20, 40, 80, 160, 320, 640, 900, 900]);
  expect((starts.at(-1) - starts[0]) / 3600).toBeCloseTo(7.9, 0);
  expect([simulation.state.run.rounds, simulation.state.tasks[0].spent.attempts]).toEqual([0, 0]);
});
