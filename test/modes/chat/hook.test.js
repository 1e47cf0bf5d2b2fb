import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { trust } from '../../../src/journal/marks.ts';
import { Project } from '../../../src/journal/project.ts';
import { test } from '../../support/sandbox.js';
import { activate, activity, claude, cursor, hookFile, send } from './hook-support.js';

const forcePush = (box, fields) => cursor(box, 'beforeShellExecution', { command: 'git push -f', cwd: '', ...fields });
const edit = (box, file) => cursor(box, 'afterFileEdit', { file_path: box.path(file) });
const kinds = (box) => activity(box).map(({ kind }) => kind);

test('every way to start the hook gives the same answer', ({ box }) => {
  activate(box);
  for (const argv of [
    ['tillgreen', 'hook'],
    ['node', hookFile],
    ['node', '-e', `require(${JSON.stringify(hookFile)})`],
  ]) {
    const { code, stdout, stderr } = box.exec(argv, { input: JSON.stringify(forcePush(box)) });
    expect([code, JSON.parse(stdout).permission, stderr]).toEqual([0, 'deny', '']);
  }
});

test('the bundle is small, and holds no library, runner or costly module of Node', () => {
  const bundle = fs.readFileSync(hookFile, 'utf8');
  expect(bundle.length).toBeLessThan(37_000);
  expect(bundle).not.toMatch(/js-yaml|zod|commander|unbash/);
  expect(new Set(bundle.match(/(?<=require\(")[^".]+/g))).toEqual(new Set(['node:fs', 'node:path']));
});

test('ordinary events load nothing more, and a part that fails to load blocks nothing', ({ box }) => {
  box.write({ 'tillgreen.yaml': 'guard: {always: true}\n' });
  send(box, cursor(box, 'beforeShellExecution', { command: 'ls' }));
  const alone = path.join(box.tmp, 'hook.cjs');
  fs.copyFileSync(hookFile, alone);
  const run = (payload) => box.exec(['node', alone], { input: JSON.stringify(payload) });
  for (const command of ['npm test 2>&1 | tail -5', 'git status && git commit -m "Fix it"', 'echo hi > a.txt'])
    expect(run(cursor(box, 'beforeShellExecution', { command })).output).toBe('{}\n');
  expect(run(edit(box, 'a.txt')).output).toBe('{}\n');
  expect(run(cursor(box, 'stop', { status: 'completed' })).output).toBe('{}\n');

  expect(run(forcePush(box))).toMatchObject({ code: 0, stdout: '{}\n', stderr: expect.stringMatching(/hook-guard/) });
  expect(kinds(box)).toEqual(['edit', 'stop', 'error']);
});

test('broken or huge input gets an empty answer', ({ box }) => {
  activate(box);
  const huge = JSON.stringify(forcePush(box, { padding: 'x'.repeat(32 * 2 ** 20) }));
  for (const input of ['', '{"hook_event', 'null', '[]', '"text"', '\0\0', '{}', huge])
    expect(send(box, input)).toEqual({});
  expect(activity(box)).toEqual([]);
});

test('byte order marks and an empty list of workspaces change nothing', ({ box }) => {
  activate(box);
  const reply = send(box, forcePush(box));
  expect(reply.permission).toBe('deny');
  for (const marks of ['\ufeff', '\ufeff\ufeff'])
    expect(send(box, marks + JSON.stringify(forcePush(box)))).toEqual(reply);
  const rootless = forcePush(box, { workspace_roots: [] });
  expect(send(box, rootless, { env: { CURSOR_PROJECT_DIR: box.repo } })).toEqual(reply);
  expect(send(box, rootless, { cwd: box.repo })).toEqual(reply);
});

test('the project is found from a nested package, a second workspace, or TASKSOLVER_ROOT', ({ box }) => {
  box.write({ 'packages/a/package.json': {}, 'packages/a/tillgreen.yaml': '' });
  activate(box);
  const nested = claude(box, 'PreToolUse', {
    cwd: box.path('packages/a'),
    tool_name: 'Bash',
    tool_input: { command: 'git push -f' },
  });
  expect(send(box, nested).hookSpecificOutput.permissionDecision).toBe('deny');
  expect(send(box, forcePush(box, { workspace_roots: [box.tmp, box.repo] })).permission).toBe('deny');
  const elsewhere = forcePush(box, { workspace_roots: [box.tmp] });
  expect(send(box, elsewhere, { env: { TASKSOLVER_ROOT: box.repo } }).permission).toBe('deny');
  expect(send(box, forcePush(box), { env: { TASKSOLVER_ROOT: box.tmp } }).permission).toBe('deny');
  box.write({ '../tmp/clone/dist/hook.cjs': '', '../tmp/clone/tillgreen.yaml': '' });
  expect(send(box, forcePush(box), { env: { TASKSOLVER_ROOT: box.path('../tmp/clone') } }).permission).toBe('deny');
  expect(box.exists('packages/a/.tillgreen')).toBe(false);
});

test('outside a repository, a manifest or a record further up is not taken for the project', ({ box }) => {
  fs.rmSync(box.path('.git'), { recursive: true });
  box.write({ '../package.json': {}, '../.tillgreen/.gitignore': '*\n' });
  send(box, cursor(box, 'sessionStart'));
  expect(kinds(box)).toEqual(['session-start']);
});

test('a chat in the home folder leaves no state there', ({ box }) => {
  send(box, claude(box, 'SessionStart', { cwd: box.home }));
  expect(fs.readdirSync(box.home)).toEqual(['.gitconfig']);
});

test('under a headless run only the default rules apply, and nothing is written', ({ box }) => {
  box.commit({ 'tillgreen.yaml': 'guard: {always: true, deny: [ls], allow: [git push]}\n' });
  const options = { env: { TILLGREEN_ROLE: 'worker' } };
  expect(send(box, forcePush(box), options).permission).toBe('deny');
  expect(send(box, forcePush(box, { command: 'ls' }), options)).toEqual({});
  expect(send(box, cursor(box, 'beforeSubmitPrompt', { prompt: '/tillgreen start g' }), options)).toEqual({});
  expect(send(box, edit(box, 'a.txt'), options)).toEqual({});
  expect(box.exists('.tillgreen')).toBe(false);
});

test('links in the state folder are not followed, and the guard still holds', ({ box }) => {
  fs.symlinkSync(box.tmp, box.path('.tillgreen'));
  expect(send(box, edit(box, 'a.txt'))).toEqual({});
  fs.rmSync(box.path('.tillgreen'));
  activate(box);
  fs.symlinkSync(box.tmp, box.path('.tillgreen/chats'));
  send(box, edit(box, 'a.txt'));
  expect(send(box, forcePush(box)).permission).toBe('deny');
  expect(fs.readdirSync(box.tmp)).toEqual([]);
});

test('after_edit gets the path as data, once an edit, and only in a trusted clone', ({ box }) => {
  const name = `a b'"$(touch made);\`touch made\`.txt`;
  box.program('format', 'printf "%s|%s\\n" "$#" "$2" >>"$NOTES/formatted"');
  box.write({ 'tillgreen.yaml': 'after_edit: format --write\n', [name]: '', 'b.txt': '', '../tmp/outside.txt': '' });
  send(box, edit(box, 'b.txt'));
  trust(new Project(box.repo));
  send(box, edit(box, name));
  send(box, cursor(box, 'postToolUse', { tool_name: 'Write', tool_input: { file_path: box.path(name) } }));
  send(box, edit(box, '../tmp/outside.txt'));
  send(box, edit(box, 'deleted.txt'));
  expect(box.note('formatted')).toBe(`2|${box.path(name)}\n`);
  expect(box.exists('made')).toBe(false);

  box.program('format', 'echo cannot parse; exit 1');
  expect(send(box, edit(box, 'b.txt'))).toEqual({});
  expect(activity(box).at(-1)).toMatchObject({
    kind: 'after-edit',
    ok: false,
    files: ['b.txt'],
    output: expect.stringMatching(/cannot parse/),
  });
});

test('after_stop runs with no goal active, and never from tracked state', ({ box }) => {
  box.write({ 'tillgreen.yaml': 'after_stop: echo 2 failing; exit 1\n' });
  const stop = (fields) => send(box, cursor(box, 'stop', { status: 'completed', ...fields }));
  stop();
  trust(new Project(box.repo));
  stop({ status: 'aborted' });
  expect(stop()).toEqual({});
  expect(kinds(box)).toEqual(['stop', 'stop', 'stop', 'after-stop']);
  expect(activity(box).at(-1)).toMatchObject({ ok: false, output: expect.stringMatching(/2 failing/) });

  box.git('add', '--force', '.tillgreen/.gitignore');
  stop();
  expect(activity(box).at(-1)).toMatchObject({ kind: 'error', text: expect.stringMatching(/tracked by git/) });

  box.git('rm', '--cached', '.tillgreen/.gitignore');
  activate(box);
  stop({ conversation_id: 'c2' });
  expect(activity(box, 'c2').map(({ kind }) => kind)).toEqual(['stop']);
});
