// The built program from end to end with no sh: agents and checks are Node scripts, so Windows runs this too.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import { packageRoot, until } from '../support/sandbox.js';

const root = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'tillgreen 测试 ')));
afterAll(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

const env = { HOME: root, USERPROFILE: root, LOCALAPPDATA: root, TMPDIR: root, TEMP: root, ...systemVariables() };

/** No key, and of the user's programs only what a run needs. */
function systemVariables() {
  const found = ['node', 'npm', 'git', 'sh'].flatMap((name) => findProgram(name, process.env) ?? []);
  const common = { GIT_CONFIG_NOSYSTEM: '1', npm_config_update_notifier: 'false' };
  if (process.platform === 'win32') {
    const { SystemRoot, ComSpec, PATHEXT, PSModulePath } = process.env;
    const folders = [...found.map((file) => path.dirname(file)), path.join(SystemRoot, 'System32')];
    return { ...common, SystemRoot, ComSpec, PATHEXT, PSModulePath, Path: folders.join(';') };
  }
  const bin = path.join(root, 'bin');
  fs.mkdirSync(bin);
  for (const file of found) fs.symlinkSync(file, path.join(bin, path.basename(file)));
  return { ...common, PATH: bin };
}

function run(cwd, [program, ...args], { code = 0, input = '' } = {}) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, input, encoding: 'utf8', timeout: 280_000 });
  expect(status, `${args.join(' ')}\n${stdout}${stderr}`).toBe(code);
  return stdout;
}

const tillgreen = (cwd, args, options) =>
  run(cwd, [process.execPath, path.join(packageRoot, 'dist/tillgreen.cjs'), ...args], options);
const tasksIn = (cwd) => JSON.parse(tillgreen(cwd, ['status', '--json'])).tasks;

function repository(files) {
  const folder = fs.mkdtempSync(path.join(root, 'repo-'));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  run(folder, ['git', 'init', '--quiet']);
  run(folder, ['git', 'add', '--all']);
  run(folder, ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Start']);
  return folder;
}

test('the demo lands its tasks, and accept brings them into the checkout', () => {
  const [, project] = /cd ['"](.+)['"]\n$/.exec(tillgreen(root, ['demo']));
  expect(tasksIn(project)).toMatchObject([1, 1, 2, 1, 1, 1, 1].map((attempts) => ({ attempts })));
  expect(tillgreen(project, ['report'])).toContain('Split a bill evenly');
  tillgreen(project, ['accept', '--approve']);
  expect(run(project, [process.execPath, 'cli.js', 'trip.csv'])).toMatch(/^\w+ pays \w+ €\d+\.\d\d$/m);
  expect(run(project, ['git', 'worktree', 'list']).trim().split('\n')).toHaveLength(1);
});

test('an agent can ask a question, and what it leaves running is ended', async () => {
  const pidFile = path.join(root, 'left.pid');
  const project = repository({
    'goal.yaml': 'agent: {command: node agent.cjs}\ntasks: [{id: a, title: A, done_when: [{file_exists: a.txt}]}]',
    'agent.cjs': `const { execSync, spawn } = require('node:child_process');
const fs = require('node:fs');
if (fs.readFileSync(process.env.TILLGREEN_PROMPT_FILE, 'utf8').includes('Turquoise')) fs.writeFileSync('a.txt', '');
else {
  const left = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 600_000)'], { stdio: 'ignore' });
  left.unref();
  fs.writeFileSync(${JSON.stringify(pidFile)}, String(left.pid));
  execSync('tillgreen ask "Which colour?"');
}`,
  });
  tillgreen(project, ['run', 'goal.yaml'], { code: 3 });
  await until(() => !isRunning(Number(fs.readFileSync(pidFile, 'utf8'))));
  tillgreen(project, ['answer', 'Q1', 'Turquoise']);
  tillgreen(project, ['run']);
  expect(tasksIn(project)).toMatchObject([{ state: 'done', attempts: 1 }]);
});

test("a chat's hook takes up a goal, and checks the working tree at each stop", () => {
  const project = repository({ 'goal.yaml': 'tasks: [{id: a, title: A, done_when: [{file_exists: a.txt}]}]' });
  const hook = (event) => {
    const input = JSON.stringify({
      conversation_id: 'c',
      cursor_version: '2.0.0',
      workspace_roots: [project],
      ...event,
    });
    return JSON.parse(tillgreen(project, ['hook'], { input }));
  };
  const stop = (loop_count) => hook({ hook_event_name: 'stop', status: 'completed', loop_count });
  tillgreen(project, ['init', '--host', 'cursor']);
  hook({ hook_event_name: 'beforeSubmitPrompt', prompt: 'Run the tillgreen workflow for goal.yaml' });
  tillgreen(project, ['start', 'goal.yaml']);
  expect(stop(0).followup_message).toContain('a.txt');
  fs.writeFileSync(path.join(project, 'a.txt'), '');
  stop(1);
  expect(tasksIn(project)).toMatchObject([{ state: 'done' }]);
});

/** In a container with no init process, one that has ended stays a zombie, and still takes signals. */
function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
