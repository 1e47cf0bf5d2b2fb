import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { fileTask, packageRoot, test } from '../support/sandbox.js';

const library = await import(pathToFileURL(path.join(packageRoot, 'dist/index.js')).href);
const { loadGoal, Refusal, runGoal } = library;

const finish = ({ cwd, tasks }) => fs.writeFileSync(path.join(cwd, `${tasks[0]}.txt`), '');
const agentThat = (run) => ({ name: 'mine', run: async (turn) => run(turn) });
const run = async (box, options) =>
  runGoal(await loadGoal('goal.yaml', { cwd: box.repo }), { env: box.env, ...options });

test('the entry exports what is documented, and no more', () => {
  const morning = ['acceptGoal', 'amendTask', 'diffOfTask', 'rejectTasks', 'reviewItems', 'updateGoal'];
  const steering = ['addTask', 'reloadGoal', 'retryTask', 'skipTask', 'tellTask'];
  const reasoning = ['InMemoryLessons', 'ModelError', 'ReActOrchestrator', 'ToolRegistry', 'evaluateComplexity'];
  expect(Object.keys(library).sort()).toEqual(
    ['Refusal', 'loadGoal', 'runGoal', ...morning, ...steering, ...reasoning].sort(),
  );
});

test('loadGoal gives the graph, or a Refusal with every problem', async ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B', { depends_on: 'A' })] });
  expect(await loadGoal('goal.yaml', { cwd: box.repo, id: 'other' })).toMatchObject({
    id: 'other',
    root: box.repo,
    tasks: [{ id: 'A' }, { id: 'B', title: 'Do B', dependsOn: ['A'], after: [] }],
  });

  box.write({ 'bad.yaml': 'jbos: 2\ntasks:\n  - {id: A, title: a, fils: x}\n' });
  const error = await loadGoal(box.path('bad.yaml'), { cwd: box.repo }).catch((reason) => reason);
  expect(error).toBeInstanceOf(Refusal);
  expect(error.problems.map(({ line }) => line)).toEqual([1, 3]);
  await expect(runGoal({ id: 'g', tasks: [] })).rejects.toThrow(Refusal);
});

test('an agent of your own does the work, and the events and the status are those of the command line', async ({
  box,
}) => {
  box.goal({ agent: 'claude', tasks: [fileTask('A')] });
  const [turns, events, activities] = [[], [], []];
  const agent = agentThat((turn) => {
    turns.push(turn);
    turn.emit({ type: 'tool-call', name: 'Write' });
    if (turn.attempt === 2) finish(turn);
    return { usage: { costUsd: 0.1 } };
  });
  const status = await run(box, {
    agent,
    onEvent: (event) => events.push(event),
    onActivity: (what) => activities.push(what),
  });

  expect(status).toMatchObject({ state: 'done', cost_usd: 0.2, tasks: [{ attempts: 2, evidence: 'proven' }] });
  expect(status).toEqual(box.status());
  expect(turns[1]).toMatchObject({
    goal: 'g',
    role: 'worker',
    prompt: expect.stringContaining('A.txt does not exist'),
  });
  expect(activities).toContainEqual({ type: 'tool-call', name: 'Write', task: 'A', worker: 1 });
  expect(events.map((event) => JSON.stringify(event))).toEqual(box.cli(0, ['log', '--json']).stdout.trim().split('\n'));
});

test('an abort reaches the agent and keeps its work, and the same process can carry on', async ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  const stop = new AbortController();
  const agent = agentThat(({ cwd, signal }) => {
    fs.writeFileSync(path.join(cwd, 'half'), 'so far');
    const stopped = new Promise((resolve) => signal.addEventListener('abort', () => resolve()));
    stop.abort();
    return stopped;
  });
  const interrupted = { state: 'interrupted', tasks: [{ attempts: 0, work_branch: 'tillgreen-work/g/A' }] };
  expect(await run(box, { agent, signal: stop.signal })).toMatchObject(interrupted);
  expect(await run(box, { agent: agentThat(finish), signal: stop.signal })).toMatchObject(interrupted);

  expect((await run(box, { agent: agentThat(finish) })).state).toBe('done');
  expect(box.landed('half')).toBe('so far');
});

test('an agent that throws stops the run with its error; a listener that throws rejects it, and frees the goal', async ({
  box,
}) => {
  box.goal({ tasks: [fileTask('A')] });
  const fail = () => {
    throw new Error('out of order');
  };
  const detail = expect.stringContaining('out of order');
  expect(await run(box, { agent: agentThat(fail) })).toMatchObject({ state: 'stopped', reason: 'agent', detail });

  const agent = agentThat(finish);
  for (const type of ['run-started', 'captured']) {
    await expect(run(box, { agent, onEvent: (event) => event.type === type && fail() })).rejects.toThrow(
      'out of order',
    );
    expect(box.status().state).toBe('interrupted');
  }
  const talker = agentThat(({ emit }) => emit({ type: 'text', text: 'Hello' }));
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  await expect(run(box, { agent: talker, onActivity: fail })).rejects.toThrow('out of order');
  expect((await run(box, { agent })).state).toBe('done');
});
