import { describe, expect } from 'vitest';
import { confine } from '../../src/process/confinement.ts';
import { runProcess } from '../../src/process/run-process.ts';
import { isAlive, test, until } from '../support/sandbox.js';

async function run(box, command, options = {}) {
  const seen = { stdout: '', stderr: '' };
  const onOutput = (text, stream) => {
    seen[stream] += text;
  };
  return { ...(await runProcess({ command, cwd: box.repo, env: box.env, onOutput, ...options })), ...seen };
}

test('gives the exit code and each stream', async ({ box }) => {
  expect(await run(box, 'pwd; echo oops >&2; exit 3')).toEqual({
    how: 'exited',
    code: 3,
    stdout: `${box.repo}\n`,
    stderr: 'oops\n',
  });
  expect(await run(box, 'kill -9 $$')).toMatchObject({ how: 'exited', code: 137 });
});

test('its streams can be opened by name, again and again', async ({ box }) => {
  const command = 'set -e; echo one >/dev/stderr; echo two >/dev/stderr; cat /dev/stdin | tee /dev/stdout';
  expect(await run(box, command, { input: 'in\n' })).toMatchObject({
    code: 0,
    stdout: 'in\nin\n',
    stderr: 'one\ntwo\n',
  });
  expect(await run(box, command)).toMatchObject({ code: 0, stdout: '', stderr: 'one\ntwo\n' });
});

test('runs a list without a shell, from the PATH that it is given', async ({ box }) => {
  box.program('mine', 'printf "%s|" "$@"');
  expect((await run(box, ['mine', 'a b', '$HOME & %X%'])).stdout).toBe('a b|$HOME & %X%|');
});

test('uses the shell that is asked for', async ({ box }) => {
  expect((await run(box, 'echo $0', { shell: 'bash' })).stdout).toBe('bash\n');
});

test('says why a command could not start', async ({ box }) => {
  box.write({ script: 'not executable' });
  for (const [command, options, cause] of [
    [['absent'], {}, 'absent: it was not found'],
    ['true', { shell: 'absent-shell' }, 'absent-shell: it was not found'],
    [['./script'], {}, 'permission was denied'],
    ['true', { cwd: box.path('gone') }, 'gone does not exist'],
    [`echo ${'x'.repeat(3_000_000)}`, {}, 'too long'],
    ['echo \0', {}, 'null bytes'],
  ]) {
    expect(await run(box, command, options)).toMatchObject({ how: 'missing', message: expect.stringContaining(cause) });
  }
});

test('passes 300 KB of input intact, whether or not it is read', async ({ box }) => {
  const input = 'é語😀\n'.repeat(30_000);
  expect((await run(box, 'cat', { input })).stdout).toBe(input);
  expect(await run(box, 'true', { input })).toMatchObject({ how: 'exited', code: 0 });
  expect(await run(box, 'cat')).toMatchObject({ code: 0, stdout: '' });
});

test('starts nothing once aborted', async ({ box }) => {
  expect((await run(box, 'touch ran', { signal: AbortSignal.abort() })).how).toBe('aborted');
  expect(box.exists('ran')).toBe(false);
});

test('takes a time-out of months for what it is', async ({ box }) => {
  expect((await run(box, 'sleep 0.05', { timeoutMs: 2 ** 33 })).how).toBe('exited');
});

describe('a descendant is gone after a normal exit', () => {
  const body = `sh -c 'echo $$ >pid.new; mv pid.new pid; exec sleep 600'`;
  test.for([
    ['that holds stdout', `${body} &`],
    ['that has let go of stdout', `${body} >/dev/null 2>&1 &`],
    ['in a session of its own, re-parented', `(setsid ${body} >/dev/null 2>&1 &);`],
    ['that cleared its environment', `env -i PATH="$PATH" ${body} &`],
    ['that ignores SIGTERM', `(trap '' TERM; ${body}) &`],
    ['with no mark, under a daemon', `setsid sh -c '"$@" & wait' - env -i PATH="$PATH" setsid ${body} &`],
  ])('%s', async ([, start], { box, skip }) => {
    skip(start.includes('setsid') && !box.exists('../bin/setsid'), 'needs setsid');
    const end = await run(box, `${start} until [ -e pid ]; do sleep 0.01; done; echo last words`);
    expect(end).toMatchObject({ how: 'exited', code: 0, stdout: 'last words\n' });
    expect(isAlive(box.read('pid'))).toBe(false);
  });
});

test.runIf(process.platform === 'linux')('finds a daemon that is still starting at the exit', async ({ box }) => {
  for (let round = 0; round < 60; round++) {
    const { stdout } = await run(box, 'exec 3>&1 >/dev/null 2>&1; setsid env env sleep 600 3>&- & echo $! >&3');
    expect(isAlive(stdout)).toBe(false);
  }
});

test('returns although a process that left no trace holds stdout', async ({ box, skip }) => {
  skip(!box.exists('../bin/setsid'), 'needs setsid');
  const hide = `env -i PATH="$PATH" setsid sh -c 'echo $$ >pid; exec sleep 600' &`;
  const end = await run(box, `${hide} until [ -s pid ]; do sleep 0.01; done; echo said`);
  process.kill(Number(box.read('pid')), 'SIGKILL');
  expect(end).toMatchObject({ how: 'exited', stdout: 'said\n' });
});

test('asks politely at an abort, and delivers the farewell', async ({ box }) => {
  const stop = new AbortController();
  const ended = run(box, `trap 'echo bye; exit' TERM; sleep 600 & echo $! >pid; wait`, { signal: stop.signal });
  await until(() => box.read('pid'));
  stop.abort();
  expect(await ended).toMatchObject({ how: 'aborted', stdout: 'bye\n' });
  expect(isAlive(box.read('pid'))).toBe(false);
});

test('ends a command at its time-out', async ({ box }) => {
  expect((await run(box, 'sleep 600 & wait', { timeoutMs: 50 })).how).toBe('timeout');
});

test('leaves the commands beside it alone', async ({ box }) => {
  const other = run(box, 'echo $$ >pid; until [ -e go ]; do sleep 0.01; done');
  await run(box, 'until [ -s pid ]; do sleep 0.01; done; sleep 600 &');
  box.write({ go: '' });
  expect(await other).toMatchObject({ how: 'exited', code: 0 });
});

test('ends the command before it passes on an error of the listener', async ({ box }) => {
  const onOutput = () => {
    throw new Error('a bug');
  };
  await expect(run(box, 'echo $$ >pid; echo x; sleep 600', { onOutput })).rejects.toThrow('a bug');
  expect(isAlive(box.read('pid'))).toBe(false);
});

test('a program that was given more on the strength of the sandbox never starts outside it', async ({ box }) => {
  let isOn = true;
  const release = confine(box.repo, {
    isOn: async () => isOn,
    wrap: async (launch) => ({ ...launch, argv: ['/bin/sh', '-c', 'echo "bwrap: broken" >&2; exit 1'] }),
    tryAgain: async () => {
      isOn = false;
    },
  });
  const start = () => runProcess({ command: 'touch ran', cwd: box.repo, env: box.env, onlyInSandbox: true });
  const ends = [await start(), await start()];
  release();
  expect([...ends, box.exists('ran')]).toEqual([{ how: 'exited', code: 1 }, { how: 'aborted' }, false]);
});
