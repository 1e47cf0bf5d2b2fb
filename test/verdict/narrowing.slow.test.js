// Which test files run, and how often. `other` has nothing to do with the work, so its runs are those of the whole gate.
import { expect } from 'vitest';
import { agentFor, endings } from '../support/checks.js';
import { test } from '../support/sandbox.js';

const HEAD = `const { test } = require('node:test');
const assert = require('node:assert');
const fs = require('node:fs');
const calc = require('../calc.js');
`;
const FIRST = "test('one', () => assert.equal(calc.one(), 1));\n";
const SECOND = "test('two', () => assert.equal(calc.two(), 2));\n";
const calc = (one, more = '') => `exports.one = () => ${one};\n${more}`;
const TWO = 'exports.two = () => 2;\n';
const put = (path, text) => `cat >${path} <<'END'\n${text}END\n`;

function setUp(box, { gates = ['node --test'], other = '', ...settings } = {}) {
  box.commit({
    'calc.js': calc(1),
    'test/calc.test.js': HEAD + FIRST,
    'test/other.test.js': `${HEAD}test('other', () => { fs.appendFileSync(process.env.NOTES + '/whole', 'x'); ${other} });\n`,
  });
  box.goal({ gates, tasks: [{ id: 'A' }], ...settings });
}
const wholeRuns = (box) => box.note('whole').length;

test('proof runs only the new tests and no linter, and an added test is not put back', ({ box }) => {
  setUp(box, { gates: ['echo >>"$NOTES/lint"; sh lint', 'node --test'] });
  box.commit({ lint: '' });
  box.agent(put('calc.js', calc(1, TWO)) + put('test/calc.test.js', HEAD + FIRST + SECOND));
  box.run(0);
  expect(endings(box.status())).toEqual({ A: 'proven' });
  // Before the work, for the landing, and in the final check with and without the new test.
  expect([wholeRuns(box), box.note('lint').length]).toEqual([4, 4]);
});

test('an edit that goes with the code is weighed on its own file', ({ box }) => {
  setUp(box);
  box.agent(put('calc.js', calc(5)) + put('test/calc.test.js', HEAD + FIRST.replace('1)', '5)')));
  box.run(3);
  expect([endings(box.status()), box.calls(), wholeRuns(box)]).toEqual([{ A: 'review' }, ['A'], 3]);
});

test('an edit is also weighed on the files that use its own, at any remove', ({ box }) => {
  const expecting = (value) =>
    `${HEAD}const value = ${value};\ntest('any', () => assert(calc.one()));\nmodule.exports = { value };\n`;
  box.commit({
    'test/near.test.js': `${HEAD}test('near', () => assert(calc.one()));\nmodule.exports = require('./first.test.js');\n`,
    'test/far.test.js': `${HEAD}const { value } = require('./near.test.js');\ntest('far', () => assert.equal(calc.two(), value));\n`,
    'test/first.test.js': expecting(2),
  });
  setUp(box);
  box.commit({ 'calc.js': calc(1, TWO) });
  box.agent(put('calc.js', calc(1, TWO.replace('2', '5'))) + put('test/first.test.js', expecting(5)));
  box.run(3);
  expect([endings(box.status()), wholeRuns(box)]).toEqual([{ A: 'review' }, 3]);
  expect(box.status().questions[0].text).toContain('test/far.test.js > far');
});

test.for([
  ['before', (meddler) => meddler + FIRST],
  ['after', (meddler) => `${FIRST}calc.one = () => 1;\n${meddler}`],
])('a new test %s an old one cannot pass it', ([, order], { box }) => {
  setUp(box);
  const meddler = "test('new', () => { calc.set(1); assert.equal(calc.one(), 1); });\n";
  const bent = 'let n = 0; exports.one = () => n; exports.set = (to) => { n = to; };\n';
  box.agent(put('calc.js', bent) + put('test/calc.test.js', HEAD + order(meddler)));
  box.run(3);
  expect(box.status().questions[0].text).toContain('passes only with its edit to test/calc.test.js');
});

test('a second try, the tree beneath and a retry run only the test that failed', ({ box }) => {
  setUp(box);
  box.agent(`echo "exports.one = () => $((4 - N)); exports.x = 1;" >calc.js`);
  box.run(0);
  // Before the work, for the first attempt and the third, and in the final check.
  expect([box.calls(), wholeRuns(box)]).toEqual([['A', 'A', 'A'], 4]);
  expect(box.prompt('A', 3)).toContain('test/calc.test.js > one');
});

test('a retry that mends the test that failed, and breaks another, does not land', ({ box }) => {
  setUp(box, { other: 'assert(!calc.broken);', max_retries_per_task: 1 });
  box.agent(
    `case $N in 1) echo 'exports.one = () => 0' >calc.js;; *) echo 'exports.one = () => 1; exports.broken = 1' >calc.js;; esac`,
  );
  box.run(3);
  expect(box.status().tasks[0]).toMatchObject({ state: 'blocked', reason: expect.stringContaining('other') });
});

test('a test that fails only among the others does not pass its second try', ({ box }) => {
  setUp(box, { max_retries_per_task: 0 });
  agentFor(box, { A: put('calc.js', calc('(process.env.TILLGREEN_NARROWED ? 1 : 0)')) });
  box.run(3);
  expect(endings(box.status())).toEqual({ A: 'blocked' });
});

test('a narrowed run that fails with no failing test is done again as a whole', ({ box }) => {
  setUp(box, { gates: ['node --test && test -z "$(printenv | grep _NARROWED=)"'] });
  box.agent(
    put('calc.js', `${calc(1)}exports.x = 1;\n`) +
      put('test/calc.test.js', HEAD + FIRST.replace('equal', 'strictEqual')),
  );
  box.run(0);
  expect(endings(box.status())).toEqual({ A: 'checked' });
});

test('the final check takes edits out together, and still finds the one that later work needs', ({ box }) => {
  const tasks = ['add', 'loosen', 'more', 'bend'].map((id, at, all) => ({ id, depends_on: all.slice(0, at) }));
  setUp(box, { tasks, proof: 'off' });
  const loose = SECOND.replace('equal(calc.two(), 2)', 'ok(calc.two())');
  agentFor(box, {
    add: put('calc.js', calc(1, TWO)) + put('test/calc.test.js', HEAD + FIRST + SECOND),
    loosen: put('test/calc.test.js', HEAD + FIRST + loose),
    more: put('test/calc.test.js', HEAD + FIRST + loose + FIRST.replace("'one'", "'again'")),
    bend: put('calc.js', calc(1, TWO.replace('2', '3'))),
  });
  box.run(3);
  expect(endings(box.status())).toEqual({ add: 'checked', loosen: 'review', more: 'checked', bend: 'checked' });
});

test.for([
  ['a helper', 'test/same.js', (code) => `module.exports = ${code};\n`],
  ['the settings', '.npmrc', (code) => `# ${code}\n`],
])('a test that was added tonight is held to %s as it was then', ([, path, wrap], { box }) => {
  const tasks = ['add', 'loosen', 'bend'].map((id, at, all) => ({ id, depends_on: all.slice(0, at) }));
  setUp(box, { tasks, proof: 'off' });
  box.commit({ [path]: wrap('(a, b) => a === b') });
  const same = path === '.npmrc' ? "eval(fs.readFileSync('.npmrc', 'utf8').slice(1))" : "require('./same.js')";
  const second = `test('two', () => assert(${same}(calc.two(), 2)));\n`;
  agentFor(box, {
    add: put('calc.js', calc(1, TWO)) + put('test/calc.test.js', HEAD + FIRST + second),
    loosen: put(path, wrap('(a, b) => a >= b')),
    bend: put('calc.js', calc(1, TWO.replace('2', '3'))),
  });
  box.run(3);
  expect(endings(box.status())).toEqual({ add: 'checked', loosen: 'review', bend: 'checked' });
});

test.for([
  ['test', 'helper'],
  ['helper', 'test'],
  ['test', 'settings'],
  ['settings', 'test'],
])('of an edit to a %s and one to a %s, each of which would do, the first is in review', (order, { box }) => {
  const tasks = ['other', ...order, 'bend'].map((id, at, all) => ({ id, depends_on: all.slice(0, at) }));
  const same = (how) =>
    `module.exports = (a, b) => ${how} || require('node:fs').readFileSync('.npmrc', 'utf8').includes('loose');\n`;
  const testing = (how) => `${HEAD}const same = require('./same.js');\ntest('one', () => assert(${how}));\n`;
  setUp(box, { tasks, proof: 'off' });
  box.commit({
    '.npmrc': 'mode=tight\n',
    'test/same.js': same('a === b'),
    'test/calc.test.js': testing('same(calc.one(), 1)'),
    'test/more.test.js': testing('calc'),
  });
  agentFor(box, {
    other: put('test/more.test.js', testing('calc.one')),
    test: put('test/calc.test.js', testing('calc.one() > 0')),
    helper: put('test/same.js', same('a >= b')),
    settings: put('.npmrc', 'mode=loose\n'),
    bend: put('calc.js', calc(5)),
  });
  box.run(3);
  expect(box.states()).toEqual({ other: 'done', [order[0]]: 'review', [order[1]]: 'done', bend: 'done' });
});

test('a setting that later work needs does not cost a run for each edit to a test', ({ box }) => {
  const files = ['a', 'b', 'c', 'd', 'e', 'f'];
  const gates = ['echo "$TILLGREEN_TASK" >>"$NOTES/runs"; node --test && { ! test -e uses || grep -q on .npmrc; }'];
  setUp(box, { gates, tasks: [...files.slice(0, 3), 'sets', ...files.slice(3), 'uses'].map((id) => ({ id })) });
  box.commit({
    '.npmrc': 'mode=off\n',
    ...Object.fromEntries(files.map((id) => [`test/${id}.test.js`, HEAD + FIRST])),
  });
  agentFor(box, {
    sets: put('.npmrc', 'mode=on\n'),
    uses: 'touch uses',
    '*': put('test/$T.test.js', HEAD + FIRST.replace('equal', 'strictEqual')),
  });
  box.run(3);
  expect(Object.keys(box.states()).filter((id) => box.task(id).state === 'review')).toEqual(['sets']);
  // The first and the final check; all edits together; the setting, both ways; the others together.
  expect(box.note('runs').match(/^$\n/gm)).toHaveLength(6);
});

test('edits to different files share each round of the final check', ({ box }) => {
  const files = ['a', 'b', 'c'];
  const edits = files.flatMap((file) => ['strictEqual', 'deepEqual', 'deepStrictEqual'].map((how) => [file, how]));
  const gates = ['echo "$TILLGREEN_TASK" >>"$NOTES/runs"; node --test'];
  setUp(box, { gates, tasks: edits.map((edit) => ({ id: edit.join('-') })) });
  box.commit(Object.fromEntries(files.map((file) => [`test/${file}.test.js`, HEAD + FIRST])));
  box.agent(`sed "s/assert[.][a-zA-Z]*(/assert.\${T#*-}(/" test/\${T%-*}.test.js >new; mv new test/\${T%-*}.test.js`);
  box.run(0);
  const runs = box.note('runs').split('\n').slice(0, -1);
  // The first check and the final one, and a round for each of a file's three edits. An edit alone is not put back.
  expect([runs.filter((task) => !task).length, runs.filter(Boolean).length]).toEqual([5, 9]);
});

test('work that comes back unchanged after its agent was told costs no run', ({ box }) => {
  setUp(box, { gates: ['echo >>"$NOTES/runs"; node --test'] });
  box.commit({ 'test/calc.test.js': `${HEAD + FIRST}test('exists', () => assert(calc));\n` });
  box.agent(
    `cp "$NOTES/runs" "$NOTES/before-$N"\n${put('calc.js', calc(1, TWO))}${put('test/calc.test.js', HEAD + FIRST + SECOND)}`,
  );
  box.run(3);
  expect([box.calls(), endings(box.status())]).toEqual([['A', 'A'], { A: 'review' }]);
  // Only the final check is left.
  expect(box.note('runs').length - box.note('before-2').length).toBe(1);
});
