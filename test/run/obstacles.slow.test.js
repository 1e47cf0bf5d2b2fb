import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';

/** A's first turn asks for a package that the registry refuses until the test says `allowed`. */
function refuse(box) {
  box.program(
    'install',
    `grep -q left-pad package.json && [ ! -e "$NOTES/allowed" ] || exit 0
echo 'npm error code E403' >&2; exit 1`,
  );
  box.commit({ 'package.json': {} });
  box.goal({ setup: 'install', tasks: [fileTask('A')] });
  box.agent(
    `touch A.txt; if [ $N = 1 ]; then echo '{"dependencies":{"left-pad":"1"}}'; else echo {}; fi >package.json`,
  );
  box.run(3);
  expect(box.calls()).toEqual(['A']);
  expect(box.status().questions).toMatchObject([{ text: expect.stringMatching(/registry refuses[\s\S]*E403/) }]);
}

test('a package that the registry refuses is asked about, and `retry` lands the work with no further turn', ({
  box,
}) => {
  refuse(box);
  box.signal('allowed');
  box.cli(0, ['answer', 'Q1', 'retry']);
  box.run(0);
  expect(box.calls()).toEqual(['A']);
});

test('any other answer reaches the agent, though set-up still fails on its work', ({ box }) => {
  refuse(box);
  box.cli(0, ['answer', 'Q1', 'Do without it']);
  box.run(0);
  expect(box.prompt('A', 2)).toContain('Do without it');
});
