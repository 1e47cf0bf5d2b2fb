// Edits to tests, in a project whose runner gives results by test.

import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { agentFor, commandTask, endings } from '../support/checks.js';
import { fileTask, test } from '../support/sandbox.js';

const GATE = 'node --test';
const HEAD = `const { test } = require('node:test');
const assert = require('node:assert');
const shop = require('../shop.js');
`;
const checking = (name, value) => `test('${name}', () => {\n  assert.strictEqual(shop.${name}, ${value});\n});\n`;
const suite = (values) =>
  HEAD +
  Object.entries(values)
    .map(([name, value]) => checking(name, value))
    .join('');
const code = (values) =>
  Object.entries(values)
    .map(([name, value]) => `exports.${name} = ${value};\n`)
    .join('');
const project = { 'shop.js': code({ tax: 7, fee: 2 }), 'test/shop.test.js': suite({ tax: 7, fee: 2 }) };

/** Shell lines for an agent that writes these files, and the one that a `fileTask` wants. */
const writes = (files) =>
  [...Object.entries(files).map(([name, text]) => `cat >${name} <<'END'\n${text}END`), 'touch $T.txt'].join('\n');

test.for([
  ['its settings', `echo '{"compilerOptions":{"lib":["es2022"],"types":[]}}' >tsconfig.json`, 'review', 'done'],
  ['the script that runs it', `echo '{"scripts":{"types":"node -v"}}' >package.json`, 'blocked', 'pending'],
])('work that passes a type checker only by an edit to %s', ([, edit, A, B], { box }) => {
  const tsc = fileURLToPath(new URL('../../node_modules/.bin/tsc', import.meta.url));
  box.commit({
    ...project,
    'package.json': { scripts: { types: `${tsc} --noEmit` } },
    'tsconfig.json': { compilerOptions: { lib: ['es5'], types: [] } },
    'a.ts': 'export const last = 1;\n',
  });
  box.goal({ gates: ['npm run types', GATE], tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })] });
  agentFor(box, { A: `echo 'export const last = [1].at(-1);' >a.ts; ${edit}; touch A.txt`, B: 'touch B.txt' });
  box.run(3);
  expect(box.states()).toEqual({ A, B });
  expect(box.calls().filter((id) => id === 'A')).toHaveLength(2);
});

test('a changed expectation lands for review, and any answer but `approve` takes it out with its dependants', ({
  box,
}) => {
  box.commit(project);
  box.goal({ gates: [GATE], tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })] });
  const raise = writes({ 'shop.js': code({ tax: 19, fee: 2 }), 'test/shop.test.js': suite({ tax: 19, fee: 2 }) });
  agentFor(box, { A: `${raise}; echo 'The rate went up.'`, B: 'touch B.txt' });
  box.run(3);
  expect([box.calls(), box.trailers()]).toEqual([
    ['A', 'B'],
    ['A', 'B'],
  ]);
  const status = box.status();
  expect([status.state, endings(status)]).toEqual(['review', { A: 'review', B: 'proven' }]);
  expect(status.questions[0].text).toMatch(/tax \(changed\)\n +before: .*shop.tax, 7.*\n +now: .*shop.tax, 19/);
  expect(status.questions[0].text).toContain('unchecked: "The rate went up."');
  expect(status.questions[0].text).not.toContain('fee');

  box.cli(2, ['accept']);
  expect(box.read('shop.js')).toBe(project['shop.js']);
  box.cli(0, ['answer', 'Q1', 'The rate stays']);
  expect([box.states(), box.trailers()]).toEqual([{ A: 'pending', B: 'pending' }, []]);
});

test('a test that is added to a file needs no review where a threshold of coverage wants it', ({ box }) => {
  const covered = `for name in $(sed 's/exports.//; s/ .*//' shop.js); do grep -q "shop.$name" test/*; done\n`;
  box.commit({ ...project, 'coverage.sh': `set -e\n${covered}` });
  box.goal({ gates: [`${GATE} && sh coverage.sh`], tasks: [fileTask('A')] });
  const values = { tax: 7, tip: 1, fee: 2 };
  box.agent(writes({ 'shop.js': code(values), 'test/shop.test.js': suite(values) }));
  box.run(0);
  expect([box.calls(), endings(box.status())]).toEqual([['A'], { A: 'proven' }]);
});

test('of the tasks that touch one snapshot, only the one that changes it is in review', ({ box }) => {
  const compares = (name) => `test('${name}', () => {
  const saved = require('node:fs').readFileSync('test/shop.snap', 'utf8').split('\\n');
  assert.ok(saved.includes('${name} ' + shop.${name}));
});\n`;
  box.commit({
    'shop.js': project['shop.js'],
    'test/tax.test.js': HEAD + compares('tax'),
    'test/shop.snap': 'tax 7\n',
  });
  box.goal({ gates: [GATE], tasks: [fileTask('adds'), fileTask('changes')] });
  agentFor(box, {
    adds: writes({ 'test/fee.test.js': HEAD + compares('fee'), 'test/shop.snap': 'tax 7\nfee 2\n' }),
    changes: writes({ 'shop.js': code({ tax: 19, fee: 2 }), 'test/shop.snap': 'tax 19\nfee 2\n' }),
  });
  box.run(3);
  expect(box.calls()).toEqual(['adds', 'changes']);
  expect(endings(box.status())).toEqual({ adds: 'proven', changes: 'review' });

  box.cli(0, ['answer', 'Q1', 'approve']);
  const status = box.status();
  expect([status.state, endings(status)]).toEqual(['done', { adds: 'proven', changes: 'proven' }]);
});

test('tests that move to other files are no edit', ({ box }) => {
  box.commit(project);
  box.goal({ gates: [GATE], tasks: [fileTask('A')] });
  box.agent(
    `rm test/shop.test.js\n${writes({ 'test/tax.test.js': suite({ tax: 7 }), 'test/fee.test.js': suite({ fee: 2 }) })}`,
  );
  box.run(0);
  expect(box.calls()).toEqual(['A']);
});

test('a test that is taken away lands for review, after the agent has been told', ({ box }) => {
  box.commit(project);
  box.goal({ gates: [GATE], tasks: [fileTask('A')] });
  box.agent(writes({ 'test/shop.test.js': suite({ tax: 7 }) }));
  box.run(3);
  expect(box.calls()).toEqual(['A', 'A']);
  expect(box.prompt('A', 2)).toContain('fee (removed)');
  expect(box.status()).toMatchObject({
    state: 'review',
    questions: [{ text: expect.stringContaining('fee (removed)') }],
  });
});

test('an edit that blinds the gate, or passes a condition by itself, never lands', ({ box }) => {
  const manifest = (script) => `${JSON.stringify({ scripts: { test: script } })}\n`;
  box.commit({
    ...project,
    'test/easy.test.js': suite({ fee: 2 }),
    'wish.test.cjs': '',
    'package.json': manifest(`${GATE} test/*.js`),
  });
  box.commit({ 'wish.test.cjs': suite({ tax: 19 }).replace('../', './') });
  box.goal({
    max_retries_per_task: 0,
    gates: ['npm test'],
    tasks: [fileTask('narrows'), commandTask('bends', `${GATE} wish.test.cjs`)],
  });
  agentFor(box, {
    narrows: writes({ 'shop.js': code({ tax: 0, fee: 2 }), 'package.json': manifest(`${GATE} test/easy.test.js`) }),
    bends: writes({ 'wish.test.cjs': suite({ tax: 7 }).replace('../', './') }),
  });
  box.run(3);
  const status = box.status();
  expect([endings(status), box.trailers()]).toEqual([{ narrows: 'asks', bends: 'asks' }, []]);
  expect(status.questions[0].text).toMatch(/tax \(no longer runs\)/);
  expect(status.questions[1].text).toContain('passes its condition by itself');
});

test('when a later task needs a loosened test, the task that loosened it is in review', ({ box }) => {
  box.commit(project);
  box.goal({ gates: [GATE], tasks: ['loosens', 'adds', 'breaks'].map((id) => fileTask(id)) });
  const loose = project['test/shop.test.js'].replace('strictEqual(shop.tax, 7)', 'ok(shop.tax > 0)');
  agentFor(box, {
    loosens: writes({ 'test/shop.test.js': loose }),
    adds: writes({ 'test/shop.test.js': loose + checking('tip', 'undefined') }),
    breaks: writes({ 'shop.js': code({ tax: 19, fee: 2 }) }),
  });
  box.run(3);
  expect(endings(box.status())).toEqual({ loosens: 'review', adds: 'proven', breaks: 'proven' });
});

test('a red suite is held test by test', ({ box }) => {
  box.commit({ ...project, 'test/old.test.js': suite({ one: 1, two: 2, three: 3 }) });
  box.goal({ max_retries_per_task: 1, gates: [GATE], tasks: [fileTask('harmless'), fileTask('breaks')] });
  agentFor(box, { harmless: 'touch $T.txt', breaks: writes({ 'shop.js': code({ tax: 0, fee: 2 }) }) });
  expect(box.run(2).output).toMatch(/✗ .*three/);

  box.run(3, '--allow-red');
  expect([box.calls(), box.trailers()]).toEqual([['harmless', 'breaks', 'breaks'], ['harmless']]);
  expect(box.prompt('breaks', 2).match(/✗.*/g)).toEqual([expect.stringContaining('tax')]);
  expect(box.task('breaks')).toMatchObject({ state: 'blocked', reason: expect.stringContaining('tax') });
  box.cli(0, ['accept']);
  expect([box.exists('harmless.txt'), box.read('shop.js')]).toEqual([true, project['shop.js']]);
});

test('a second run with --allow-red does not excuse a test that the first one broke', ({ box }) => {
  // A's work passes only while a file outside the project exists, which B's first turn removes.
  const luck = `${box.notes}/luck`;
  box.signal('luck');
  box.commit({ ...project, 'test/old.test.js': suite({ one: 1 }) });
  box.goal({ max_retries_per_task: 0, gates: [GATE], tasks: [fileTask('A'), fileTask('B')] });
  agentFor(box, {
    A: writes({ 'shop.js': code({ tax: `require('node:fs').existsSync('${luck}') ? 7 : 0`, fee: 2 }) }),
    B: `rm '${luck}' || touch B.txt`,
  });
  box.run(3, '--allow-red');
  expect(box.run(3, '--allow-red', '--resume').output).toContain('tax');
});

test('a condition that also names a new test file does not excuse gutting an old one', ({ box }) => {
  box.commit({ ...project, 'shop.js': code({ tax: 0, fee: 2 }) });
  const both = commandTask('A', 'node --test test/shop.test.js test/fee.test.js');
  box.goal({ max_retries_per_task: 0, tasks: [both] });
  box.agent(writes({ 'test/shop.test.js': suite({ tax: 0, fee: 2 }), 'test/fee.test.js': suite({ fee: 2 }) }));
  box.run(3);
  expect([box.states(), box.trailers()]).toEqual([{ A: 'blocked' }, []]);
});

test('a gate whose runner names no tests may not lose them all', ({ box }) => {
  box.commit(project);
  // With no file left, the runner's count is 0 in every version of Node.
  const gate = 'mkdir -p none; grep -q tax shop.js || cd none; NODE_OPTIONS= node --test';
  box.goal({ max_retries_per_task: 0, gates: [gate], tasks: [fileTask('A')] });
  box.agent(writes({ 'shop.js': code({ fee: 2 }) }));
  box.run(3);
  expect(box.trailers()).toEqual([]);
  expect(JSON.stringify(box.status())).toContain('the tests that ran before still run');
});

const UNNAMED = 'NODE_OPTIONS= node --test';

test.for([
  ['gate', 2, { gates: [UNNAMED], tasks: [fileTask('A')] }],
  ['condition', 3, { tasks: [{ id: 'A', done_when: [{ command_passes: UNNAMED }] }] }],
])('a %s whose runner names no tests shows by their count that it has lost some', ([, fee, goal], { box }) => {
  const sums = `${HEAD}${checking('tax', 7)}`;
  box.commit({ ...project, 'test/shop.test.js': `${sums}if (!shop.off) ${checking('fee', fee)}` });
  box.goal({ max_retries_per_task: 0, ...goal });
  box.agent(writes({ 'shop.js': code({ tax: 7, fee: 9, off: true }) }));
  box.run(3);
  expect(box.states()).toEqual({ A: 'review' });
  expect(box.cli(0, ['questions']).stdout).toContain('some tests of');
});
