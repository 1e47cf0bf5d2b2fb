// The adapter alone, with the real program: what its streams mean today.
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect } from 'vitest';
import { isAlive, packageRoot } from '../../support/sandbox.js';
import { test } from '../support/rig.js';

const oneTurn = `const { createAgent } = require('./src/agents/table.ts');
  const events = [];
  const turn = { prompt: 'Do it.', cwd: process.cwd(), env: process.env, model: 'claude-haiku-4-5' };
  createAgent({ kind: 'named', name: 'claude' })
    .run({ ...turn, signal: AbortSignal.timeout(120_000), emit: (event) => events.push(event) })
    .then((result) => console.log(JSON.stringify({ result, events })));`;

async function turn(box, rig, steps, env) {
  const outfile = path.join(box.root, 'turn.cjs');
  buildSync({
    stdin: { contents: oneTurn, resolveDir: packageRoot },
    bundle: true,
    platform: 'node',
    outfile,
    logLevel: 'error',
  });
  const { code, stdout, output, requests } = await rig.run(['node', outfile], { agents: ['claude'], steps, env });
  expect(code, output).toBe(0);
  return { ...JSON.parse(stdout), requests };
}

test('it edits, runs commands, and reports tokens and cost for the model that was chosen', async ({ box, rig }) => {
  const steps = [{ write: 'a.txt', content: 'hi\n' }, { shell: 'cat a.txt; exit 3' }, { text: 'All done.' }];
  // As when a person starts the run from a Claude Code chat.
  const { result, events, requests } = await turn(box, rig, steps, { CLAUDECODE: '1' });
  expect(result).toMatchObject({ outcome: 'finished', message: 'All done.' });
  expect(result.usage).toMatchObject({ inputTokens: 300, outputTokens: 60, model: expect.stringContaining('haiku') });
  expect(result.usage.costUsd).toBeGreaterThan(0);
  expect(requests[0].body.model).toContain('haiku');
  expect(box.read('a.txt')).toBe('hi\n');
  expect(events.filter((event) => event.type.startsWith('tool-'))).toMatchObject([
    { name: 'Write', detail: expect.stringContaining('a.txt') },
    { ok: true },
    { name: 'Bash', detail: 'cat a.txt; exit 3' },
    { ok: false, output: expect.stringContaining('hi') },
  ]);
});

test('what it leaves running in the background is ended', async ({ box, rig }) => {
  const daemon = `node -e "const c = child_process.spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }); c.unref(); console.log(c.pid)" >pid`;
  await turn(box, rig, [{ shell: daemon }, { text: 'done' }]);
  expect(box.read('pid')).toMatch(/^\d+\n$/);
  expect(isAlive(box.read('pid'))).toBe(false);
});

test('a usage limit is told from a failure', async ({ box, rig }) => {
  const headers = { 'retry-after': '7200', 'anthropic-ratelimit-unified-status': 'rejected' };
  const { result } = await turn(box, rig, [{ status: 429, type: 'rate_limit_error', headers, times: 20 }]);
  expect(result.outcome).toBe('limited');
});

test('a refused key ends the turn before its own retries do', async ({ box, rig }) => {
  const { result, requests } = await turn(box, rig, [{ status: 401, type: 'authentication_error', times: 20 }]);
  expect(result).toMatchObject({ outcome: 'unusable', message: expect.stringContaining('not logged in') });
  expect(requests.length).toBeLessThan(5);
});
