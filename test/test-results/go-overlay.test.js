import { expect, test } from 'vitest';
import { withoutOtherTests } from '../../src/test-results/runners/go-overlay.ts';

const func = (name, body = '') => `func ${name}(t *testing.T) {${body}}\n`;
const shortened = (text) => withoutOtherTests(new Map([['a_test.go', text]]), ['TestWanted']).get('a_test.go') ?? text;

test('a test that is not wanted loses its name, and nothing else changes', () => {
  const rest = `${func('TestWanted')}${func('help')}func init() {}\nfunc Example() {}\nfunc TestUtil(n int) {}\n`;
  expect(shortened(`// TestOther does more.\n${func('TestOther', ' help(t) ')}${rest}`)).toBe(
    `// TestOther does more.\n${func('_', ' help(t) ')}${rest}`,
  );
});

test.for([
  ['another test calls it', func('TestWanted', ' TestOther(t) ')],
  ['the package may start itself', 'import "os/exec"\n'],
  ['the package chooses what runs', 'func TestMain(m *testing.M) {}\n'],
  ['the package reads its source', func('TestWanted', ' read("a_test.go") ')],
])('a test stays where %s', ([, more]) => {
  expect(shortened(func('TestOther') + more)).toBe(func('TestOther') + more);
});

test('source inside a string stays', () => {
  const text = `const sample = \`\n${func('TestSample')}\`\n`;
  expect(shortened(text + func('TestOther'))).toBe(text + func('_'));
});
