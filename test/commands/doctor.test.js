import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { diagnose } from '../../src/commands/doctor.ts';
import { allHosts, contents, forgetInstall, init } from '../install/support.js';
import { fileTask, test } from '../support/sandbox.js';
import { hasBubblewrap } from '../support/system-sandbox.js';

/** Gives the findings as text. Asserts that nothing was changed, that every topic has some, and whether one is a problem. */
async function doctor(box, { hasProblem = false } = {}) {
  const before = [contents(box.repo), contents(box.home)];
  const topics = await diagnose(box.repo, box.env);
  expect([contents(box.repo), contents(box.home)]).toEqual(before);
  expect(topics.filter(({ findings }) => findings.length === 0)).toEqual([]);
  const findings = topics.flatMap((topic) => topic.findings);
  expect(findings.some(({ level }) => level === 'problem')).toBe(hasProblem);
  return findings.flatMap(({ text, mend }) => [text, mend]).join('\n');
}

test('a sound project has nothing to mend, and no agent is started', async ({ box }) => {
  box.commit({ 'go.mod': '' });
  box.program('claude', 'touch "$NOTES/started"');
  await init(box, allHosts);
  const report = box.cli(0, ['doctor']).stdout;
  for (const text of [
    'git version',
    '`run` uses claude',
    'Hooks need review',
    'trust the folder',
    hasBubblewrap ? '0 problems, 0 warnings' : '0 problems, 1 warning',
  ])
    expect(report).toContain(text);
  expect(box.note('started')).toBeUndefined();
});

test("an agent's own variables count, as they do in a run", async ({ box }) => {
  box.write({
    'tillgreen.yaml': 'agent: {name: builtin, env: {OPENAI_BASE_URL: "http://127.0.0.1:1/v1", OPENAI_MODEL: m}}\n',
  });
  expect(await doctor(box)).toContain('`run` uses builtin');
});

test('limits that would cut the loop, and a clone that is not trusted, are warnings that init mends', async ({
  box,
}) => {
  box.write({ '.cursor/hooks.json': { version: 1, hooks: { stop: [{ command: 'tillgreen hook' }] } } });
  const warnings = [/over 60 s/, /after 5 rounds/, /no hook of ours for sessionStart/, /until you trust it/];
  const before = await doctor(box);
  await init(box);
  const after = await doctor(box);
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
    async (box) => {
      box.write({ 'package.json': { dependencies: { tillgreen: '*' } } });
      await init(box);
    },
    'npm install',
  ],
])('%s is a problem, and the other checks still run', async ([, damage, text], { box }) => {
  await init(box);
  await damage(box);
  expect(await doctor(box, { hasProblem: true })).toContain(text);
});

test('a problem is printed with the way to mend it, and makes the command fail', ({ box }) => {
  box.write({ '.cursor/hooks.json': '{' });
  expect(box.cli(2, ['doctor']).stdout).toMatch(/✗ .*not valid JSON.*\n +Mend that line.*^State\n {2}\S/ms);
});

test("Cursor's running of another host's hooks is a warning when their commands differ", async ({ box }) => {
  await init(box, ['cursor', 'claude']);
  expect(await doctor(box)).not.toContain('as well as its own');
  box.write({ '.cursor/hooks.json': box.read('.cursor/hooks.json').replaceAll('tillgreen', 'npx tillgreen') });
  expect(await doctor(box)).toContain('Cursor runs the hooks in .claude/settings.json as well as its own');
});

test('names an interrupted run, and work that was set aside', async ({ box }) => {
  box.goal({ tasks: [fileTask('a')] });
  box.agent('signal working; await never');
  const { child, ended } = box.startRun();
  await box.signalled('working');
  child.kill('SIGINT');
  await ended;
  box.write({ [path.join(box.home, '.local/state/tillgreen/repo-g-0/kept-1-2/a.txt')]: '' });
  const report = await doctor(box);
  expect(report).toMatch(/g: interrupted.*\n.*`tillgreen run g`/);
  expect(report).toContain('kept-1-2');
});
