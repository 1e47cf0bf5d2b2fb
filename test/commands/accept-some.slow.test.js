import { expect } from 'vitest';
import { StandIn } from '../support/github/stand-in.js';
import { fileTask, findProgram, test } from '../support/sandbox.js';

const files = (box) => [...'ABCD'].filter((id) => box.exists(`${id}.txt`)).join('');

test('only the named tasks are taken, with what they depend on, and the rest later', ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B'), fileTask('C', { depends_on: ['B'] }), fileTask('D')] });
  box.agent('echo $T >$T.txt');
  box.run(0);
  const tree = box.git('rev-parse', 'tillgreen/g^{tree}');
  expect(box.cli(2, ['accept', 'Z']).stderr).toContain('has no task Z');
  expect(box.cli(0, ['accept', 'C']).stdout).toMatch(/2 tasks \(B, C\).*\nThe rest stays/);
  expect([files(box), box.trailers()]).toEqual(['BC', ['A', 'D']]);
  expect(box.task('C').commit).toBe(box.git('rev-parse', 'main'));
  expect(box.cli(0, ['accept', 'g', 'B']).stdout).toContain('main already has B');

  box.cli(0, ['accept', 'D']);
  expect(files(box)).toBe('BCD');
  box.cli(0, ['accept', 'g']);
  expect([box.git('rev-parse', 'main^{tree}'), box.git('log', '--merges')]).toEqual([tree, '']);
  box.run(0);
  expect(box.calls()).toEqual([...'ABCD']);
});

test.runIf(findProgram('ssh-keygen'))('both the part and the rest are signed, and each is taken once', ({ box }) => {
  const keygen = findProgram('ssh-keygen');
  box.exec([keygen, '-q', '-t', 'ed25519', '-N', '', '-f', `${box.root}/key`]);
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  const settings = { 'gpg.format': 'ssh', 'gpg.ssh.program': keygen, 'user.signingKey': `${box.root}/key` };
  for (const setting of Object.entries({ ...settings, 'commit.gpgSign': 'true' })) box.git('config', ...setting);
  box.agent('echo $T >$T.txt');
  box.run(0);
  box.cli(0, ['accept', 'B']);
  expect([files(box), box.trailers()]).toEqual(['B', ['A']]);
  box.cli(0, ['accept']);
  for (const commit of ['HEAD', 'HEAD~']) expect(box.git('cat-file', 'commit', commit)).toMatch(/^gpgsig /m);
  expect([files(box), box.git('log', '--merges')]).toEqual(['AB', '']);
});

test('a review of another task is not in the way, and stays open, also across a run', ({ box }) => {
  box.commit({ 'a.js': 'one();\n' });
  box.goal({ gates: ['true'], tasks: [{ id: 'A' }, fileTask('B'), fileTask('C')] });
  box.agent(`case $T in A) printf '// Why.\\none();\\n' >a.js;; *) echo $T >$T.txt;; esac`);
  box.run(3);
  expect(box.cli(2, ['accept', 'A']).stderr).toContain('accept A --approve');
  box.commit({ 'mine.txt': 'moved\n' });
  box.cli(0, ['accept', 'B', '--approve']);
  expect([files(box), box.read('a.js'), box.task('A').state]).toEqual(['B', 'one();\n', 'review']);

  const turns = box.calls().length;
  box.run(3);
  expect([box.task('A').state, box.calls().length]).toEqual(['review', turns]);
  box.cli(0, ['accept', '--approve']);
  expect([files(box), box.read('a.js')]).toEqual(['BC', '// Why.\none();\n']);
});

test('what conflicts or fails without the rest is refused, and nothing moves', ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B'), fileTask('C')], gates: ['[ ! -e C.txt ] || [ -e A.txt ]'] });
  box.agent('echo $T >$T.txt; [ $T = C ] || echo $T >README.md');
  box.run(0);
  const before = box.git('rev-parse', 'main', 'tillgreen/g');
  expect(box.cli(2, ['accept', 'B']).stderr).toMatch(/B cannot be parted from A.*README.md[\s\S]*accept B A/);
  expect(box.cli(2, ['accept', 'C']).stderr).toContain('the checks fail for C');
  expect(box.git('rev-parse', 'main', 'tillgreen/g')).toBe(before);
  box.cli(0, ['accept', 'C', 'A']);
  expect([files(box), box.trailers()]).toEqual(['AC', ['B']]);
});

test('a gate that was passed stays so for the work that the next run carries over', ({ box }) => {
  box.goal({ human_gates: [{ after: 'A', question: 'Right?' }], tasks: [fileTask('A'), fileTask('B')] });
  box.agent('echo $T >$T.txt');
  box.run(3);
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.cli(0, ['accept', 'B']);
  box.run(0);
  expect([box.trailers(), box.calls()]).toEqual([['A'], ['A', 'B']]);

  // The approval was of that work, and of no later one.
  box.goal({ human_gates: [{ after: 'A', question: 'Right?' }], tasks: [fileTask('Z', { id: 'A' }), fileTask('B')] });
  box.agent('touch Z.txt');
  box.run(3);
  expect(box.status().questions).toMatchObject([{ id: 'Q2', task: 'A' }]);
});

test("a task that changed nothing is not said to be on the user's branch", ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B'), fileTask('C')] });
  box.agent('[ $T = B ] || touch $T.txt B.txt');
  box.run(0);
  expect(box.cli(2, ['accept', 'B']).stderr).toContain('B changed nothing');
  box.cli(0, ['accept', 'A', 'B']);
  expect(files(box)).toBe('AB');
});

test('a pull request offers only the named tasks, and later the rest', ({ box }) => {
  box.commit({ 'a.js': 'one();\n' });
  box.goal({ gates: ['true'], tasks: [{ id: 'A' }, fileTask('B'), fileTask('C', { depends_on: ['B'] })] });
  box.agent(`case $T in A) printf '// Why.\\none();\\n' >a.js;; *) echo $T >$T.txt;; esac`);
  box.run(3);
  const github = new StandIn(box);
  const offered = () => box.git('log', '--reverse', '--format=%s', 'main..origin/tillgreen/g');

  expect(box.cli(0, ['accept', 'C', '--pr', '--approve']).stdout).toContain('only B, C');
  expect([offered(), files(box), box.task('A').state]).toEqual(['Do B\nDo C', '', 'review']);
  expect(github.pulls).toMatchObject([{ draft: false, body: expect.not.stringContaining('Do A') }]);
  box.cli(0, ['accept', '--pr']);
  expect([offered(), github.pulls[0].draft]).toEqual(['Do B\nDo C\nDo A', true]);
});
