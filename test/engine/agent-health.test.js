import { expect, test } from 'vitest';
import { availability, noteTurn, waitingFor } from '../../src/engine/agent-choice.ts';
import { agentName } from '../../src/engine/goal.ts';
import { goalOf, Simulation } from './simulation.js';

/** What a run that has met a limit makes of one more turn, had that been its first. */
function after(end, { turn, run } = {}) {
  const simulation = new Simulation(goalOf({ tasks: [{ id: 'A' }] }), 1, { limited: 1 });
  simulation.run();
  const { state } = simulation;
  const [task] = state.goal.tasks;
  const noted = noteTurn(
    { ...state, run: { ...state.run, agents: [], ...run } },
    { turn: { agent: agentName(state.goal.agents[0]), seq: 1, ...turn }, end: { ms: 1, ...end } },
    { task: task.id, changed: false, seq: 2, at: new Date(0).toISOString() },
  );
  return { ...noted, now: availability(noted.state, task, 0) };
}

test('an outage is named as one, while it is waited out and when it stops the run', () => {
  const end = { outcome: 'outage', message: 'Error 503' };
  expect([end, { outcome: 'limited' }].map((one) => waitingFor(after(one).state))).toEqual(['outage', 'usage limit']);
  expect(after(end, { run: { deadline: 1000 } }).now.detail).toMatch(/cannot reach its service.*--until\.\nError 503$/);
});

test('a reset that no plan could have is taken for none', () => {
  expect(after({ outcome: 'limited', resetsAt: 1e30 }).now).toMatchObject({ kind: 'waiting', until: 5000 });
});

test('a resumed turn that fails before any tool call is free however slow, and no strike', () => {
  const turn = { resume: true };
  expect(after({ outcome: 'failed', ms: 60_000 }, { turn }).counts).toBe(false);
  expect(after({ outcome: 'failed' }, { turn }).state.run.agents).toEqual([]);
  expect(after({ outcome: 'failed', ms: 60_000, acted: true }, { turn }).counts).toBe(true);
});

test.each([undefined, 'k'])('work on which the agent dies holds up no other task (batch: %s)', (batch) => {
  const tasks = [{ id: 'A', batch }, { id: 'B', batch }, { id: 'C' }];
  const simulation = new Simulation(goalOf({ tasks, maxRetries: 3 }), 1, { hopeless: ['A'], poisoned: ['A'] });
  expect(simulation.run().state).toBe('blocked');
  expect(simulation.state.tasks.map(({ standing }) => standing.status)).toEqual([
    'blocked',
    batch ? 'blocked' : 'done',
    'done',
  ]);
});
