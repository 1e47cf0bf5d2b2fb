import { setImmediate as settled } from 'node:timers/promises';
import { afterEach, describe, expect, vi } from 'vitest';
import { watchCoreUse } from '../../src/process/core-use.ts';
import { CheckQueue } from '../../src/workspace/check-queue.ts';
import { run } from '../support/runs.js';
import { test, until } from '../support/sandbox.js';

const TIMED_OUT = { ok: false, cause: { type: 'timeout' }, output: '' };

/** A queue on two cores whose checks, looks and clock are in the test's hands. */
function machine(jobs) {
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const [running, looks] = [new Map(), new Map()];
  const queue = new CheckQueue(jobs, 2, (id, onLook) => {
    looks.set(id, onLook);
    return () => {};
  });
  return {
    running: () => settled().then(() => [...running.keys()].join('')),
    add(id, command) {
      const check = { stop: new AbortController(), resets: 0, waited: 0 };
      check.outcome = queue.run({
        command,
        signal: check.stop.signal,
        run: (onStart) =>
          new Promise((end) => {
            running.set(id, end);
            onStart(id);
          }),
        reset: async () => check.resets++,
        onWaited: (ms) => (check.waited += ms),
      });
      return check;
    },
    async uses(id, cores) {
      await settled();
      for (let look = 0; look < 3; look++) looks.get(id)(cores);
    },
    async end(id, outcome = { ok: true }) {
      await settled();
      now += 1000;
      running.get(id)(outcome);
      running.delete(id);
      await settled();
    },
    async learn(command, cores) {
      this.add('-', command);
      await this.uses('-', cores);
      await this.end('-');
    },
  };
}

describe('the line of checks', () => {
  afterEach(() => vi.restoreAllMocks());

  test('holds those that compute to the cores, in order, and lets those that wait pass', async () => {
    const on = machine();
    await on.learn('make test', 4);
    await on.learn('sleep 9', 0);
    const [, , c] = [...'abcd'].map((id) => on.add(id, `make test-${id}`));
    for (const id of 'xyz') on.add(id, 'sleep 9');
    expect(await on.running()).toBe('abxyz');
    await on.end('b');
    expect(await on.running()).toBe('axyzc');
    expect(c.waited).toBe(1000);
    await on.uses('a', 0);
    expect(await on.running()).toBe('axyzcd');
  });

  test('starts unknown commands at once, until the cores are seen to be in use', async () => {
    const on = machine();
    for (const id of 'abc') on.add(id, id);
    for (const id of 'ab') await on.uses(id, 1);
    on.add('d', 'd');
    expect(await on.running()).toBe('abc');
    await on.end('a');
    expect(await on.running()).toBe('bcd');
  });

  test('learns nothing from a quick failure', async () => {
    const on = machine();
    await on.learn('make', 1);
    on.add('-', 'make');
    await on.end('-', { ok: false, cause: { type: 'exit', code: 1 } });
    for (const id of 'abc') on.add(id, 'make');
    expect(await on.running()).toBe('ab');
  });

  test('keeps to check_jobs, and a cancelled check leaves at once', async () => {
    const on = machine(1);
    const [, b] = [...'abc'].map((id) => on.add(id, 'sleep 9'));
    b.stop.abort(new Error('cancelled'));
    await expect(b.outcome).rejects.toThrow('cancelled');
    expect(await on.running()).toBe('a');
    await on.end('a');
    expect(await on.running()).toBe('c');
  });

  test('runs a time-out in a crowd again alone, and that command in half the crowd from then on', async () => {
    const on = machine();
    const [a] = [...'abcd'].map((id) => on.add(id, 'suite'));
    await on.end('a', TIMED_OUT);
    on.add('e', 'other');
    for (const id of 'bcd') await on.end(id);
    expect([await on.running(), a.resets]).toEqual(['a', 1]);
    await on.end('a');
    expect(await a.outcome).toEqual({ ok: true });
    for (const id of 'fg') on.add(id, 'suite');
    expect(await on.running()).toBe('ef');
  });

  test('takes a time-out alone as it is', async () => {
    const on = machine();
    const a = on.add('a', 'suite');
    await on.end('a', TIMED_OUT);
    expect([await a.outcome, a.resets]).toEqual([TIMED_OUT, 0]);
  });
});

test.for([
  ['(while :; do :; done) & (while :; do :; done) & wait', 2],
  ['sleep 60 & wait', 0],
])('the cores that `%s` wants are seen', async ([script, cores], { box }) => {
  const { child } = box.start(['setsid', 'sh', '-c', script]);
  const looks = [];
  const stop = watchCoreUse(child.pid, (seen) => looks.push(seen));
  await until(() => looks.length >= 3);
  stop();
  process.kill(-child.pid, 'SIGKILL');
  expect(Math.round(looks.at(-1))).toBe(cores);
});

test('a check that times out beside another costs no attempt, and finds nothing of its first run', async ({ box }) => {
  const check = (id) => `test -e ${id}.txt && mkdir lock || exit 1
    if mkdir "$NOTES/tried-${id}"; then sleep 60; fi`;
  const tasks = [...'ab'].map((id) => ({ id, done_when: [{ command_passes: check(id) }] }));
  box.goal({ jobs: 2, max_retries_per_task: 0, check_timeout: '3s', tasks });
  box.agent('touch $T.txt; signal $T; await a; await b');
  await run(box, 0);
  expect(box.calls().sort()).toEqual(['a', 'b']);
});
