import path from 'node:path';
import { describe, expect } from 'vitest';
import { branches, commitOn, ends, expectTidy, run } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

/** A run in which `a` and `b` have landed, and `c` is blocked with some work. One more attempt finishes it. */
async function partialNight(box) {
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('a'), fileTask('b'), fileTask('c')] });
  box.agent('if [ $T = c ] && [ ! -e parked ]; then echo c >parked; else echo $T >$T.txt; fi');
  await run(box, 3);
}

/** The next run finishes the goal, with one more turn for `c` and none for the others. */
async function carryOn(box) {
  const result = await run(box, 0, '--resume');
  expect(box.calls()).toEqual(['a', 'b', 'c', 'c']);
  expect(
    box.git('ls-tree', '--name-only', 'tillgreen/g', 'a.txt', 'b.txt', 'c.txt', 'parked').split('\n'),
  ).toHaveLength(4);
  expectTidy(box);
  return result;
}

/** A live run in which `a` has landed, and `b` is at work until `go`. */
async function midRun(box, settings) {
  box.goal({ tasks: [fileTask('a'), fileTask('b')], ...settings });
  box.agent('[ $T = a ] || { signal b; await go; }; touch $T.txt');
  const started = box.startRun();
  await box.signalled('b');
  return (code) => {
    box.signal('go');
    return ends(started, code);
  };
}

const squash = (box, ref) => {
  box.git('merge', '--squash', ref);
  box.commit({});
};

describe.concurrent('the next run begins at HEAD, and carries the rest over, once the user has', () => {
  test.for([
    ['merged the branch', ['c'], (box) => box.git('merge', '--no-ff', '--no-edit', 'tillgreen/g')],
    ['merged a part', ['b', 'c'], (box) => box.git('merge', '--no-edit', 'tillgreen/g~')],
    ['squashed a part', ['b', 'c'], (box) => squash(box, 'tillgreen/g~')],
    ['picked a later commit', ['a', 'c'], (box) => box.git('cherry-pick', 'tillgreen/g')],
    [
      'squashed it, edited the same lines and deleted it',
      ['c'],
      (box) => {
        squash(box, 'tillgreen/g');
        box.commit({ 'a.txt': 'reworded\n' });
        box.git('branch', '-D', 'tillgreen/g');
      },
    ],
    [
      'merged it and deleted the journal',
      ['c'],
      (box) => {
        box.git('merge', '--no-edit', 'tillgreen/g');
        box.git('clean', '-fdxq');
      },
    ],
    [
      'merged it, edited the same lines and moved it up to HEAD',
      ['c'],
      (box) => {
        box.git('merge', '--no-edit', 'tillgreen/g');
        box.commit({ 'a.txt': 'reworded\n' });
        box.git('branch', '--force', 'tillgreen/g');
      },
    ],
    ['deleted it untaken', ['a', 'b', 'c'], (box) => box.git('branch', '-D', 'tillgreen/g')],
  ])('%s', async ([, ahead, take], { box }) => {
    await partialNight(box);
    box.commit({ 'mine.txt': 'mine\n' });
    take(box);
    await carryOn(box);
    expect(box.git('merge-base', 'main', 'tillgreen/g')).toBe(box.git('rev-parse', 'main'));
    expect(box.trailers().sort()).toEqual(ahead);
  });
});

describe.concurrent('between runs', () => {
  test('without the journal, the trailers say what has landed; commits on HEAD are named as left out', async ({
    box,
  }) => {
    await partialNight(box);
    box.git('clean', '-fdxq');
    box.commit({ 'mine.txt': 'mine\n' });
    expect((await carryOn(box)).output).toContain('HEAD has commits that tillgreen/g lacks');
    expect(box.trailers()).toEqual(['a', 'b', 'c']);
  });

  test('a branch that was rebased is built on as it is', async ({ box }) => {
    await partialNight(box);
    box.commit({ 'mine.txt': 'mine\n' });
    box.git('rebase', '--quiet', 'main', 'tillgreen/g');
    const rebased = box.git('rev-parse', 'HEAD');
    expect((await run(box, 2)).output).toContain('tillgreen/g is checked out');
    box.git('switch', '--quiet', 'main');
    await carryOn(box);
    expect(box.git('rev-parse', 'tillgreen/g~')).toBe(rebased);
    expect(box.task('b').commit).toBe(rebased);
  });

  test("a person's commit on a work branch is built on", async ({ box }) => {
    await partialNight(box);
    commitOn(box, 'tillgreen-work/g/c', { 'help.txt': 'help\n' });
    await carryOn(box);
    expect(box.landed('help.txt')).toBe('help\n');
  });
});

describe.concurrent('during a run', () => {
  test("someone else's commit is checked and built on, never overwritten", async ({ box }) => {
    const finish = await midRun(box, { gates: ['git log -1 --format=%s >>"$NOTES/gated"'] });
    const theirs = commitOn(box, 'tillgreen/g', { 'theirs.txt': '' });
    await finish(0);
    expect(box.git('rev-parse', 'tillgreen/g~')).toBe(theirs);
    expect(box.note('gated')).toContain('By a colleague');
    expect(box.calls()).toEqual(['a', 'b']);
  });

  test('a done task that such a commit undoes is done again', async ({ box }) => {
    box.goal({ tasks: [{ id: 'a', done_when: [{ file_contains: { path: 'a.txt', text: 'a' } }] }, fileTask('b')] });
    box.agent('[ $T = a ] || { signal b; await go; }; echo $T >$T.txt');
    const running = run(box, 0);
    await box.signalled('b');
    commitOn(box, 'tillgreen/g', { 'a.txt': '' });
    box.signal('go');
    await running;
    expect(box.landed('a.txt')).toBe('a\n');
    expect([box.trailers(), box.trailers('Tillgreen-Repair')]).toEqual([['a', 'b'], ['a']]);
  });

  test('a commit that changes a protected file stops the run', async ({ box }) => {
    box.write({ 'check.sh': 'true\n' });
    const finish = await midRun(box);
    const theirs = commitOn(box, 'tillgreen/g', { 'check.sh': 'exit 0\n' });
    expect((await finish(3)).output).toContain('check.sh');
    expect(box.git('rev-parse', 'tillgreen/g')).toBe(theirs);
    expect(branches(box)).toContain('tillgreen-work/g/b');
  });

  test.for([
    ['reset', ['branch', '--force', 'tillgreen/g', 'main']],
    ['deleted', ['branch', '-D', 'tillgreen/g']],
  ])('what a branch that is %s has lost lands again, with no agent', async ([, args], { box }) => {
    const finish = await midRun(box);
    box.git(...args);
    await finish(0);
    expect(box.trailers().sort()).toEqual(['a', 'b']);
    expect(box.calls()).toEqual(['a', 'b']);
    expectTidy(box);
  });

  test('a branch that the user checks out is not moved under them', async ({ box }) => {
    const finish = await midRun(box);
    box.git('switch', '--quiet', 'tillgreen/g');
    expect((await finish(3)).output).toContain('is checked out');
    expect(box.git('status', '--porcelain')).toBe('');
    box.git('switch', '--quiet', 'main');
    await run(box, 0);
    expect(box.calls()).toEqual(['a', 'b']);
    expectTidy(box);
  });

  test('nor is a work branch, in any worktree of theirs', async ({ box }) => {
    box.goal({ tasks: [fileTask('a')] });
    box.agent('if [ $N = 1 ]; then touch early; else signal again; await go; touch a.txt; fi');
    const running = run(box, 0);
    await box.signalled('again');
    const look = path.join(box.root, 'look');
    box.git('worktree', 'add', '--quiet', look, 'tillgreen-work/g/a');
    box.signal('go');
    await running;
    expect(box.git('-C', look, 'status', '--porcelain')).toBe('');
    expect(box.trailers()).toEqual(['a']);
  });
});
