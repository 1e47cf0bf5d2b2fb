import { expect, test } from 'vitest';
import { lossesBetween } from '../../src/protection/lost-tests.ts';

const inFile = (file, name) => ({ id: `${file} > ${name}`, name, file });
/** As Go and cargo report it: with no file. */
const inPackage = (place, name) => ({ id: `${place} ${name}`, name });
const between = (before, now, { changed = {}, renamed = [] } = {}) =>
  lossesBetween(before, now, {
    changed: Object.entries(changed).map(([path, text]) => ({ path, before: text })),
    renamed,
  });

const [adds, rounds] = ['adds', 'rounds'].map((name) => inFile('test/a.test.js', name));
const none = { removed: [], unexplained: [], gained: 0 };

test('new tests are counted, and lose nothing', () => {
  expect(between([adds], [rounds, adds])).toEqual({ ...none, gained: 1 });
});

test('a test that runs in another file is neither lost nor gained', () => {
  expect(between([adds, rounds], [adds, inFile('test/b.test.js', 'rounds')])).toEqual(none);
});

test('one new test stands in for only one old test of its name', () => {
  const twin = inFile('test/b.test.js', 'adds');
  expect(between([adds, twin], [inFile('test/c.test.js', 'adds')]).unexplained).toEqual([twin]);
});

test('a test of the same name that ran before stands in for none', () => {
  const twin = inFile('test/b.test.js', 'adds');
  expect(between([adds, twin], [twin]).unexplained).toEqual([adds]);
});

test.each([
  ['adds', 'sums', 'adds', 'sums'],
  ['TestAdd', 'TestSum', 'TestAdd/negative', 'TestSum/negative'],
  ['test_add', 'test_sum', 'test_add[1-2]', 'test_sum[1-2]'],
])('%s, renamed to %s, is followed as long as it runs', (name, to, ran, runs) => {
  const source = { renamed: [{ name, to: { name: to } }] };
  const before = [inPackage('p', ran)];
  expect(between(before, [inPackage('p', runs)], source)).toEqual(none);
  expect(between(before, [], source).unexplained).toEqual(before);
});

test('a lost test is put down to its own file, and to no other', () => {
  const changed = { 'test/a.test.js': '', 'test/b.test.js': 'rounds', 'test/fixtures/cases.json': '' };
  expect(between([adds, rounds], [adds], { changed })).toEqual({
    ...none,
    removed: [{ test: rounds, paths: ['test/a.test.js'] }],
  });
});

test('where the runner names no file, it is put down to the files that held its name', () => {
  const lost = inPackage('p', 'TestAdd/negative');
  const changed = { 'add_test.go': 'func TestAdd(t *testing.T) {}', 'cut_test.go': 'func TestCut(t *testing.T) {}' };
  expect(between([lost], [], { changed }).removed).toEqual([{ test: lost, paths: ['add_test.go'] }]);
});

test('a test whose source is untouched is put down to test data that changed', () => {
  const changed = { 'test/cases.json': '[]', 'README.md': '' };
  expect(between([adds], [], { changed }).removed).toEqual([{ test: adds, paths: ['test/cases.json'] }]);
});

test.each(['vitest.config.js', 'package.json', 'src/sum.js', 'test/b.test.js'])('%s explains no loss', (path) => {
  expect(between([adds, rounds], [adds], { changed: { [path]: 'rounds' } })).toEqual({
    ...none,
    unexplained: [rounds],
  });
});
