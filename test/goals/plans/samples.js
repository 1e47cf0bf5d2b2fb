// One small plan in each format whose task is a section, a block or a record. `tasks` has ✓ before a settled one.
import { lines } from './reading.js';

const issue = (id, title, more) =>
  JSON.stringify({ id, title, status: 'open', priority: 2, issue_type: 'task', ...more });
const link = (type, depends_on_id) => ({ dependencies: [{ type, depends_on_id }] });

export const backlogTask = (number, title, status, needs = '[]') =>
  lines(
    ...[
      '---',
      `id: TASK-${number}`,
      `title: '${title}'`,
      `status: ${status}`,
      'assignee: @me',
      `dependencies: ${needs}`,
      '---',
    ],
    ...['## Acceptance Criteria', '<!-- AC:BEGIN -->', '- [ ] #1 It has a header', '<!-- AC:END -->'],
  );

export const samples = {
  superpowers: {
    path: 'docs/superpowers/plans/export.md',
    tasks: ['Add rows', '✓ Print rows'],
    text: lines(
      ...['# Export', '> Use superpowers:executing-plans.', '', '**Goal:** Export rows.'],
      ...['## Global Constraints', 'No new dependencies.', '### Task 1: Add rows', '- [ ] **Step 1: Write a test**'],
      ...['- [ ] **Step 2: See it fail**', '', 'Run: `node --test only-red.test.js`', 'Expected: FAIL', ''],
      ...['````md', '### Task 9: In a fence', '````', '- [ ] **Step 3: See it pass**', ''],
      ...['Run: `node --test rows.test.js 2>&1 | tail -5`', 'Expected: PASS', '', 'Run: `git commit -m rows`'],
      ...['### Task 2: Print rows', '- [x] **Step 1: Print**'],
    ),
  },
  ralphex: {
    path: 'docs/plans/export.md',
    tasks: ['✓ Add rows', 'Add the flag'],
    text: lines(
      ...['# Export', '## Validation Commands', '- `make lint`', '## Steps', '### Task 1: Add rows', '- [x] add them'],
      ...['### Task 2: Add the flag', '- [ ] add a flag', '  - [ ] and its help', '- [ ] move this plan to completed/'],
      ...['## Success criteria', '- [ ] It is fast', '## Post-Completion', '- Tell the customers'],
    ),
  },
  'gsd-plan': {
    path: '.planning/phases/02-pages/02-01-PLAN.md',
    tasks: ['List rows', 'The list page', 'Add paging'],
    text: lines(
      ...[
        '---',
        'phase: 02-pages',
        'plan: 01',
        'type: execute',
        '---',
        '<objective>',
        'Show rows.',
        '</objective>',
        '<tasks>',
      ],
      ...['<task type="auto">', '  <name>Task 1: List rows</name>', '  <action>a && b < c</action>', '</task>', ''],
      ...['<task type="checkpoint:human-verify">', '  <what-built>The list page</what-built>', '</task>', ''],
      ...['<task type="auto">', '  <name>Task 3: Add paging</name>', '</task>', '</tasks>'],
      ...['<verification>', '- [ ] All is well', '</verification>', '<output>Create 02-01-SUMMARY.md</output>'],
    ),
  },
  'gsd-roadmap': {
    path: '.planning/ROADMAP.md',
    tasks: ['✓ Add rows', 'Index rows', 'Show rows'],
    text: lines(
      ...['# Roadmap', '- [ ] **Phase 1: Store** - rows', '- [ ] **Phase 2: Pages** - lists'],
      ...[
        '### Phase 1: Store',
        '**Goal**: Keep rows',
        '**Plans**: 2',
        '- [x] 01-01-PLAN.md — Add rows',
        '- [ ] 01-02: Index rows',
      ],
      ...[
        '### Phase 2: Pages',
        '**Goal**: See rows',
        '- [ ] 02-01-PLAN.md — Show rows',
        '### Phase 3: More',
        '**Plans**: TBD',
      ],
      ...['## Progress', '| Phase | Plans | Status | On |', '|-|-|-|-|', '| 1. Store | 1/2 | In progress | - |'],
    ),
  },
  backlog: {
    path: 'backlog/tasks/task-2 - Export.md',
    tasks: ['Export: as CSV'],
    text: backlogTask(2, 'Export: as CSV', 'To Do'),
  },
  bmad: {
    path: 'docs/stories/1-2.md',
    tasks: ['[AI-Review] Close the file', '✓ Add rows', 'Add the route'],
    text: lines(
      ...['# Story 1.2: Export', 'Status: ready-for-dev', '## Tasks / Subtasks', '- [x] Task 1: Add rows (AC: #1)'],
      ...['- [ ] **Task 2: Add the route** (AC: #2)', '  - [ ] 2.1 Handle errors', '  - [ ] ~~2.2 Cache it~~'],
      ...[
        '### Review Follow-ups',
        '- [ ] [AI-Review] Close the file',
        '## Dev Notes',
        'Use the shared client.',
        '- [ ] A gate',
      ],
    ),
  },
  compound: {
    path: 'docs/plans/export-plan.md',
    tasks: ['Rows', 'Flags', 'Writer', 'Docs'],
    text: lines(
      ...['# Export', '## Implementation Units', '### U1. Rows', '**Dependencies:** None', '### U2. Flags'],
      ...[
        '**Dependencies:** None. U5 describes them.',
        '### U4. Writer',
        '**Dependencies:** U1 (before U5)',
        '### U5. Docs',
      ],
      ...['**Dependencies:** U1–U4', '## Definition of Done', '- [ ] All units are complete'],
    ),
  },
  conductor: {
    path: 'conductor/tracks/export/plan.md',
    tasks: [
      '✓ Add rows',
      'Hold 1000000',
      "Conductor - User Manual Verification 'Store' (Protocol in workflow.md)",
      'Show rows',
    ],
    text: lines(
      ...[
        '# Plan',
        '## Phase 1: Store [checkpoint: 9f8e7d6]',
        '- [x] Task: Add rows (1a2b3c4)',
        '- [~] Task: Hold 1000000',
      ],
      ...['    - [ ] Measure it', "- [ ] Task: Conductor - User Manual Verification 'Store' (Protocol in workflow.md)"],
      ...['## Phase 2: Pages', '- [ ] **Task: Show rows**'],
    ),
  },
  'plan-mode': {
    path: 'plans/calm-folding-heron.md',
    tasks: ['Model', 'Writer'],
    text: lines(
      ...['# Export', '## Context', '### 1. Why', 'People ask.', '## Implementation', '### 1. Model', '1. Add a type'],
      ...['#### 1.1 Fields', '### 2. Writer', 'Stream.', '## Verification', '- [ ] `npm run build` passes'],
    ),
  },
  'feature-list': {
    path: 'feature_list.json',
    tasks: ['✓ Rows are listed', 'Verify that rows are sorted'],
    text: lines(
      '[',
      '  {"description": "Rows are listed", "steps": ["Open the page"], "passes": true},',
      '  {"description": "Verify that rows are sorted", "steps": [], "passes": false}',
      ']',
    ),
  },
  beads: {
    path: '.beads/issues.jsonl',
    tasks: ['Announce it', 'Add rows', '✓ Old work', '✓ Later work'],
    text: lines(
      issue('b-1', 'Export', { issue_type: 'epic' }),
      issue('b-2', 'Add rows', link('parent-child', 'b-1')),
      issue('b-3', 'Announce it', { priority: 0, ...link('blocks', 'b-1') }),
      issue('b-4', 'Old work', { status: 'closed' }),
      issue('b-5', 'Later work', { status: 'deferred', ...link('related', 'b-2') }),
      issue('b-6', 'Deleted', { status: 'tombstone' }),
      '{"_type":"memory","key":"k","value":"v"}',
    ),
  },
};
