import { describe, expect, test } from 'vitest';
import { lines, open } from './reading.js';

describe('Spec Kit', () => {
  const text = lines(
    '# Tasks: Export',
    '## Phase 3.1: Setup',
    '- [x] T001 Install dependencies',
    '- [X] T002 [P] Lint',
    '## Phase 3.2: User Story 1',
    '### Tests (OPTIONAL - only if tests requested)',
    '- [ ] T003 [P] [US1] Test rows',
    '### Implementation',
    '- [ ] T004 [P] [US1] Writer (depends on T005: uses the T001 model)',
    '- [ ] **T005** [P] Model',
    '  - [ ] with a name',
    '- [ ] **T005b [US1]** Route',
    '- [ ] T006 (Optional) Cache',
    '- [ ] ~~T007~~ Queue',
    '```',
    '# Phase 9',
    '- [ ] T008 Example',
    '```',
    '## Notes',
    '- [P] tasks touch different files',
    '## Validation Checklist',
    '- [x] T003 covers the contract',
    '- [ ] Every entity has a model',
  );

  test('only boxes with an id are tasks', () => {
    const plan = open(text);
    expect(plan.format).toBe('speckit');
    expect(plan.ids).toEqual(['T001', 'T002', 'T003', 'T004', 'T005', 'T005b', 'T006', 'T007']);
    expect(plan.all('status').join()).toBe('done,done,open,open,open,open,optional,cancelled');
    expect([plan.by.T003.title, plan.by.T005.title, plan.by.T005b.title]).toEqual(['Test rows', 'Model', 'Route']);
    expect(plan.by.T005.details).toBe('- [ ] with a name');
    expect(plan.notes).toEqual([expect.stringContaining(':23: boxes with no id')]);
  });

  test('phases, groups within one heading, and an edge that points forward', () => {
    const { by } = open(text);
    expect(by.T003).toMatchObject({ dependsOn: ['T001', 'T002'], after: ['T002'] });
    expect(by.T004).toMatchObject({ dependsOn: ['T005', 'T001', 'T002'], after: ['T003'], parallelGroup: 'T004' });
    expect(by.T005).toMatchObject({ after: ['T003'], parallelGroup: 'T004' });
    expect(by.T005b.after).toEqual(['T004', 'T005']);
  });

  test('a phase gives way to an edge that points past it', () => {
    const plan = open(
      lines('## Phase 1', '- [ ] T001 a (after T002)', '## Phase 2', '- [ ] T002 b', '## Phase 3', '- [ ] T003 c'),
    );
    expect(plan.all('dependsOn')).toEqual([['T002'], [], ['T001', 'T002']]);
  });

  test('translated headings are still phases', () => {
    const plan = open(lines('## Görevler', '### Kurulum', '- [ ] T001 a', '### Temel', '- [ ] T002 b'));
    expect(plan.by.T002.dependsOn).toEqual(['T001']);
  });

  test.each([
    ['T004 (exports) depends on T001-T003', ['T001', 'T002', 'T003']],
    ['Models (T001, T002) before T004', ['T001', 'T002']],
    ['T002 blocks T003–T004', ['T002']],
    ['T003-T004 must be after T001', ['T001']],
    ['T004 depends on all previous tasks', ['T001', 'T002', 'T003']],
    ['模型 (T001) 在实现 (T004) 之前', ['T001']],
    ['T004 can run in parallel after T001', []],
    ['T004 does not depend on T001', []],
    ['T004 before T001; T001 before T004', []],
  ])('prose: %s', (sentence, expected) => {
    const boxes = [1, 2, 3, 4].map((n) => `- [ ] T00${n} Work`);
    expect(open(lines(...boxes, '## Dependencies', `- ${sentence}`)).by.T004.dependsOn).toEqual(expected);
  });

  test('another layout at the same path is a checklist', () => {
    const plan = open(lines('- [ ] **T5 support**', '- [ ] **Docs**', '- [ ] Ship'), 'specs/1/tasks.md');
    expect([plan.format, plan.items.length]).toEqual(['checklist', 3]);
  });
});

describe('Kiro', () => {
  const kiro = (...each) => open(lines(...each), '.kiro/specs/x/tasks.md');

  test('leaves are the tasks, indented or not, and numbers are strings', () => {
    const plan = kiro(
      '- [ ] 17. Store',
      '- [x] 17.0 a',
      '- [-] 17.1 b',
      '- [~] 17.10 c',
      '- [x] 18. Test',
      '  - [ ]* 18.1 d',
      '  - [x]* 18.2 e',
      '- [ ] 19. Checkpoint',
    );
    expect(plan.ids).toEqual(['17.0', '17.1', '17.10', '18.1', '18.2', '19']);
    expect(plan.all('status')).toEqual(['done', 'open', 'open', 'optional', 'done', 'open']);
    expect(plan.by['17.10'].headings).toEqual(['17. Store']);
    expect(plan.all('batch').filter(Boolean)).toEqual([]);
  });

  test('is known by its shape at any path', () => {
    expect(open(lines('- [ ] 1. a', '  - _Requirements: 1.1_')).format).toBe('kiro');
    expect(open(lines('- [ ] 1. a', '- [ ] 1.1 b')).format).toBe('kiro');
  });

  test('dependency lines count, and requirements do not', () => {
    const plan = kiro(
      ...['- [ ] 1. Base', '- [ ] 1.1 a', '  - _Depends:_ none', '- [ ] 1.2 b', '  - _Requirements: 1.1_'],
      ...['- [ ] 2. Rest', '- [ ] 2.1 (P) c', '  - _Depends: 1.1, 1.2_', '- [ ] 2.2 (P) d', '  - _Depends:_ 1.2, 9.9'],
      ...['- [ ] 3. e', '  - a note that', '    wraps', '  - _Depends on: 2_'],
    );
    expect(plan.all('dependsOn')).toEqual([[], [], ['1.1', '1.2'], ['1.2'], ['2.1', '2.2']]);
    expect(plan.by['2.2']).toMatchObject({ title: 'd', parallelGroup: '2.1', after: ['1.2'] });
    expect(plan.by[3].details).toContain('- a note that\n  wraps');
    expect(plan.notes).toEqual([expect.stringContaining('9.9')]);
  });

  test('parents may be headings, and a heading may mean future work', () => {
    const plan = kiro('## 1. Base', '- [ ] 1.1.1 a', '## 2. Sync (Future)', '- [ ] 2.1 b', '  - _Depends: 1_');
    expect(plan.by['2.1']).toMatchObject({ status: 'deferred', dependsOn: ['1.1.1'] });
  });

  test('the work of a parent whose children only test it is not lost', () => {
    const plan = kiro(
      '- [ ] 1. Add the cart',
      '  - Keep it in a cookie',
      '  - [ ]* 1.1 Unit tests',
      '  - [ ]* 1.2 More tests',
    );
    expect(plan.all('status')).toEqual(['open', 'optional']);
    expect(plan.items[0]).toMatchObject({
      title: 'Add the cart; Unit tests',
      details: expect.stringContaining('cookie'),
    });
  });

  const boxes = ['3.1 a', '3.2 b', '3.10 c', '4. Checkpoint', '5.1 d', '5.2 e'].map((text) => `- [ ] ${text}`);
  test.each([
    '[{"id": 0, "tasks": ["3.2", "3.10", "5.1"]}, {"id": 1, "tasks": ["3.1", "5.2"]}]',
    '[["3.2", "3.10", "5.1"], ["3.1", "5.2"]]',
    '[[3.2, 3.10, 5.1], [3.1, 5.2],]',
  ])('a checkpoint in no wave keeps its place, and splits the waves across it: %s', (waves) => {
    const plan = kiro(...boxes, '## Task Dependency Graph', '```json', `{"waves": ${waves}}`, '```');
    expect(plan.ids).toEqual(['3.2', '3.10', '3.1', '4', '5.1', '5.2']);
    expect(plan.all('after')).toEqual([[], [], ['3.2', '3.10'], ['3.1'], ['4'], ['5.1']]);
    expect(plan.all('parallelGroup').filter(Boolean)).toEqual(['3.2', '3.2']);
    expect(open(plan.tick('3.1', '3.2')).by['3.1'].status).toBe('done');
  });

  test('the children of a parent in a wave follow one another', () => {
    const plan = kiro(
      '- [ ] 1. a',
      '- [ ] 1.1 b',
      '- [ ] 1.2 c',
      '- [ ] 2. d',
      '```',
      '{"waves": [["2"], ["1", "7"]]}',
      '```',
    );
    expect(plan.all('after')).toEqual([[], ['2'], ['1.1']]);
    expect(plan.notes).toEqual([expect.stringContaining('no such task: 7')]);
  });

  test('a broken graph leaves the order of the file, and says so', () => {
    const plan = kiro(...boxes, '```', '{"waves": [["3.2"', '```');
    expect([plan.ids[0], plan.notes]).toEqual(['3.1', [expect.stringContaining('waves cannot be read')]]);
  });
});

describe('Cursor plans', () => {
  const cursor = (...each) => open(lines(...each), '.cursor/plans/done/x_1a2b.plan.md');
  const text = lines(
    ...['---', 'name: Export', 'status: done', 'dependencies: [other.plan.md]', 'todos:'],
    ...['- id: model', '  content: Add the model', '  status: completed'],
    ...[
      '- id: writer',
      '  content: "Writer: {rows}"',
      "  status: 'in_progress' # soon",
      '  dependencies: [',
      '    model',
      '  ]',
    ],
    ...[
      '- {id: cache, content: Cache, status: cancelled, dependencies: [model]}',
      '- id: docs',
      '  content: Docs',
      '  status: pending',
    ],
    ...['---', '## 2. Writer: rows', 'Stream them.', '## Other', '- [ ] not a todo'],
  );

  test('todos are the tasks, and the body is their background', () => {
    const plan = open(text, 'x.md');
    expect(plan).toMatchObject({ format: 'cursor-plan', title: 'Export', documents: ['x.md'] });
    expect(plan.items).toMatchObject([
      { id: 'model', status: 'done', line: 6, details: undefined },
      { id: 'writer', status: 'open', dependsOn: ['model'], after: [], details: '## 2. Writer: rows\nStream them.' },
      { id: 'cache', status: 'cancelled' },
      { id: 'docs', dependsOn: [], after: ['model', 'writer', 'cache'] },
    ]);
  });

  test.each(['\n', '\r\n'])('a tick changes the status alone, with %j', (end) => {
    const saved = text.replaceAll('\n', end);
    expect(open(saved).tick('docs', 'cache', 'writer', 'model')).toBe(
      saved.replace(/in_progress|cancelled|pending/g, 'completed'),
    );
  });

  test('a todo with no status gets one', () => {
    const plan = cursor(
      '---',
      'todos:',
      '  - content: a',
      '  - {content: b}',
      '  - content: c',
      '    status:',
      '  - {content: d, status: ~}',
      '---',
    );
    expect(open(plan.tick(...plan.ids)).all('status')).toEqual(['done', 'done', 'done', 'done']);
  });

  test('with no todos, the boxes of the body count', () => {
    const plan = cursor('---', 'todos: []', '---', '- [ ] a');
    expect([plan.format, plan.tick('a')]).toEqual(['cursor-plan', '---\ntodos: []\n---\n- [x] a\n']);
    expect(cursor('- [ ] a').ids).toEqual(['a']);
  });

  test.each([
    [['todos:', '  - id: a', '    content: b: c', '---'], /:4: .*quotes/],
    [['todos: some', '---'], /:2: todos must be a list/],
    [['todos:', '  - text', '---'], /:3: a todo needs/],
    [['todos:', '  - {id: a, status: &s pending}', '  - {id: b, status: *s}', '---'], /:4: .*alias/],
    [['todos:', '  - id: a'], /never closed/],
  ])('%j is refused', (rest, message) => expect(() => cursor('---', ...rest)).toThrow(message));
});

describe('orchestration-state.md', () => {
  const state = (model, ...rows) =>
    lines(
      ...['## Meta', '- plan_path: `_docs/BIG_PLAN.md`', '- status: in_progress', `- worker_model: ${model}`, ''],
      ...['## Queue (ordered)', '| id | title | status | depends_on | notes |', '|----|---|---|---|---|', ...rows],
    );
  const rows = [
    '| S1 | Схема | done | | |',
    '|S2|a \\| b|in_progress|S1|pending work|',
    '',
    '| S3 | c | **blocked** | s1, S2 | |',
    '| S4 | d |  | — |',
  ];

  test('rows are the tasks', () => {
    const plan = open(state('inherit', ...rows, '## Blocked awaiting PM', '- S3: which colour?'));
    expect(plan).toMatchObject({ format: 'orchestration-state', documents: ['_docs/BIG_PLAN.md'], model: undefined });
    expect(plan.items).toMatchObject([
      { id: 'S1', title: 'Схема', status: 'done' },
      { id: 'S2', title: 'a | b', status: 'open', dependsOn: ['S1'], details: 'pending work' },
      { id: 'S3', status: 'open', dependsOn: ['S1', 'S2'], details: expect.stringContaining('which colour?') },
      { id: 'S4', dependsOn: [], after: ['S1', 'S2', 'S3'] },
    ]);
    expect(plan.notes).toEqual([expect.stringContaining('S3')]);
    expect(open(state('small-1', ...rows)).model).toBe('small-1');
  });

  test('a tick sets the status cell', () => {
    const ticked = [
      '| S1 | Схема | done | | |',
      '|S2|a \\| b|done|S1|pending work|',
      '',
      '| S3 | c | **done** | s1, S2 | |',
      '| S4 | d | done | — |',
    ];
    expect(open(state('inherit', ...rows)).tick('S1', 'S2', 'S3', 'S4')).toBe(state('inherit', ...ticked));
  });

  test('a row that cannot be read is refused', () => {
    expect(() => open(state('inherit', rows[0], rows[0]))).toThrow(':10: the id S1 is used twice');
    expect(() => open(state('inherit', '| S1 | a |'))).toThrow(':9: this row has no status cell');
  });

  test('a checklist with a summary table is a checklist', () => {
    expect(open(lines('| id | title | status |', '|-|-|-|', '| 1 | a | done |', '', '- [ ] b')).ids).toEqual(['b']);
  });
});
