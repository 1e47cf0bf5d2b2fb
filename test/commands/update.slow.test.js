// The user's branch has moved since the run began.

import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';
import { inReview, shop } from './shop.js';

const head = (box, ref = 'HEAD') => box.git('rev-parse', ref);
const RESOLVE = `if [ $ROLE = resolver ]; then printf 'mine\\ntheirs\\n' >README.md; exit; fi`;
const CLASH = { 'README.md': 'mine\n' };

/** A edits the README, and B a line of A's file, though the goal does not say that it depends on A. */
function night(box, settings = {}, first = '') {
  box.goal({ gates: ['test ! -e red'], tasks: [fileTask('A'), fileTask('B'), fileTask('C')], ...settings });
  box.agent(`${first}\n${RESOLVE}
echo $T >$T.txt
case $T in A) echo theirs >README.md;; B) echo B >A.txt;; esac`);
}

function expectAccepted(box) {
  box.cli(0, ['accept']);
  expect([head(box), box.git('log', '--merges', '--oneline')]).toEqual([head(box, 'tillgreen/g'), '']);
  expect(box.git('branch', '--list', 'tillgreen-work/*')).toBe('');
}

test('work that fits is rebased with no agent, and a second update changes nothing', ({ box }) => {
  night(box);
  box.run(0);
  box.commit({ other: '' });
  expect(box.cli(0, ['update']).stdout).toContain('Restacked 3 commits');
  expect(box.status()).toMatchObject({ state: 'done', rounds: { used: 3 } });
  const tip = head(box, 'tillgreen/g');
  box.cli(0, ['update']);
  expect([head(box, 'tillgreen/g'), box.task('C').commit, box.calls().join()]).toEqual([tip, tip, 'A,B,C']);
  expectAccepted(box);
});

test('accept names the task, and only that one gets a turn, whatever the jobs', ({ box }) => {
  night(box);
  box.run(0);
  box.run(0, '--jobs', '3');
  box.commit(CLASH);
  expect(box.cli(2, ['accept']).stderr).toMatch(/conflicts with main: A in README\.md\.[\s\S]*tillgreen update/);
  box.cli(0, ['update']);
  expect([box.calls().join(), box.trailers().join()]).toEqual(['A,B,C,A', 'A,B,C']);
  expect(box.prompt('A', 2)).toContain('By the user');
  expect(box.status().tasks.map(({ evidence }) => evidence)).toEqual(['proven', 'proven', 'proven']);
  expectAccepted(box);
  expect([box.read('README.md'), box.read('A.txt')]).toEqual(['mine\ntheirs\n', 'B\n']);
});

test('a run says at its end that the branch moved under it', async ({ box }) => {
  night(box, {}, 'signal began; await go');
  const { ended } = box.startRun();
  await box.signalled('began');
  box.commit({ other: '' });
  box.signal('go');
  expect((await ended).stdout).toMatch(/HEAD has commits that tillgreen\/g lacks[\s\S]*Next:[\s\S]*tillgreen update/);
});

test('it begins no task that had not landed', ({ box }) => {
  night(box);
  box.run(3, '--max-rounds', '2');
  box.commit(CLASH);
  box.cli(0, ['update']);
  expect(box.states()).toEqual({ A: 'done', B: 'done', C: 'pending' });
});

test.for([
  ['fits', { other: '' }],
  ['conflicts', CLASH],
])('where it %s, an approval stays and an open review stays open', ([, files], { box }) => {
  shop(box, { human_gates: [{ after: 'A', question: 'Go on?' }] }, `${RESOLVE}\n[ $T = A ] || echo theirs >README.md`);
  box.run(3);
  box.cli(0, ['answer', 'Q2', 'approve']);
  box.run(3);
  box.commit(files);
  box.cli(0, ['update']);
  const { questions } = box.status();
  expect(questions).toMatchObject([{ kind: 'review', tests: inReview.questions[0].tests }]);
  box.cli(0, ['answer', questions[0].id, 'approve']);
  box.commit(files === CLASH ? { 'README.md': 'again\n' } : { more: '' });
  box.cli(0, ['update']);
  expect(box.status()).toMatchObject({ state: 'done', questions: [] });
  expectAccepted(box);
});

test('a doubt that the diff does not show is neither lost nor asked twice', ({ box }) => {
  box.goal({ gates: ['true'], max_retries_per_task: 0, tasks: [{ id: 'A' }, fileTask('B')] });
  box.agent(`${RESOLVE}\nif [ $T = A ]; then echo '// a note' >a.js; else touch B.txt; echo theirs >README.md; fi`);
  box.run(3);
  box.commit(CLASH);
  box.cli(0, ['update']);
  const { questions } = box.status();
  expect(questions.map(({ text }) => text)).toEqual([expect.stringMatching(/^A changes nothing but comments/)]);
  box.cli(0, ['answer', questions[0].id, 'approve']);
  box.commit({ 'README.md': 'again\n' });
  box.cli(0, ['update']);
  expect(box.status().state).toBe('done');
});

test('work that fits but fails goes back to its agent', ({ box }) => {
  box.goal({ gates: ['test ! -e strict || ! grep -q loose A.txt'], max_retries_per_task: 0, tasks: [fileTask('A')] });
  box.agent('if [ $N = 1 ]; then echo loose; else echo tight; fi >A.txt');
  box.run(0);
  box.commit({ strict: '' });
  expect(box.cli(2, ['accept']).stderr).toContain('tillgreen update');
  box.cli(0, ['update']);
  expect(box.landed('A.txt')).toBe('tight\n');
});

test('a red HEAD changes nothing', ({ box }) => {
  night(box);
  box.run(0);
  const tip = head(box, 'tillgreen/g');
  box.commit({ red: '' });
  expect(box.cli(2, ['update']).stderr).toContain("HEAD fails without any task's work");
  expect([head(box, 'tillgreen/g'), box.status().state]).toEqual([tip, 'done']);
});

test.for([
  ['fits', { other: '' }, /By hand/],
  ['conflicts', CLASH, /Do C/],
])("a person's commit on the branch is kept where it %s", ([, files, subject], { box }) => {
  night(box);
  box.run(0);
  box.git('switch', '-q', 'tillgreen/g');
  box.write({ 'C.txt': 'by hand\n' });
  box.git('commit', '-qam', 'By hand');
  box.git('switch', '-q', 'main');
  box.commit(files);
  box.cli(0, ['update']);
  expect(box.landed('C.txt')).toBe('by hand\n');
  expect(box.git('log', '-1', '--format=%s', 'tillgreen/g')).toMatch(subject);
});

test('a blocked resolver loses nothing, and --resume tries again', ({ box }) => {
  night(box, { max_retries_per_task: 0 }, '[ $T$N = A2 ] && exit');
  box.run(0);
  box.commit(CLASH);
  box.cli(3, ['update']);
  expect(box.states()).toMatchObject({ A: 'blocked', C: 'done' });
  expect(box.landed('README.md', 'tillgreen-work/g/A')).toContain('theirs');
  expect(box.calls().join()).toBe('A,B,C,A');
  box.cli(0, ['update', '--resume']);
  expect(box.landed('A.txt')).toBe('B\n');
});

test('killed in the resolver, it carries on', async ({ box }) => {
  night(box, {}, 'if [ $ROLE = resolver ] && [ ! -e "$NOTES/go" ]; then signal resolving; await never; fi');
  box.run(0);
  box.commit(CLASH);
  const { child, ended } = box.start(['tillgreen', 'update']);
  await box.signalled('resolving');
  child.kill('SIGKILL');
  await ended;
  box.signal('go');
  box.cli(0, ['update']);
  expect(box.trailers().join()).toBe('A,B,C');
  expectAccepted(box);
});

test('an agent cannot update', ({ box }) => {
  night(box);
  box.run(0);
  expect(box.cli(2, ['update'], { env: { TILLGREEN_ROLE: 'worker' } }).stderr).toContain('not for its agents');
});
