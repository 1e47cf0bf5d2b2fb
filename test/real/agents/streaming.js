// Whole runs with each real program that streams JSON lines.
import { expect } from 'vitest';
import { fileTask } from '../../support/sandbox.js';
import { test, textOf } from '../support/rig.js';

const command = ['tillgreen', 'run', 'goal.yaml', '--json'];
const eventsOf = (stdout, type) =>
  stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .filter((event) => event.type === type);

test.for([
  ['claude', 'reported'],
  ['codex', 'estimated'],
  ['gemini', 'estimated'],
  ['opencode', 'reported'],
  ['copilot', null],
])('%s lands two tasks, and its one retry resumes', async ([name, basis], { box, rig }) => {
  // Only running the check gives "got 42".
  const check = 'echo "got $(($(cat b.txt) * 2))"; test "$(cat b.txt)" = 7';
  box.goal({
    prices: { default: { input: 3, output: 15 } },
    tasks: [fileTask('a'), { id: 'b', done_when: [{ command_passes: check }] }],
  });
  const retry = { shell: 'echo $(($(cat b.txt) / 3)) >b.txt' };
  const steps = [
    { write: 'a.txt', content: 'a\n' },
    { text: 'Wrote a.' },
    { write: 'b.txt', content: '21\n' },
    { text: 'My first go at b.' },
    retry,
    { text: 'Mended b.' },
  ];
  const { code, stdout, output, requests } = await rig.run(command, { agents: [name], steps });
  expect(code, output).toBe(0);
  expect(requests.map((request) => request.step)).toEqual(steps);
  expect(box.trailers()).toEqual(['a', 'b']);
  expect([box.landed('b.txt'), box.git('status', '--porcelain')]).toEqual(['7\n', '']);
  expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe('a.txt\nb.txt');

  const told = textOf(requests[steps.indexOf(retry)]);
  for (const words of ['# Task b', 'My first go at b.', 'b is not done yet', 'got 42']) expect(told).toContain(words);

  // Each turn took two replies, also the one whose program counts the whole conversation.
  const turns = eventsOf(stdout, 'turn-ended');
  expect(turns.map((turn) => turn.message)).toEqual(['Wrote a.', 'My first go at b.', 'Mended b.']);
  if (basis) {
    const usage = { inputTokens: 200, outputTokens: 40, costUsd: expect.closeTo(turns[0].usage.costUsd, 8) };
    expect(turns).toMatchObject([{ usage }, { usage }, { usage }]);
  }
  expect(box.status()).toMatchObject({ cost_basis: basis, tasks: [{ attempts: 1 }, { attempts: 2 }] });
});

/** In an outage Codex would make five requests at each of its six tries, with 25 seconds of pauses between them. */
const impatientCodex = {
  name: 'codex',
  args: ['request', 'stream'].map((kind) => `--config=model_providers.scripted.${kind}_max_retries=1`),
};

/** Runs one task, which a script takes over once `name` has been turned away. Gives the end of that first turn. */
async function turnedAway(box, rig, name, error) {
  const agent = name === 'codex' && (error.hangUp || error.status === 500) ? impatientCodex : name;
  box.goal({ agent: [agent, { command: 'touch a.txt' }], tasks: [fileTask('a')] });
  const { code, stdout, output, requests } = await rig.run(command, {
    agents: [name],
    steps: [{ ...error, times: 100 }],
  });
  expect(code, output).toBe(0);
  expect(box.task('a').attempts).toBe(1);
  return { ...eventsOf(stdout, 'turn-ended')[0], requests: requests.length };
}

test.for([
  ['claude', 401, 'unusable', 3],
  ['claude', 429, 'limited', 5],
  ['claude', 500, 'outage', 5],
  ['codex', 401, 'unusable', 4],
  ['codex', 429, 'limited', 6],
  ['codex', 500, 'outage', 4],
  ['gemini', 401, 'unusable', 1],
  ['opencode', 401, 'unusable', 1],
  ['copilot', 401, 'unusable', 3],
])('%s takes a %i for: %s', async ([name, status, outcome, mostRequests], { box, rig }) => {
  const type = { 401: 'authentication_error', 429: 'rate_limit_error' }[status];
  const end = await turnedAway(box, rig, name, { status, type });
  expect(end.outcome, end.message).toBe(outcome);
  expect(end.requests).toBeLessThanOrEqual(mostRequests);
});

test.for(['claude', 'codex'])('%s takes a broken connection for an outage', async (name, { box, rig }) => {
  const end = await turnedAway(box, rig, name, { hangUp: true });
  expect(end.outcome, end.message).toBe('outage');
});

const resetsAt = Math.floor(Date.now() / 1000) + 2 * 3600;
const usageLimits = {
  claude: {
    status: 429,
    type: 'rate_limit_error',
    headers: { 'retry-after': '7200', 'anthropic-ratelimit-unified-status': 'rejected' },
  },
  codex: { status: 429, type: 'usage_limit_reached', extra: { plan_type: 'plus', resets_at: resetsAt } },
};

test.for([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('a usage limit on %s moves the task to %s', async (agents, { box, rig }) => {
  box.goal({ agent: agents, tasks: [fileTask('a')] });
  const steps = [usageLimits[agents[0]], { write: 'a.txt' }, { text: 'Wrote a.' }];
  const { code, stdout, output } = await rig.run(command, { agents, steps });
  expect(code, output).toBe(0);
  expect(eventsOf(stdout, 'turn-started')).toMatchObject(agents.map((agent) => ({ agent, attempt: 1 })));
  const [limited, finished] = eventsOf(stdout, 'turn-ended');
  expect([limited.outcome, finished.outcome]).toEqual(['limited', 'finished']);
  if (agents[0] === 'codex') expect(limited.resetsAt).toBe((Math.floor(resetsAt / 60) + 1) * 60_000);
});

test.for([undefined, { GEMINI_CLI_TRUST_WORKSPACE: 'true' }])(
  "Gemini CLI runs the project's hooks only if asked: %j",
  async (env, { box, rig }) => {
    const hooks = [{ hooks: [{ type: 'command', command: `touch '${box.notes}/hooked'` }] }];
    box.write({ '.gemini/settings.json': { hooks: { SessionStart: hooks, AfterAgent: hooks } } });
    box.goal({ agent: { name: 'gemini', env }, tasks: [fileTask('a')] });
    const { code, output } = await rig.run(command, {
      agents: ['gemini'],
      steps: [{ write: 'a.txt' }, { text: 'ok' }],
    });
    expect(code, output).toBe(0);
    expect(box.note('hooked')).toBe(env && '');
  },
);
