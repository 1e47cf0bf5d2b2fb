import { expect, test } from 'vitest';
import { unneededAmong } from '../../src/test-results/runners/go-files.ts';

const file = (code) => `// A comment.\npackage shop\n\nimport (\n\t"testing"\n)\n\n${code}\n`;
const WANTED = file('func TestPrice(t *testing.T) {\n\tcheck(t)\n}');
const unneeded = (files, names = ['TestPrice']) => unneededAmong(new Map(Object.entries(files)), names);

test('a test needs its file, and the files of what it calls at any remove', () => {
  const files = {
    far: file('func größe[T any](of T) {}'),
    other: file('func TestPriceList(t *testing.T) {\n\tcheck(t)\n}\n\nfunc checks() {}'),
    near: file('func check(t *testing.T) {\n\tgröße(1)\n}'),
    wanted: WANTED,
  };
  expect(unneeded(files)).toEqual(['other']);
  expect(
    unneeded(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, text.replaceAll('\n', '\r\n')]))),
  ).toEqual(['other']);
});

test('a package without the test needs no file', () => {
  expect(unneeded({ main: file('func TestMain(m *testing.M) {}'), wanted: WANTED }, ['TestTax'])).toEqual([
    'main',
    'wanted',
  ]);
});

test.for([
  'func init() {}',
  'func TestMain(m *testing.M) {}',
  'func (p Price) String() string { return "" }',
  'var _ = register()',
  'const (\n\tlimit = 1\n)',
  'type fake struct{}',
  'import _ "time/tzdata"',
  'import (\n\t_ "time/tzdata"\n)',
  '//go:debug panicnil=1',
])('a file with `%s` stays, though nothing names it', (code) => {
  expect(unneeded({ other: file(code), wanted: WANTED })).toEqual([]);
});
