// A real model, too small to be relied on. So these assert that each command ends honestly, whatever the model does.
import { afterAll, beforeAll, expect } from 'vitest';
import { test } from '../support/sandbox.js';
import { serveModel, Unavailable } from './support/live-model/serve.js';

let model;
let whyNot;

beforeAll(async () => {
  try {
    model = await serveModel('135M', { window: 2048, longestReply: 60 });
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    whyNot = error.message;
    console.warn(`No live model is tested. ${whyNot}`);
  }
});
afterAll(() => model?.stop());

const cli = (box, ...args) => box.start(['tillgreen', ...args], { env: model.env }).ended;

test('think needs no key, and ends with an answer or a reason', async ({ box, skip }) => {
  skip(!model, whyNot);
  const { code, stdout, output } = await cli(box, 'think', 'What is the capital of France?', '--timeout=500', '--json');
  const { answer, usage, gaveUp, maxIterationsReached } = JSON.parse(stdout);
  expect(usage.outputTokens, output).toBeGreaterThan(0);
  expect(code, output).toBe(gaveUp || maxIterationsReached ? 3 : 0);
  expect(answer || gaveUp, output).toMatch(/\w/);
});

test('a question that does not fit in the context ends with that reason', async ({ box, skip }) => {
  skip(!model, whyNot);
  expect(await cli(box, 'think', `Add up ${'1 2 3 '.repeat(1000)}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('context is full'),
  });
});

test('a task is done only if the file is there', async ({ box, skip }) => {
  skip(!model, whyNot);
  box.goal({
    agent: { name: 'builtin', args: ['--mode=system1'] },
    max_retries_per_task: 0,
    tasks: [{ id: 'a', title: 'Write hello to a.txt', done_when: [{ file_exists: 'a.txt' }] }],
  });
  const { code, output } = await cli(box, 'run', 'goal.yaml');
  const isThere = box.landed('a.txt') !== undefined;
  expect(isThere ? [0] : [2, 3], output).toContain(code);
  expect(box.task('a').state === 'done').toBe(isThere);
  expect(box.cli(0, ['trace']).stdout).toContain('a.txt');
});
