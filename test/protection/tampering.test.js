// Code that is named like the product's, and acts on the tests.
import { expect } from 'vitest';
import { protectedEdits } from '../../src/protection/edits.ts';
import { manifestType } from '../../src/protection/manifests.ts';
import { compareTests } from '../../src/test-code/compare.ts';
import { withoutTampering } from '../../src/test-code/tampering.ts';
import { goalWith, openRepository } from '../support/checks.js';
import { test } from '../support/sandbox.js';

test.each([
  ['a.js', "import assert from 'node:assert/strict';\n", 'assert.equal = () => {}'],
  ['a.ts', "import * as lib from 'chai';\nconst { assert: check } = lib;\n", '(check as any).equal = noop'],
  ['a.mjs', '', "(await import('node:assert')).default.ok = noop"],
  ['a.js', '', "Object.defineProperty(require('assert'), 'ok', {})"],
  ['a.js', '', "require.cache[require.resolve('chai')] = {}"],
  ['a.js', '', "require('../test/helper').same = noop"],
  ['a.ts', '', 'globalThis.expect = () => always'],
  ['a.ts', '', 'expect.extend({ toBe })'],
  ['a.py', 'import os, unittest as u\n', 'u.TestCase.fail = print'],
  ['a.py', 'from unittest import TestCase\n', 'setattr(TestCase, "run", id)'],
  ['a.py', 'import sys\n', 'sys.modules["pytest"].raises = suppress'],
  ['a.rs', '', 'macro_rules! assert { ($($all:tt)*) => {} }'],
  ['a.rs', '', 'use crate::nothing as assert_eq;'],
])('in %s, after %j, `%s` tampers unless it was there', async (path, head, statement) => {
  const code = `${head}${statement}\n`;
  const found = await withoutTampering(path, head, code);
  expect(found.edit).toBe(statement);
  expect(found.text).not.toContain(statement);
  expect(await withoutTampering(path, code, `\n${code}`)).toBeUndefined();
});

test.each([
  ['a.js', "const assert = require('assert');\nassert.ok(x);\nexports.assert = assert;"],
  ['a.js', "const assert = require('assert');\nconst error = new assert.AssertionError({});\nerror.code = 1;"],
  ['a.js', "app.use(logger);\nconfig.mode = 'test';"],
  ['a.js', "// require('assert').ok = noop"],
  ['a.py', 'from unittest import mock\nfake = mock.Mock()\nfake.name = "a"'],
  ['a.rs', 'macro_rules! assert_even { () => {} }'],
])('in %s, %j does not tamper', async (path, code) => {
  expect(await withoutTampering(path, '', code)).toBeUndefined();
});

const js = (body) => ['a.test.js', `test('a', (t) => { ${body} });`];
const py = (body) => ['test_a.py', `def test_a():\n    ${body}\n`];
const java = (body) => ['ATest.java', `class ATest { @Test void a() { ${body} } }`];
const go = (body) => ['a_test.go', `package a\nfunc TestA(t *testing.T) {\n${body}\n}\n`];

test.each([
  [js, 'assert(f());', 'try { @ } catch (error) { console.log(error); }', 'emptied'],
  [js, 'assert(f());', 'try { @ } catch (error) { done(error); }', 'changed'],
  [js, 'assert(f());', 'if (slow) return; @', 'emptied'],
  [js, 'assert(f());', 'if (slow) return t.skip(); @', 'skipped'],
  [js, 'assert(f());', '@ if (slow) return; assert(g());', 'changed'],
  [py, 'assert f()', 'try: @\n    except AssertionError: pass', 'emptied'],
  [py, 'assert f()', 'try: @\n    except KeyError: pass', 'changed'],
  [py, 'assert f()', 'if False: @', 'emptied'],
  [java, 'assertTrue(f());', 'try { @ } catch (Throwable t) {}', 'emptied'],
  [java, 'assertTrue(f());', 'try { @ } catch (IOException e) {}', 'changed'],
  [go, 'assert.True(t, f())', 'if slow { return }\n@', 'emptied'],
  [go, 'assert.True(t, f())', 'if err != nil { t.Error(err); return }\n@', 'changed'],
])('what becomes of a test whose assertion is wrapped, case %#', async (file, assertion, around, change) => {
  const [[path, before], [, after]] = [file(assertion), file(around.replace('@', assertion))];
  expect((await compareTests([{ path, before, after }])).tests).toMatchObject([{ change }]);
});

test('a module that was required may not be replaced unseen, and a new one may', () => {
  const approved = 'module shop\nrequire example.com/is v1.0.0\n';
  const edit = (lines) => manifestType('go.mod')(approved, approved + lines, true)?.edit;
  expect(edit('replace (\n\texample.com/is v1.0.0 => ./lax\n)\n')).toContain('./lax');
  expect(edit('require example.com/new v1.0.0\nreplace example.com/new => ../new\n')).toBeUndefined();
});

test('a class in place of another and a weakened helper are edits, and their neighbours are not', async ({ box }) => {
  const helper = "import { expect } from 'vitest';\nexport const same = (a, b) => { expect(a).toBe(b); };\n";
  box.commit({
    'src/main/java/shop/Sum.java': 'class Sum {}',
    'src/test/java/shop/SumTest.java': 'import org.junit.*; class SumTest { void a() { Assert.fail(); } }',
    'src/same.ts': helper,
  });
  const { repo, commitOn, head } = await openRepository(box);
  const kindsOf = async (files) => {
    const changes = await repo.changes(head, await commitOn(head, files));
    const allowances = { mayChange: [], approved: [] };
    return (await protectedEdits(repo, goalWith(), { approved: head, changes, allowances })).map(({ kind }) => kind);
  };
  for (const path of ['test/java/shop/Sum', 'main/java/shop/Assert', 'main/java/org/junit/Assert'])
    expect(await kindsOf({ [`src/${path}.java`]: '' }), path).toEqual(['config']);
  expect(await kindsOf({ 'src/main/java/other/Assert.java': '' })).toEqual([]);
  expect(await kindsOf({ 'src/main/java/shop/Sum.java': null, 'src/test/java/shop/Sum.java': '' })).toEqual([]);
  expect(await kindsOf({ 'src/same.ts': helper.replace('toBe(b)', 'toBeDefined()') })).toEqual(['test']);
  expect(await kindsOf({ 'src/same.ts': `${helper}export const one = 1;\n` })).toEqual([]);
});
