import fs from 'node:fs';
import path from 'node:path';
import { load } from 'js-yaml';
import { parse as parseToml } from 'smol-toml';
import { expect } from 'vitest';
import { stopHookLimits } from '../../src/hosts/hook-limits.ts';
import { hostNamed } from '../../src/hosts/table.ts';
import { fileTask, test } from '../support/sandbox.js';
import { allHosts, contents, everyHost, forgetInstall, init, remove, stopHook } from './support.js';

const installedFor = (box) => allHosts.filter((host) => stopHookLimits(box.repo, hostNamed(host)));

test('installs for every host once, and a clone with no record removes it to the byte', ({ box }) => {
  const foreign = ['./a.sh', './b.sh'].map((command) => ({ hooks: [{ type: 'command', command }] }));
  box.commit({
    'package.json': { scripts: { lint: 'eslint .', test: 'vitest' } },
    '.claude/settings.json': { hooks: { Stop: foreign } },
    '.cursor/hooks.json': '\ufeff{\r\n\t"version": 1,\r\n\t"hooks": {\r\n\t\t"stop": []\r\n\t}\r\n}',
    '.gemini/settings.json': '{}',
    'AGENTS.md': '# Ours',
  });
  const original = contents(box.repo);
  const { stdout, stderr } = box.cli(0, ['init', ...everyHost, '--scripts']);
  expect(stderr).toBe('');
  expect(stdout).toContain('Gates: npm run lint, npm test');
  expect(JSON.parse(box.read('.claude/settings.json')).hooks.Stop).toEqual([
    ...foreign,
    { hooks: [{ type: 'command', command: 'tillgreen hook', timeout: 3600 }] },
  ]);
  for (const host of allHosts)
    expect(stopHookLimits(box.repo, hostNamed(host))).toEqual({ timeoutSeconds: 3600, loopLimit: null });

  const installed = contents(box.repo);
  expect(box.cli(0, ['init', ...everyHost, '--scripts']).stdout).toContain('Already set up');
  expect(contents(box.repo)).toEqual(installed);
  forgetInstall(box);
  box.cli(0, ['init', '--remove']);
  expect(contents(box.repo)).toEqual(original);
});

test('what it writes can be read by the hosts and by tillgreen', async ({ box }) => {
  box.commit({ 'go.mod': 'module x\n' });
  box.goal({ tasks: [fileTask('a')] });
  await init(box, allHosts);
  const head = (file) => load(box.read(file).split('---\n')[1]);
  expect(head('.cursor/rules/tillgreen.mdc').alwaysApply).toBe(true);
  for (const host of ['claude', 'codex']) expect(head(`.${host}/skills/tillgreen/SKILL.md`).name).toBe('tillgreen');
  for (const host of ['cursor', 'claude', 'gemini'])
    expect(head(`.${host}/agents/orchestrate-worker.md`).name).toBe('orchestrate-worker');
  expect(Object.keys(parseToml(box.read('.codex/agents/orchestrate-worker.toml')))).toEqual([
    'name',
    'description',
    'developer_instructions',
  ]);
  expect(parseToml(box.read('.gemini/commands/tillgreen.toml')).prompt).toMatch(
    /^\/tillgreen \{\{args\}\}\n\n<!-- tillgreen -->\n/,
  );
  for (const file of ['.cursor/rules/tillgreen.mdc', 'AGENTS.md', 'GEMINI.md'])
    expect(box.read(file)).toContain('`tillgreen start GOAL`');

  box.write({ 'tillgreen.yaml': box.read('tillgreen.yaml').replace(/^# (?=\w+: )/gm, '') });
  expect(JSON.parse(box.cli(0, ['validate', 'goal.yaml', '--json']).stdout).gates).toEqual([
    'go vet ./...',
    'go test ./...',
  ]);
});

test('with no --host it takes those in use, starting none, and else Cursor', ({ box }) => {
  box.cli(0, ['init']);
  expect(installedFor(box)).toEqual(['cursor']);
  remove(box);
  box.write({ '.gemini/notes.md': '' });
  box.program('codex', 'touch "$NOTES/started"');
  box.cli(0, ['init']);
  expect(installedFor(box)).toEqual(['codex', 'gemini']);
  expect(box.note('started')).toBeUndefined();
  expect(box.cli(2, ['init', '--host', 'cursor,vim']).stderr).toContain('Unknown host "vim"');
});

test.for([
  ['{\n  "hooks": {\n', /settings\.json:3: not valid JSON/],
  ['{\n  "a": 1,\n}\n', /settings\.json:2: .*comma/],
  ['[]', /must be an object/],
  ['{"hooks": {"Stop": {}}}', /"hooks\.Stop" must be a list/],
  [Buffer.from('\ufeff{}', 'utf16le'), /not valid UTF-8/],
])('an unreadable file stops it before anything is written (%#)', async ([content, message], { box }) => {
  box.write({ '.claude/settings.json': content });
  const before = contents(box.repo);
  await expect(init(box, allHosts)).rejects.toThrow(message);
  remove(box);
  expect(contents(box.repo)).toEqual(before);
});

test('warns of entries that Cursor would refuse, and still installs', ({ box }) => {
  const hooks = { afterEdit: [], stop: [{ command: 'ping-it http://localhost/x', loop_limit: 0 }] };
  box.write({ '.cursor/hooks.json': { version: 1, hooks } });
  const { stderr } = box.cli(0, ['init']);
  for (const word of ['"afterEdit"', 'loop_limit', 'read as a comment']) expect(stderr).toContain(word);
  expect(stopHook(box).command).toBe('tillgreen hook');
});

test("the user's own files, and their edits to ours, outlive it", async ({ box }) => {
  box.write({ '.cursor/agents/orchestrate-worker.md': 'mine\n', '.cursor/hooks.json': '' });
  expect(box.cli(0, ['init']).stdout).toContain('orchestrate-worker.md is your own');
  const edited = `${box.read('tillgreen.yaml')}jobs: 2\n`;
  box.write({ 'tillgreen.yaml': edited });
  await init(box);
  remove(box);
  expect(
    ['tillgreen.yaml', '.cursor/agents/orchestrate-worker.md', '.cursor/hooks.json'].map((file) => box.read(file)),
  ).toEqual([edited, 'mine\n', '']);
});

test('removing one host leaves the others and what they share', async ({ box }) => {
  await init(box, ['cursor', 'claude']);
  box.cli(0, ['init', '--remove', '--host', 'claude']);
  expect([installedFor(box), box.exists('.claude'), box.exists('tillgreen.yaml')]).toEqual([['cursor'], false, true]);
});

test("the stop hook's time-out grows with the gates, in each host's unit", async ({ box }) => {
  box.write({ 'tillgreen.yaml': 'check_timeout: 1h\ngates: [a, b]\n' });
  await init(box, allHosts);
  expect(stopHook(box).timeout).toBe(7260);
  expect(JSON.parse(box.read('.gemini/settings.json')).hooks.AfterAgent[0].hooks[0].timeout).toBe(7_260_000);
});

test("a stop hook with no limits of its own has the host's", ({ box }) => {
  box.write({ '.cursor/hooks.json': { version: 1, hooks: { stop: [{ command: 'tillgreen hook' }] } } });
  expect(stopHookLimits(box.repo, hostNamed('cursor'))).toEqual({ timeoutSeconds: 60, loopLimit: 5 });
});

test('follows a link within the project, and never one that leaves it', async ({ box }) => {
  box.write({ 'AGENTS.md': 'rules\n' });
  fs.symlinkSync('AGENTS.md', box.path('GEMINI.md'));
  await init(box, ['codex', 'gemini']);
  expect(fs.readlinkSync(box.path('GEMINI.md'))).toBe('AGENTS.md');
  expect(box.read('AGENTS.md').match(/tillgreen:begin/g)).toHaveLength(1);
  fs.symlinkSync(box.notes, box.path('.claude'));
  expect(box.cli(2, ['init', '--host', 'claude']).stderr).toContain('outside the project');
  expect(fs.readdirSync(box.notes)).toEqual([]);
});

test('trusts a folder outside git, but not state that came with a repository', ({ box }) => {
  box.cli(0, ['init'], { cwd: box.notes });
  expect(box.cli(0, ['doctor'], { cwd: box.notes }).stdout).toContain('The hooks may run');
  box.commit({ '.tillgreen/latest': 'x' });
  expect(box.cli(2, ['init']).stderr).toContain('tracked by git');
  expect(box.exists(path.join('.tillgreen', 'trusted.json'))).toBe(false);
});

test("init and a parallel run leave a merge that works, and the user's edit alone", ({ box }) => {
  box.goal({ tasks: [fileTask('a'), fileTask('b')] });
  box.write({ 'README.md': 'edited\r\n' });
  box.cli(0, ['init']);
  box.agent('touch "$T.txt"');
  box.run(0, '--jobs', '2');
  box.git('merge', '--ff-only', 'tillgreen/g');
  expect([box.exists('a.txt'), box.exists('b.txt'), box.read('README.md')]).toEqual([true, true, 'edited\r\n']);
  expect(box.git('diff', '--name-only')).toBe('README.md');
});
