import { expect, test } from 'vitest';
import { mayHaveInlineTests, putBackInlineTests } from '../../src/test-code/inline.ts';

const product = (value) => `/// Größe 😀\npub fn size() -> u8 { ${value} }\n`;
const tests = (value, more = '') => `#[cfg(test)]
mod tests {
    use super::*;
    fn wanted() -> u8 { 1 }
    #[test]
    fn sizes() { assert_eq!(size(), ${value}); }${more}
}
`;
const approved = product(1) + tests(1);
const putBack = (edited, from = approved) => putBackInlineTests('src/lib.rs', from, edited);

test('the languages that have inline tests', () => {
  expect(['src/lib.rs', 'a.ts', 'a.py', 'a.go'].map(mayHaveInlineTests)).toEqual([true, true, true, false]);
});

test.each([
  ['the product', product(2) + tests(1)],
  ['layout and comments', product(1) + tests('/* one */\n1,')],
  ['a new test', product(2) + tests(1, '\n#[test] fn more() { assert!(true); }')],
  ['a new module of tests', `${approved}#[cfg(test)]\nmod more { #[test] fn more() {} }`],
  ['line endings', `\uFEFF${approved.replaceAll('\n', '\r\n')}`],
  ['a product that does not parse', `fn broken( {\n${tests(1)}`],
])('a change of %s is no edit', async (_, edited) => {
  expect(await putBack(edited)).toBeUndefined();
});

test('puts back an expectation, keeps the product, and names the edit', async () => {
  expect(await putBack(product(2) + tests(2))).toEqual({
    text: product(2) + tests(1),
    edit: 'changed: tests > sizes\n- assert_eq!(size(), 1);\n+ assert_eq!(size(), 2);',
  });
});

test('keeps the line endings and the BOM of the edited file', async () => {
  const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  expect((await putBack(windows(product(2) + tests(2)))).text).toBe(windows(product(2) + tests(1)));
});

test.each([
  ['a helper', tests(1).replace('{ 1 }', '{ 2 }'), '+ fn wanted() -> u8 { 2 }'],
  ['a module that is switched off', tests(1).replace('cfg(test)', 'cfg(any())'), 'skipped: tests > sizes'],
  ['a module that is deleted', '', 'removed: tests > sizes'],
])('puts back %s', async (_, edited, named) => {
  const { text, edit } = await putBack(product(2) + edited);
  expect(text.replace('\n\n', '\n')).toBe(product(2) + tests(1));
  expect(edit).toContain(named);
});

test('puts a test back into its module, and leaves a twin for the product alone', async () => {
  const twins = (value) => `#[cfg(not(test))] fn now() -> u8 { ${value} }\n#[cfg(test)] fn now() -> u8 { 0 }\n`;
  const { text } = await putBack(
    `${twins(2)}mod a { fn f() {} }`,
    `${twins(1)}mod a { fn f() {} #[test] fn t() { f() } }`,
  );
  expect(text).toBe(`${twins(2)}mod a { fn f() {} \n#[test] fn t() { f() }\n}`);
});
