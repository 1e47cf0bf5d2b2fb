import { expect } from 'vitest';
import { isAlive, test } from '../support/sandbox.js';
import { makeTask, stallAs } from './support.js';

test('a merge is recorded as version 1, or as version 2 for an operation', async ({ box }) => {
  const task = makeTask(box, ['s1', 's2']);
  const start = box.git('rev-parse', 'main');
  box.write({ [task.at('s1/a.txt')]: 'a', [task.at('s2/b.txt')]: 'b' });
  task.run('s1', 1, ['merge'], { env: { AGENTHUB_RUN_ID: '../x' } });
  await task.startMerge('s1').ended;
  await task.startMerge('s2', { AGENTHUB_INTEGRATION_OPERATION_ID: 'op', AGENTHUB_PLAN_TASK_ID: 'task-001' }).ended;
  const [first, second] = [task.result('s1'), task.result('s2')];
  expect(first).toMatchObject({ version: 1, task_id: 't1', status: 'merged', target_commit: start, aborted: false });
  expect(second).toMatchObject({
    version: 2,
    plan_task_id: 'task-001',
    integration_operation_id: 'op',
    source_branch: 'agent/s2/t1',
    source_commit: box.git('rev-parse', 'agent/s2/t1'),
    target_commit: first.target_commit_after,
    target_commit_after: box.git('rev-parse', 'task/t1'),
    merge_base: start,
  });
  expect(second).not.toHaveProperty('task_id');
});

test('an environment file is merged only once the session has committed it by itself', ({ box }) => {
  const task = makeTask(box, ['s1']);
  box.write({ [task.at('s1/.env')]: 'A=1\n', [task.at('s1/a.txt')]: 'a' });
  expect(task.run('s1', 1, ['merge']).output).toContain('would commit the environment file .env');
  expect(box.git('rev-parse', 'agent/s1/t1')).toBe(box.git('rev-parse', 'main'));
  expect(box.git('-C', task.at('s1'), 'status', '--short')).toContain('?? .env');
  box.git('-C', task.at('s1'), 'add', '.env');
  box.git('-C', task.at('s1'), 'commit', '--quiet', '--message', 'Defaults');
  task.run('s1', 0, ['merge']);
});

test("an open merge brings the task's own environment file, and takes along no other", ({ box }) => {
  const task = makeTask(box, ['s1', 's2']);
  for (const [session, files] of [
    ['s1', { 'a.env': 'A=1\n' }],
    ['s2', { 'b.txt': 'b' }],
  ]) {
    for (const [name, text] of Object.entries(files)) box.write({ [task.at(`${session}/${name}`)]: text });
    box.git('-C', task.at(session), 'add', '.');
    box.git('-C', task.at(session), 'commit', '--quiet', '--message', 'Work');
  }
  task.run('s1', 0, ['merge']);
  box.git('-C', task.at('s2'), 'merge', '--no-commit', '--quiet', 'task/t1');
  box.write({ [task.at('s2/.env')]: 'B=2\n' });
  expect(task.run('s2', 1, ['merge']).output).toContain('would commit the environment file .env. ');
});

test('a conflict changes nothing, and is settled in a worktree of its own', async ({ box }) => {
  const task = makeTask(box, ['s1', 's2']);
  box.write({ [task.at('s1/README.md')]: 'one\n', [task.at('s2/README.md')]: 'two\n' });
  task.run('s1', 0, ['merge']);
  expect(await task.startMerge('s2').ended).toMatchObject({ code: 1, stdout: '' });
  expect(task.result('s2')).toMatchObject({ status: 'conflict', conflict_files: ['README.md'], aborted: true });
  expect([task.landed('README.md'), task.baseStatus()]).toEqual(['one\n', '']);

  const folder = task.run('s2', 0, ['resolve']).stdout.trim();
  expect(box.read(`${folder}/README.md`)).toMatch(/<{7}.*\ntwo\n={7}\none\n/);
  expect(task.run('resolve-s2', 0, ['resolve'])).toMatchObject({
    stdout: `${folder}\n`,
    stderr: expect.stringContaining('README.md'),
  });
  box.git('-C', folder, 'add', '.');
  expect(task.run('resolve-s2', 1, ['merge']).stderr).toContain('still open in README.md');
  box.write({ [`${folder}/README.md`]: 'both\n' });
  task.run('.', 0, ['resolve', 's2']);
  task.run('resolve-s2', 0, ['merge']);
  task.run('s2', 0, ['merge']);
  expect([task.landed('README.md'), box.read(task.at('s2/README.md'))]).toEqual(['both\n', 'two\n']);
});

test('a dirty task-base, a wrong branch and bad settings each stop a merge', ({ box }) => {
  const task = makeTask(box, ['s1'], 'gates: {a: b}\n');
  box.write({ [task.at('s1/a.txt')]: 'a' });
  expect(task.run('s1', 1, ['merge']).stderr).toMatch(/config_invalid.*config\.yaml:1/s);
  box.write({ [task.at('task-base/stray.txt')]: 'kept' });
  expect(task.run('s1', 1, ['merge']).stderr).toMatch(/dirty_target.*stray\.txt/);
  box.git('-C', task.at('s1'), 'checkout', '-q', '--detach');
  expect(task.run('s1', 1, ['merge']).stderr).toContain('source_missing');
  expect([task.landed('a.txt'), task.baseStatus()]).toEqual([undefined, '?? stray.txt']);
});

test('work that passes alone and fails together does not land', ({ box }) => {
  const gate = 'test -f deps && ! ls a.txt b.txt';
  const task = makeTask(box, ['s1', 's2'], JSON.stringify({ setup: 'touch deps; echo >>$NOTES/setup', gates: [gate] }));
  box.write({ [task.at('s1/a.txt')]: 'a', [task.at('s2/b.txt')]: 'b' });
  task.run('s1', 0, ['merge']);
  expect(task.run('s2', 1, ['merge']).stderr).toMatch(/gate_failed.*\na\.txt\nb\.txt\n\[exit 1\]/);
  expect([task.landed('b.txt'), task.landed('deps'), task.baseStatus()]).toEqual([undefined, undefined, '']);
  expect(box.note('setup')).toBe('\n');
});

test('gates get no model key but those that pass_env names', ({ box }) => {
  Object.assign(box.env, { OPENAI_API_KEY: 'made-up-1', GROQ_API_KEY: 'made-up-2' });
  const gates = ['echo "$OPENAI_API_KEY,$GROQ_API_KEY" >$NOTES/keys'];
  const task = makeTask(box, ['s1'], JSON.stringify({ gates, pass_env: ['GROQ_API_KEY'] }));
  box.write({ [task.at('s1/a.txt')]: 'a' });
  task.run('s1', 0, ['merge']);
  expect(box.note('keys')).toBe(',made-up-2\n');
});

test('Ctrl-C ends the gate, and is recorded', async ({ box }) => {
  const task = makeTask(box, ['s1'], JSON.stringify({ gates: [stallAs('gate')] }));
  box.write({ [task.at('s1/a.txt')]: 'a' });
  const merge = task.startMerge('s1');
  const gate = await box.signalled('gate');
  merge.child.kill('SIGINT');
  expect((await merge.ended).code).toBe(1);
  expect([task.result('s1').error_code, isAlive(gate), task.landed('a.txt')]).toEqual([
    'interrupted',
    false,
    undefined,
  ]);
});
