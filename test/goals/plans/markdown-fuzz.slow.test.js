import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../../src/errors.ts';
import { applyEdits } from '../../../src/goals/plans/plan.ts';
import { planReaders } from '../../../src/goals/plans/table.ts';
import { open, repeat } from './reading.js';

const pick = (...values) => fc.constantFrom(...values);
const joined = (...parts) => fc.tuple(...parts).map((each) => each.join(''));
const words = fc.oneof(
  pick('a', 'Test', '(optional)', '~~b~~', '(depends on T002)', '(after T001-T003)', '_Depends: 1.1, 2_', '', '日本語'),
  fc.string({ unit: 'grapheme', maxLength: 6 }),
);
const box = joined(
  pick('', '', '  ', '\t', '      ', '> ', '## '),
  pick('- ', '* ', '1. '),
  pick('[ ] ', '[ ] ', '[x] ', '[-] ', '[ ]* ', '[] ', ''),
  pick('', '1. ', '1.1 ', '1.2 (P) ', '2. ', 'T001 ', 'T002 [P] ', '**T003** [P] '),
  words,
);
const other = pick(
  '',
  '# T',
  '## Phase 1',
  '## Phase 2',
  '### Task 1',
  'Later:',
  '```',
  '<!--',
  '-->',
  '---',
  'T003 before T001',
  '```\n{"waves": [["2"], ["1.2", "1.1"]]}\n```',
);
const status = pick('pending', 'done', 'completed', '"cancelled"', '`x`', '', '~', '>-\n      pending');
const todo = joined(
  pick('  - id: a', '  - id: B', '  - id: b', '  - x: y'),
  pick('\n    content: c'),
  words,
  pick('\n    status: ', '\n    z: '),
  status,
);
const row = joined(pick('| S', 'S'), fc.nat(20), pick(' | '), words, pick('|'), status, pick('| S1 |', '|', ''));
const many = (line) => fc.array(line, { maxLength: 14, size: 'max' }).map((each) => each.join('\n'));
const body = many(fc.oneof(box, box, box, other, words));
/** Text in which each of these lines begins a task that has a box. */
const headed = (top, ...heads) => joined(pick(top), many(fc.oneof(joined(pick(...heads), words), box, other)));
const texts = {
  ralphex: headed('', '### Task 1: a\n- [ ] a', '### Iteration 2: b\n- [ ] b').filter(
    (text) => !/```|<!--|\n---/.test(text),
  ),
  superpowers: headed('', '### Task 1: a', '## Task 2 b'),
  bmad: joined(pick('## Tasks / Subtasks\n'), many(box)),
  compound: headed('# Implementation Units\n', '- [ ] U1. a', '- [ ] **Unit 2: b**'),
  'gsd-roadmap': headed('', '- [ ] 01-01: a', '- [x] 01-02-PLAN.md — b', '- [ ] 02-01: c'),
  'cursor-plan': joined(pick('---\ntodos:\n'), many(todo), pick('\n---\n'), body),
  'orchestration-state': joined(
    pick('|id|title|status|depends_on|\n|-|-|-|-|\n'),
    many(fc.oneof(row, row, row, other)),
  ),
};

const records = ['ralph', 'taskmaster', 'feature-list', 'beads', 'backlog'];
const unmarked = ['superpowers', 'gsd-plan', 'plan-mode'];
/** A task's own steps are in its text, and are ticked with it. */
const withSteps = ['ralphex', 'bmad', 'conductor'];
const markdownReaders = planReaders.filter(({ format }) => !records.includes(format));

test.each(markdownReaders)('$format reads or refuses anything, and a tick changes only the status', (reader) => {
  const sourceOf = (text) => ({ text, path: 'plan.md', name: 'plan.md' });
  let items = 0;
  const holds = (plain, end) => {
    const source = sourceOf(plain.replaceAll('\n', end));
    let plan;
    try {
      reader.recognises(source);
      plan = reader.read(source);
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
      return;
    }
    items += plan.items.length;
    const ids = plan.items.map(({ id }) => id);
    expect(new Set(ids.map((id) => id.toLowerCase())).size).toBe(ids.length);
    for (const id of ids) expect(id).toMatch(/^[^,\s]{1,200}$/);
    expect(ids).toEqual(expect.arrayContaining(plan.items.flatMap(({ after }) => after)));
    const some = ids.filter((_, index) => index % 3 !== 1);
    const isMarked = ({ id }) => some.includes(id) && !unmarked.includes(reader.format);
    const expected = plan.items.map((item) => (isMarked(item) ? { ...item, status: 'done' } : item));
    // A status that had to be added moves the lines below it.
    const unplaced = (list) =>
      list.map(({ line, ...item }) =>
        isMarked(item) && withSteps.includes(reader.format) ? { ...item, details: '', ownText: '' } : item,
      );
    expect(
      unplaced(reader.read(sourceOf(applyEdits(source.text, reader.read(source).tick(new Set(some))))).items),
    ).toEqual(unplaced(expected));
  };
  fc.assert(fc.property(texts[reader.format] ?? body, pick('\n', '\r\n'), holds), { seed: 7, numRuns: 300 });
  expect(items).toBeGreaterThan(100);
});

test('edges stay in proportion to a huge plan', () => {
  const plan = open(repeat(10_000, (n) => `${n % 2500 === 1 ? `## Phase ${n}\n` : ''}- [ ] T${n} [P] Work`));
  expect(plan.items).toHaveLength(10_000);
  expect([...plan.all('after'), ...plan.all('dependsOn')].flat().length).toBeLessThan(200_000);
  expect(plan.by.T5000.dependsOn).toContain('T2500');
  expect(plan.by.T2500.dependsOn).toHaveLength(2499);
});

test.each([
  ['lists within a line', `${'- '.repeat(100_000)}x`, 'nested more than 64 deep'],
  ['lists by indentation', repeat(500, (n) => `${'  '.repeat(n)}- [ ] a`), 'nested more than 64 deep'],
  ['boxes', '- [ ] a\n'.repeat(50_000), '10,000 tasks'],
  ['ranges', repeat(2000, (n) => `- [ ] ${n}. a (depends on 1-2000)`), '500,000 dependencies'],
])('too many %s are refused', (_, text, message) => expect(() => open(text)).toThrow(message));

test('deep quotes and deep JSON are passed over', () => {
  const plan = open(`${'>'.repeat(100_000)}\n- [ ] 1. a\n\`\`\`\n{"waves": ${'['.repeat(100_000)}\n\`\`\``);
  expect([plan.ids, plan.notes]).toEqual([['1'], [expect.stringContaining('waves cannot be read')]]);
});
