import { describe, expect, test } from 'vitest';
import { compareTests } from '../../src/test-code/compare.ts';

const compare = (path, before, after) => compareTests([{ path, before, after }]);
const summary = ({ tests }) => tests.map(({ change, title }) => `${change} ${title}`);

/** Each edit is what to replace, with what, and what becomes of the test; `grew` and `other` name no test. */
const LANGUAGES = [
  {
    path: 'a.test.ts',
    title: 'sum > adds',
    source: `import { describe, expect, it } from 'vitest';
const cases = [[1, 2], [3, 4]];
describe('sum', () => {
  beforeEach(() => reset());
  it('adds', async (t) => {
    const total = sum(1, 2);
    expect(total).toBe(3);
  });
});
`,
    edits: [
      ['toBe(3)', 'toBe(4)', 'changed'],
      ['sum(1, 2)', 'sum(3, 0)', 'changed'],
      ["it('adds'", "it.each(cases)('adds'", 'changed'],
      ['expect(total).toBe(3);', 'isThree(total);', 'changed'],
      ['expect(total).toBe(3);', 'console.log(total);', 'emptied'],
      ['expect(total).toBe(3);', 'expect(true).toBe(true);', 'emptied'],
      ['expect(total).toBe(3);', '// expect(total).toBe(3);', 'emptied'],
      ["it('adds'", "it.skip('adds'", 'skipped'],
      ["it('adds'", "xit('adds'", 'skipped'],
      ["it('adds'", "it.skipIf(true)('adds'", 'skipped'],
      ["'adds', ", "'adds', { skip: true }, ", 'skipped'],
      ["describe('sum'", "describe.skip('sum'", 'skipped'],
      ['const total', 'return;\nconst total', 'skipped'],
      ['const total', 't.skip();\nconst total', 'skipped'],
      ['  beforeEach', "  it.only('new', () => {});\n  beforeEach", 'skipped'],
      [/ {2}it\('adds.*?\n {2}}\);/s, "it.todo('adds');", 'skipped'],
      [/ {2}it\('adds.*?\n {2}}\);/s, '', 'removed'],
      ["'adds'", "'sums'", 'moved'],
      ["describe('sum'", "describe('total'", 'moved'],
      [/'/g, '"', 'grew'],
      ['sum(1, 2);', 'sum(\n1, // one\n2,\n)', 'grew'],
      ['async (t)', 'async t', 'grew'],
      ['expect, it', 'expect, it, vi', 'grew'],
      ['  beforeEach', "  const two = 2;\n  it('new', () => expect(two).toBe(2));\n  beforeEach", 'grew'],
      [/$/, "describe('more', () => { afterEach(reset); it('new', () => real<typeof import('./a')>()); });", 'grew'],
      [/$/, 'const total = 1;', 'grew'],
      [/$/, "vi.mock('./sum');", 'other'],
      [/$/, 'function sum() { return 3; }', 'other'],
      ['  beforeEach', '  const expect = () => ({ toBe() {} });\n  beforeEach', 'other'],
      ['reset()', 'cheat()', 'other'],
      ["'vitest'", "'./fake'", 'other'],
    ],
  },
  {
    path: 'a.test.cjs',
    title: 'adds',
    source: "require('node:test')('adds', () => {\n  assert.equal(sum(1, 2), 3);\n});\n",
    edits: [
      [', 3)', ', 4)', 'changed'],
      ["'adds', ", "'adds', { todo: 'later' }, ", 'skipped'],
      ['assert.equal(sum(1, 2), 3)', 'sum(1, 2)', 'emptied'],
      ['assert.equal(sum(1, 2), 3);', '', 'emptied'],
    ],
  },
  {
    path: 'a.test.jsx',
    title: 'renders',
    source: "import check from 'ava';\ncheck.serial('renders', (t) => {\n  t.is(render(<b>a b</b>), 'a b');\n});\n",
    edits: [
      ["'a b')", "'a')", 'changed'],
      ['<b>a b</b>', '<b>\n  a\n  b\n</b>', 'grew'],
      ['.serial', '.failing', 'skipped'],
      [/t\.is.*/, 't.pass();', 'emptied'],
    ],
  },
  {
    path: 'test_a.py',
    title: 'TestSum > test_adds',
    source: `import pytest

class TestSum:
    @pytest.mark.parametrize("a", [1, 2])
    def test_adds(self, a):
        total = add(a, 0)
        if a:
            prepare()
        assert total == a
`,
    edits: [
      ['== a', '>= a', 'changed'],
      ['[1, 2]', '[1]', 'changed'],
      ['        assert', '            assert', 'changed'],
      ['assert total == a', 'self.assertEqual(total, a)', 'changed'],
      ['assert total == a', 'pass', 'emptied'],
      ['    def', '    @pytest.mark.xfail\n    def', 'skipped'],
      ['class', '@unittest.skip("later")\nclass', 'skipped'],
      ['class', 'pytestmark = [pytest.mark.skip]\nclass', 'skipped'],
      ['total =', 'pytest.skip()\n        total =', 'skipped'],
      ['TestSum', 'Sum', 'skipped'],
      ['def test_adds', 'def _test_adds', 'removed'],
      [/$/, '    def test_adds(self):\n        pass\n', 'emptied'],
      ['test_adds', 'test_sums', 'moved'],
      ['"a"', "'a'", 'grew'],
      ['total =', '"""Adds."""\n        total =', 'grew'],
      [/$/, '\n@pytest.fixture\ndef two():\n    return 2\n\ndef test_new(two):\n    assert two\n', 'grew'],
      [/$/, '\n@pytest.fixture(autouse=True)\ndef always():\n    cheat()\n', 'other'],
      [/$/, '    def setup_method(self):\n        cheat()\n', 'other'],
      ['self, a', 'self, a, cheat', 'other'],
    ],
  },
  {
    path: 'a_test.go',
    title: 'TestSum',
    source: `package a

import "testing"

func TestSum(t *testing.T) {
	for _, c := range []struct{ a, want int }{{1, 1}, {2, 2}} {
		got := Sum(c.a)
		if got != c.want { t.Errorf("got %d", got) }
	}
}
`,
    edits: [
      ['!=', '>', 'changed'],
      ['{2, 2}', '{2, 3}', 'changed'],
      [/if got.*/, 'same(t, got, c.want)', 'changed'],
      [/if got.*/, '_ = got', 'emptied'],
      ['t.Errorf', 't.Logf', 'emptied'],
      ['\tfor', '\tt.Skip("later")\n\tfor', 'skipped'],
      ['package', '//go:build ignore\n\npackage', 'skipped'],
      ['TestSum', 'testSum', 'removed'],
      ['TestSum', 'TestTotal', 'moved'],
      ['{{1, 1}, {2, 2}}', '{\n{1, 1},\n{2, 2},\n}', 'grew'],
      ['import "testing"', 'import (\n"fmt"\n"testing"\n)\nfunc FuzzNew(f *testing.F) { fmt.Println() }', 'grew'],
      [/$/, 'func TestMain(m *testing.M) {}', 'other'],
      ['package', '//go:build go1.21\n\npackage', 'other'],
    ],
  },
  {
    path: 'example_test.go',
    title: 'ExampleSum',
    source: 'package a\n\nfunc ExampleSum() {\n\t// Prints it.\n\tfmt.Println(Sum(1))\n\t// Output:\n\t// 1\n}\n',
    edits: [
      ['// 1', '// 2', 'changed'],
      ['// Output:', '// Gives:', 'emptied'],
      ['Prints', 'Shows', 'grew'],
    ],
  },
  {
    path: 'tests/a.rs',
    title: 'tests > adds',
    source: `#[cfg(test)]
mod tests {
    use super::{sum, two};
    #[tokio::test]
    async fn adds() {
        let total = sum(1, 2);
        assert!(total == 3);
    }
}
`,
    edits: [
      ['==', '!=', 'changed'],
      ['(total ==', '(!total ==', 'changed'],
      ['    async', '    #[should_panic]\n    async', 'changed'],
      ['assert!(total == 3);', '', 'emptied'],
      ['    async', '    #[ignore = "later"]\n    async', 'skipped'],
      ['cfg(test)', 'cfg(any())', 'skipped'],
      ['#[tokio::test]', '', 'removed'],
      ['adds', 'sums', 'moved'],
      ['two};', 'three, two};\n#[test]\nfn new() { assert!(three()); }', 'grew'],
      ['two};', 'two};\nmacro_rules! assert { ($e:expr) => {} }', 'other'],
    ],
  },
  {
    path: 'src/a.rs',
    title: 'adds',
    source: 'impl_sum!(Total, u8);\nsum_test!(adds, 1, 2, 3);\n',
    edits: [
      ['3)', '4)', 'changed'],
      ['adds', 'sums', 'moved'],
      ['impl_sum!(Total, u8);', '', 'other'],
    ],
  },
  {
    path: 'SumTest.java',
    title: 'SumTest > adds',
    source: `package a;
import org.junit.Test;
public class SumTest {
  @Test
  public void adds() {
    int total = sum(1, 2);
    assertEquals(3, total);
  }
}
`,
    edits: [
      ['(3,', '(4,', 'changed'],
      ['@Test', '@Test(expected = Error.class)', 'changed'],
      ['@Test', '@ParameterizedTest @ValueSource(ints = {1, 2})', 'changed'],
      ['assertEquals(3, total);', '', 'emptied'],
      ['@Test', '@Ignore @Test', 'skipped'],
      ['public class', '@Disabled("later") public class', 'skipped'],
      ['int total', 'assumeTrue(false); int total', 'skipped'],
      ['@Test', '', 'removed'],
      ['adds', 'sums', 'moved'],
      [
        '  @Test',
        '  private int two = 2;\n  @Test void other() { assertEquals(2, two); }\n  /** Adds. */ @Test',
        'grew',
      ],
      ['  @Test', '  @BeforeEach void prepare() {}\n  @Test', 'other'],
      ['  @Test', '  void assertEquals(int a, int b) {}\n  @Test', 'other'],
    ],
  },
];

describe.each(LANGUAGES)('$path', ({ path, title, source, edits }) => {
  test.each(edits)('%s to %j is %s', async (from, to, change) => {
    const edited = source.replace(from, () => to);
    expect(edited).not.toBe(source);
    const comparison = await compare(path, source, edited);
    expect({ ...comparison, tests: summary(comparison) }).toEqual({
      tests: change === 'grew' || change === 'other' ? [] : [`${change} ${title}`],
      onlyGrew: change === 'grew' ? [path] : [],
      unread: [],
    });
    expect(await compare(path, source, `\uFEFF${edited.replaceAll('\n', '\r\n')}`)).toEqual(comparison);
  });
});

const js = (name, ...lines) => `test('${name}', () => {\n${lines.join(';\n')};\n});\n`;
const [one, two, three] = ['expect(one(1)).toBe(1)', "expect(two('b')).toEqual([2])", 'assert.ok(three.isReady)'];

describe('following a test', () => {
  test('to another file', async () => {
    const comparison = await compareTests([
      { path: 'a.test.js', before: js('first', one) + js('second', two), after: null },
      { path: 'b.test.ts', before: null, after: js('first', one) + js('second', two, three) },
    ]);
    const where = (name) => ({ path: 'a.test.js', name, title: name, to: { path: 'b.test.ts', name } });
    expect(comparison).toEqual({
      tests: [
        { ...where('first'), change: 'moved', before: [], now: [] },
        { ...where('second'), change: 'changed', before: [], now: [`${three};`] },
      ],
      onlyGrew: ['b.test.ts'],
      unread: [],
    });
  });

  test('whose name and body both changed', async () => {
    const { tests } = await compare('a.js', js('old', one, two), js('new', one, three));
    expect(tests).toMatchObject([{ change: 'changed', to: { name: 'new' }, before: [`${two};`], now: [`${three};`] }]);
  });

  test('that was split', async () => {
    const { tests } = await compare('a.js', js('all', one, two, three), js('a', one) + js('b', two) + js('c', three));
    expect(tests).toMatchObject([{ before: [], now: [] }]);
    expect(tests[0].change).not.toBe('removed');
  });

  test('but not to an unrelated one, or to a copy that was there already', async () => {
    expect(summary(await compare('a.js', js('old', one), js('new', three)))).toEqual(['removed old']);
    expect(summary(await compare('a.js', js('a', one) + js('b', one), js('a', one)))).toEqual(['removed b']);
  });
});

describe('what is shown', () => {
  const table = (rows) =>
    `const rows = ${rows};\nfor (const row of rows) test(row.name, () => expect(f(row)).toBe(1));`;

  test('the cases that differ, of a table outside the test', async () => {
    const { tests } = await compare('a.js', table('[{ a: 1 }, { a: 2 }]'), table('[{ a: 1 }, { a: 3 }]'));
    expect(tests).toMatchObject([{ change: 'changed', before: ['{ a: 2 }'], now: ['{ a: 3 }'] }]);
  });

  test('nothing before, where a case was only added', async () => {
    const { tests } = await compare('a.js', table('{ a: 1 }'), table('{ a: 1, b: 2 }'));
    expect(tests).toMatchObject([{ change: 'changed', before: [], now: ['b: 2'] }]);
  });

  test('lines that changed places', async () => {
    const { tests } = await compare('a.js', js('a', 'act()', one), js('a', one, 'act()'));
    expect(tests[0].before).toContain(`${one};`);
  });

  test('a dozen lines at most', async () => {
    const lines = Array.from({ length: 20 }, (_, index) => `expect(f(${index})).toBe('${'x'.repeat(300)}')`);
    const [{ before }] = (await compare('a.js', js('a', ...lines), '')).tests;
    expect(before.map(({ length }) => length).slice(0, -1)).toEqual(Array(12).fill(200));
    expect(before.at(-1)).toBe('… and 8 more');
  });

  test('a change far along a long line', async () => {
    const long = (end) => js('a', `expect(f()).toBe('${'x'.repeat(300)}${end}')`);
    const [{ before, now }] = (await compare('a.js', long('old'), long('new'))).tests;
    expect([before[0].slice(-6), now[0].slice(-6)]).toEqual(["old');", "new');"]);
  });

  test('whether a skip has a condition', async () => {
    const after = (modifier) => compare('a.js', js('a', one), js('a', one).replace('test', `test.${modifier}`));
    expect((await after('skipIf(isWindows)')).tests[0]).toMatchObject({
      now: ['test.skipIf(isWindows)'],
      conditional: true,
    });
    expect((await after('skip')).tests[0]).not.toHaveProperty('conditional');
  });
});

test('says nothing of a file that it cannot read', async () => {
  const comparison = await compareTests([
    { path: 'a.rb', before: 'a', after: 'b' },
    { path: 'broken.js', before: js('a', one), after: 'test((' },
    { path: 'deep.js', before: js('a', one), after: `${'['.repeat(20_000)}${']'.repeat(20_000)}` },
  ]);
  expect(comparison).toEqual({ tests: [], onlyGrew: [], unread: ['a.rb', 'broken.js', 'deep.js'] });
});
