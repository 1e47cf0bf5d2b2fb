import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { whatIsMissing } from '../../src/commands/preflight/missing.ts';
import { branches, ends, expectTidy, killAt } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

const passes = (id, run, more) => ({ id, done_when: [{ command_passes: run }], ...more });
const preflight = (box, code, ...flags) => {
  box.agent('touch $T.txt');
  return box.cli(code, ['preflight', 'goal.yaml', '--agent-command', 'puppet', ...flags]).stdout;
};

test('a sound goal is ready; each command runs once, and only the pass of its gates is kept', ({ box }) => {
  const counted = 'echo >>"$NOTES/ran"; test -e A.txt';
  box.goal({
    setup: 'touch made',
    gates: ['test -e made'],
    tasks: [passes('A', counted), passes('B', counted), { id: 'C' }, passes('D', 'true', { depends_on: ['A'] })],
  });
  const text = preflight(box, 0, '--jobs', '2');
  expect(text).toMatch(/At once +2 tasks; the graph has room for 3/);
  expect(text).toMatch(/Time +about \d/);
  expect(text).toContain('C: no check of its own');
  expect(text).toContain('D: every condition passes already');
  expect(text).toContain('tillgreen run goal.yaml --agent-command puppet --jobs 2');
  expect([box.note('ran'), box.calls(), branches(box), box.worktrees()]).toEqual(['\n', [], ['main'], []]);
  expect(box.git('status', '--porcelain', '--ignored')).toBe('!! .tillgreen/');
  expect(fs.readdirSync(box.path('.tillgreen')).sort()).toEqual(['.gitignore', 'passed-gates.json']);
  expect(fs.readdirSync(path.join(box.home, '.local/state/tillgreen'))).toEqual([]);
});

test('it forecasts the night, and proposes batch_gates if the gates make that too long', ({ box }) => {
  const tasks = Array.from({ length: 200 }, (_, at) => fileTask(`T${at}`, { estimate: '0.01s' }));
  box.goal({ check_jobs: 1, gates: ['sleep 0.5'], tasks });
  expect(preflight(box, 0)).not.toContain('batch_gates');
  const text = preflight(box, 0, '--until', '1m');
  expect(text).toMatch(/more than the 1m that --until leaves.\n.*`batch_gates: \d+` in the goal it would take about/);
  expect(text).toContain('--agent-command puppet --until 1m');
  expect(box.cli(2, ['preflight', 'goal.yaml', '--until', '7']).stderr).toContain('Write it as 07:30, 7am or 8h.');
});

test('the command that it offers runs the goal that it tried', ({ box }) => {
  box.commit({ 'plan.md': '- [ ] Write it\n- [ ] Polish it (optional)\n' });
  box.agent('true');
  const flags = '--agent-command puppet --model m --gate true --include optional --any-order';
  expect(box.cli(0, ['preflight', 'plan.md', ...flags.split(' ')]).stdout).toContain(`tillgreen run plan.md ${flags}`);
});

test('a package.json with a byte order mark has its scripts', ({ box }) => {
  box.write({ 'package.json': '\ufeff{"scripts": {"test": "false"}}' });
  expect(whatIsMissing('npm test', '[exit 1]', box.repo)).toBeUndefined();
});

test('it lists every problem at once, and what a task will create is only a note', ({ box }) => {
  box.commit({ 'package.json': { scripts: { wrapped: 'no-such-runner' } } });
  box.goal({
    jobs: 2,
    gates: ['echo lint is red; false'],
    tasks: [
      passes('typo', 'pytets -k x'),
      passes('script', 'npm run e2e'),
      passes('nested', 'npm run --silent wrapped'),
      passes('local', './local.sh'),
      passes('hangs', { run: 'sleep 60', timeout: '1s' }),
      passes('maker', './bin/export', { files: ['bin/**'], description: 'Also add the bench script.' }),
      passes('user', 'npm run bench', { depends_on: ['maker'] }),
      { id: 'built', done_when: [{ command_passes: 'false' }, { command_passes: './out/app' }] },
      passes('honest', 'echo "x: not found"; false'),
    ],
  });
  box.write({ 'local.sh': 'true\n' });
  const { stdout } = box.cli(2, ['preflight', 'goal.yaml', '--agent-command', './local.sh --fast']);
  for (const finding of [
    /✗ The agent \.\/local\.sh does not exist.\n.*commit it/,
    /✗ The gate .* fails before any work[\s\S]*lint is red[\s\S]*--allow-red/,
    /✗ typo: .* needs pytets, which does not exist/,
    /✗ script: .* "e2e", which package.json lacks/,
    /✗ nested: .* needs no-such-runner/,
    /✗ local: .* in a fresh worktree.\n.*commit it/,
    /✗ hangs: .* timed out/,
    /! maker: .* maker looks set to create it/,
    /! user: .* maker looks set to create it/,
    /! built: .* may be what builds it/,
    /! Uncommitted changes/,
    /Not ready: 7 problems/,
  ])
    expect(stdout).toMatch(finding);
  expect(stdout).not.toContain('honest');
});

test('it finds what would keep the run from starting', ({ box }) => {
  box.goal({ setup: 'echo no network; false', tasks: [{ id: 'A' }] });
  const { stdout } = box.cli(2, ['preflight', 'goal.yaml', '--agent', 'claude']);
  expect(stdout).toMatch(/✗ Nothing could decide whether A[\s\S]*✗ .*claude[\s\S]*✗ Set-up fails[\s\S]*no network/i);
  box.goal({ notify: [{ webhook: '$UNSET_URL' }], tasks: [fileTask('A')] });
  expect(preflight(box, 2)).toMatch(/✗ .*UNSET_URL/);
  box.goal({ tasks: [{ id: 'A' }] });
  preflight(box, 2, '--gate', 'false');
  expect(preflight(box, 0, '--gate', 'false', '--allow-red')).toContain('is red. It is enforced from its first pass');
  box.commit({ 'old.test.mjs': "import test from 'node:test';\ntest('old', () => { throw new Error('no'); });\n" });
  expect(preflight(box, 0, '--gate', 'node --test', '--allow-red')).toContain('is red. What fails now may go on');
  box.cli(2, ['preflight', 'goal.yaml'], { env: { TILLGREEN_ROLE: 'worker' } });
});

test('a human gate can be answered before the first run', ({ box }) => {
  box.goal({
    tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })],
    human_gates: [{ before: 'B', question: 'Go?' }],
  });
  preflight(box, 0);
  expect(preflight(box, 0)).toMatch(/Go\?[\s\S]*tillgreen answer Q1 approve/);
  expect(box.status()).toMatchObject({ state: 'not-started', rounds: { used: 0 }, questions: [{ id: 'Q1' }] });
  expect(box.cli(0, ['status']).stdout).toMatch(/^g: not started · 2 tasks\n[\s\S]*tillgreen run g +# begin/);
  expect(box.cli(2, ['accept']).stderr).toContain('Nothing has landed');
  expect(box.cli(2, ['reject', 'A']).stderr).toContain('has not landed');
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.cli(0, ['run']);
  expectTidy(box);
});

test("it tries what is left, where the run would go on, and spares a killed run's work", async ({ box }) => {
  box.goal({ tasks: [passes('A', 'echo >>"$NOTES/ran"; test -e tool'), passes('B', './tool')] });
  box.agent(`if [ $T = A ]; then echo 'test -e B.txt' >tool; chmod +x tool
else touch half.txt; signal busy; await never; fi`);
  await killAt(box, 'busy');
  const ran = box.note('ran');
  expect(preflight(box, 0)).toContain('1 task to do, 1 done');
  expect(box.note('ran')).toBe(ran);
  box.run(0);
  expect(box.landed('half.txt')).toBe('');
});

test('no run starts beside it, and a killed one is cleared away', async ({ box }) => {
  const gate = '[ -e "$NOTES/checking" ] || { echo $$ >"$NOTES/checking"; sleep 100; }';
  box.goal({ tasks: [fileTask('A')], gates: [gate] });
  box.agent('touch A.txt');
  const started = box.start(['tillgreen', 'preflight', 'goal.yaml', '--agent-command', 'puppet']);
  await box.signalled('checking');
  expect(box.run(2).stderr).toContain('`tillgreen preflight` is at work');
  started.child.kill('SIGKILL');
  await ends(started, null);
  expect(box.run(0).stderr).toContain('orphaned');
  expectTidy(box);
});
