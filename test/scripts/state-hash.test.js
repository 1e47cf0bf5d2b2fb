import { expect } from 'vitest';
import { stateHash } from '../../scripts/state-hash.js';
import { test } from '../support/sandbox.js';

const sources = {
  'src/journal/journal.ts': "export * from './records.ts'; export * from '../engine/reduce/reduce.ts';",
  'src/engine/reduce/reduce.ts': "export { step as reduce } from './tasks/deep/step.ts';",
  'src/engine/reduce/tasks/deep/step.ts':
    "import { most } from '../../../../text/limits.ts'; export const step = (n: number) => Math.min(n, most);",
  'src/text/limits.ts': 'export const most = 1;',
  'src/journal/records.ts': "export { FORMAT } from './format.ts';",
  'src/journal/format.ts': 'export const FORMAT = 1;',
  'src/engine/decide.ts': 'export const decide = 1;',
};

test.for([
  ['a file in a subfolder', true, 'src/engine/reduce/tasks/deep/step.ts', 'Math.min', 'Math.max'],
  ['a file outside the engine', true, 'src/text/limits.ts', '1', '2'],
  ['how records are read', true, 'src/journal/format.ts', '1', '2'],
  ['a file that the reducer does not import', false, 'src/engine/decide.ts', '1', '2'],
  ['a comment', false, 'src/text/limits.ts', 'export', '/** The most. */ export'],
])('an edit of %s outdates snapshots: %s', ([, outdates, file, from, to], { box }) => {
  box.write(sources);
  const before = stateHash(box.repo);
  box.write({ [file]: sources[file].replace(from, to) });
  expect(stateHash(box.repo) !== before).toBe(outdates);
});
