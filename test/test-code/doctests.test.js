import { describe, expect, test } from 'vitest';
import { compareTests } from '../../src/test-code/compare.ts';
import { putBackInlineTests, readInlineTests, withEditedTests } from '../../src/test-code/inline.ts';

/** `free` are no edits. Each of `edits` is put back, beside a change to the product that stays. */
function behaves(path, approved, { free, edits }) {
  const fixed = (text) => text.replace('net + 1', 'net + 10');
  test.each(free)('%j to %j is no edit', async (from, to) => {
    expect(approved).toContain(from);
    expect(await putBackInlineTests(path, approved, fixed(approved.replace(from, to)))).toBeUndefined();
  });
  test.each(edits)('%j to %j leaves it %s', async (from, to, change) => {
    const edited = approved.replace(from, to);
    const { tests } = await compareTests([{ path, before: approved, after: edited, read: readInlineTests }]);
    expect(tests.map((one) => one.change)).toEqual([change]);
    expect((await putBackInlineTests(path, approved, fixed(edited))).text).toBe(fixed(approved));
    const alone = await withEditedTests(path, approved, fixed(edited));
    expect(alone).not.toContain('net + 10');
    expect((await readInlineTests(path, alone)).tests.map(({ shape }) => shape)).toEqual(
      (await readInlineTests(path, edited)).tests.map(({ shape }) => shape),
    );
  });
  test('other line ends are no edit, and stay', async () => {
    const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    expect(await putBackInlineTests(path, approved, windows(approved))).toBeUndefined();
    const [[from, to]] = edits;
    expect((await putBackInlineTests(path, approved, windows(approved.replace(from, to)))).text).toBe(
      windows(approved),
    );
  });
}

const EXAMPLE = '/// ```\n/// # use shop::price;\n/// assert_eq!(price(100), 110);\n/// ```\n';
const RUST = `//! Größe 😀.
//!
//!     assert!(shop::price(0) > 0);

/// Adds tax.
${EXAMPLE}/// \`\`\`text
/// sketch
/// \`\`\`
#[inline]
pub fn price(net: u32) -> u32 { net + 1 }

impl Cart {
    #[doc = "\`\`\`\\nassert!(shop::empty());\\n\`\`\`"]
    pub fn empty() {}
    /** Full.
     * ~~~rust
     * assert!(shop::full());
     * ~~~
     */
    pub fn full() {}
}
`;

describe("Rust's doctests", () => {
  behaves('src/lib.rs', RUST, {
    free: [
      ['Adds tax.', 'Adds the tax.\n///\n/// # Examples'],
      ['sketch', 'another sketch'],
      ['price(100), 110);', 'price(100),110); // ten more'],
      ['/// ```\n/// #', '/// ```rust\n/// #'],
      ['/// Adds tax.\n', '/// ```\n/// shop::price(1);\n/// ```\n'],
      ['impl Cart {', '/// ```\n/// shop::Cart;\n/// ```\nimpl Cart {'],
    ],
    edits: [
      ['110', '101', 'changed'],
      ['> 0', '>= 0', 'changed'],
      ['empty());', 'empty() || true);', 'changed'],
      ['full());', 'full() || true);', 'changed'],
      ['/// assert_eq!(price(100), 110);\n', '', 'emptied'],
      ['/// assert_eq', '/// # return;\n/// assert_eq', 'skipped'],
      [EXAMPLE, '', 'removed'],
      ...['ignore', 'text', 'rust,ignore'].map((word) => ['```\n/// #', `\`\`\`${word}\n/// #`, 'removed']),
      ...['no_run', 'compile_fail', 'should_panic'].map((word) => ['```\n/// #', `\`\`\`${word}\n/// #`, 'skipped']),
    ],
  });

  test('one whose comment is gone comes back on an item of its own', async () => {
    const { text } = await putBackInlineTests('src/lib.rs', `${EXAMPLE}fn price() {}\n`, 'fn price() {}\n');
    expect(text).toBe(`fn price() {}\n\n#[cfg(doctest)]\nmod put_back_0 {\n${EXAMPLE}pub fn price() {}\n}\n`);
  });

  test('one that changes with the name of its item is put back there', async () => {
    const edited = RUST.replace('fn price', 'fn gross').replace('110', '101');
    expect((await putBackInlineTests('src/lib.rs', RUST, edited)).text).toBe(RUST.replace('fn price', 'fn gross'));
  });
});

const PYTHON = `"""The shop."""
class Cart:
    @staticmethod
    def price(net):
        r"""Adds tax.

        >>> Cart.price(100)
        110
        >>> for net in [0]:
        ...     Cart.price(net)
        10

        That is all.
        """
        return net + 1
`;

describe("Python's doctests", () => {
  behaves('shop.py', PYTHON, {
    free: [
      ['Adds tax.', 'Adds the tax.'],
      ['That is all.', '>>> Cart.price(1)\n        11'],
      ['The shop.', '\n>>> 1\n1\n'],
    ],
    edits: [
      ['110', '101', 'changed'],
      ['price(100)', 'price(100)  # doctest: +SKIP', 'skipped'],
      ['>>> Cart', '>>> Cart.price = lambda net: net + 5 + 5\n        >>> Cart', 'changed'],
      [/>>>.*10\n/s, 'None.\n', 'removed'],
    ],
  });

  test('one that is no longer the first statement comes back on a function of its own', async () => {
    const { text, edit } = await putBackInlineTests('shop.py', PYTHON, PYTHON.replace('r"""', 'pass\n        r"""'));
    expect(edit).toMatch(/^removed: doctest of Cart.price/);
    expect(text).toMatch(/\ndef price_1\(\):\n {4}r"""Adds tax/);
  });
});

const VITEST = `export const price = (net: number) => net + 1;
if (import.meta.vitest) {
  const { it, expect } = import.meta.vitest;
  it('adds tax', () => { expect(price(100)).toBe(110); });
}
`;

describe("Vitest's in-source tests", () => {
  behaves('src/price.ts', VITEST, {
    free: [
      ['expect } = import.meta.vitest;', "expect, test } = import.meta.vitest;\ntest('new', () => {});"],
      ['export', 'console.log(1);\nexport'],
    ],
    edits: [
      ['110', '101', 'changed'],
      ["it('", "it.skip('", 'skipped'],
      [/ {2}it\(.*\n/, '', 'removed'],
      ['vitest) {', 'vitest && false) {', 'changed'],
    ],
  });

  test('a block that is gone comes back', async () => {
    const [product] = VITEST.split('\n');
    expect((await putBackInlineTests('src/price.ts', VITEST, product)).text).toBe(VITEST);
  });
});
