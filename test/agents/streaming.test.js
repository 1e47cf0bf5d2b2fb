// The process of a program that streams JSON lines, with a script playing Claude Code.
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect } from 'vitest';
import { createAgent } from '../../src/agents/table.ts';
import { isAlive, packageRoot, test, until } from '../support/sandbox.js';
import { startTurn, streamFile } from './turn.js';

const stream = (name) => `'${streamFile('claude', name)}'`;

/** Starts a turn in which `script` stands in for the program. */
function start(box, script, more, args) {
  if (script) box.program('claude', script);
  return startTurn(createAgent({ kind: 'named', name: 'claude', args }), box, more);
}

test('the prompt goes on stdin, the model in a flag, and args in place of the permissions', async ({ box }) => {
  const prompt = '"語" & %x%\n'.repeat(25_000);
  await start(box, 'cat >prompt; echo "$@" >args', { prompt, model: 'haiku' }).result;
  expect(box.read('prompt')).toBe(prompt);
  expect(box.read('args')).toBe(
    '-p --output-format stream-json --verbose --model=haiku --permission-mode acceptEdits --allowedTools Bash,PowerShell,WebFetch,WebSearch,mcp__tillgreen\n',
  );
  await start(box, 'echo "$@" >args', {}, ['OWN']).result;
  expect(box.read('args')).toBe('-p --output-format stream-json --verbose OWN\n');
});

test("its retries are lowered, unless they are the user's choice", async ({ box }) => {
  const script = 'echo $CLAUDE_CODE_MAX_RETRIES >>retries';
  await start(box, script).result;
  await start(box, script, { env: { ...box.env, CLAUDE_CODE_MAX_RETRIES: '9' } }).result;
  expect(box.read('retries')).toBe('4\n9\n');
});

test('one that lingers after its result is ended, and has finished', async ({ box }) => {
  const { result } = start(box, `echo $$ >pid; cat ${stream('basic')}; sleep 600`);
  expect(await result).toMatchObject({ outcome: 'finished', usage: { costUsd: 0.0032 } });
  expect(isAlive(box.read('pid'))).toBe(false);
});

test('a refused key ends it at the first retry notice', async ({ box }) => {
  expect(await start(box, `head -n 2 ${stream('401')}; sleep 600`).result).toMatchObject({
    outcome: 'unusable',
    message: expect.stringContaining('not logged in'),
  });
});

test('an abort keeps the usage so far, and claims no cost', async ({ box }) => {
  const { events, result, abort } = start(box, `head -n 4 ${stream('basic')}; sleep 600`);
  await until(() => events.some((event) => event.usage?.inputTokens === 200));
  abort();
  expect(await result).toEqual({
    outcome: 'failed',
    message: 'Claude Code was stopped.',
    usage: { inputTokens: 200, cachedTokens: 0, outputTokens: 40, model: 'claude-opus-5-6' },
  });
});

test('one that dies at start-up fails with its own words', async ({ box }) => {
  expect(await start(box, 'echo unknown option >&2; exit 1').result).toEqual({
    outcome: 'failed',
    message: 'unknown option',
  });
});

test('one that is not installed is unusable', async ({ box }) => {
  expect(await start(box).result).toEqual({ outcome: 'unusable', message: expect.stringContaining('npm install -g') });
});

// The code is built as if for Windows, and a script plays cmd.exe.
test("npm's .cmd shim is found and started through cmd.exe, with the prompt out of its reach", ({ box }) => {
  const prompt = 'Say "a & b"\n100% of %PATH% ^ | <x>\n';
  const contents = `const { createAgent, detectAgent } = require('./src/agents/table.ts');
    const turn = { prompt: ${JSON.stringify(prompt)}, cwd: process.cwd(), env: process.env, emit() {} };
    createAgent(detectAgent(process.env))
      .run({ ...turn, signal: new AbortController().signal })
      .then((result) => console.log(result.outcome));`;
  const outfile = path.join(box.root, 'turn.cjs');
  const define = { 'process.platform': '"win32"' };
  buildSync({
    stdin: { contents, resolveDir: packageRoot },
    bundle: true,
    platform: 'node',
    define,
    outfile,
    logLevel: 'error',
  });
  box.write({ [path.join(box.bin, 'claude.cmd')]: '@ECHO off\r\n' });
  box.exec(['chmod', '+x', path.join(box.bin, 'claude.cmd')]);
  box.program('cmd.exe', `cat >prompt; echo "$@" >args; cat ${stream('basic')}`);

  expect(box.exec(['node', outfile], { env: { PATHEXT: '.exe;.cmd' } }).output).toBe('finished\n');
  expect(box.read('args')).toMatch(/\/c .*claude.*-p.*stream-json/);
  expect(box.read('prompt')).toBe(prompt);
});

test.for([
  ['answers', `{"type":"assistant","message":{"content":[]}}`, true],
  ['is refused', `{"type":"assistant","error":"rate_limit","message":{"content":[]}}`, false],
])('a message in mid-turn to a model that %s', async ([, reply, expected], { box }) => {
  let heard = false;
  const onMessage = (deliver) =>
    deliver('use teal').then(() => {
      heard = true;
    });
  const script = `read -r prompt; read -r message; echo "$message"; echo '${reply}'; echo '{"type":"result"}'; cat; touch closed`;
  await start(box, script, { onMessage }).result;
  expect([heard, box.exists('closed')]).toEqual([expected, true]);
});
