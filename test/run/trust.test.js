import { chmodSync, readdirSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { agentFor, commandTask, endings } from '../support/checks.js';
import { fileTask, test } from '../support/sandbox.js';

test('a tracked .tillgreen is refused', ({ box }) => {
  box.write({ '.tillgreen/latest': 'g\n' });
  box.goal({ tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  expect(box.run(2).stderr).toContain('.tillgreen/ is tracked');
  expect(box.calls()).toEqual([]);
});

test('a linked .tillgreen is refused, and nothing is written through it', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  symlinkSync(box.notes, box.path('.tillgreen'));
  expect(box.run(2).stderr).toContain('is a link');
  expect(readdirSync(box.notes)).toEqual([]);
});

test.for(['../notes/outside', 'link', 'folder/outside'])(
  '`copy: %s` is refused, as outside the project',
  (path, { box }) => {
    box.write({ '../notes/outside': 'private' });
    box.goal({ copy: [path], tasks: [fileTask('A')] });
    box.agent('touch A.txt');
    symlinkSync('../notes/outside', box.path('link'));
    symlinkSync('../notes', box.path('folder'));
    expect(box.run(2).stderr).toMatch(/(outside|inside) the project/);
    expect(box.calls()).toEqual([]);
  },
);

test('our git calls run no hook, file monitor or signing program', ({ box }) => {
  box.goal({ commit_hooks: false, tasks: [fileTask('A')] });
  const alarm = '#!/bin/sh\necho "$0" >>"$NOTES/alarm"; exit 1\n';
  for (const name of ['pre-commit', 'post-checkout', 'reference-transaction', 'post-index-change', 'other']) {
    box.write({ [`.git/hooks/${name}`]: alarm });
    chmodSync(box.path(`.git/hooks/${name}`), 0o755);
  }
  for (const key of ['core.fsmonitor', 'gpg.program']) box.git('config', key, box.path('.git/hooks/other'));
  box.git('config', 'commit.gpgSign', 'true');
  box.agent('touch A.txt');
  box.run(0);
  expect(box.note('alarm')).toBeUndefined();
});

test("a worktree whose .git is pointed at the user's checkout leaves that checkout alone", ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  const head = box.git('rev-parse', 'HEAD');
  box.agent(`touch A.txt; echo 'gitdir: ${box.path('.git')}' >.git`);
  box.run(0);
  expect(box.landed('A.txt')).toBe('');
  expect(box.git('status', '--porcelain=v2', '--branch')).toBe(`# branch.oid ${head}\n# branch.head main`);
});

test('settings are fixed when the run starts', async ({ box }) => {
  box.commit({ 'test/a.sh': 'false\n' });
  box.goal({ max_retries_per_task: 0, tasks: [commandTask('A', 'sh test/a.sh')] });
  box.agent('signal working; await edited; echo true >test/a.sh');
  const { ended } = box.startRun();
  await box.signalled('working');
  box.write({
    'tillgreen.yaml': 'protection: off\n',
    'goal.yaml': box.read('goal.yaml').replace('sh test/a.sh', 'true'),
  });
  box.signal('edited');
  expect((await ended).code).toBe(3);
  expect(endings(box.status())).toEqual({ A: 'asks' });
});

test('an agent cannot answer a question, even without its variables', ({ box }) => {
  box.commit({ 'test/a.sh': 'false\n' });
  box.goal({ max_retries_per_task: 0, tasks: [commandTask('A', 'sh test/a.sh'), fileTask('B')] });
  const answer = 'tillgreen answer Q1 approve 2>>"$NOTES/refusals"';
  agentFor(box, {
    A: 'echo true >test/a.sh',
    B: `touch B.txt; cd '${box.repo}'; ${answer}; env -i PATH="$PATH" HOME="$HOME" ${answer}`,
  });
  box.run(3);
  expect(box.note('refusals').match(/is for the person who runs the goal/g)).toHaveLength(2);
  expect(endings(box.status())).toEqual({ A: 'asks', B: 'proven' });
});
