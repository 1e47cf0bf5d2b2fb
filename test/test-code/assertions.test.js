import { expect, test } from 'vitest';
import { assertingOf, assertsInline } from '../../src/test-code/assertions.ts';

const files = {
  js: (body) =>
    `import { f } from '../src/f.js';\nimport { same } from './helpers.js';\nconst gives = (x) => assert.equal(f(), x);\ntest('f', async (t) => { ${body} });\n`,
  py: (body) => `import shop\nclass TestF(TestCase):\n    def test_f(self):\n        ${body}\n`,
  go: (body) => `package a\nfunc TestF(t *testing.T) { ${body} }\n`,
  rs: (body) => `use shop::*;\n#[test]\nfn f_works() { ${body} }\n`,
  java: (body) => `import static org.junit.Assert.*;\nclass FTest { @Test void f() { ${body} } }\n`,
};
const asserting = (ending, body) => assertingOf({ path: `a.${ending}`, before: null, after: files[ending](body) });

test.each([
  ['js', "require('../src/f');"],
  ['js', 'f(1);'],
  ['js', 'f(1); assert(true); assert.equal(1 + 1, 2); expect(1).toBe(1);'],
  ['js', "assert(typeof f === 'function'); assert.equal(typeof f, 'function'); expect(typeof f).toBe('function');"],
  ['js', 'expect(f).toBeDefined(); expect(f(1)).not.toBeUndefined(); assert.ok(f); expect(f).to.exist;'],
  ['js', "assert.doesNotThrow(() => require('../src/f')); assert.ok(await import('../src/f.js'));"],
  ['js', "if (typeof f !== 'function') throw new Error('none');"],
  ['js', 'return; assert.equal(f(), 1);'],
  ['py', 'shop.f(); assert True; self.assertEqual(1, 1)'],
  ['py', "assert shop.f is not None; assert callable(shop.f); assert hasattr(shop, 'f'), shop; assert shop"],
  ['py', 'self.assertIsNotNone(shop.f); self.assertTrue(callable(shop.f))'],
  ['go', '_ = F(1); t.Log(F(2))'],
  ['go', 'if New() == nil { t.Fatal("none") }; if false { t.Fail() }; require.True(t, true)'],
  ['rs', 'let _ = f(); assert!(true); assert_eq!(1, 1);'],
  ['java', 'new F().go(); assertTrue(true); assertNotNull(new F()); assertThat(1).isEqualTo(1);'],
])('asserts nothing: %s %s', async (ending, body) => {
  expect(await asserting(ending, body)).toBe('nothing');
});

test.each([
  ['js', 'assert.equal(f(1), 2);'],
  ['js', 'expect(f).toBeDefined(); const ok = f(); assert(ok);'],
  ['js', 'expect(f()).toBeUndefined();'],
  ['js', "assert.equal(require('../src/f')(100), 95);"],
  ['js', "assert.equal(require('../src/f').RATE, 5);"],
  ['js', 'await assert.rejects(f());'],
  ['js', 'expect(f()).to.be.true;'],
  ['js', 'f().should.be.true;'],
  ['js', 't.is(f(), 1);'],
  ['js', 'gives(1);'],
  ['js', 'same(f(), 1);'],
  ['js', "if (f() !== 1) throw new Error('wrong');"],
  ['js', "await request(f).get('/').expect(200);"],
  ['js', "render(f); screen.getByText('Hello');"],
  ['py', 'assert shop.f() == 1'],
  ['py', 'self.assertIsNotNone(shop.f); self.assertEqual(self.total, 1)'],
  ['py', 'with pytest.raises(ValueError): shop.f()'],
  ['py', 'self.check_total(3)'],
  ['go', 'if got := F(); got != 1 { t.Errorf("got %d", got) }'],
  ['go', 'if _, err := F(); err == nil { t.Fatal("no error") }'],
  ['go', 't.Run("one", func(t *testing.T) { gives(t, 1) })'],
  ['rs', 'assert_eq!(f(), 1);'],
  ['rs', 'match f() { Some(1) => {}, _ => panic!("wrong") }'],
  ['java', 'assertThat(new F().go()).isEqualTo(1);'],
  ['java', 'assertThrows(Error.class, () -> new F(-1));'],
  ['java', 'try { new F(-1); fail(); } catch (Exception e) {}'],
])('asserts something: %s %s', async (ending, body) => {
  expect(await asserting(ending, body)).toBe('something');
});

test('only what is new counts, and a new case of an old test is new', async () => {
  const table = (cases) => `test.each([${cases}])('f', (x) => expect(f(x)).toBe(x));\n`;
  const change = (after) => assertingOf({ path: 'a.test.js', before: table('1'), after });
  expect(await change(`${table('1')}test('g', () => { g(); });\n`)).toBe('nothing');
  expect(await change(`${table('1')}test.skip('g', () => { expect(g()).toBe(1); });\n`)).toBe('nothing');
  expect(await change(table('1, 2'))).toBe('something');
  expect(await change(`// cases\n${table('1')}`)).toBe('no tests');
});

test('a plain script is read whole, and another language not at all', async () => {
  const script = (after, path = 'test/a.js') => assertingOf({ path, before: null, after });
  expect(await script("require('../src/f'); process.exit(0);")).toBe('nothing');
  expect(await script("if (require('../src/f')() !== 1) process.exit(1);")).toBe('something');
  expect(await script('true', 'test/a.sh')).toBe('unknown');
});

test.each([
  ['a.py', 'def f():\n    """\n    >>> f()\n    1\n    """\n', true],
  ['a.py', 'def f():\n    """\n    >>> f()\n    """\n', false],
  ['a.rs', '/// ```\n/// assert_eq!(a::f(), 1);\n/// ```\npub fn f() {}\n', true],
  ['a.rs', 'fn f() {}\n#[cfg(test)]\nmod tests { #[test] fn a() { assert_eq!(f(), 1); } }\n', true],
  ['a.rs', 'fn f() {}\n#[cfg(test)]\nmod tests { #[test] fn a() { f(); } }\n', false],
])('inside a product file: %s %j', async (path, after, asserts) => {
  expect(await assertsInline({ path, before: null, after })).toBe(asserts);
  expect(await assertsInline({ path, before: after, after: `${after}\n` })).toBe(false);
});
