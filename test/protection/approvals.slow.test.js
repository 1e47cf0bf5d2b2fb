import { expect } from 'vitest';
import { agentFor, commandTask, endings } from '../support/checks.js';
import { fileTask, test } from '../support/sandbox.js';

const block = '#\n#\n#\n#\n';

test('an approval outlasts a case that another task adds to the same file', ({ box }) => {
  box.commit({ v: '1\n', 'test/t.sh': `set -e\ngrep -q 1 v\n${block}true\n` });
  box.goal({ gates: ['sh test/t.sh'], tasks: [commandTask('A', 'grep -q 2 v'), fileTask('B')] });
  agentFor(box, {
    A: "echo 2 >v; sed '/q 1/d' test/t.sh >t; mv t test/t.sh",
    B: "touch B.txt; echo 'test -f B.txt' >>test/t.sh",
  });
  box.run(3);
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.run(0);
  expect(box.calls()).toEqual(['A', 'A', 'B']);
  expect(box.landed('test/t.sh')).toBe(`set -e\n${block}true\ntest -f B.txt\n`);
  expect(box.task('A').evidence).toBe('proven');
});

test('it does not cover the same line in another place, however alike the lines around it', ({ box }) => {
  box.commit({ 'test/t.sh': `set -e\n${block}test ! -e B.txt\n${block}test ! -e a\n` });
  box.goal({
    tasks: [{ id: 'A', done_when: [{ file_exists: 'a' }, { command_passes: 'sh test/t.sh' }] }, fileTask('B')],
  });
  const exitAfter = (line) => `git show HEAD~:test/t.sh | awk '1; NR == ${line} { print "exit" }' >t; mv t test/t.sh`;
  agentFor(box, {
    A: `touch a; case $N in 1) ${exitAfter(8).replace('HEAD~', 'HEAD')};; 2) ;; *) ${exitAfter(3)};; esac`,
    B: 'touch B.txt',
  });
  box.run(3);
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.run(3);
  expect(endings(box.status())).toEqual({ A: 'asks', B: 'proven' });
});
