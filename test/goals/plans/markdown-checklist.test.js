import { describe, expect, test } from 'vitest';
import { lines, open, repeat } from './reading.js';

describe('what is a task', () => {
  test('every kind of bullet and mark', () => {
    const plan = open(
      lines('- [ ] a', '* [x] b', '+\t[X]\tc', '1. [-] d', '2) [~] e', '- [] f', '-\u00a0[х] g', '- [ ]h'),
    );
    expect(plan.ids).toEqual([...'abcdefgh']);
    expect(plan.items.filter(({ status }) => status === 'done').map(({ id }) => id)).toEqual([...'bcg']);
  });

  test('not examples, comments, links, marks or empty boxes', () => {
    const fenced = ['```', '# no', '- [ ] no', '```', '~~~', '- [ ] no', '~~~'];
    const others = ['<!--', '- [ ] no', '', '- [ ] no', '-->', '- [P] no', '- [x](no.md)', '- [ ]', '', 'Text', ''];
    const plan = open(
      lines('---', 'k:', '  - [ ] no', '---', ...fenced, ...others, '    - [ ] no', '> - [ ] no', '- [ ] yes'),
    );
    expect(plan.items).toMatchObject([{ id: 'yes', headings: [] }]);
    expect(plan.notes).toEqual([expect.stringContaining('quote'), expect.stringContaining('indented as code')]);
  });

  test('boxes that CommonMark would hide by a slip', () => {
    expect(open(lines('<details>', '- [ ] a', '</details>', '', 'Then', '2. [ ] b')).ids).toEqual(['a', 'b']);
    expect(open(lines('# Plan', '\t- [ ] a', '\t- [ ] b')).ids).toEqual(['a', 'b']);
    expect(open(lines('- [ ] a', '        - [ ] b', '1. [ ] c', '  - [ ] d')).ids).toEqual(['b', 'd']);
    expect(open(lines('---', '- [ ] a', '---', '- [ ] b')).ids).toEqual(['a', 'b']);
  });

  test('a fence that swallows the rest is named', () => {
    expect(open(lines('- [ ] a', '```', '- [ ] b')).notes).toEqual([
      expect.stringMatching(/^TODO.md:2: .*never closed/),
    ]);
  });

  test.each(['\x1b[32m', '\u200b'])('a box behind %j is refused, not lost', (hidden) => {
    expect(() => open(`- [ ] a\n${hidden}- [ ] b`)).toThrow('TODO.md:2: colour codes or invisible characters');
  });

  test('a document with no boxes has no tasks', () => {
    expect(open('# Product\n\n- fast\n')).toMatchObject({ format: 'checklist', title: 'Product', items: [] });
  });

  test('a task has its headings, its notes and those above it', () => {
    const plan = open(
      lines(
        '# Shop',
        '## Export',
        'Use CSV.',
        '',
        '**Server:**',
        '- [ ] **Writer**',
        '\t- streams',
        '\t- [ ] Quote the',
        '\t  cells',
        '\t  - as RFC 4180',
        '- [ ] Route',
      ),
    );
    expect(plan.title).toBe('Shop');
    expect(plan.items[0]).toMatchObject({
      title: 'Quote the cells',
      headings: ['Export', 'Server', 'Writer'],
      line: 8,
    });
    expect(plan.items[0].details).toBe('- as RFC 4180\n\nFrom "Writer":\n\n- streams\n\nFrom "Export":\n\nUse CSV.');
    expect(plan.by.route.details).not.toContain('streams');
  });

  test('text at the margin belongs to the box above it, and a heading can be a box', () => {
    const plan = open(lines('- [ ] a', '', '```sh', 'make', '```', '- [ ] b', '### [ ] c', 'Prose.'));
    expect(plan.all('details')).toEqual(['```sh\nmake\n```', undefined, 'Prose.']);
  });

  test('a long title is cut, and kept whole in the details', () => {
    const [item] = open(`- [ ] ${'long '.repeat(99)}end`).items;
    expect([item.title.length, item.details.slice(-3)]).toEqual([200, 'end']);
  });
});

describe('order', () => {
  test('OpenSpec has numbers and position only, and nested steps share a turn', () => {
    const text = lines('## 1. Build', '- [ ] 1.1 Model', '  - [ ] a', '  - [ ] b', '## 2. Ship', '- [ ] 2.1 Docs');
    const plan = open(text, 'openspec/changes/x/tasks.md');
    expect(plan.format).toBe('checklist');
    expect(plan.items).toMatchObject([
      { id: 'a', batch: 'a', after: [] },
      { id: 'b', batch: 'a', after: ['a'] },
      { id: '2.1', title: 'Docs', after: ['b'], dependsOn: [] },
    ]);
    expect(plan.by['2.1'].batch).toBeUndefined();
  });

  test('the steps of a heading that is a task are batched, in even parts', () => {
    const plan = open(
      lines(
        '### Task 1: Old ✅',
        '### Task 2: New',
        '**Steps**:',
        repeat(10, (n) => `- [ ] s${n}`),
      ),
    );
    expect(plan.all('batch')).toEqual([...Array(5).fill('s1'), ...Array(5).fill('s6')]);
  });

  test('a phase depends on the last one that has required work', () => {
    const plan = open(
      lines('## Phase 1', '- [ ] a', '- [ ] b', '## Этап 2', '- [ ] c (optional)', '## 阶段三', '- [ ] d', '- [ ] e'),
    );
    expect(plan.all('dependsOn')).toEqual([[], [], ['a', 'b'], ['a', 'b'], ['a', 'b']]);
    expect(plan.by.d.after).toEqual(['b', 'c-optional']);
  });

  test('a heading can make a group', () => {
    const plan = open(
      lines('## Parallel Group 1', '- [ ] a', '- [ ] b', '## Parallel downloads', '- [ ] c', '- [ ] d'),
    );
    expect(plan.all('parallelGroup')).toEqual(['a', 'a', undefined, undefined]);
    expect(plan.all('after')).toEqual([[], [], ['a', 'b'], ['c']]);
  });
});

test.each([
  ['Docs (optional)', 'optional'],
  ['**Optional**: docs', 'optional'],
  ['[Nice to have] Docs', 'optional'],
  ['文档（可选）', 'optional'],
  ['【任意】文書', 'optional'],
  ['Справка (необязательно)', 'optional'],
  ['Docs — deferred to v2', 'deferred'],
  ['Справка (отложено)', 'deferred'],
  ['~~Docs~~', 'cancelled'],
  ['Docs (cancelled: not ours)', 'cancelled'],
  ['Add an optional flag', 'open'],
  ['Add email (optional) to the form', 'open'],
  ['Handle cancelled orders', 'open'],
  ['Add the state: cancelled', 'open'],
  ['Call `find(optional)`', 'open'],
])('%s is %s', (title, status) => expect(open(`- [ ] ${title}`).all('status')).toEqual([status]));

test.each([
  ['Phase 4: Future work', 'deferred'],
  ['今後の課題', 'deferred'],
  ['5. Extras (Optional)', 'optional'],
  ['Out of scope', 'cancelled'],
  ['Optional parameters', 'open'],
  ['Future-proof the API', 'open'],
])('under "%s" a box is %s', (heading, status) => {
  expect(open(`## ${heading}\n- [ ] a\n- [x] b`).all('status')).toEqual([status, 'done']);
});

describe('ids', () => {
  test('outlast adding, moving, ticking and restyling', () => {
    const before = open(lines('## A', '- [ ] Write tests', '- [ ] Добавить поиск', '## B', '- [ ] Write tests'));
    const after = open(
      lines('## B ✅', '* [x] Write tests', '- [ ] **Добавить поиск**', '## A', '- [ ] New', '- [ ] Write tests'),
    );
    expect(before.ids[1]).toBe('добавить-поиск');
    expect(after.ids).toEqual([before.ids[2], before.ids[1], 'new', before.ids[0]]);
  });

  test('are not handed on when an equal title is removed', () => {
    const [first] = open(lines('## A', '- [x] Test', '## B', '- [ ] Test')).ids;
    expect(open(lines('## B', '- [ ] Test')).ids).not.toContain(first);
  });

  test('are unique and short whatever the titles', () => {
    const titles = [
      'a, b',
      'A, B',
      'a, b',
      'C++',
      'C#',
      '🎉',
      '𠀀'.repeat(300),
      `${'𠀀'.repeat(300)}`,
      '1.1 x',
      '1.1 y',
    ];
    const { ids } = open(lines(...titles.map((title) => `- [ ] ${title}`)));
    expect(new Set(ids.map((id) => id.toLowerCase())).size).toBe(titles.length);
    expect(ids.filter((id) => id.includes(',') || Buffer.byteLength(id) > 200)).toEqual([]);
  });

  test('a number that is part of a title is no id', () => {
    expect(open(lines('- [ ] 1.5 GB uploads', '- [ ] Docs')).all('title')).toEqual(['1.5 GB uploads', 'Docs']);
    expect(open(lines('- [ ] **US-1**: Cart', '- [ ] US-2: Pay')).ids).toEqual(['US-1', 'US-2']);
  });
});

test('a tick changes one mark, and never a parent or an example', () => {
  const text = (b, c) => `\`\`\`\r\n- [ ] b\r\n\`\`\`\r\n- [ ] 🎉 a\r\n\t- [${b}] b\r\n- [X] d\n- [${c}] c [ ]`;
  expect(open(text(' ', '-')).tick('c', 'b', 'd', 'a', 'unknown')).toBe(text('x', 'x'));
});
