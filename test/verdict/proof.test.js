import { expect } from 'vitest';
import { test } from '../support/sandbox.js';

/** A project whose gate runs every script in test/, and a goal whose tasks have no conditions. */
function setUp(box, ids, settings) {
  box.commit({ 'test/old.sh': 'true\n' });
  box.goal({
    gates: ['echo >>"$NOTES/gate"; for t in test/*.sh; do sh $t || exit; done'],
    tasks: ids.map((id) => ({ id })),
    ...settings,
  });
  box.agent(`echo $N >$T.txt
case $T-$N in tested-*|*-2) echo "test -e $T.txt" >test/$T.sh;; vacuous-*) echo true >test/$T.sh;; esac`);
}
const evidence = (box) => box.status().tasks.map((task) => task.evidence);

test('a task is proven by a test that fails without its change', ({ box }) => {
  setUp(box, ['tested', 'vacuous', 'untested']);
  box.run(0);
  expect(box.prompt('tested')).toContain('Add a test that fails without your change');
  expect(evidence(box)).toEqual(['proven', 'checked', 'checked']);
});

test('proof: required sends anything less back', ({ box }) => {
  setUp(box, ['vacuous', 'untested'], { proof: 'required' });
  box.run(0);
  expect(box.prompt('vacuous', 2)).toContain('pass with only its tests applied');
  expect(box.prompt('untested', 2)).toContain('no new or changed test');
  expect(evidence(box)).toEqual(['proven', 'proven']);
});

test('proof: off asks for no test, and runs the gate no more than it must', ({ box }) => {
  setUp(box, ['tested'], { proof: 'off' });
  box.run(0);
  expect(box.prompt('tested')).not.toContain('Add a test');
  expect(evidence(box)).toEqual(['checked']);
  // Before any work, for the landing, and in the final check.
  expect(box.note('gate')).toBe('\n\n\n');
});

test('done, skipped, checkpoint and manual tasks stall nothing', ({ box }) => {
  const tasks = [
    { id: 'old', status: 'done' },
    { id: 'later', status: 'skipped' },
    { id: 'look', kind: 'checkpoint', depends_on: ['old', 'later'] },
    { id: 'byHand', kind: 'manual', after: ['look'] },
    { id: 'one', batch: 'b', after: ['byHand'] },
    { id: 'two', batch: 'b', after: ['one'] },
  ];
  box.goal({ gates: ['true'], tasks });
  box.agent('[ $T = look ] || touch done.txt');
  box.run(3);
  expect(box.calls()).toEqual(['look', 'one,two']);
  expect(box.states()).toEqual({
    old: 'done',
    later: 'skipped',
    look: 'done',
    byHand: 'blocked',
    one: 'done',
    two: 'done',
  });
  expect(box.task('old').evidence).toBe('imported');
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.run(0);
  expect(box.calls()).toHaveLength(2);
});
