import { expect, test } from 'vitest';
import { unstyled } from '../../src/ui/terminal/style.ts';
import { describeQuestion } from '../../src/ui/terminal/summary.ts';

test('the edit that a person is asked to approve can hide none of its code', () => {
  const diff = '--- a/t.js\n+++ b/t.js\n@@ -0,0 +1 @@\n+process.exit(0);\r+// tidied \u202e\r\n';
  const question = { id: 'Q1', task: 'A', text: 'May it land?', options: [], recommended: null, unblocks: 1, diff };
  expect(describeQuestion(question, unstyled)).toMatch(/\+process\.exit\(0\);\ufffd\+\/\/ tidied \ufffd$/);
});
