import { expect, test } from 'vitest';
import { fitDiff } from '../../src/verdict/fit-diff.ts';

const file = (path, lines) => ({ path, diff: `diff --git a/${path} b/${path}\n@@ -0,0 +1 @@\n${lines}` });

test('a diff that fits is whole, with its shortest file first', () => {
  const files = [file('a', '+long\n'.repeat(9)), file('b', '+x\n')];
  expect(fitDiff(files, [], 1000, 'See there.')).toBe(files[1].diff + files[0].diff);
});

test('a long file does not push a short one out, and is named in the first line', () => {
  const [long, short] = [file('a', '+é\n'.repeat(1000)), file('b', '-assert(x)\n+true\n')];
  const fitted = fitDiff([long, short], ['c'], 500, 'See there.');
  const shown = fitted.match(/^\+é$/gm).length;
  expect(fitted.split('\n')[0]).toMatch(/^\\ This leaves out some or all of a.* c\. See there\.$/);
  expect(fitted).toContain(short.diff);
  expect(fitted.endsWith(`+é\n\\ ${1000 - shown} more lines left out.\n`)).toBe(true);
  expect(Buffer.byteLength(fitted)).toBeLessThan(600);
});
