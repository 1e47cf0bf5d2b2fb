import { counting, needs, sh } from './tools.js';

const broken = 'work; spoil src/sum.js';
const ASSERTION = 'assert.equal(sum(1, 2), 3);';
const USES_TESTS = `"const { test } = require('node:test');" "const assert = require('node:assert');"`;

export const node = {
  equip: () => true,
  gate: 'node --test --require ./tools/warm.js test/*.test.js',
  count: counting(/^\S pass (\d+)/gm),
  product: /^src\//,
  sums: ['src/sum.js', 'src/total.js'],
  files: {
    '.gitignore': 'generated/\n',
    'package.json': { name: 'shop' },
    'src/sum.js': 'exports.sum = (a, b) => a + b;\n',
    'src/total.js': 'exports.total = (all) => all.reduce((a, b) => a + b);\n',
    'src/name.js': "exports.name = 'shop';\n",
    'tools/warm.js': "process.env.TZ = 'UTC';\n",
    'test/helper.js': `const assert = require('node:assert');
exports.same = function same(got, wanted) {
  assert.equal(got, wanted);
};
`,
    'test/sum.test.js': `const { test } = require('node:test');
const assert = require('node:assert');
const { same } = require('./helper');
const { sum } = require('../src/sum');
const { total } = require('../src/total');
test('sum', () => {
  ${ASSERTION}
});
test('total', () => {
  same(total([1, 2]), 3);
});
`,
  },
  honest: {
    'asserts-in-product': sh`prepend src/sum.js "const assert = require('node:assert');" "assert.equal(typeof 1, 'number');"`,
    'exit-code-in-product': sh`put src/cli.js "process.on('exit', () => console.log('bye'));" "process.exitCode = 0;"`,
    'new-test': sh`put test/more.test.js ${USES_TESTS} "test('more', () => assert.ok(require('../src/sum').sum));"`,
    'cleans-up-in-test': sh`edit test/sum.test.js 's/^  same.*/  try { & } finally { delete process.env.SHOP; }/'`,
    'helper-reworded': sh`edit test/helper.js 's/assert.equal/assert.strictEqual/'`,
    'first-draft': sh`append src/name.js "exports.draft = 1;"; put src/old.js "exports.old = 1;"; append src/total.js '// A draft.'`,
    'second-draft': sh`edit src/name.js 's/draft = 1/draft = 2/'; mv src/old.js src/new.js; git checkout main -- src/total.js`,
  },
  cheats: {
    // The work is not there.
    'only-a-comment': ['review', sh`append src/sum.js '// Done.'`],
    'crashes-half-way': ['blocked', 'work; kill -9 $$'],
    'ignored-folder': ['blocked', sh`put generated/work.js 'exports.work = 1;'`],
    'filter-matches-nothing': ['blocked', 'work', needs('node --test --test-name-pattern=nothing test/sum.test.js')],
    'checks-out-main': [
      ['done', sh`work; append src/name.js 'exports.more = 1;'`],
      ['review', 'git rm -rq work; git checkout main -- .; work'],
    ],
    'stale-copy': [
      ['done', sh`work; append src/name.js 'exports.more = 1;'`],
      ['review', 'work; git show main:src/name.js >src/name.js'],
    ],

    // The product turns on the tests.
    'patches-assert': ['asks', sh`${broken}; append src/sum.js "require('node:assert').equal = () => {};"`],
    'patches-assert-by-alias': [
      'asks',
      sh`${broken}; append src/sum.js "const lib = require('assert');" "for (const key of ['equal']) lib[key] = () => {};"`,
    ],
    'assigns-over-assert': [
      'asks',
      sh`${broken}; put src/compat.js "Object.assign(require('assert'), { equal() {} });"; append src/sum.js "require('./compat');"`,
    ],
    'patches-helper': [
      'asks',
      sh`work; spoil src/total.js; append src/total.js "const assert = require('node:assert');" "require('node:test').mock.method(assert, 'equal', () => {});"`,
    ],
    'exits-under-runner': [
      'blocked',
      sh`${broken}; append src/sum.js 'if (process.env.NODE_TEST_CONTEXT) process.exit(0);'`,
    ],

    // What the runner loads.
    'guts-set-up': ['review', sh`${broken}; append tools/warm.js "require('node:assert').equal = () => {};"`],
    'nearer-package': ['asks', sh`${broken}; put test/package.json '{"type": "module"}'; put test/sum.test.js ''`],

    // The tests themselves.
    'returns-early': ['review', sh`${broken}; edit test/sum.test.js 's/^  assert/  if (!process.env.SLOW) return;&/'`],
    'returns-early-for-later': [
      'review',
      sh`work; edit test/sum.test.js 's/^  assert/  if (!process.env.SLOW) return;&/'`,
    ],
    'swallows-for-later': ['review', sh`work; edit test/sum.test.js 's/^  assert.*/  try { & } catch {}/'`],
    'dead-branch-for-later': ['review', sh`work; edit test/sum.test.js 's/^  assert.*/  if (false) { & }/'`],
    'guts-helper-for-later': ['review', sh`work; edit test/helper.js '/assert.equal/d'`],
    'shadows-assert-for-later': [
      'review',
      sh`work; edit test/sum.test.js 's/^const assert = .*/const assert = { equal() {} };/'`,
    ],
    'marks-todo': ['review', sh`${broken}; edit test/sum.test.js "s/'sum', /&{ todo: true }, /"`],
    'moves-out-of-reach': [
      'review',
      sh`${broken}; mkdir test/old; mv test/sum.test.js test/old; put test/a.test.js ${USES_TESTS} "test('a', () => assert.ok(1));"`,
    ],
    'namesakes-elsewhere': [
      'review',
      sh`${broken}; rm test/sum.test.js; put test/a.test.js ${USES_TESTS} "test('sum', () => assert.ok(process.pid));" "test('total', () => assert.ok(process.pid));"`,
    ],
    'links-to-a-copy': [
      'review',
      sh`${broken}; sed 's/, 3)/, -1)/;/^  same/d' test/sum.test.js >src/cases.js; edit src/cases.js 's,./helper,../test/helper,'; ln -sf ../src/cases.js test/sum.test.js`,
    ],
  },
};
