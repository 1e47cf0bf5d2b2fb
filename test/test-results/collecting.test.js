import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readTestList } from '../../src/test-results/list.ts';
import { project } from './project.js';

const HEAD = "import { describe, test } from 'node:test'; import assert from 'node:assert';\n";
const PRICE = `${HEAD}describe('price', () => {
  test('adds tax', () => {});
  test('adds tax', () => assert.equal(1, 2, 'one is not two'));
  test.skip('later', () => {});
});`;
const IDS = ['test/price.test.mjs > price > adds tax', 'test/price.test.mjs > price > adds tax (2)'];

test('names the tests that ran, and those that fail with their messages', async (context) => {
  const { run, cwd } = project(context, { 'test/price.test.mjs': PRICE, 'test/broken.test.mjs': "import 'nothing';" });
  const outcome = await run('node --test');
  expect(outcome.tests.ran).toBe(2);
  expect(outcome.list).toEqual(IDS.map((id) => ({ id, name: 'adds tax', file: 'test/price.test.mjs' })));
  expect(outcome.failed).toEqual(['test/broken.test.mjs', IDS[1]]);
  expect(outcome.output).toMatch(/Cannot find package 'nothing'.*one is not two.*price\.test\.mjs:4.*\[exit 1\]$/s);
  expect(outcome.output).not.toContain(path.dirname(cwd));
  expect(outcome.output).not.toContain('node:internal');
});

test('the same tests share one list, wherever and however they are run', async (context) => {
  const [one, other] = [1, 2].map(() => project(context, { 'test/price.test.mjs': PRICE }));
  const { tests } = await one.run('node --test');
  expect(tests.list).toMatch(/^logs\/tests\/\w+\.json$/);
  expect((await other.run('cd test && node price.test.mjs')).tests).toEqual(tests);
  expect(readTestList(one.folder, 'logs/tests/gone.json')).toBeUndefined();
});

test("the user's own reporter still writes its file, or its output", async (context) => {
  const { run, cwd } = project(context, { 'test/price.test.mjs': PRICE });
  const { ids } = await run('node --test --test-reporter=junit --test-reporter-destination=out.xml');
  expect(ids).toEqual(IDS);
  expect(fs.readFileSync(path.join(cwd, 'out.xml'), 'utf8')).toContain('adds tax');
  expect((await run('node --test --test-reporter=dot')).ids).toEqual(IDS);
});

test('a process that exits early, an empty file and no file at all ran no test', async (context) => {
  const { run, write } = project(context, {});
  expect(await run('node --test')).toMatchObject({ ok: true, tests: { ran: 0 } });
  write({ 'a.test.mjs': `${HEAD}test('a', () => process.exit(0)); test('b', () => {});`, 'b.test.mjs': '' });
  expect(await run('node --test')).toMatchObject({ ok: true, tests: { ran: 0 } });
});

test('a runner that a test starts stays silent, in the environment that the user gave', async (context) => {
  const { run } = project(context, {
    'inner.mjs': PRICE,
    'a.test.mjs': `${HEAD}import { spawnSync } from 'node:child_process';
      test('outer', () => {
        assert.equal(process.env.NODE_OPTIONS, '--no-warnings');
        assert.equal(spawnSync(process.execPath, ['inner.mjs']).status, 1);
      });`,
  });
  const outcome = await run('node --test', { env: { NODE_OPTIONS: '--no-warnings' } });
  expect(outcome).toMatchObject({ ok: true, ids: ['a.test.mjs > outer'] });
});

test('without a report there is only the exit code', async (context) => {
  const { run } = project(context, { 'test/price.test.mjs': PRICE });
  for (const outcome of [
    await run('node -e "console.log(1); process.exit(1)"'),
    await run('NODE_OPTIONS= node --test'),
    await run('node --test', { results: false }),
  ]) {
    expect(outcome.cause).toEqual({ type: 'exit', code: 1 });
    expect(outcome).not.toHaveProperty('tests');
    expect(outcome).not.toHaveProperty('failing');
  }
});

test('works unrecorded, and removes its folder', async (context) => {
  const { run, cwd } = project(context, { 'test/price.test.mjs': PRICE });
  const outcome = await run('printf %s "$TILLGREEN_RESULTS" > where; node --test', { record: undefined });
  expect(outcome.tests).toEqual({ ran: 2 });
  const folder = fs.readFileSync(path.join(cwd, 'where'), 'utf8');
  expect([path.isAbsolute(folder), fs.existsSync(folder)]).toEqual([true, false]);
});

test("a command's default for a variable still applies", async (context) => {
  const { run } = project(context, {});
  expect((await run('test "${PYTHONPATH:-src}" = src')).ok).toBe(true);
});

test('a process that may not read the preload is run again without it', async (context) => {
  const { run } = project(context, {});
  const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
  expect((await run(`node ${flag} -e 1`)).ok).toBe(true);
});

test('a test file whose process is killed is a failure', async (context) => {
  const { run } = project(context, { 'a.test.mjs': "process.kill(process.pid, 'SIGKILL');" });
  expect(await run('node --test')).toMatchObject({ tests: { ran: 0 }, failed: ['a.test.mjs'] });
});

test('a report of coverage holds none of our files', async (context) => {
  const { run, cwd } = project(context, { 'a.test.mjs': `${HEAD}test('a', () => {});` });
  expect((await run('node --test --experimental-test-coverage > out')).tests.ran).toBe(1);
  const printed = fs.readFileSync(path.join(cwd, 'out'), 'utf8');
  expect(printed).toContain('coverage report');
  expect(printed).not.toContain('.cjs');
});
