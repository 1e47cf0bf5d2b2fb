import { expect } from 'vitest';
import { fileTask } from '../../support/sandbox.js';
import { tokens } from '../support/model-server/server.js';
import { test, textOf } from '../support/rig.js';
import { commitTwoTasks, expectTwoTasksLanded, failureOutput, turnsOf } from '../support/two-tasks.js';

const command = ['tillgreen', 'run', 'goal.yaml', '--json'];

test.for([
  ['claude-agent-acp', 'claude-agent-acp', ['tokens', 'cost']],
  ['copilot', 'copilot --acp', ['tokens']],
  ['gemini', 'gemini --acp', ['tokens']],
  ['opencode', 'opencode acp', []],
])('%s lands two tasks over ACP, with one retry', async ([program, acp, reports], { box, rig }) => {
  commitTwoTasks(box, { agent: { acp } });
  const retry = { shell: 'echo 42 >two.txt' };
  const steps = [
    { write: 'one.txt', content: '1\n' },
    { text: 'Wrote one.' },
    { write: 'two.txt', content: '41\n' },
    { text: 'My first try at two.' },
    retry,
    { shell: 'cat two.txt' },
    { text: 'Mended two.' },
  ];
  const { code, stdout, output, requests } = await rig.run(command, { agents: [program], steps });
  expect(code, output).toBe(0);
  expect(requests.map((request) => request.step)).toEqual(steps);
  expectTwoTasksLanded(box);

  // The retry went on with the conversation, in a new process.
  const told = textOf(requests[steps.indexOf(retry)]);
  for (const part of ['# Task two', 'My first try at two.', 'two is not done yet', failureOutput])
    expect(told).toContain(part);

  // Each turn is billed for its own requests alone.
  const turns = turnsOf(stdout);
  expect(turns.map(({ message }) => message)).toEqual(['Wrote one.', 'My first try at two.', 'Mended two.']);
  for (const [at, made] of [2, 2, 3].entries()) {
    const { outputTokens, costUsd } = turns[at].usage ?? {};
    expect(outputTokens).toBe(reports.includes('tokens') ? made * tokens.output : undefined);
    expect(costUsd).toEqual(
      reports.includes('cost') ? expect.closeTo((made * turns[0].usage.costUsd) / 2, 6) : undefined,
    );
  }
});

test.for([
  [401, 'authentication_error', 'unusable'],
  [429, 'rate_limit_error', 'limited'],
  [500, 'api_error', 'outage'],
])("a %i behind the Claude adapter is told from its error's data", async ([status, type, outcome], { box, rig }) => {
  const first = { acp: 'claude-agent-acp', env: { CLAUDE_CODE_MAX_RETRIES: '0' } };
  box.goal({ agent: [first, { command: 'touch a.txt' }], tasks: [fileTask('a')] });
  const steps = [{ status, type, times: 20 }];
  const { stdout } = await rig.run(command, { agents: ['claude-agent-acp'], steps });
  expect(turnsOf(stdout)).toMatchObject([{ outcome }, { outcome: 'finished' }]);
  expect(box.task('a')).toMatchObject({ state: 'done', attempts: 1 });
});
