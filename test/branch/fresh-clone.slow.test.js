import path from 'node:path';
import { expect } from 'vitest';
import { shop } from '../commands/shop.js';
import { fileTask, test } from '../support/sandbox.js';

function moveToClone(box, ...flags) {
  const clone = path.join(box.root, 'clone');
  box.git('clone', ...flags, '.', clone);
  box.repo = clone;
}

test("a clone takes up a remote's branch, checks it again, and does only the rest", ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B'), fileTask('C')] });
  box.agent('echo $T >$T.txt');
  box.run(3, '--max-rounds', '2');
  const tip = box.git('rev-parse', 'tillgreen/g');
  moveToClone(box, '--origin', 'team/upstream');
  const stricter = { id: 'B', done_when: [{ file_exists: 'more.txt' }] };
  box.goal({ tasks: [fileTask('A', { title: 'do A.' }), stricter, fileTask('C')] });
  box.agent('touch $T.txt more.txt');
  expect(box.run(0).stderr).toContain('taken up from team/upstream/tillgreen/g');
  expect([box.calls(), box.git('rev-parse', 'tillgreen/g~2')]).toEqual([['A', 'B', 'B', 'C'], tip]);
});

test('work that was in review there is in review here', ({ box }) => {
  box.commit({ 'note.js': 'exports.a = 1;\n' });
  shop(box, { tasks: [{ id: 'C' }] }, '[ $T != C ] || { rm C.txt; echo "// $N" >>note.js; }');
  box.run(3);
  const [states, calls] = [box.states(), box.calls()];
  expect(states).toEqual({ A: 'review', B: 'done', C: 'review' });
  moveToClone(box);
  box.run(3);
  expect([box.states(), box.calls()]).toEqual([states, calls]);
  box.cli(2, ['accept']);
  box.cli(0, ['accept', '--approve']);
});

test('so is work that undoes an earlier task, which only its trailer shows', ({ box }) => {
  box.goal({ gates: ['true'], tasks: [{ id: 'A' }, fileTask('B')] });
  box.agent('if [ $T = A ]; then seq 20 >A.txt; else rm -f A.txt; touch B.txt; fi');
  box.run(3);
  expect(box.trailers('Tillgreen-Review')).toEqual(['requested']);
  moveToClone(box);
  box.run(3);
  expect(box.states()).toEqual({ A: 'done', B: 'review' });
});
