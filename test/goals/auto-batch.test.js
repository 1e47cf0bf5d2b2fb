import { expect, test } from 'vitest';
import { load } from './files.js';

function batchesOf(tasks, settings = { auto_batch: true }) {
  const listed = tasks.map((task, at) => ({
    id: `T${at + 1}`,
    title: 'A task',
    estimate: '5m',
    done_when: [{ command_passes: `make T${at}` }],
    ...task,
  }));
  return load(JSON.stringify({ ...settings, tasks: listed }))
    .tasks.map(({ batch = '-' }) => batch.replace('auto-', ''))
    .join(' ');
}

const inApi = { files: ['src/api/**'] };

test.each([
  ['a dependency', [{}, { depends_on: ['T1'] }, { after: ['T2'] }], 'T1 T1 -'],
  [
    'a folder',
    [inApi, { done_when: [{ file_exists: 'src/api/a.ts' }] }, { title: 'Tidy src/api/b.ts' }, { files: ['web/'] }],
    'T1 T1 T1 -',
  ],
  ['a file at the root', [{ title: 'Fix README.md' }, { files: ['README.md'] }, { files: ['LICENSE'] }], 'T1 T1 -'],
  ['a command', ['make a', 'make a', 'make b'].map((run) => ({ done_when: [{ command_passes: run }] })), 'T1 T1 -'],
  ['at most four', Array(6).fill(inApi), 'T1 T1 T1 T1 T5 T5'],
])('related by %s', (_, tasks, batches) => {
  expect(batchesOf(tasks)).toBe(batches);
});

test.each([
  { estimate: '1h' },
  { done_when: [] },
  { agent: 'codex' },
  { parallel_group: 'p' },
  { rea_ct: true },
  { review: true },
  { kind: 'manual' },
  { may_change: ['test/a.js'] },
])('a task with %j stands alone', (own) => {
  expect(batchesOf([inApi, { ...inApi, ...own }, inApi, inApi])).toBe('- - T3 T3');
});

test("it is off by default, takes a size, and keeps to the goal's own batches and gates", () => {
  const four = Array(4).fill(inApi);
  expect(batchesOf(four, {})).toBe('- - - -');
  expect(batchesOf(four, { auto_batch: false })).toBe('- - - -');
  expect(batchesOf(four, { auto_batch: 2 })).toBe('T1 T1 T3 T3');
  expect(batchesOf(four, { auto_batch: true, human_gates: ['T2'] })).toBe('- - T3 T3');
  expect(batchesOf([{ ...inApi, batch: 'mine' }, inApi, inApi])).toBe('mine T2 T2');
});

test.each([
  [{ files: ['src/api/b.ts'] }, 'T1 T1'],
  [{ done_when: [{ file_exists: 'src/api/b.ts' }] }, 'T1 T1'],
  [{ title: 'Port the billing module to Node.js' }, '- -'],
  [{ files: ['src/api/**/*.ts'] }, '- -'],
  [{ files: ['src/api'] }, '- -'],
  [{ files: ['a.ts', 'b.ts', 'c.ts'] }, '- -'],
  [{ files: ['a.ts'], description: 'word '.repeat(200) }, '- -'],
])('without an estimate, %j gives the batches %s', (task, batches) => {
  expect(batchesOf([{}, { estimate: undefined, depends_on: ['T1'], ...task }])).toBe(batches);
});
