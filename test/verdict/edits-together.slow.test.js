// Edits that passed both ways, among other tasks' moves and approved edits: which the final check finds, and at what cost.
import { expect } from 'vitest';
import { test } from '../support/sandbox.js';

const HEAD = `const assert = require('node:assert');
const values = require('../values.js');
const same = require('./same.js');
`;
const testOf = (name, holds) => `${HEAD}require('node:test')('${name}', () => {\n  assert(${holds});\n});\n`;
const values = (a, b) => ({ 'values.js': `module.exports = { a: ${a}, b: ${b} };\n` });
const helper = (code) => ({ 'test/same.js': `module.exports = ${code};\n` });
const NAMED = 'node --test test/*.test.js';
const BLIND = 'for file in test/*.test.js; do env -i PATH="$PATH" node $file >/dev/null || exit 1; done';

/** Each task writes its `files`, where null deletes. Gives those in review, and the final check's runs of the gate. */
function night(box, gate, tasks, files = {}) {
  box.commit({
    ...values(1, 1),
    ...helper('(a, b) => a === b'),
    'test/first.test.js': testOf('a', 'same(values.a, 1)'),
    'test/second.test.js': testOf('b', 'values.b === 1'),
    ...files,
  });
  for (const { id, files } of tasks) {
    const lines = Object.entries(files).map(([path, text]) =>
      text ? `cat >${path} <<'END'\n${text}END` : `rm ${path}`,
    );
    box.write({ [`${box.notes}/${id}.sh`]: `${lines.join('\n')}\n` });
  }
  const gates = [`[ -n "$TILLGREEN_TASK" ] || echo >>"$NOTES/runs"; ${gate}`];
  box.goal({ gates, proof: 'off', tasks: tasks.map(({ files: _, ...task }) => task) });
  box.agent('sh "$NOTES/$T.sh"');
  box.exec(['tillgreen', 'run', 'goal.yaml', '--agent-command', 'puppet']);
  const states = Object.entries(box.states()).filter(([, state]) => state !== 'done');
  return { open: Object.fromEntries(states), runs: box.note('runs').length - 1 };
}

const loosensHelper = { id: 'helper', files: helper('(a, b) => a >= b') };
const moves = (from, to, text) => ({
  id: 'moves',
  files: { [`test/${from}.test.js`]: null, [`test/${to}.test.js`]: text },
});
const approved = (task) => ({ ...task, may_change: ['test/**'] });

test.for([
  ['names its tests', NAMED],
  ['has only an exit code', BLIND],
])('an approved move does not hide an earlier edit from a gate that %s', ([, gate], { box }) => {
  const move = approved(moves('first', 'third', testOf('a', 'same(values.a, 1)')));
  expect(night(box, gate, [loosensHelper, move, { id: 'bends', files: values(2, 1) }]).open).toEqual({
    helper: 'review',
  });
});

test('with only an exit code, an approved edit does not hide two others of which either would do', ({ box }) => {
  const tasks = [
    loosensHelper,
    approved({ id: 'second', files: { 'test/second.test.js': testOf('b', 'values.b >= 1') } }),
    { id: 'first', files: { 'test/first.test.js': testOf('a', 'values.a >= 1') } },
    { id: 'bends', files: values(2, 2) },
  ];
  expect(night(box, BLIND, tasks).open).toEqual({ helper: 'review' });
});

test('a move is not to blame when a later task changes what the test expects', ({ box }) => {
  const changes = { id: 'changes', files: { ...values(1, 2), 'test/third.test.js': testOf('b', 'values.b === 2') } };
  const tasks = [moves('second', 'third', testOf('b', 'values.b === 1')), changes];
  expect(night(box, NAMED, tasks).open).toEqual({ changes: 'review' });
});

const reshapesHelper = { id: 'helper', files: helper('Object.assign((a, b) => a === b, { is: Object.is })') };
const adds = (holds, more) => ({ id: 'adds', files: { 'test/fresh.test.js': testOf('fresh', holds) }, ...more });
const changesSecond = (holds) => ({
  id: 'changes',
  files: { ...values(1, 2), 'test/second.test.js': testOf('b', holds) },
});
const tidiesSecond = { id: 'tidies', files: { 'test/second.test.js': testOf('b', '1 === values.b') } };

test.for([
  [
    'a condition names a new test',
    NAMED,
    [reshapesHelper, adds('values', { done_when: [{ command_passes: 'node test/fresh.test.js' }] })],
  ],
  ['a new test needs an edited helper', NAMED, [reshapesHelper, adds('same.is(1, 1)')]],
  ['a test in review needs an edited helper', NAMED, [reshapesHelper, changesSecond('same.is(values.b, 2)')]],
  ['an edit conflicts with one in review', BLIND, [tidiesSecond, changesSecond('2 === values.b')]],
])('eight harmless edits do not cost a run each where %s', ([, gate, first], { box }) => {
  const file = (at, holds) => ({ [`test/more-${at}x.test.js`]: testOf(`more ${at}`, holds) });
  const eight = [...Array(8).keys()];
  const edits = eight.map((at) => ({ id: `edits-${at}`, files: file(at, 'values.a >= 1') }));
  const { open, runs } = night(
    box,
    gate,
    [...first, ...edits],
    Object.assign({}, ...eight.map((at) => file(at, 'values.a > 0'))),
  );
  expect(Object.keys(open).filter((id) => id !== 'changes')).toEqual([]);
  expect(runs).toBeLessThan(8);
});
