import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../../src/errors.ts';
import { goalText } from '../../../src/goals/goal-text.ts';
import { natureOf } from '../../../src/goals/plans/nature.ts';
import { load } from '../files.js';
import { graph, loadPrd, loadTasks, story, task } from './loading.js';

const loadMarkdown = (text, overrides) => load(text, { name: 'tasks.md', overrides });

test('open tasks keep their order across done and skipped ones', () => {
  const chain = (status) => ({
    tasks: [task(1), task(2, { status, dependencies: [1] }), task(3, { dependencies: [2] })],
  });
  expect(graph(loadTasks(chain('deferred')))[2]).toBe('3 needs 2,1');
  expect(graph(loadTasks(chain('done')))[2]).toBe('3 needs 2 after 1');
});

test('a written edge beats position', () => {
  const userStories = [story('A'), story('B', { dependsOn: ['D'] }), story('C'), story('D')];
  expect(graph(loadPrd({ userStories }))).toEqual(['A', 'B needs D', 'C', 'D after C']);
});

test('a test that is written first shares a batch with its work, which brings its prerequisites', () => {
  const tasks = [
    task(1, { title: 'Write failing tests for the parser' }),
    task(2),
    task(3, { dependencies: [1] }),
    task(4, { dependencies: [3] }),
  ];
  const goal = loadTasks({ tasks: [task(0), ...tasks.with(2, task(3, { dependencies: [0, 1] }))] });
  expect(graph(goal)).toEqual(['0', '1 needs 0', '2', '3 needs 0 after 1', '4 needs 3']);
  expect(goal.tasks.map(({ batch }) => batch ?? '-').join(' ')).toBe('- with-1 - with-1 -');
});

test('a phase of tests is batched with the next phase, also in any order', () => {
  const plan = `## Phase 1: Setup
- [ ] T001 Scaffold
## Phase 2: Tests First (TDD)
- [ ] T002 [P] Contract test for GET
- [ ] T003 [P] Contract test for PUT
## Phase 3: Core
- [ ] T004 Model
- [ ] T005 Routes
## Phase 4: Polish
- [ ] T006 Docs
`;
  for (const anyOrder of [false, true]) {
    const { tasks } = loadMarkdown(plan, { anyOrder });
    const members = tasks.filter(({ batch }) => batch === 'with-T002');
    expect(members.map(({ id }) => id)).toEqual(['T002', 'T003', 'T004', 'T005']);
    expect(new Set(members.flatMap(({ dependsOn }) => dependsOn))).toEqual(new Set(['T001']));
    expect(members.map(({ after }) => after.length > 0)).toEqual([false, true, true, true]);
  }
});

test('tests under their own heading go with the implementation below them, and not with what is above', () => {
  const { tasks } = loadMarkdown(`## Phase 3: User Story 1
### Tests for User Story 1 (OPTIONAL - only if tests requested)
- [ ] T001 [P] [US1] Contract test for export
- [ ] T002 [P] [US1] The whole journey
### Implementation for User Story 1
- [ ] T003 [US1] Model
## Phase 4: User Story 2
### Implementation for User Story 2
- [ ] T004 [US2] Model
### Tests for User Story 2
- [ ] T005 [US2] Contract test for import
## Phase 5: User Story 3
### Implementation for User Story 3
- [ ] T006 [US3] Model
`);
  expect(tasks.map(({ batch }) => batch ?? '-').join(' ')).toBe('with-T001 with-T001 with-T001 - - -');
});

test('in any order, checkpoints and manual steps still come after the work above them', () => {
  const titles = ['One', 'Two', 'Run all tests', 'Four', 'Manual QA'];
  const goal = loadPrd({ userStories: titles.map((title, at) => story(`${at + 1}`, { title })) }, { anyOrder: true });
  expect(graph(goal)).toEqual(['1', '2', '3 (verify) after 2,1', '4', '5 (manual) after 4,3']);
});

test.each([
  ['checkpoint', ['Verify the audit score >= 95%', 'Review the existing parser']],
  ['manual', ['Test the extension on Firefox 115', 'Test on all target platforms']],
  [undefined, ['Review queue for orders', 'Test helpers in src/testing']],
  ['verify', ['Checkpoint - ensure all tests pass', '**Run** the unit tests', 'Verify that the build succeeds']],
  ['checkpoint', ['Run the e2e tests', 'Run the formatter', 'Run `npm run migrate` and the tests']],
  ['verify', ['运行所有测试', '全テストを実行する', 'Запустить все тесты']],
  ['manual', ['Manually test the login in Safari', 'Manual QA on a phone', 'Rotate the key (manual)']],
  ['manual', ['Get approval from legal', '手动验证登录', 'ブラウザで手動確認する', 'Проверить вход вручную']],
  ['test-first', ['Write a failing test for dates', 'Add contract tests (must fail)', '编写失败的单元测试']],
  ['test-first', ['失敗するテストを書く', 'Написать падающий тест']],
  [undefined, ['Add a manual export button', 'Manually parse the header', 'Create manual test procedure']],
  [undefined, ['Checkpoint store for sessions', 'Run tests in parallel', 'Verify the JWT signature']],
  [undefined, ['Fix failing tests', 'Run tests and add missing ones', 'Manual review queue for orders']],
  [undefined, ['Add a test that a bad login should fail', 'Write tests for the parser']],
  [undefined, ['添加手动测试按钮', '手動確認ボタンを追加', 'Добавить ручную проверку заказа']],
])('%s: %j', (nature, titles) => {
  expect(titles.map((title) => natureOf({ title, headings: [] }))).toEqual(titles.map(() => nature));
});

test("a plan takes tillgreen.yaml's settings, and names the files beside it", () => {
  load('- [ ] Spec', { name: 'spec.md' });
  const goal = load('# Export\n## Rows\n- [ ] Write them\n', { name: 'tasks.md', defaults: 'gates: [a]\njobs: 3' });
  expect(goal).toMatchObject({ id: 'tasks', gates: ['a'], jobs: 3 });
  expect(goal.tasks[0].description).toMatch(/Under: .*Rows\nFrom the plan tasks.md.\nBackground: spec.md$/);
});

test('any plan whose written edges have no cycle imports to a valid goal with the same tasks', () => {
  const item = fc.record({
    rank: fc.nat(20),
    title: fc.constantFrom('Work', 'No: "work" #1', '1.10', 'Write a failing test', 'Run the tests', 'Manual QA'),
    notes: fc.oneof(fc.string({ unit: 'binary', maxLength: 8 }), fc.constant('a\n\n   b\n---\n\tc')),
    passes: fc.constantFrom(false, false, true),
    needs: fc.option(fc.array(fc.nat(), { maxLength: 3 }), { freq: 2 }),
  });
  const property = fc.property(fc.array(item, { minLength: 1, maxLength: 12 }), fc.boolean(), (items, anyOrder) => {
    const userStories = items.map(({ rank, needs, ...rest }, at) => {
      const earlier = needs?.map((n) => n % items.length).filter((n) => items[n].rank < rank);
      return {
        ...rest,
        notes: rest.notes.replaceAll('\0', ''),
        id: `${at}.10`,
        dependsOn: earlier?.map((n) => `${n}.10`),
      };
    });
    const goal = loadPrd({ userStories }, { anyOrder });
    expect(load(goalText(goal)).tasks).toEqual(goal.tasks);
    const open = new Map(goal.tasks.filter(({ status }) => !status).map((each) => [each.id, each]));
    for (const [id, { dependsOn, after, batch }] of open) {
      const written = userStories.find((each) => each.id === id).dependsOn ?? [];
      for (const other of written.filter((each) => open.has(each)))
        expect(batch && open.get(other).batch === batch ? after : dependsOn).toContain(other);
    }
  });
  fc.assert(property, { seed: 11, numRuns: 120 });
});

test('10,000 stories load, and a plan that grows past the limits is refused', () => {
  const userStories = Array.from({ length: 10_000 }, (_, at) => story(`S${at}`, { passes: at % 2 === 1 }));
  expect(loadPrd({ userStories }).tasks.at(-2).after).toEqual(['S9997', 'S9996']);
  const subtasks = Array.from({ length: 1000 }, (_, id) => task(id));
  expect(() => loadTasks({ tasks: [task('a', { subtasks }), task('b', { subtasks, dependencies: ['a'] })] })).toThrow(
    Refusal,
  );
});
