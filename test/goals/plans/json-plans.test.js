import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Refusal } from '../../../src/errors.ts';
import { tickPlan } from '../../../src/goals/plans/ticks.ts';
import { load, refusalOf } from '../files.js';
import { graph, loadPrd, loadTasks, story, task } from './loading.js';

const tick = (text, goal, ...ids) => tickPlan({ bytes: Buffer.from(text), path: goal.path }, goal, ids).toString();

const handWritten = `// Edited by hand.
{"tasks": [
  {"id": 10, "title": "Parent", "status" : "in-progress", /* since May */ "subtasks": [
    {"id": 10.1, "title": "One", "status": "completed"},
    {"id": 10.10, "title": "Ten", "status": "pending", "dependencies": [10.1],},
    {"id": 3.0, "title": "Drop", "status": "cancelled"},
    {
      "id": 4, "title": "Ёж", "dependencies": [10.10]},
  ]},
]}`;

describe('Task Master', () => {
  test('a bare number is a sibling first, and a parent stands for its subtasks', () => {
    const subtasks = [task(1, { dependencies: [1] }), task(2), task(3, { dependencies: [2, '2.1'] })];
    const tasks = [task(1), task(2, { subtasks: [task(1), task(2)] }), task(16, { subtasks })];
    tasks.push(task('last', { dependencies: ['2'], subtasks: [task('a'), task('b', { dependencies: ['a'] })] }));
    expect(graph(loadTasks({ tasks })).slice(3)).toEqual([
      '16.1 needs 1',
      '16.2',
      '16.3 needs 16.2,2.1',
      'last.a needs 2.1,2.2',
      'last.b needs 2.1,2.2,last.a',
    ]);
  });

  test('ids keep their spelling, among comments and trailing commas', () => {
    expect(graph(loadTasks(handWritten))).toEqual([
      '10.1 (done)',
      '10.10 needs 10.1',
      '10.3 (skipped)',
      '10.4 needs 10.10',
    ]);
  });

  test("a parent's status passes to its subtasks", () => {
    const subtasks = [task(1), task(2, { status: 'done' })];
    const plan = { tasks: [task(1, { status: 'done', subtasks }), task(2, { status: 'deferred', subtasks })] };
    expect(graph(loadTasks(plan))).toEqual(['1.1 (done)', '1.2 (done)', '2.1 (skipped)', '2.2 (done)']);
    expect(graph(loadTasks(plan, { include: ['deferred'] }))[2]).toBe('2.1');
  });

  test('a tick changes one status, and the last closes the parent', () => {
    const goal = loadTasks(handWritten);
    const once = tick(handWritten, goal, '10.10', 'unknown');
    expect(once).toBe(handWritten.replace('"pending"', '"done"'));
    expect(tick(once, goal, '10.4')).toBe(
      once.replace('"in-progress"', '"done"').replace('"id": 4', '"status": "done",\n      "id": 4'),
    );
  });

  test('each tag is a goal of its own', () => {
    const plan = { master: { tasks: [] }, api: { tasks: [task(1)] }, ui: { tasks: [task(1)] } };
    expect(loadTasks(plan)).toMatchObject({ id: 'tasks-api', format: 'taskmaster', tag: 'api' });
    const goal = loadTasks(plan, { tag: 'ui' });
    expect(goal).toMatchObject({ id: 'tasks-ui', flags: { tag: 'ui' } });
    const ticked = JSON.parse(tick(JSON.stringify(plan), goal, '1'));
    expect(ticked).toEqual({ ...plan, ui: { tasks: [task(1, { status: 'done' })] } });
    expect(refusalOf(() => loadTasks(plan, { tag: 'db' }))).toMatch(/has no tag "db"/);
    expect(refusalOf(() => loadTasks(plan, { tag: 'master' }))).toMatch(/No tasks were found under the tag "master"/);
  });

  test('a missing id and a cycle are named with their lines, unless the tasks are finished', () => {
    const plan = (status) =>
      `{"tasks": [\n${[[9], [3], [2]].map((dependencies, at) => JSON.stringify(task(at + 1, { status, dependencies }))).join(',\n')}]}`;
    const message = refusalOf(() => loadTasks(plan('pending')));
    expect(message).toMatch(/tasks.json:2: unknown task "9"/);
    expect(message).toMatch(/tasks.json:4: .* cycle: 2 -> 3 -> 2/);
    expect(loadTasks(plan('done')).tasks).toHaveLength(3);
  });
});

describe('Ralph', () => {
  test('stories go by priority, or by dependsOn, and their criteria are only text', () => {
    const userStories = [
      story('B', { priority: 10, acceptanceCriteria: ['rm -rf build passes'] }),
      story('A', { priority: '2' }),
      story('C', { priority: 11, dependsOn: ['A'] }),
    ];
    const goal = loadPrd({ project: 'Shop', branchName: 'ralph/export', userStories });
    expect(goal).toMatchObject({ id: 'prd-ralph-export', title: 'Shop', format: 'ralph', gates: [] });
    expect(graph(goal)).toEqual(['A', 'B after A', 'C needs A']);
    expect(goal.tasks[1]).toMatchObject({
      description: 'Acceptance criteria:\n- rm -rf build passes\n\nFrom the plan prd.json.',
      conditions: [],
    });
  });

  const prd = (passes) => JSON.stringify({ userStories: [story('物語', { passes }), story('B')] }, null, '\t');
  test.each([
    ['a BOM and CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
    ['UTF-16LE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['UTF-16BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ])('a tick keeps %s', (_, save) => {
    expect(tickPlan({ bytes: save(prd(false)), path: 'prd.json' }, loadPrd(save(prd(false))), ['物語'])).toEqual(
      save(prd(true)),
    );
  });

  test('a file that is broken, or has other work under the id, is not ticked', () => {
    const goal = loadPrd(prd(false));
    const others = [prd(false).slice(0, -3), prd(false).replace('Story', 'Last feature'), [0xc3, 0x28], ''];
    for (const bytes of others.map((each) => Buffer.from(each)))
      expect(tickPlan({ bytes, path: 'prd.json' }, goal, ['物語'])).toEqual(bytes);
  });
});

test.each([
  ['another schema', '{"product": "Shop", "features": []}', /No tasks were found in tasks.json: it has the schema/],
  ["an editor's tasks", '{"version": "2.0.0", "tasks": [{"label": "build"}]}', /it has the schema of neither/],
  ['stories with no state', '{"userStories": [{"id": 1, "title": "A"}]}', /it has the schema of neither/],
  ['no tasks', '{"tasks": []}', /^No tasks were found in tasks.json\.$/],
  ['no stories', '{"userStories": []}', /^No tasks were found/],
  ['a goal with a slip', '{"tasks": [{"id": 1, "title": "A", "done_when": [], "dependencies": []}]}', /unknown key/],
  ['a missing comma', handWritten.replace('"Ten",', '"Ten"'), /tasks.json:5: not valid JSON: comma expected/],
  ['a cut file', handWritten.slice(0, -2), /the file ends too early/],
  ['a conflict', handWritten.replace('\n  ]},', '\n<<<<<<< HEAD\n  ]},'), /tasks.json:9: a merge conflict/],
  ['an unclear state', { userStories: [story('A', { passes: 'partly' })] }, /:6: "passes" must be true or false/],
  ['a comma in an id', { userStories: [story('A,B')] }, /:3: "id" must not hold commas/],
  ['too many tasks', { tasks: Array.from({ length: 10_001 }, (_, id) => task(id)) }, /limit of 10,000 tasks/],
  ['endless depth', `{"userStories": ${'['.repeat(1e5)}`, /nested more than 64 deep/],
])('%s is refused', (_, content, expected) => {
  expect(refusalOf(() => loadTasks(content))).toMatch(expected);
});

test('a goal stays a goal, in JSON and with boxes in its text', () => {
  expect(load('{"tasks": [{"id": 1, "title": "A", "status": "done"}]}', { name: 'a.json' }).format).toBe('goal');
  expect(load('tasks:\n- id: a\n  title: A\n  description: |\n    - [ ] box\n', { name: 'a' }).format).toBe('goal');
});

test('a damaged plan is read or refused, and what is read can be ticked', () => {
  const samples = [handWritten, JSON.stringify({ userStories: [story('A'), story('B', { dependsOn: ['A'] })] })];
  const tokens = (text) => text.match(/"[^"]*"|[\w.]+|[\s\S]/g);
  const junk = fc.constantFrom('', 'null', '[]', '{}', '[[1]]', '""', '"\\u0000"', '1e9', ...samples.flatMap(tokens));
  const edits = fc.array(fc.tuple(fc.nat(), junk), { minLength: 1, maxLength: 2 });
  const property = fc.property(fc.constantFrom(...samples), edits, (sample, changes) => {
    const parts = tokens(sample);
    for (const [at, token] of changes) parts[at % parts.length] = token;
    let goal;
    try {
      goal = loadTasks(parts.join(''));
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
      return;
    }
    if (goal.format === 'goal') return;
    const ticked = loadTasks(tick(parts.join(''), goal, ...goal.tasks.map(({ id }) => id)));
    expect(ticked.tasks.map(({ id, status }) => [id, status])).toEqual(goal.tasks.map(({ id }) => [id, 'done']));
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});
