import { expect } from 'vitest';
import { branches, commitOn, events } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

const tip = (box) => box.git('rev-parse', 'tillgreen/g');
const passes = (run) => ({ done_when: [{ command_passes: run }] });

test("each commit that is moved ticks its own task, in the plan as the user's branch has it", ({ box }) => {
  const plan = (...done) =>
    [1, 2, 3, 4].map((id) => `- [${done.includes(id) ? 'x' : ' '}] ${id}. Part ${id}\n`).join('');
  box.commit({ 'tasks.md': plan() });
  box.agent('touch $T.txt');
  box.cli(0, ['run', 'tasks.md', '--id', 'g', '--any-order', '--gate', 'true', '--agent-command', 'puppet']);
  box.cli(0, ['reject', '1']);
  const plans = () => [2, 1, 0].map((back) => `${box.git('show', `tillgreen/g~${back}:tasks.md`)}\n`);
  const expected = [plan(2), plan(2, 3), plan(2, 3, 4)];
  expect(plans()).toEqual(expected);
  box.commit({ 'tasks.md': `# 计划\n\n${plan()}` });
  box.cli(0, ['update']);
  expect(plans()).toEqual(expected.map((text) => `# 计划\n\n${text}`));
});

test('the task and its dependants go; it is done anew with the reason, and they land again for nothing', ({ box }) => {
  box.goal({
    max_retries_per_task: 1,
    tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] }), fileTask('C', { after: ['A'] })],
  });
  box.agent('case $T$N in A1 | A3) ;; *) echo "$T $N" >>$T.txt;; esac');
  box.run(0);
  const { stdout } = box.cli(0, ['reject', 'A', '--reason', 'use a stream']);
  expect(stdout).toMatch(/kept on tillgreen-work\/g\/A[\s\S]*B: built on A[\s\S]*keeps 1 task/);
  expect(box.trailers()).toEqual(['C']);
  expect(box.status()).toMatchObject({ state: 'stopped', reason: 'rejected', rounds: { used: 4 } });
  expect(box.states()).toEqual({ A: 'pending', B: 'pending', C: 'done' });
  expect(box.task('C').commit).toBe(tip(box));
  expect(['A', 'B'].map((id) => box.landed(`${id}.txt`, `tillgreen-work/g/${id}`))).toEqual(['A 2\n', 'B 1\n']);
  expect([box.git('status', '--porcelain'), box.worktrees()]).toEqual(['', []]);
  const rejected = box.git('rev-parse', 'tillgreen-work/g/A');
  expect(box.cli(2, ['reject', 'A']).stderr).toContain('has not landed');

  box.run(0);
  expect(box.calls()).toEqual(['A', 'A', 'B', 'C', 'A', 'A']);
  for (const attempt of [3, 4]) expect(box.prompt('A', attempt)).toMatch(/use a stream[\s\S]*git show/);
  expect([box.trailers(), box.landed('A.txt')]).toEqual([['C', 'A', 'B'], 'A 4\n']);
  expect(box.git('branch', '--contains', rejected)).not.toBe('');
});

test('what conflicts or fails without it goes too, with its own dependants', ({ box }) => {
  box.goal({
    tasks: [
      fileTask('A'),
      fileTask('edits'),
      { id: 'uses', ...passes('[ -e uses.txt ] && [ -e A.txt ]') },
      fileTask('later', { depends_on: ['uses'] }),
      fileTask('gated'),
      fileTask('free'),
    ],
    gates: ['[ ! -e gated.txt ] || [ -e A.txt ]'],
  });
  box.agent('touch $T.txt; case $T in A | edits) echo $T >README.md;; esac');
  box.run(0);
  const { stdout } = box.cli(0, ['reject', 'A']);
  expect(stdout).toMatch(
    /edits: .* conflicts in README.md\n.*gated: .* fails gate.*\n.*uses: .* fails .*\n.*later: built/,
  );
  expect(box.trailers()).toEqual(['free']);
  expect(events(box, 'final-checked').at(-1)).toMatchObject({ commit: tip(box), failures: [] });
  box.run(0);
  expect(box.calls().slice(6)).toEqual(['A']);
});

test("a batch goes as one, and a dependant's repair is kept with it", ({ box }) => {
  box.goal({
    tasks: [
      fileTask('C'),
      fileTask('A', { batch: 'x' }),
      fileTask('B', { batch: 'x' }),
      fileTask('D', { depends_on: ['A'] }),
    ],
    acceptance: [{ command: 'test -e repaired.txt' }],
  });
  box.agent('[ $ROLE = repair ] && touch repaired.txt; for id in $(echo $T | tr , " "); do touch $id.txt; done');
  box.run(0);
  expect(box.trailers('Tillgreen-Repair')).toEqual(['D']);
  expect(box.cli(0, ['reject', 'B', '--reason', 'too slow']).stdout).toContain('its batch: A');
  expect([box.trailers(), box.trailers('Tillgreen-Repair')]).toEqual([['C'], []]);
  box.run(0);
  expect(box.calls().slice(4)).toEqual(['A,B']);
  expect(box.prompt('A,B', 2)).toContain('too slow');
});

test.for([
  ['accept', (box) => box.cli(0, ['accept'])],
  ['a merge and another run', (box) => [box.git('merge', '--quiet', 'tillgreen/g'), box.run(0)]],
  ['a squash', (box) => [box.git('merge', '--quiet', '--squash', 'tillgreen/g'), box.commit({})]],
])('it refuses a task that was taken by %s', ([, take], { box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  box.agent('touch $T.txt');
  box.run(0);
  take(box);
  const before = [tip(box), box.status(), branches(box)];
  expect(box.cli(2, ['reject', 'A']).stderr).toContain('accepted already');
  expect(box.cli(2, ['reject', 'Z']).stderr).toContain('has no task Z');
  expect([tip(box), box.status(), branches(box)]).toEqual(before);
});

test("a person's commit keeps its author, and is never dropped", ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  box.agent('echo $T >$T.txt');
  box.run(0);
  box.env.GIT_AUTHOR_NAME = 'Colleague';
  const theirs = commitOn(box, 'tillgreen/g', { 'B.txt': 'theirs\n' });
  delete box.env.GIT_AUTHOR_NAME;
  expect(box.cli(2, ['reject', 'B']).stderr).toContain('conflicts in B.txt');
  box.git('switch', '--quiet', 'tillgreen/g');
  expect(box.cli(2, ['reject', 'A']).stderr).toContain('is checked out');
  box.git('switch', '--quiet', 'main');
  expect(tip(box)).toBe(theirs);
  box.cli(0, ['reject', 'A']);
  expect(box.git('log', '--format=%an', 'main..tillgreen/g')).toBe('Colleague\nTest');
});

test('a commit on its work branch has the next attempt build on the rejected work', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('echo $N >>A.txt');
  box.run(0);
  expect(box.cli(0, ['reject', 'A']).stdout).toContain('No commit is left');
  commitOn(box, 'tillgreen-work/g/A', { 'hint.txt': '' });
  box.run(0);
  expect([box.landed('A.txt'), box.landed('hint.txt')]).toEqual(['1\n2\n', '']);
});

test('neither the approval of its result nor its protected edit outlasts it', ({ box }) => {
  box.commit({ 'test/a.sh': 'true\n' });
  box.goal({ tasks: [fileTask('A'), fileTask('C')], human_gates: [{ after: 'A', question: 'Good?' }] });
  box.agent('touch $T.txt; [ $T$N != A1 ] || echo true >>test/a.sh');
  box.run(3);
  box.cli(0, ['answer', 'Q1', 'approve']);
  expect(box.run(0).stdout).toContain('test/a.sh');
  box.cli(0, ['reject', 'A']);
  expect(box.run(3).stdout).not.toContain('test/a.sh');
  expect(box.status().questions).toMatchObject([{ id: 'Q2', text: 'Good?' }]);
  box.cli(0, ['reject', 'A']);
  expect(box.status().questions).toEqual([]);
});

test('a gate that the task had mended may be red again; one that is broken anyhow changes nothing', ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('C')], gates: ['test -e A.txt'], setup: 'test ! -e "$NOTES/down"' });
  box.agent('touch $T.txt');
  box.run(0, '--allow-red');
  box.signal('down');
  expect(box.cli(2, ['reject', 'A']).stderr).toContain('Nothing has been changed');
  expect([box.trailers(), branches(box), box.status().state]).toEqual([['A', 'C'], ['main', 'tillgreen/g'], 'done']);
  box.exec(['rm', `${box.notes}/down`]);
  box.cli(0, ['reject', 'A']);
  expect(box.trailers()).toEqual(['C']);
  expect(box.cli(0, ['status']).stdout).toContain('--allow-red');
});

test.for([
  ['before the rejection is recorded', 'tillgreen-work/g/B', 'after', ['A', 'B', 'C']],
  ['before the branch moves', 'tillgreen/g', 'before', ['C', 'A', 'B']],
  ['once the branch has moved', 'tillgreen/g', 'after', ['C', 'A', 'B']],
])('killed %s, it has happened wholly or not at all', ([, branch, when, trailers], { box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] }), fileTask('C')] });
  box.agent('echo $N >$T.txt');
  box.run(0);
  const git = box.exec(['readlink', `${box.bin}/git`]).stdout.trim();
  // On Linux a shell stands between tillgreen and git.
  const caller = process.platform === 'linux' ? '$(ps -o ppid= -p $PPID)' : '$PPID';
  const kill = `${when === 'after' ? `'${git}' "$@"; ` : ''}kill -9 ${caller}; exit`;
  // Without a git that is kept running, each ref shows in a call of its own.
  box.program(
    'git',
    `case "$*" in *update-ref*--stdin) exit 1;; *update-ref*refs/heads/${branch}\\ *) ${kill};; esac; exec '${git}' "$@"`,
  );
  box.cli(null, ['reject', 'A']);
  box.program('git', `exec '${git}' "$@"`);
  box.run(0);
  expect(box.trailers()).toEqual(trailers);
  expect(box.calls().slice(3)).toEqual(trailers[0] === 'C' ? ['A'] : []);
});
