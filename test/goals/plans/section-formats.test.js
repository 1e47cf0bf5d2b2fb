import { describe, expect, test } from 'vitest';
import { load } from '../files.js';
import { graph } from './loading.js';
import { lines, open } from './reading.js';
import { samples } from './samples.js';

const read = (format) => open(samples[format].text, samples[format].path);
const loaded = (format) => load(samples[format].text, { name: samples[format].path.split('/').at(-1) });
/** The lines that ticking these ids changes. */
const ticked = (format, ...ids) => {
  const before = samples[format].text.split('\n');
  return read(format)
    .tick(...ids)
    .split('\n')
    .filter((line, at) => line !== before[at]);
};

describe.each(Object.entries(samples))('%s', (format, { path, text, tasks }) => {
  const summary = (goal) => [goal.format, ...goal.tasks.map(({ title, status }) => `${status ? '✓ ' : ''}${title}`)];
  const name = path.split('/').at(-1);

  test.each([
    ['as its tool writes it', text],
    ['as Windows saves it', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['pasted from a chat', `Here is the plan:\n\n\`\`\`markdown\n${text}\`\`\`\n\nShall I start?\n`],
  ])('is read %s', (_, saved) => {
    expect(summary(load(saved, { name }))).toEqual([format, ...tasks]);
  });

  test('a tick changes no id, and no other task', () => {
    const plan = read(format);
    const { id } = plan.items.find(({ status }) => status === 'open');
    const after = open(plan.tick(id), path);
    expect(after.ids).toEqual(plan.ids);
    const others = ({ items }) => items.filter((item) => item.id !== id);
    expect(others(after)).toEqual(others(plan));
  });
});

test.each(['superpowers', 'gsd-plan', 'plan-mode', 'beads', 'compound'])('%s gets no ticks', (format) => {
  expect(ticked(format, ...read(format).ids)).toEqual([]);
});

test('a task gets its own steps and the constraints, and no other task', () => {
  const { details } = read('superpowers').by[1];
  expect(details).toMatch(/Step 2: See it fail.*### Task 9: In a fence.*No new dependencies/s);
  expect(details).not.toMatch(/Print rows|superpowers:/);
});

test('ralphex ticks every box of the section, and keeps what is for people from agents', () => {
  expect(ticked('ralphex', '2')).toEqual([
    '- [x] add a flag',
    '  - [x] and its help',
    '- [x] move this plan to completed/',
  ]);
  expect(read('ralphex').by[2].details).not.toMatch(/move this plan|Tell the customers/);
});

test('a BMAD story goes to review with its last task, and follow-ups come first', () => {
  expect(ticked('bmad', '2')).toEqual(['- [x] **Task 2: Add the route** (AC: #2)', '  - [x] 2.1 Handle errors']);
  expect(ticked('bmad', ...read('bmad').ids)).toContain('Status: review');
  expect(read('bmad').by[2].details).toContain('Use the shared client');
});

test("Conductor's sign-off waits for its phase and holds up the next, and a hash changes no id", () => {
  const { items } = read('conductor');
  expect(items.map(({ nature }) => nature)).toEqual([undefined, undefined, 'manual', undefined]);
  const { tasks } = loaded('conductor');
  expect(tasks[2].dependsOn).toEqual([items[1].id]);
  expect(tasks[3].dependsOn).toContain(items[2].id);
  const { text, path } = samples.conductor;
  expect(open(text.replace(' (1a2b3c4)', '').replace(' [checkpoint: 9f8e7d6]', ''), path).ids).toEqual(
    read('conductor').ids,
  );
  expect(ticked('conductor', items[1].id)).toEqual(['- [x] Task: Hold 1000000', '    - [x] Measure it']);
});

test("GSD's checkpoint is a person's, between the work before and after it", () => {
  expect(graph(loaded('gsd-plan'))).toEqual(['1', 'the-list-page (manual) needs 1', '3 needs the-list-page']);
  expect(
    read('gsd-plan')
      .all('details')
      .map((text) => text.includes('SUMMARY')),
  ).toEqual([false, false, true]);
  expect(() => open('<tasks>\n<task type="auto">\n<name>A</name>\n', 'PLAN.md')).toThrow(/cannot be read/);
});

test("a roadmap's tick keeps its phase's box and row true", () => {
  expect(ticked('gsd-roadmap', '01-02')).toEqual([
    '- [x] **Phase 1: Store** - rows',
    '- [x] 01-02: Index rows',
    '| 1. Store | 2/2 | Complete | - |',
  ]);
  expect(read('gsd-roadmap').notes).toEqual(['Phases that are not planned yet have no tasks: 3.']);
  expect(read('gsd-roadmap').by['02-01'].dependsOn).toEqual(['01-01', '01-02']);
});

test("Compound's units wait for those that they name, and older ones are ticked", () => {
  expect(graph(loaded('compound'))).toEqual(['U1', 'U2', 'U4 needs U1', 'U5 needs U1,U2,U4']);
  const older = lines(
    '## Implementation Units',
    '- [ ] **Unit 1: A**',
    '',
    '  * [ ] U2. **B**',
    '## Done',
    '- [ ] All',
  );
  expect(open(older).tick('U2')).toBe(older.replace('[ ] U2', '[x] U2'));
});

test('beads: priority orders, an epic stands for its children, and a broken line is named', () => {
  expect(graph(loaded('beads'))).toEqual(['b-3 needs b-2', 'b-2', 'b-4 (done)', 'b-5 (skipped)']);
  expect(() => load(`${samples.beads.text}<<<<<<< HEAD\n`, { name: 'issues.jsonl' })).toThrow(
    expect.objectContaining({
      problems: [expect.objectContaining({ line: 8, message: expect.stringMatching(/merge/) })],
    }),
  );
});

test('a feature list changes only `passes` or `status`, and its "Verify that" is work', () => {
  expect(ticked('feature-list', read('feature-list').ids[1])).toEqual([
    expect.stringMatching(/sorted.*"passes": true/),
  ]);
  expect(loaded('feature-list').tasks[1].nature).toBeUndefined();
  const text =
    '{"features": [{"id": "a", "name": "A", "status": "passing"}, {"id": "b", "name": "B", "status": "todo"}]}';
  expect(open(text, 'feature_list.json').tick('b')).toBe(text.replace('todo', 'passing'));
});

test('a Backlog.md task gets its status and its criteria', () => {
  expect(ticked('backlog', 'TASK-2')).toEqual(['status: Done', '- [x] #1 It has a header']);
});

test("a plan in Claude Code's folder with no steps is one task", () => {
  const plan = open(
    lines('# Rename it', 'Rename foo.', '## Verification', '- [ ] It builds'),
    '.claude/plans/a-b-c.md',
  );
  expect([plan.format, plan.all('title')]).toEqual(['plan-mode', ['Rename it']]);
});

describe('Markdown in no known format', () => {
  const prose = (sentences) => lines('# Ideas', '## Design', 'Rows are streamed to disk. '.repeat(sentences));
  const boxes = lines('## Before release', '- [ ] Write the announcement', '- [ ] Publish the package');

  test('is refused when most of its text is in no task', () => {
    expect(() => load(prose(40) + boxes, { name: 'ideas.md' })).toThrow(
      expect.objectContaining({
        message: expect.stringMatching(/93% of its text is in no task/),
        hint: expect.stringMatching(/tillgreen plan \S*ideas.md/),
      }),
    );
  });

  test('is read with a short introduction, and a fenced example in it is no plan', () => {
    expect(load(prose(4) + boxes, { name: 'ideas.md' }).tasks).toHaveLength(2);
    expect(load(`\`\`\`md\n- [ ] Example\n- [ ] Another\n\`\`\`\n- [ ] Real\n`, { name: 'a.md' }).tasks).toHaveLength(
      1,
    );
  });
});

describe("Spec Kit's stories", () => {
  const plan = (...prose) =>
    lines(
      ...['Foundational', 'User Story 1 - A', 'User Story 2 - B', 'User Story 3 - C', 'Polish'].flatMap((name, at) => [
        `## Phase ${at + 1}: ${name}`,
        `- [ ] T00${at + 1} Add part ${at + 1}`,
      ]),
      '## Dependencies',
      ...prose.map((line) => `- ${line}`),
    );
  const order = (...prose) => graph(load(plan(...prose), { name: 'tasks.md' })).slice(1);

  test('wait for what the prose names, and no more', () => {
    expect(
      order(
        '**User Story 2 (P2)**: Can start after Foundational (Phase 1) - May integrate with US1 but stands alone',
        'US3 (Phase 4): Depends on US1 (extends it) - can run parallel with US2',
      ),
    ).toEqual(['T002 needs T001', 'T003 needs T001', 'T004 needs T002', 'T005 needs T002,T003,T004']);
  });

  test('may need all others or a later one, but never make a cycle', () => {
    expect(order('US1: Depends on US2', 'US2: No dependencies', 'US3: Can start after all other stories')).toEqual([
      'T002 needs T001,T003',
      'T003 needs T001',
      'T004 needs T002,T003',
      'T005 needs T002,T003,T004',
    ]);
    expect(order('US1: Depends on US2', 'US2: Depends on US1').slice(0, 2)).toEqual([
      'T002 needs T001',
      'T003 needs T002',
    ]);
  });
});

test('in any plan, all that follows a sign-off waits for it, but not for a test by hand', () => {
  const order = (step) =>
    graph(
      load(lines('- [ ] 1. A', '- [ ] 2. B', `- [ ] 3. ${step}`, '- [ ] 4. C', '- [ ] 5. D'), { name: 'a.md' }),
    ).slice(2);
  expect(order('Get approval from the DBA')).toEqual(['3 (manual) needs 2,1', '4 needs 3', '5 needs 3 after 4']);
  expect(order('Manually test it')).toEqual(['3 (manual) after 2', '4 after 3', '5 after 4']);
});

test.each([
  ['Verify', 'verify'],
  ['Run the tests', 'verify'],
  ['Checkpoint\n  - Ensure all tests pass, ask the user if questions arise.', 'verify'],
  ['Run the tests\n  - and note the coverage in the README', 'checkpoint'],
  ['Verify acceptance criteria', 'checkpoint'],
  ['Final verification', 'verify'],
  ['Verify the fix with the reproduction test', 'checkpoint'],
  ['Verify email addresses on sign-up', undefined],
  ['verify() accepts a token that passes', undefined],
  ['Stakeholder sign-off', 'manual'],
  ['Sign off on the design', 'manual'],
  ['User approval workflow', undefined],
])('"%s" is %s', (title, nature) => {
  expect(load(`- [ ] ${title}\n`, { name: 'TODO.md' }).tasks[0].nature).toBe(nature);
});

describe("a person's step inside a section", () => {
  const plan = (...tasks) =>
    load(
      lines(
        '# Rows',
        '> Use superpowers:executing-plans.',
        ...tasks.flatMap(([title, ...steps], at) => [`### Task ${at + 1}: ${title}`, ...steps]),
      ),
      { name: 'rows.md' },
    );

  test('is a gate after its task, and no agent reads it', () => {
    const steps = [
      '- [ ] **Step 1: Add it**',
      '',
      '- [ ] **Step 2: Manually test the page**',
      '',
      'Open Safari.',
      '',
      '- [ ] **Step 3: Commit**',
    ];
    const goal = plan(['Add rows', ...steps], ['Show rows']);
    expect(goal.tasks[0].description).toMatch(/Step 1.*Step 3/s);
    expect(goal.tasks.map(({ description }) => description).join()).not.toMatch(/Manually|Safari/);
    expect(goal.humanGates).toEqual([
      { task: '1', when: 'after', question: expect.stringMatching(/Manually test the page.*Safari/s) },
    ]);
    expect(graph(goal)).toEqual(['1', '2 after 1']);
  });

  test('comes before its task if it is the first, and as a sign-off holds all later work', () => {
    const goal = plan(
      ['Migrate', '- [ ] Get approval from the DBA', '  - by mail', '- [ ] Add the column'],
      ['Show rows'],
    );
    expect(goal.humanGates).toMatchObject([{ task: '1', when: 'before' }]);
    expect(goal.tasks[0].description).toMatch(/^- \[ \] Add the column/);
    expect(graph(goal)).toEqual(['1', '2 needs 1']);
  });

  test('leaves no turn to a task that has nothing else, and is not asked twice, once ticked, or in a fence', () => {
    const step = '- [ ] Manually test the page';
    const goal = plan(
      ['Smoke test', step],
      ['Manual QA', step],
      ['Add rows', step.replace('[ ]', '[x]'), '- [ ] Add it', '```', step, '```'],
      ['Login form', step],
    );
    expect(goal.tasks.map(({ nature }) => nature)).toEqual(['verify', 'manual', undefined, undefined]);
    expect(goal.humanGates.map(({ task }) => task)).toEqual(['1', '4']);
  });
});
