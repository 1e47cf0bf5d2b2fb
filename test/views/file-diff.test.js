import { expect, test } from 'vitest';
import { commentOn, fileDiff, requestText } from '../../src/views/file-diff.ts';

const diff = `diff --git a/a.sql b/a.sql
--- a/a.sql
+++ b/a.sql
@@ -9,2 +19,2 @@
 same
--- a comment
\\ No newline at end of file
+++ new
`;

test('lines are numbered on both sides, also those that look like a header', () => {
  expect(fileDiff({ path: 'a.sql', diff })).toMatchObject({
    added: 1,
    removed: 1,
    lines: [
      { kind: 'note' },
      { kind: 'same', text: 'same', before: 9, now: 19 },
      { kind: 'removed', text: '-- a comment', before: 10, now: undefined },
      { kind: 'note' },
      { kind: 'added', text: '++ new', before: undefined, now: 20 },
    ],
  });
});

test('a request names the file, the line and its code', () => {
  const comment = { ...commentOn('a.sql', fileDiff({ path: 'a.sql', diff }).lines[2]), text: 'Keep it' };
  expect(requestText('Nearly.', [comment])).toBe('Nearly.\n\nIn a.sql, removed line 10:\n> -- a comment\nKeep it');
});
