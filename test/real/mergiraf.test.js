// With the real Mergiraf, where it is installed: `cargo install mergiraf`.
import { expect } from 'vitest';
import { findProgram, test } from '../support/sandbox.js';

const point = (methods) => `class Point {\n  x() {}\n${methods}}\n`;

test.for([
  ['merges two new methods of a class with no agent', ['  y() { return 0; }\n', '  z() { return 0; }\n'], []],
  ['leaves two versions of one method to a resolver', ['  y() { return 0; }\n', '  y() { return 1; }\n'], ['resolver']],
])('Mergiraf %s', ([, [first, second], resolvers], { box, skip }) => {
  const program = findProgram('mergiraf');
  if (!program) skip('mergiraf is not installed');
  box.program('mergiraf', `exec '${program}' "$@"`);
  box.commit({ 'point.js': point('') });
  box.write({ [`${box.notes}/A`]: point(first), [`${box.notes}/B`]: point(second) });
  box.goal({ jobs: 2, gates: ['node point.js'], proof: 'off', tasks: [{ id: 'A' }, { id: 'B' }] });
  box.agent('echo $TILLGREEN_ROLE >>"$NOTES/roles"; cp "$NOTES/$T" point.js');
  box.run(0);
  expect(box.note('roles').trim().split('\n')).toEqual(['worker', 'worker', ...resolvers]);
  const landed = box.git('show', 'tillgreen/g:point.js');
  expect(landed.match(/\w(?=\(\))/g).sort()).toEqual(resolvers.length > 0 ? ['x', 'y'] : ['x', 'y', 'z']);
});
