import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';

test('tasks are matched by id: only new, retitled and newly failing ones are worked on', ({ box }) => {
  box.goal({ tasks: ['same', 'stricter', 'holds', 'retitled', 'dropped'].map((id) => fileTask(id)) });
  box.agent('touch $T.txt');
  box.run(0);
  const { commit } = box.task('same');

  const alsoNeeds = (id, file) => ({ id, done_when: [{ file_exists: `${id}.txt` }, { file_exists: file }] });
  box.goal({
    tasks: [
      fileTask('new'),
      fileTask('retitled', { title: 'Something else' }),
      alsoNeeds('holds', 'README.md'),
      alsoNeeds('stricter', 'stricter.more'),
      fileTask('same'),
    ],
  });
  box.agent('touch $T.txt $T.more');
  box.run(0);
  expect(box.calls().slice(5)).toEqual(['new', 'retitled', 'stricter']);
  expect(box.task('same').commit).toBe(commit);
  expect(box.task('dropped')).toBeUndefined();
  expect(box.landed('dropped.txt')).toBe('');
});

test('mending a blocked task reopens it, and an edit that is refused loses nothing', ({ box }) => {
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('A'), { id: 'B', done_when: [{ file_exists: 'typo' }] }] });
  box.agent('touch $T.txt');
  box.run(3);
  const before = box.status();

  box.write({ 'goal.yaml': 'tasks: [' });
  box.run(2);
  expect(box.status()).toEqual(before);

  box.goal({ max_retries_per_task: 0, tasks: [fileTask('A'), fileTask('B')] });
  box.run(0);
  expect(box.trailers()).toEqual(['A', 'B']);
});

test('a known id from another path is refused, unless --id gives it another', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('touch $T.txt');
  box.run(0);
  box.commit({ 'copy.yaml': box.read('goal.yaml') });
  const command = ['run', 'copy.yaml', '--agent-command', 'puppet'];
  expect(box.cli(2, command).stderr).toContain('already belongs to goal.yaml');
  box.cli(0, [...command, '--id', 'other']);
  expect(box.landed('A.txt', 'tillgreen/other')).toBe('');
});

test('a done task whose title had a typo is checked again, and not worked on', ({ box }) => {
  const task = (title) => ({
    id: 'A',
    title,
    done_when: [{ command_passes: 'echo >>"$NOTES/checks"; test -e A.txt' }],
  });
  box.goal({ tasks: [task('Add teh greeting')] });
  box.agent('echo $$ >>A.txt');
  box.run(0);
  const [before, checks] = [box.task('A'), box.note('checks')];
  box.goal({ tasks: [task('Add the greeting')] });
  box.run(0);
  expect([box.task('A'), box.calls()]).toEqual([{ ...before, title: 'Add the greeting' }, ['A']]);
  expect(box.note('checks').length).toBeGreaterThan(checks.length);
});

test('so is one whose id is made of its title, and it is ticked under its new one', ({ box }) => {
  const plan = (...titles) => box.commit({ 'TODO.md': titles.map((title) => `- [ ] ${title}\n`).join('') });
  const run = () => box.cli(0, ['run', 'TODO.md', '--agent-command', 'puppet', '--gate', 'true']);
  box.agent('echo $$ >>$T.txt');
  plan('Add teh greeting', 'Add login');
  run();
  plan('Add the greeting', 'Add login', 'Add logout');
  run();
  expect(box.calls()).toEqual(['add-teh-greeting', 'add-login', 'add-logout']);
  box.cli(0, ['reject', 'add-login']);
  box.cli(0, ['accept']);
  expect(box.read('TODO.md')).toBe('- [x] Add the greeting\n- [ ] Add login\n- [x] Add logout\n');
});
