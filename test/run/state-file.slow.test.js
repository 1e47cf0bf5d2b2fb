import fs from 'node:fs';
import { expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { fileTask, test, until } from '../support/sandbox.js';

const VIEW = 'notes/run state.md';

test('the view follows a run and an answer, and is all that changes in the checkout', async ({ box }) => {
  box.goal({ state_file: VIEW, tasks: [fileTask('A', { title: 'a | <b>' }), fileTask('B', { depends_on: ['A'] })] });
  box.agent(`await go; if [ $T = B ] && ! grep -q teal "$TILLGREEN_PROMPT_FILE"; then tillgreen ask 'Which colour?' --option red
else touch $T.txt; fi`);
  const run = box.startRun();
  await until(() => box.read(VIEW)?.includes('| A | a \\| \\<b> | in_progress |'));
  expect(box.read(VIEW)).toContain('- plan_path: goal.yaml\n- status: in_progress\n- worker_model: inherit');
  box.signal('go');
  expect((await run.ended).code).toBe(3);

  expect(box.read(VIEW).match(/^## .*/gm)).toEqual(['## Meta', '## Queue (ordered)', '## Blocked awaiting PM']);
  expect(box.read(VIEW)).toContain('| B | Do B | blocked | A | waits for an answer to Q1 |');
  expect(box.read(VIEW)).toContain('- **B**, Q1 (unblocks 1 task): Which colour?\n  - red');
  expect(box.git('status', '--porcelain', '-uall')).toBe(`?? "${VIEW}"`);

  box.cli(0, ['answer', 'Q1', 'teal']);
  expect(box.read(VIEW)).toContain('| B | Do B | pending |');
  expect(box.read(VIEW)).not.toContain('Which colour?');
  expect(box.run(0).output).not.toContain('Uncommitted');
  expect(box.read(VIEW)).toContain('- status: done');
  expect(box.landed(VIEW)).toBeUndefined();
  box.write({ 'notes/mine.md': '' });
  expect(box.run(0).output).toContain('Uncommitted changes are not part of the run: notes/');

  box.cli(0, ['reject', 'B']);
  expect(box.read(VIEW)).toContain('| B | Do B | pending |');
  expect(box.cli(0, ['report']).stdout).toContain('passed, and you rejected it');
  box.cli(0, ['accept']);
});

test.for([
  ['goal.yaml', 'is the goal file'],
  ['README.md', 'is no view that tillgreen wrote'],
  ['out/state.md', 'lies behind a link'],
  ['link.md', 'is a link'],
  ['.git/state.md', 'is in .git/'],
])('%s is refused: it %s', ([path, why], { box }) => {
  fs.symlinkSync(box.notes, box.path('out'));
  fs.symlinkSync(`${box.notes}/state.md`, box.path('link.md'));
  box.goal({ state_file: path, tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  expect(box.run(2).stderr).toContain(why);
  expect([box.git('status', '--porcelain'), fs.readdirSync(box.notes)]).toEqual(['', []]);
});

test('a file that the user puts in its place during the run is left alone', async ({ box }) => {
  box.goal({ state_file: VIEW, tasks: [fileTask('A')] });
  box.agent('await go; touch A.txt');
  const run = box.startRun();
  await until(() => box.read(VIEW)?.includes('| A | Do A | in_progress |'));
  box.write({ [VIEW]: 'mine\n' });
  box.signal('go');
  expect(await run.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('The state file was not written') });
  expect(box.read(VIEW)).toBe('mine\n');
});

test.for([false, true])("in a chat it is never the agent's change (tracked: %s)", (isTracked, { box }) => {
  if (isTracked) box.write({ [VIEW]: '' });
  box.goal({ state_file: VIEW, gates: ['true'], protect: ['notes/**'], tasks: [{ id: 'A' }] });
  const chat = new Chat(box);
  chat.begin();
  expect(box.read(VIEW)).toContain('| A | Do A | in_progress |');
  chat.stop();
  expect(box.states().A).not.toBe('done');
  chat.edit({ 'A.txt': '' });
  chat.stop();
  expect(box.read(VIEW)).toContain('| A | Do A | done |');
  const { tasks } = JSON.parse(box.cli(0, ['report', '--format', 'json']).stdout);
  expect(tasks[0].changes[0].files.map(({ path }) => path)).toEqual(['A.txt']);
});
