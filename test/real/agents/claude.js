import { expect } from 'vitest';
import { test, textOf } from '../support/rig.js';

const command = ['tillgreen', 'run', 'goal.yaml', '--agent', 'claude'];

/** An npm project whose three tests are red, and a goal with a task for each. */
function commitProject(box) {
  const testOf = (name, call, expected) => `import assert from 'node:assert/strict';
import test from 'node:test';
import { ${name} } from '../src/${name}.js';
test('${name} works', () => assert.equal(${call}, ${expected}));
`;
  box.write({
    '.gitignore': 'node_modules\n',
    'package.json': { name: 'sums', version: '1.0.0', type: 'module', scripts: { test: 'node --test' } },
    'test/sum.test.js': testOf('sum', 'sum([1, 2, 3])', 6),
    'test/mean.test.js': testOf('mean', 'mean([1000, 2000, 6000])', 3000),
    'test/range.test.js': testOf('range', 'range([4, 9, 2])', 7),
  });
  expect(box.exec(['npm', 'install', '--package-lock-only', '--offline', '--no-audit']).code).toBe(0);
  const task = (id, more) => ({ id, done_when: [{ command_passes: `npm test -- test/${id}.test.js` }], ...more });
  box.goal({
    tasks: [task('sum'), task('mean', { depends_on: ['sum'] }), task('range')],
    acceptance: [{ command: 'npm test' }],
  });
}

test('Claude Code takes three tasks from red to landed, with one retry', async ({ box, rig }) => {
  commitProject(box);
  expect(box.exec(['npm', 'test']).code).toBe(1);

  const retry = { shell: `printf '%s\\n' "$(sed 's|/ 2|/ xs.length|' src/mean.js)" >src/mean.js` };
  const steps = [
    { write: 'src/sum.js', content: 'export const sum = (xs) => xs.reduce((a, b) => a + b, 0);\n' },
    { text: 'Added sum.' },
    { write: 'src/mean.js', content: "import { sum } from './sum.js';\nexport const mean = (xs) => sum(xs) / 2;\n" },
    { text: 'Added mean. All tests pass.' },
    retry,
    { text: 'Mended mean.' },
    { write: 'src/range.js', content: 'export const range = (xs) => Math.max(...xs) - Math.min(...xs);\n' },
    { text: 'Added range.' },
  ];
  const { code, output, requests } = await rig.run(command, { agents: ['claude'], steps });
  expect(code, output).toBe(0);
  expect(requests.map((request) => request.step)).toEqual(steps);

  // Only running the wrong code gives this number, so it can only have come from the check's output.
  const told = requests.map((request) => textOf(request).includes('4500 !== 3000'));
  expect(told.indexOf(true)).toBe(steps.indexOf(retry));
  expect(textOf(requests[steps.indexOf(retry)])).toContain('mean works');

  const status = box.status();
  expect(status).toMatchObject({
    state: 'done',
    tasks: [1, 2, 1].map((attempts) => ({ state: 'done', evidence: 'proven', attempts })),
  });
  expect(status.cost_usd).toBeGreaterThan(0);
  expect(box.trailers()).toEqual(['sum', 'mean', 'range']);
  expect([box.git('status', '--porcelain'), box.exists('src')]).toEqual(['', false]);

  box.git('checkout', '--quiet', '--detach', 'tillgreen/g');
  expect(box.exec(['npm', 'test']).code).toBe(0);
});

test('a Claude Code that is logged out stops the run, and costs no attempt', async ({ box, rig }) => {
  commitProject(box);
  const steps = [{ status: 401, type: 'authentication_error', message: 'invalid api key', times: 100 }];
  const { code, output, requests } = await rig.run(command, { agents: ['claude'], steps });
  expect(code, output).toBe(2);
  expect(output).toContain('Claude Code is not logged in');
  // Left to itself it sends eleven, over three minutes.
  expect(requests.length).toBeLessThan(5);
  expect(box.status().tasks).toMatchObject(Array(3).fill({ state: 'pending', attempts: 0 }));
});

test('what a task is told reaches Claude Code in the middle of its turn', async ({ box, rig }) => {
  box.goal({ max_retries_per_task: 0, sandbox: 'off', tasks: [{ id: 'A', done_when: [{ file_exists: 'A.txt' }] }] });
  const [atWork, journal] = [`${box.notes}/at-work`, box.path('.tillgreen/goals/g/journal.jsonl')];
  const steps = [
    { shell: `touch '${atWork}'; until grep -q task-told '${journal}'; do sleep 0.1; done; sleep 2` },
    { write: 'A.txt', content: 'teal\n' },
    { text: 'It is teal.' },
  ];
  const person = `until [ -e '${atWork}' ]; do sleep 0.1; done; tillgreen tell A 'use teal'`;
  const both = ['sh', '-c', `(${person}) & ${command.join(' ')}`];
  const { code, output, requests } = await rig.run(both, { agents: ['claude'], steps });
  expect(code, output).toBe(0);
  expect(requests.map((request) => textOf(request).includes('use teal'))).toEqual([false, true, true]);
  expect(box.status()).toMatchObject({ state: 'done', rounds: { used: 1 } });
});

test('Claude Code is not ended while it waits for a background command of its own', async ({ box, rig }) => {
  const env = { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '0' };
  box.goal({
    agent: { name: 'claude', env },
    max_retries_per_task: 0,
    tasks: [{ id: 'A', done_when: [{ file_exists: 'A.txt' }] }],
  });
  // Longer than a program may stay after its last result.
  const build = { tool: 'Bash', args: { command: 'sleep 8; echo built >built.txt', run_in_background: true } };
  const steps = [build, { text: 'Waiting for the build.' }, { shell: 'mv built.txt A.txt' }, { text: 'Built.' }];
  const { code, output } = await rig.run(command.slice(0, 3), { agents: ['claude'], steps });
  expect(code, output).toBe(0);
  expect(box.landed('A.txt')).toBe('built\n');
});

test('by default it starts none, so that a dev server cannot hold its turn open', async ({ box, rig }) => {
  box.goal({ max_retries_per_task: 0, tasks: [{ id: 'A', done_when: [{ file_exists: 'A.txt' }] }] });
  const steps = [{ shell: 'sleep 600 >/dev/null 2>&1 & touch A.txt' }, { text: 'Done.' }];
  const { code, output, requests } = await rig.run(command, { agents: ['claude'], steps });
  expect(code, output).toBe(0);
  const bash = requests[0].body.tools.find(({ name }) => name === 'Bash');
  expect(Object.keys(bash.input_schema.properties)).not.toContain('run_in_background');
});
