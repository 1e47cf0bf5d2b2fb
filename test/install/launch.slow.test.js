import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { packageRoot, test } from '../support/sandbox.js';
import { contents, everyHost, settingsFiles, stopHook } from './support.js';

const ODD = "my (app) [é] 日本 it's";

/** Whether a hook command, run as a host does, reaches our hook: only that records the chat. */
function reaches(box, command, root, options) {
  const chat = `chat${fs.readdirSync(box.notes).length}`;
  box.signal(chat);
  const payload = {
    hook_event_name: 'afterAgentResponse',
    conversation_id: chat,
    cursor_version: '3',
    workspace_roots: [root],
    text: 'hi',
  };
  const { code, stdout, stderr } = box.exec(['sh', '-c', command], {
    cwd: root,
    input: JSON.stringify(payload),
    ...options,
  });
  expect([code, JSON.parse(stdout), stderr]).toEqual([0, {}, '']);
  return box.exists(path.join(root, '.tillgreen/chats', `${chat}.jsonl`));
}

function expectPortable(command) {
  expect(command).toMatch(/^node -e "[ -~]+"$/);
  expect(command.slice(9, -1)).not.toMatch(/["$`%!^&|]|\/\/|\/\*/);
}

test('as a dependency it is found from a subfolder of an odd path, or by TASKSOLVER_ROOT, or does nothing', ({
  box,
}) => {
  const root = box.path(ODD);
  box.write({ [`${ODD}/package.json`]: { devDependencies: { tillgreen: '*' } }, [`${ODD}/src/deep/a.js`]: '' });
  expect(box.cli(0, ['init', ...everyHost], { cwd: root }).stderr).toContain('npm install');
  const { command } = stopHook(box, root);
  expectPortable(command);
  for (const file of Object.values(settingsFiles)) {
    const { hooks } = JSON.parse(box.read(`${ODD}/${file}`));
    const commands = JSON.stringify(hooks, null, 2).match(/(?<="command": )".*"/g);
    expect([...new Set(commands)]).toEqual([JSON.stringify(command)]);
  }
  expect(box.read(`${ODD}/AGENTS.md`)).toContain('`npx tillgreen start GOAL`');

  expect(reaches(box, command, root)).toBe(false);
  expect(reaches(box, command, root, { env: { TASKSOLVER_ROOT: packageRoot } })).toBe(true);
  fs.mkdirSync(path.join(root, 'node_modules'));
  fs.symlinkSync(packageRoot, path.join(root, 'node_modules/tillgreen'));
  expect(reaches(box, command, root, { cwd: path.join(root, 'src/deep') })).toBe(true);
});

test('a change of command reaches every host, since Cursor would run both', ({ box }) => {
  box.cli(0, ['init', '--host', 'cursor,claude']);
  expect(reaches(box, stopHook(box).command, box.repo)).toBe(true);
  box.write({ 'package.json': { devDependencies: { tillgreen: '*' } } });
  box.cli(0, ['init', '--host', 'cursor']);
  expect(box.read('.claude/settings.json')).not.toContain('"tillgreen hook"');
});

test('the PATH that npx makes does not count as an install', ({ box }) => {
  const temporary = path.join(box.tmp, 'node_modules/.bin');
  fs.mkdirSync(temporary, { recursive: true });
  fs.renameSync(path.join(box.bin, 'tillgreen'), path.join(temporary, 'tillgreen'));
  expect(box.cli(0, ['init'], { env: { PATH: `${temporary}:${box.bin}` } }).stderr).toContain('do nothing until');
  expectPortable(stopHook(box).command);
});

test("a vendored copy works in a teammate's clone, which has nothing else", ({ box }) => {
  const folder = `tools/${ODD}`;
  box.commit({ '.gitignore': 'dist/\n', 'package.json': {}, 'src/a.js': '' });
  box.cli(0, ['vendor', folder]);
  expect(box.exec(['node', `${folder}/dist/tillgreen.cjs`, 'init', '--scripts']).stderr).toBe('');
  box.commit({});
  box.cli(0, ['init']);
  expect(box.git('status', '--porcelain')).toBe('');

  const clone = path.join(box.root, 'clone');
  box.git('clone', '--quiet', '.', clone);
  fs.rmSync(path.join(box.bin, 'tillgreen'));
  const cli = JSON.parse(box.read('package.json')).scripts['task:goal'];
  expect(box.read('.cursor/rules/tillgreen.mdc')).toContain(`${cli} start GOAL`);
  expect(box.exec(['sh', '-c', `${cli} init`], { cwd: clone }).stdout).toContain('Already set up');
  const { command } = stopHook(box, clone);
  expectPortable(command);
  expect(reaches(box, command, clone, { cwd: path.join(clone, 'src') })).toBe(true);
});

test('vendor updates its own copy, and refuses any other folder', ({ box }) => {
  box.cli(0, ['vendor', 'copy']);
  box.write({ 'copy/dist/old.js': '', 'copy/NOTES.md': 'mine', 'src/a.js': 'mine' });
  expect(box.cli(0, ['vendor', 'copy']).stdout).toContain('Updated');
  expect([box.exists('copy/dist/old.js'), box.read('copy/NOTES.md')]).toEqual([false, 'mine']);

  const before = contents(box.repo);
  for (const target of ['src', 'README.md', '.'])
    expect(box.cli(2, ['vendor', target]).stderr).toContain('no vendored copy');
  for (const args of [['vendor', 'copy'], ['demo']])
    expect(box.exec(['node', 'copy/dist/tillgreen.cjs', ...args]).code).toBe(2);
  expect(contents(box.repo)).toEqual(before);
});
