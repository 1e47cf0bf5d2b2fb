import { expect, test } from 'vitest';
import { turnActivity } from '../../src/activity/turn-activity.ts';
import { activityTotals, countsByKind, editsPerFile, failedCalls, filterActivity } from '../../src/views/activity.ts';

test("a turn's calls meet their results, whatever the agent calls its tools", () => {
  const items = turnActivity(
    [
      { type: 'tool-call', id: '1', name: 'MultiEdit', detail: 'a.js' },
      { type: 'tool-call', id: '2', name: 'command_execution', detail: 'npm test (unit)', at: 'later' },
      { type: 'tool-result', id: '2', ok: false, output: 'Two FAILING' },
      { type: 'tool-result', id: '1', ok: true },
      { type: 'tool-call', name: 'file_change', detail: 'a.js, b.js' },
      { type: 'tool-call', name: 'write_file', detail: 'c.js' },
      { type: 'tool-result', ok: false },
      { type: 'tool-call', name: 'TodoWrite' },
      { type: 'usage', usage: {} },
      { type: 'end', outcome: 'timeout' },
    ],
    { task: 'T', attempt: 1, at: 'start' },
  );
  expect(countsByKind(items)).toEqual([
    { kind: 'edit', count: 3, failed: 1 },
    { kind: 'shell', count: 1, failed: 1 },
    { kind: 'tool', count: 1, failed: 0 },
    { kind: 'stop', count: 1, failed: 1 },
  ]);
  expect(failedCalls(items)).toMatchObject([
    { at: 'later', output: 'Two FAILING' },
    { at: 'start', text: 'c.js' },
  ]);
  expect(editsPerFile(items)).toEqual([
    { path: 'a.js', edits: 2, failed: 0, heat: 1 },
    { path: 'b.js', edits: 1, failed: 0, heat: 0.5 },
    { path: 'c.js', edits: 0, failed: 1, heat: 0 },
  ]);
  const found = (filter) => filterActivity(items, filter).map(({ text }) => text);
  expect(found({ text: 'failing (UNIT' })).toEqual(['npm test (unit)']);
  expect(found({ file: 'b.js', task: 'T' })).toEqual(['a.js, b.js']);
  expect(found({ kinds: ['edit'], failed: false, task: 'U' })).toEqual([]);
});

test('totals count everything, and list the latest', () => {
  const edit = (text, more) => ({ kind: 'edit', text, files: [text], failed: true, ...more });
  const items = [edit('a'), edit('b', { discrepancies: ['why'] }), edit('c'), edit('d', { failed: false })];
  expect(activityTotals(items, { failures: 2, files: 1, flagged: 5 })).toMatchObject({
    total: 4,
    failed_calls: 3,
    failures: [{ text: 'c' }, { text: 'b' }],
    edited_files: 4,
    files: [{ path: 'd' }],
    flagged: [{ text: 'b' }],
  });
});
