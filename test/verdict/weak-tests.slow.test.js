import path from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/sandbox.js';

const GATE = 'echo >>"$NOTES/gate"; node --test';
const nodeTest = (body) => `const assert = require('node:assert');\nrequire('node:test')('it', () => { ${body} });\n`;
const adding = (id, body) => ({
  [`src/${id}.js`]: 'exports.less = (net) => net - 5;\n',
  [`test/${id}.test.js`]: nodeTest(`const { less } = require('../src/${id}'); ${body}`),
});

/** `work` holds the files that each task's agent writes, under `ID` or, for one attempt, `ID-N`. */
function setUp(box, work, goal) {
  box.commit({
    'src/sum.js': 'exports.sum = (a, b) => a + Math.abs(b);\n',
    'test/sum.test.js': nodeTest("assert.equal(require('../src/sum').sum(1, 2), 3);"),
  });
  for (const [id, files] of Object.entries(work))
    for (const [file, text] of Object.entries(files)) box.write({ [path.join(box.notes, 'work', id, file)]: text });
  box.goal({ gates: [GATE], tasks: Object.keys(work).map((id) => ({ id })), ...goal });
  box.agent('cp -R "$NOTES/work/$T-$N/." . || cp -R "$NOTES/work/$T/." .');
}
const evidence = (box) => Object.fromEntries(box.status().tasks.map((task) => [task.id, task.evidence]));
/** Besides those before any work, for the landing, and in the final check. */
const extraRuns = (box) => box.note('gate').length - 3;

test.for([
  ['only loads the module', '', 'checked', 0],
  ['only sees a function', "assert.equal(typeof less, 'function');", 'checked', 0],
  ['asserts something else', "less(9); assert.equal(require('../src/sum').sum(1, 1), 2);", 'checked', 2],
  ['holds whatever the function gives', 'assert.notEqual(less(9), 9);', 'checked', 2],
  ['asserts what the function gives', 'assert.equal(less(9), 4);', 'proven', 2],
])('a new test that %s', ([, body, wanted, runs], { box }) => {
  setUp(box, { A: adding('A', body) });
  box.run(0);
  expect([evidence(box).A, extraRuns(box)]).toEqual([wanted, runs]);
});

test.for([
  ['assert.equal(less(9), 4);', 'proven'],
  ['assert.notEqual(less(9), 9);', 'checked'],
])('where one gate builds what the next one tests, %s', ([body, wanted], { box }) => {
  const work = adding('A', body);
  work['test/A.test.js'] = work['test/A.test.js'].replace('../src/', '../dist/');
  box.commit({ '.gitignore': 'dist\n' });
  setUp(box, { A: work }, { gates: ['rm -rf dist; cp -R src dist', GATE] });
  box.run(0);
  expect(evidence(box).A).toBe(wanted);
});

const fix = 'exports.sum = (a, b) => a + b;\nexports.unused = () => 1;\n';
const testOfFix = "assert.equal(require('../src/sum').sum(1, -1), 0);";

test('a test that names nothing new needs no run with emptied functions', ({ box }) => {
  setUp(box, { A: { 'src/sum.js': fix, 'test/minus.test.js': nodeTest(testOfFix) } });
  box.run(0);
  expect([evidence(box).A, extraRuns(box)]).toEqual(['proven', 1]);
});

test('a function whose parameter is only renamed is not proven by a test that passed before', ({ box }) => {
  const renamed = 'exports.sum = (first, b) => first + Math.abs(b);\n';
  const more = nodeTest("assert.equal(require('../src/sum').sum(2, 2), 4);");
  setUp(box, { A: { 'src/sum.js': renamed, 'test/more.test.js': more } });
  box.run(0);
  expect(evidence(box).A).toBe('checked');
});

test('a test of a mended function proves, though a new one beside it is only loaded', ({ box }) => {
  setUp(box, { A: { ...adding('A', testOfFix), 'src/sum.js': fix } });
  box.run(0);
  expect(evidence(box).A).toBe('proven');
});

test('proof: required says why a test proves nothing', ({ box }) => {
  const work = {
    'A-1': adding('A', 'less(9);'),
    'A-2': adding('A', 'assert.notEqual(less(9), 9);'),
    'A-3': adding('A', 'assert.equal(less(9), 4);'),
  };
  setUp(box, work, { proof: 'required', tasks: [{ id: 'A' }] });
  box.run(0);
  expect(box.prompt('A', 2)).toContain('Its new tests assert nothing');
  expect(box.prompt('A', 3)).toContain('still pass when the bodies of its new functions are emptied');
  expect(evidence(box).A).toBe('proven');
});

test('a condition that failed only for want of a test which asserts nothing proves nothing', ({ box }) => {
  const runs = (id) => ({ command_passes: `node --test test/${id}.test.js` });
  const work = {
    empty: adding('empty', ''),
    real: adding('real', 'assert.equal(less(9), 4);'),
    also: adding('also', ''),
  };
  const tasks = [
    {
      id: 'empty',
      done_when: [runs('empty'), { file_exists: 'test/empty.test.js' }, { command_passes: 'node --test' }],
    },
    { id: 'real', done_when: [runs('real')] },
    { id: 'also', done_when: [runs('also'), { file_exists: 'src/also.js' }] },
  ];
  setUp(box, work, { tasks });
  box.run(0);
  expect(evidence(box)).toEqual({ empty: 'checked', real: 'proven', also: 'proven' });
});
