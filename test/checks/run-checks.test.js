import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { earlierChecks, gateChecks, ownChecks, withPreludes } from '../../src/checks/check.ts';
import { runChecks } from '../../src/checks/run-checks.ts';
import { isSameCheck } from '../../src/engine/results.ts';
import { commandTask } from '../support/checks.js';
import { test } from '../support/sandbox.js';

/** A site in memory. `commands` gives what each does, from its count of runs and the files that commands have left. */
function siteOf(commands, folder = '.') {
  const [ran, files] = [[], new Set()];
  return {
    folder,
    ran,
    restore: async (untracked) => untracked === 'remove' && files.clear(),
    hasExtraFiles: async () => files.size > 0,
    async run(command) {
      ran.push(command);
      const times = ran.filter((other) => other === command).length;
      return { ok: Boolean(commands[command]?.({ times, files }) ?? true), log: `${command} ${times}` };
    },
  };
}

const task = (id, ...commands) => ({ id, conditions: commands.map((run) => ({ kind: 'command_passes', run })) });
const gates = (commands, redGates = []) => gateChecks({ goal: { gates: commands }, redGates, gateTests: [] });

test('identical commands run once, unless they name their task', async () => {
  const site = siteOf({});
  const tasks = ['A', 'B'].map((id) => task(id, 'test', 'try $TILLGREEN_TASK'));
  const results = await runChecks(site, [...tasks.flatMap((done) => earlierChecks(done)), ...gates(['test'])]);
  expect(results.map(({ ok }) => ok)).toEqual([true, true, true, true, true]);
  expect(site.ran).toEqual(['test', 'try $TILLGREEN_TASK', 'try $TILLGREEN_TASK']);
});

test.for([
  ['sh ./check.sh', { 'check.sh': 'test -f $TILLGREEN_TASK.txt' }],
  ['npm run check', { 'package.json': { scripts: { check: 'sh ci/one.sh' } }, 'ci/one.sh': 'echo $TILLGREEN_TASK' }],
  ['make check', { Makefile: 'check:\n\ttest -f $(TILLGREEN_TASK).txt' }],
])('%s runs for each task, since its script names the task', async ([command, files], { box }) => {
  box.write({ ...files, 'other.sh': 'true', 'agent.sh': 'echo $TILLGREEN_TASK' });
  const site = siteOf({}, box.repo);
  const checks = ['A', 'B'].flatMap((id) => earlierChecks(task(id, 'sh other.sh')));
  await runChecks(site, [...checks, ...['A', 'B'].flatMap((id) => earlierChecks(task(id, command)))]);
  expect(site.ran).toEqual(['sh other.sh', command, command]);
});

test('a condition gets the files of a command before it, also one that had run for another task', async () => {
  const site = siteOf({ build: ({ files }) => files.add('dist'), use: ({ files }) => files.has('dist') });
  const checks = [task('A', 'build'), task('B', 'build', 'use')].flatMap((done) => earlierChecks(done));
  expect(await runChecks(site, checks)).toMatchObject([{ ok: true }, { ok: true }, { ok: true }]);
});

test('a gate does not see what a condition left', async () => {
  const site = siteOf({ build: ({ files }) => files.add('dist'), use: ({ files }) => files.has('dist') });
  const results = await runChecks(site, [...ownChecks(task('A', 'build')), ...gates(['use'])]);
  expect(results.map(({ ok }) => ok)).toEqual([true, false]);
});

test('a gate does not reuse the pass of a condition with the same text that had a generated file', async () => {
  const site = siteOf({ build: ({ files }) => files.add('dist'), use: ({ files }) => files.has('dist') });
  const outcomes = new Map();
  const own = await runChecks(site, withPreludes(ownChecks(task('A', 'build', 'use'))), { outcomes });
  const [gate] = await runChecks(site, gates(['use']), { outcomes });
  expect([...own, gate].map(({ ok }) => ok)).toEqual([true, true, false]);
});

test('nor the pass that a condition got when its earlier commands were run again', async () => {
  const site = siteOf({ build: ({ files }) => files.add('dist'), use: ({ files }) => files.has('dist') });
  const checks = [task('A', 'build'), task('B', 'build', 'use')].flatMap((done) => earlierChecks(done));
  const results = await runChecks(site, [...checks, ...gates(['use'])]);
  expect(results.map(({ ok }) => ok)).toEqual([true, true, true, false]);
});

test('it does reuse one whose earlier commands left nothing', async () => {
  const site = siteOf({});
  await runChecks(site, [...withPreludes(ownChecks(task('A', 'lint', 'test'))), ...gates(['test', 'lint'])]);
  expect(site.ran).toEqual(['lint', 'test']);
});

test('a failure is not shared with a check that has other files, even ignored ones, or more time', async () => {
  const ignored = new Set();
  const site = siteOf({
    build: () => ignored.add('dist'),
    use: () => ignored.has('dist'),
    slow: ({ times }) => times > 2,
  });
  const patient = { id: 'B', conditions: [{ kind: 'command_passes', run: 'slow', timeoutMs: 9 }] };
  const checks = [...gates(['use', 'slow']), ...earlierChecks(task('A', 'build', 'use')), ...earlierChecks(patient)];
  expect((await runChecks(site, checks)).map(({ ok }) => ok)).toEqual([false, false, true, true, true]);
});

test('a check is known by what it asks, and not by its name or its time-out', () => {
  const contains = { kind: 'file_contains', path: 'a' };
  const [first, longer, other, twin] = ownChecks({
    id: 'A',
    conditions: [
      { kind: 'command_passes', run: 'x' },
      { kind: 'command_passes', run: 'x', timeoutMs: 9 },
      { ...contains, pattern: 'b/ /c' },
      { ...contains, path: 'a /b/', pattern: 'c' },
    ],
  });
  expect([isSameCheck(first, longer), isSameCheck(first, gates(['x'])[0])]).toEqual([true, false]);
  expect([other.name === twin.name, isSameCheck(other, twin)]).toEqual([true, false]);
});

test.for([
  ['ignored', { '.gitignore': 'made\n' }],
  ['unignored', {}],
])("work is not done if its gate passes only with a condition's %s file", ([, files], { box }) => {
  const gate = '[ ! -e A.txt ] || [ -e made ]';
  box.write(files);
  box.goal({ gates: [gate], max_retries_per_task: 0, tasks: [commandTask('A', ['[ -e A.txt ] && touch made', gate])] });
  box.agent('touch A.txt');
  expect(box.run(3).output).toContain(`gate: ${gate}`);
  box.cli(2, ['accept']);
  expect(box.cli(0, ['log']).stdout).not.toContain('passed with no change');
});

test('a check that should pass gets one more try, and is flaky if that passes', async () => {
  const site = siteOf({ flaky: ({ times }) => times > 1, broken: () => false });
  const [flaky, broken] = await runChecks(site, [...gates(['flaky', 'broken']), ...earlierChecks(task('A', 'broken'))]);
  expect(flaky).toMatchObject({ ok: true, flaky: true, log: 'flaky 1' });
  expect(broken.ok).toBe(false);
  expect(site.ran).toEqual(['flaky', 'flaky', 'broken', 'broken']);
});

test("a task's own condition and a red gate get no second try", async () => {
  const site = siteOf({ own: ({ times }) => times > 1, red: () => false });
  const results = await runChecks(site, [...ownChecks(task('A', 'own')), ...gates(['red'], ['red'])]);
  expect(results).toMatchObject([{ ok: false }, { ok: false, tolerated: true }]);
  expect(site.ran).toEqual(['own', 'red']);
});

test('the second try does not see what the first one left', async () => {
  const site = siteOf({ primed: ({ files }) => files.has('cache') || !files.add('cache') });
  const results = await runChecks(site, earlierChecks(task('A', 'build', 'primed')));
  expect(results.map(({ ok }) => ok)).toEqual([true, false]);
});

test('a file condition follows a link only inside the repository', async ({ box }) => {
  box.write({ '../notes/outside.txt': 'start', 'app/.keep': '' });
  symlinkSync('../README.md', box.path('app/in'));
  symlinkSync(box.path('../notes/outside.txt'), box.path('app/out'));
  const conditions = ['in', 'out'].flatMap((path) => [
    { kind: 'file_exists', path },
    { kind: 'file_contains', path, text: 'start' },
  ]);
  const outside = { ok: false, output: 'out is a link that leads outside the repository.' };
  const results = await runChecks(siteOf({}, box.path('app')), ownChecks({ id: 'A', conditions }));
  expect(results).toMatchObject([{ ok: true }, { ok: true }, outside, outside]);
});
