import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished } from 'vitest';
import { freePort } from '../../src/process/free-port.ts';
import { isAncestor, isRunning, ownProcessId, table } from '../../src/process/identity.ts';
import { endOrphans, killAllNow, supervised } from '../../src/process/ledger.ts';
import { runProcess } from '../../src/process/run-process.ts';
import { psTable } from '../../src/process/tables/ps.ts';
import { startedAs } from '../../src/process/tables/table.ts';
import { isAlive, packageRoot, test, until } from '../support/sandbox.js';

const idOf = (pid) => ({ pid, started: table.get(pid).started });

function sleeper(box, env = {}) {
  const child = spawn('sleep', ['600'], { env: { ...box.env, ...env }, detached: true, stdio: 'ignore' });
  onTestFinished(() => child.kill('SIGKILL'));
  return child.pid;
}

/** A program that runs its argument under supervision, as a run does. */
function writeRunner(box) {
  const contents = `const { supervised } = require('./ledger.ts'), { runProcess } = require('./run-process.ts');
    const env = { PATH: process.env.PATH };
    supervised('ledger', (marks) => runProcess({ command: process.argv[2], cwd: '.', env: { ...env, ...marks } }));`;
  const stdin = { contents, resolveDir: path.join(packageRoot, 'src/process') };
  buildSync({ stdin, bundle: true, platform: 'node', outfile: box.path('runner.cjs') });
}

test('the mark is on disk before the work, and whatever carries it is gone after', async ({ box }) => {
  const folder = box.path('ledger');
  const innocent = sleeper(box);
  const pid = await supervised(folder, async (marks) => {
    expect(Object.keys(marks)).toContain(path.parse(fs.readdirSync(folder)[0]).name);
    return sleeper(box, marks);
  });
  expect([isAlive(pid), isAlive(innocent)]).toEqual([false, true]);
  expect(fs.readdirSync(folder)).toEqual([]);
});

test('work that throws is cleaned up too, with the commands it left running', async ({ box }) => {
  const work = async (marks) => {
    runProcess({ command: 'echo $$ >pid; exec env -i sleep 600', cwd: box.repo, env: { ...box.env, ...marks } });
    await until(() => box.read('pid'));
    throw new Error('a bug');
  };
  await expect(supervised(box.path('ledger'), work)).rejects.toThrow('a bug');
  expect(isAlive(box.read('pid'))).toBe(false);
});

test('the next run ends what a killed run left, and nothing while it lives', async ({ box }) => {
  writeRunner(box);
  const command = 'sleep 600 & a=$!; (env -i sleep 600 & echo $a $! $$ >pids); exec env -i sleep 600';
  const runner = box.start(['node', 'runner.cjs', command]);
  const pids = (await until(() => box.read('pids'))).trim().split(' ');
  await until(() => fs.readdirSync(box.path('ledger')).filter((name) => name.endsWith('.json')).length === 2);
  await until(() => box.exec(['ps', '-o', 'comm=', '-p', pids[2]]).stdout.includes('sleep'));
  expect(await endOrphans(box.path('ledger'))).toBe(0);

  runner.child.kill('SIGKILL');
  await runner.ended;
  expect(pids.filter(isAlive)).toEqual(pids);
  expect(await endOrphans(box.path('ledger'))).toBe(3);
  expect(pids.filter(isAlive)).toEqual([]);
  expect(fs.readdirSync(box.path('ledger'))).toEqual([]);
});

test('a nested run keeps the outer marks, even in an environment of its own making', async ({ box }) => {
  writeRunner(box);
  await supervised(box.path('outer'), async (marks) => {
    const inner = box.start(['node', 'runner.cjs', 'echo $$ >pid; exec sleep 600'], { env: marks });
    await until(() => box.read('pid'));
    inner.child.kill('SIGKILL');
    await inner.ended;
  });
  expect(isAlive(box.read('pid'))).toBe(false);
});

test('an entry whose id now belongs to another process harms nobody', async ({ box }) => {
  const innocent = idOf(sleeper(box));
  const owner = { pid: process.pid, started: 'long ago' };
  const entries = [
    { owner, root: { ...innocent, started: `${innocent.started}0` } },
    { owner, root: { ...innocent, started: `another-boot${innocent.started.replace(/^.*:/, ':')}` } },
    { owner, root: { pid: innocent.pid } },
    '{"owner":',
    'null',
  ];
  for (const [n, entry] of entries.entries()) box.write({ [`ledger/TILLGREEN_MARK_${`${n}`.repeat(32)}.json`]: entry });
  expect(await endOrphans(box.path('ledger'))).toBe(0);
  expect(isRunning(innocent)).toBe(true);

  box.write({ [`ledger/TILLGREEN_MARK_${'A'.repeat(32)}.json`]: { owner, root: innocent } });
  expect(await endOrphans(box.path('ledger'))).toBe(1);
  expect(isRunning(innocent)).toBe(false);
});

test('a folder that was never made holds no orphans', async ({ box }) => {
  expect(await endOrphans(box.path('never'))).toBe(0);
});

test('killAllNow gives no grace', async ({ box }) => {
  const innocent = sleeper(box);
  const ended = runProcess({ command: `trap '' TERM; sleep 600 & echo $! >pid; wait`, cwd: box.repo, env: box.env });
  const pid = await until(() => box.read('pid'));
  killAllNow();
  // Nothing below turns the event loop, so only killAllNow can have ended it.
  while (isAlive(pid));
  expect(await ended).toEqual({ how: 'exited', code: 137 });
  expect(isAlive(innocent)).toBe(true);
});

test('identity tells a process from a zombie and from a reused id', async ({ box }) => {
  expect(isRunning(ownProcessId())).toBe(true);
  expect(isRunning({ pid: process.pid, started: 'earlier' })).toBe(false);
  const child = idOf(sleeper(box));
  expect([idOf(process.ppid), ownProcessId(), child].map(isAncestor)).toEqual([true, false, false]);
  expect(isAncestor({ pid: process.ppid, started: 'earlier' })).toBe(false);

  process.kill(child.pid, 'SIGKILL');
  // It stays a zombie until the event loop turns.
  while (isAlive(child.pid));
  expect(isRunning(child)).toBe(false);
});

test('the table that asks ps finds a child, its group and its mark', ({ box }) => {
  const pid = sleeper(box, { SOME_MARK: '1' });
  const row = psTable.list().find((candidate) => candidate.pid === pid);
  expect(row).toMatchObject({ parent: process.pid, group: pid, started: psTable.get(pid).started });
  expect([row.carries('SOME_MARK'), row.carries('MARK')]).toEqual([true, false]);
  expect(startedAs(row, `${row.born}..${row.born + 5}`)).toBe(true);
  expect(startedAs(row, `${row.born + 1}..${row.born + 5}`)).toBe(false);
});

test('freePort passes over ports that are taken', async () => {
  const offered = [];
  const port = await freePort({ has: (candidate) => offered.push(candidate) < 4 });
  expect(new Set(offered).size).toBe(4);
  expect(port).toBe(offered[3]);
});
