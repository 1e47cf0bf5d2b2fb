import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';

/** A gate that notes the task of each of its runs, and `-` for the first and the final check. */
const noting = (name, inputs, more = {}) => ({ run: `echo \${TILLGREEN_TASK:--} >>"$NOTES/${name}"`, inputs, ...more });
const runs = (box, name) => (box.note(name) ?? '').replaceAll('\n', '');
const tasks = (...ids) => ids.map((id) => fileTask(id));

test('a gate with inputs runs at the start, where they change, and at the end', ({ box }) => {
  const gates = [
    noting('b', 'B.txt'),
    noting('not-b', '!B.txt'),
    noting('c', 'C.txt', { dormant: true }),
    noting('d', 'D.txt', { dormant: true }),
  ];
  box.goal({ work_ahead: false, gates, tasks: tasks('A', 'B', 'C') });
  box.agent('touch $T.txt');
  box.run(0);
  expect(['b', 'not-b', 'c', 'd'].map((name) => runs(box, name))).toEqual(['-B-', '-AC-', 'C-', '']);
});

test('every gate runs for a task that nothing else would judge, and for a protected edit outside all inputs', ({
  box,
}) => {
  box.commit({ 'test/old.sh': 'true\n' });
  box.goal({
    work_ahead: false,
    protection: 'flag',
    proof: 'off',
    gates: [noting('gate', 'src')],
    tasks: [{ id: 'A' }, ...tasks('B', 'C')],
  });
  box.agent('echo text >$T.txt; [ $T != C ] || echo : >test/old.sh');
  box.run(0);
  expect(runs(box, 'gate')).toMatch(/^-AC+-+$/);
});

test('a red gate stays red through a landing that goes without it', ({ box }) => {
  box.goal({ gates: [{ run: 'test -e C.txt', inputs: ['B.txt', 'C.txt'] }], tasks: tasks('A', 'B', 'C') });
  box.agent('touch $T.txt');
  box.run(0, '--allow-red');
  expect(box.calls()).toEqual(['A', 'B', 'C']);
});

test.for([['C.txt'], ['never']])(
  'a gate that a landing broke unseen is repaired by that task (inputs: %s)',
  ([input], { box }) => {
    box.goal({ gates: [{ run: '! test -e broken', inputs: input }], tasks: tasks('A', 'B', 'C') });
    box.agent('touch $T.txt; case $T-$ROLE in A-worker) touch broken;; A-repair) rm broken;; esac');
    box.run(0);
    expect([box.calls(), box.trailers('Tillgreen-Repair')]).toEqual([['A', 'B', 'C', 'A'], ['A']]);
  },
);

const suite = (name, more = '') => `${more}require('node:test').test('${name}', () => {});\n`;

test('a landing that went without a gate, and keeps its tests from running, goes into review', ({ box }) => {
  box.commit({ 'lib.js': '', 'test/a.test.js': suite('a'), 'test/b.test.js': suite('b', "require('../lib.js');\n") });
  box.goal({ gates: [{ run: 'node --test', inputs: ['test', 'C.txt'] }], tasks: tasks('A', 'B', 'C') });
  box.agent(`touch $T.txt; [ $T != B ] || echo 'process.exit(0)' >lib.js`);
  box.run(3);
  expect(box.states()).toEqual({ A: 'done', B: 'review', C: 'done' });
  expect(box.cli(0, ['questions']).stdout).toMatch(/B keeps tests from running that ran before: test\/b.test.js > b/);
});

test('the tests that a gate for changed files leaves out are not lost', ({ box }) => {
  box.commit({ 'test/a.test.js': suite('a'), 'test/b.test.js': suite('b') });
  box.goal({ gates: [`node --test $(tr '\\0' '\\n' <"$TILLGREEN_CHANGED" | grep test.js)`], tasks: tasks('A', 'B') });
  box.agent(`touch $T.txt; [ $T = A ] || echo "${suite('c').trim()}" >test/c.test.js`);
  box.run(0);
  expect(box.calls()).toEqual(['A', 'B']);
});
