import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { fileTask } from '../../support/sandbox.js';
import { install } from '../support/install.js';
import { test } from '../support/rig.js';
import { commitTwoTasks, expectTwoTasksLanded, failureOutput, turnsOf } from '../support/two-tasks.js';

/** Runs goal.yaml with the real SDK in the project's node_modules, and a bare repository as its origin. */
async function runInCloud(box, rig, steps) {
  const [remote, script, log] = ['remote.git', 'cloud.json', 'cloud.jsonl'].map((name) => path.join(box.root, name));
  box.git('init', '--quiet', '--bare', remote);
  box.git('remote', 'add', 'origin', remote);
  box.git('push', '--quiet', remote, 'main');
  box.write({ '.git/info/exclude': 'node_modules\n', [script]: { remote, steps, log }, [log]: '' });
  fs.mkdirSync(box.path('node_modules/@cursor'), { recursive: true });
  fs.symlinkSync(install('cursor-sdk'), box.path('node_modules/@cursor/sdk'));

  const service = path.join(import.meta.dirname, '../support/cursor-service.js');
  const result = await rig.run(['node', service, script, 'tillgreen', 'run', 'goal.yaml', '--json']);
  const lines = box.read(log).split('\n').filter(Boolean);
  const left = box.git('ls-remote', remote, 'refs/heads/tillgreen*');
  return { ...result, left, requests: lines.map((line) => JSON.parse(line)) };
}

test('the real SDK lands two tasks from the cloud, with one retry and a rate limit', async ({ box, rig }) => {
  commitTwoTasks(box, { agent: 'cursor-cloud', models: { fast: 'm1' } });
  const { code, stdout, output, requests, left } = await runInCloud(box, rig, [
    { status: 429, headers: { 'retry-after': '1' } },
    { files: { 'one.txt': '1\n' }, text: 'Wrote one.' },
    { files: { 'two.txt': '41\n', 'kept.txt': 'from the first try\n' }, text: 'Wrote two.' },
    { files: { 'two.txt': '42\n' }, text: 'Mended two.' },
  ]);
  expect(code, output).toBe(0);
  expectTwoTasksLanded(box);
  expect(box.landed('kept.txt')).toBe('from the first try\n');
  expect([left, box.git('for-each-ref', 'refs/remotes')]).toEqual(['', '']);

  const starts = requests.filter(({ route }) => route === 'POST /v1/agents');
  expect(starts).toMatchObject(
    Array(4).fill({ authorization: 'Bearer made-up-key', body: { model: { id: 'm1' }, autoCreatePR: false } }),
  );
  expect(starts.map(({ body }) => body.prompt.text.includes(failureOutput))).toEqual([false, false, false, true]);
  const usage = { inputTokens: 70, cachedTokens: 30, outputTokens: 20, model: 'm1' };
  expect(turnsOf(stdout)).toMatchObject(
    ['Wrote one.', 'Wrote two.', 'Mended two.'].map((message) => ({ message, usage })),
  );
});

test('a cloud run that overstays is cancelled', async ({ box, rig }) => {
  box.goal({ agent: 'cursor-cloud', idle_timeout: '15s', max_retries_per_task: 0, tasks: [fileTask('a')] });
  const { code, output, requests, left } = await runInCloud(box, rig, [{ hang: true }]);
  expect(code, output).toBe(3);
  expect(requests.filter(({ route }) => route.endsWith('/cancel'))).toHaveLength(1);
  expect(left).toBe('');
});

test.for([
  [401, 'unusable'],
  [429, 'limited'],
  [500, 'outage'],
])('a %i from the cloud is %s, and costs no attempt', async ([status, outcome], { box, rig }) => {
  box.goal({ agent: ['cursor-cloud', { command: 'touch a.txt' }], tasks: [fileTask('a')] });
  const { stdout, left } = await runInCloud(box, rig, [{ status, headers: { 'retry-after': '3600' } }]);
  expect(turnsOf(stdout)).toMatchObject([{ outcome }, { outcome: 'finished' }]);
  expect(box.task('a')).toMatchObject({ state: 'done', attempts: 1 });
  expect(left).toBe('');
});
