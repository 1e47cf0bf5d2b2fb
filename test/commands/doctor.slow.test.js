import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { contents, everyHost, forgetInstall } from '../install/support.js';
import { fileTask, test } from '../support/sandbox.js';

/** Runs doctor, and asserts that it changed nothing. */
function doctor(box, code) {
  const before = [contents(box.repo), contents(box.home)];
  const { stdout } = box.cli(code, ['doctor']);
  expect([contents(box.repo), contents(box.home)]).toEqual(before);
  return stdout;
}

test('a sound project has nothing to mend, and no agent is started', ({ box }) => {
  box.commit({ 'go.mod': '' });
  box.program('claude', 'touch "$NOTES/started"');
  box.cli(0, ['init', ...everyHost]);
  const report = doctor(box, 0);
  for (const text of [
    'git version',
    '`run` uses claude',
    'Hooks need review',
    'trust the folder',
    '0 problems, 0 warnings',
  ])
    expect(report).toContain(text);
  expect(box.note('started')).toBeUndefined();
});

test("an agent's own variables count, as they do in a run", ({ box }) => {
  box.write({
    'tillgreen.yaml': 'agent: {name: builtin, env: {OPENAI_BASE_URL: "http://127.0.0.1:1/v1", OPENAI_MODEL: m}}\n',
  });
  expect(doctor(box, 0)).toContain('`run` uses builtin');
});

test('limits that would cut the loop, and a clone that is not trusted, are warnings that init mends', ({ box }) => {
  box.write({ '.cursor/hooks.json': { version: 1, hooks: { stop: [{ command: 'tillgreen hook' }] } } });
  const warnings = [/over 60 s/, /after 5 rounds/, /no hook of ours for sessionStart/, /until you trust it/];
  const before = doctor(box, 0);
  box.cli(0, ['init']);
  const after = doctor(box, 0);
  expect(warnings.map((text) => [text.test(before), text.test(after)])).toEqual(warnings.map(() => [true, false]));
});

test.for([
  ['broken settings', (box) => box.write({ '.cursor/hooks.json': '{' }), 'hooks.json:1: not valid JSON'],
  [
    'an unknown event',
    (box) => box.write({ '.cursor/hooks.json': box.read('.cursor/hooks.json').replace('sessionEnd', 'end') }),
    'ignores the whole file',
  ],
  ['a broken tillgreen.yaml', (box) => box.write({ 'tillgreen.yaml': 'gate: x\n' }), 'tillgreen.yaml:1'],
  ['a missing agent', (box) => box.write({ 'tillgreen.yaml': 'agent: claude\n' }), 'not installed'],
  ['an old git', (box) => box.program('git', 'echo git version 2.20.1'), 'too old'],
  ['no git', (box) => fs.rmSync(path.join(box.bin, 'git')), 'git was not found'],
  ['tracked state', (box) => box.git('add', '--force', '.tillgreen'), 'git rm -r .tillgreen'],
  [
    'a newer journal',
    (box) => box.write({ '.tillgreen/goals/g/journal.jsonl': '\n{"v":99,"seq":1,"id":"a"}\n' }),
    'newer',
  ],
  [
    'linked state',
    (box) => {
      forgetInstall(box);
      fs.symlinkSync(box.notes, box.path('.tillgreen'));
    },
    'is a link',
  ],
  [
    'a hook that finds nothing',
    (box) => {
      box.write({ 'package.json': { dependencies: { tillgreen: '*' } } });
      box.cli(0, ['init']);
    },
    'npm install',
  ],
])('%s is a problem, and the other checks still run', ([, damage, text], { box }) => {
  box.cli(0, ['init']);
  damage(box);
  const report = doctor(box, 2);
  expect(report).toContain(text);
  expect(report).toMatch(/^State\n {2}\S/m);
});

test('names an interrupted run, and work that was set aside', async ({ box }) => {
  box.goal({ tasks: [fileTask('a')] });
  box.agent('signal working; await never');
  const { child, ended } = box.startRun();
  await box.signalled('working');
  child.kill('SIGINT');
  await ended;
  box.write({ [path.join(box.home, '.local/state/tillgreen/repo-g-0/kept-1-2/a.txt')]: '' });
  const report = doctor(box, 0);
  expect(report).toMatch(/g: interrupted.*\n.*`tillgreen run g`/);
  expect(report).toContain('kept-1-2');
});
