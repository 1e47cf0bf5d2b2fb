import path from 'node:path';
import { expect } from 'vitest';
import { StandIn } from '../support/github/stand-in.js';
import { commitOn, ends, expectTidy, killAt, recorded } from '../support/runs.js';
import { fileTask, isAlive, test } from '../support/sandbox.js';
import { inReview, shop } from './shop.js';

const head = (box, ref = 'HEAD') => box.git('rev-parse', ref);

/** A finished run of A and B, each of which adds a file. */
function night(box, settings = {}, script = 'echo $T >$T.txt') {
  box.goal({ tasks: [fileTask('A'), fileTask('B')], ...settings });
  box.agent(script);
  return box.run(0);
}

/** A gate that waits for the test while the note `hold` exists. */
const SLOW =
  '[ ! -e "$NOTES/hold" ] || { echo $$ >"$NOTES/checking"; while [ -e "$NOTES/hold" ]; do sleep 0.05; done; }';

test('it fast-forwards, leaves other work as it is, and is harmless twice', ({ box }) => {
  box.commit({ 'staged.txt': 'old\n' });
  expect(night(box, { gates: ['echo >>"$NOTES/gate"'] }).stdout).toContain('tillgreen accept');
  const [before, gates] = [box.status(), box.note('gate')];
  box.write({ 'staged.txt': 'new\n' });
  box.git('add', 'staged.txt');
  box.write({ 'staged.txt': 'newer\n', 'README.md': 'edited\n', 'scratch.txt': 'mine\n' });
  box.git('config', 'merge.autoStash', 'true');
  box.git('config', 'branch.main.mergeOptions', '--squash');
  const dirt = () => [box.git('status', '--porcelain'), box.git('diff'), box.git('diff', '--cached')];
  const was = dirt();

  expect(box.cli(0, ['accept']).stdout).toContain('Accepted 2 tasks (A, B) into main');
  expect([head(box), box.read('A.txt'), dirt()]).toEqual([head(box, 'tillgreen/g'), 'A\n', was]);
  expect(box.note('gate')).toBe(gates);
  expect(box.status()).toEqual(before);
  expect(box.cli(0, ['status']).stdout).not.toContain('accept');
  expect(box.cli(0, ['accept']).stdout).toContain('main already has');
  expectTidy(box);
});

test('it overwrites no edited, deleted, untracked or ignored file', ({ box }) => {
  box.commit({ '.gitignore': '*.local\ncache\n' });
  night(
    box,
    {},
    'touch $T.txt; echo $T >>README.md; mkdir -p cache; touch a.local cache/x; git add -f a.local cache/x',
  );
  const start = head(box);
  for (const name of ['README.md', 'A.txt', 'a.local', 'cache']) {
    box.write({ [name]: 'mine\n' });
    expect(box.cli(2, ['accept']).stderr).toContain(name);
    expect([box.read(name), head(box), box.exists('B.txt')]).toEqual(['mine\n', start, false]);
    box.exec(['rm', name]);
    if (name !== 'README.md') continue;
    expect(box.cli(2, ['accept']).stderr).toContain('uncommitted work in README.md');
    box.git('checkout', 'README.md');
  }
  box.cli(0, ['accept']);
});

test('a branch that has moved gets the merge only if it applies and passes', ({ box }) => {
  night(box, { gates: ['[ ! -e A.txt ] || [ ! -e poison ] || { echo poisoned; exit 1; }'] });
  const start = head(box);
  for (const [files, complaint] of [
    [{ 'A.txt': 'mine\n' }, 'conflicts with main: A in A.txt'],
    [{ poison: '' }, /merged with tillgreen\/g it fails[\s\S]*poisoned/],
  ]) {
    box.commit(files);
    const mine = head(box);
    expect(box.cli(2, ['accept']).stderr).toMatch(complaint);
    expect([head(box), box.git('status', '--porcelain'), box.worktrees()]).toEqual([mine, '', []]);
    box.git('reset', '--quiet', '--hard', start);
  }
  box.commit({ 'other.txt': '' });
  const mine = head(box);
  box.cli(0, ['accept']);
  expect([head(box, 'HEAD^1'), head(box, 'HEAD^2')]).toEqual([mine, head(box, 'tillgreen/g')]);
  box.run(0);
  expect(box.calls()).toEqual(['A', 'B']);
  expect(box.cli(0, ['accept']).stdout).toContain('already has');
});

test('after a killed night it runs the final check, and the next run carries the rest over', async ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')], gates: ['[ ! -e "$NOTES/red" ]'] });
  box.agent('[ $T = A ] || [ -e half.txt ] || { touch half.txt; signal busy; await never; }; touch $T.txt');
  const agent = await killAt(box, 'busy');
  expect(box.cli(0, ['status']).stdout).toContain('tillgreen accept');
  box.signal('red');
  expect(box.cli(2, ['accept']).stderr).toMatch(/final check fails[\s\S]*gate:/);
  expect(isAlive(agent)).toBe(false);
  box.exec(['rm', path.join(box.notes, 'red')]);
  expect(box.cli(0, ['accept']).stdout).toContain('1 task left to do');
  expect(box.status()).toMatchObject({ state: 'interrupted', rounds: { used: 1 } });
  expect([box.exists('A.txt'), box.exists('half.txt')]).toEqual([true, false]);
  box.run(0);
  expect([box.trailers(), box.landed('half.txt')]).toEqual([['B'], '']);
});

test("someone's commit on the branch is checked, and gets round no protection", ({ box }) => {
  box.commit({ 'test/a.sh': 'test ! -e broken\n' });
  night(box, { gates: ['sh test/a.sh'] });
  commitOn(box, 'tillgreen/g', { broken: '' });
  expect(box.cli(2, ['accept']).stderr).toContain('The final check fails');
  expect(box.status().state).toBe('blocked');
  commitOn(box, 'tillgreen/g', { 'test/a.sh': 'true\n' });
  expect(box.cli(2, ['accept']).stderr).toContain('changing protected files: test/a.sh');
  box.git('branch', '--force', 'tillgreen/g', 'tillgreen/g~2');
  box.cli(0, ['accept']);
  expect(box.status().state).toBe('done');
});

test('it refuses where the work would go astray, and knows a squash', ({ box }) => {
  night(box);
  const refuses = (text) => expect(box.cli(2, ['accept']).stderr).toContain(text);
  box.git('switch', '--quiet', '--detach');
  refuses('HEAD is detached');
  box.git('switch', '--quiet', 'tillgreen/g');
  refuses("the run's own");
  box.git('switch', '--quiet', '--create', 'older', 'main~');
  refuses("commits that are not the run's");
  box.git('switch', '--quiet', 'main');
  expect(box.cli(2, ['accept'], { env: { TILLGREEN_ROLE: 'worker' } }).stderr).toContain('for the person');
  box.git('merge', '--quiet', '--no-ff', '--no-commit', 'tillgreen/g');
  refuses('A merge is under way');
  box.git('merge', '--abort');
  const tip = head(box, 'tillgreen/g');
  box.git('branch', '-D', 'tillgreen/g');
  refuses('has been deleted');
  box.git('merge', '--quiet', '--squash', tip);
  box.commit({});
  expect(box.cli(0, ['status']).stdout).not.toContain('accept');
  expect(box.cli(0, ['accept']).stdout).toContain('already has');
});

test('it and a run keep each other out, and a kill or Ctrl-C leaves nothing in the way', async ({ box }) => {
  box.goal({ tasks: [fileTask('A')], gates: [SLOW] });
  box.agent('signal busy; await go; touch A.txt');
  const run = box.startRun();
  await box.signalled('busy');
  box.cli(0, ['pause']);
  for (const args of [['accept'], ['reject', 'A'], ['preflight']])
    expect(box.cli(2, args).stderr).toMatch(/already running[\s\S]*paused[\s\S]*Ctrl-C/);
  box.signal('go');
  await recorded(box, 'landed');
  box.cli(0, ['resume']);
  await ends(run, 0);

  box.commit({ 'other.txt': '' });
  box.signal('hold');
  for (const signal of ['SIGINT', 'SIGKILL']) {
    box.exec(['rm', '-f', path.join(box.notes, 'checking')]);
    const { child, ended } = box.start(['tillgreen', 'accept']);
    await box.signalled('checking');
    expect(box.run(2).stderr).toContain('`tillgreen accept` is at work');
    child.kill(signal);
    expect((await ended).code).toBe(signal === 'SIGINT' ? 130 : null);
    expect([box.status().state, box.exists('A.txt')]).toEqual(['done', false]);
  }
  box.exec(['rm', path.join(box.notes, 'hold')]);
  box.cli(0, ['accept']);
  expectTidy(box);
});

test('a goal in a chat has no branch', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.cli(0, ['start', 'goal.yaml']);
  expect(box.cli(2, ['accept']).stderr).toContain('no branch to accept from');
  expect(box.cli(2, ['reject', 'A']).stderr).toContain('no branch to reject from');
});

/** A bare repository as origin, and a `gh` that keeps one pull request. */
test("--pr pushes and opens a pull request, renews it after a reject, and spares a colleague's commits", ({ box }) => {
  night(box, { title: 'Two files' });
  const start = head(box);
  expect(box.cli(2, ['accept', '--pr']).stderr).toContain('`gh`, which is not on the PATH');
  const github = new StandIn(box, { isLoggedOut: true });
  const pushed = () => github.git('rev-parse', 'tillgreen/g');
  expect(box.cli(2, ['accept', '--pr']).stderr).toContain('not logged in');
  github.change((world) => Object.assign(world, { isLoggedOut: false }));

  expect(box.cli(0, ['accept', '--pr']).stdout).toContain('opened http://github.localhost/acme/shop/pull/1001');
  expect(github.pulls).toMatchObject([{ head: { label: 'acme:tillgreen/g' }, base: 'main', title: 'Two files' }]);
  expect(github.pulls[0].body).toContain('Do B');
  expect([pushed(), head(box), box.git('status', '--porcelain')]).toEqual([head(box, 'tillgreen/g'), start, '']);
  expect(box.cli(0, ['status']).stdout).toContain('pull/1');

  box.cli(0, ['reject', 'A']);
  expect(box.cli(0, ['accept', '--pr']).stdout).toContain('updated');
  expect(pushed()).toBe(head(box, 'tillgreen/g'));

  box.git('branch', 'theirs', 'tillgreen/g');
  const theirs = commitOn(box, 'theirs', { 'fix.txt': '' });
  box.git('push', '--quiet', 'origin', 'theirs:tillgreen/g');
  box.run(0);
  expect(box.cli(2, ['accept', '--pr']).stderr).toContain('commits that tillgreen did not push');
  expect(pushed()).toBe(theirs);
});

test('--pr opens a draft that leads with what is in review, and approves nothing', ({ box }) => {
  shop(box);
  box.run(3);
  const github = new StandIn(box);
  box.cli(0, ['accept', '--pr']);
  expect(github.pulls).toMatchObject([{ draft: true }]);
  github.change(({ pulls }) => Object.assign(pulls[0], { draft: false }));
  expect(github.pulls[0].body).toMatch(/1 in review[\s\S]*Q1 on A[\s\S]*shipping is a flat fee[\s\S]*## Tasks/);
  expect(box.status()).toMatchObject(inReview);
  expect(box.cli(0, ['accept', '--pr']).stdout).toMatch(/updated.*\nIt is a draft/);
  expect(github.pulls).toMatchObject([{ draft: true }]);
});

test('--pr cuts a long report to what GitHub takes', ({ box }) => {
  const tasks = Array.from({ length: 400 }, (_, at) => ({ id: `T${at}`, title: '長'.repeat(90), batch: 'all' }));
  night(box, { tasks, gates: ['true'] }, 'touch done.txt');
  const github = new StandIn(box);
  box.cli(0, ['accept', '--pr']);
  expect(Buffer.byteLength(github.pulls[0].body)).toBeLessThan(65_536);
  expect(github.pulls[0].body).toContain('Cut short');
});
