import { expect } from 'vitest';
import { test, textOf } from '../support/rig.js';

const path = 'specs/001-sums/tasks.md';
const plan = `# Tasks: Sums

## Phase 1: Setup

- [X] T001 Create the package

## Phase 2: User Story 1 - Totals (Priority: P1)

- [ ] T002 [US1] Add a function that sums a list in src/sum.js

## Phase 3: Polish

- [ ] T003 Describe it in README.md
`;

test('Claude Code runs a Spec Kit plan to its end, and proves a task with its new test', async ({ box, rig }) => {
  box.commit({
    [path]: plan,
    'specs/001-sums/spec.md': '# Sums\n',
    'package.json': { name: 'sums', type: 'module', scripts: { test: 'node --test' } },
    'test/smoke.test.js': "import test from 'node:test';\ntest('runs', () => {});\n",
  });
  const steps = [
    { write: 'src/sum.js', content: 'export const sum = (xs) => xs.reduce((a, b) => a + b, 0);\n' },
    {
      write: 'test/sum.test.js',
      content:
        "import assert from 'node:assert';\nimport { sum } from '../src/sum.js';\nassert.equal(sum([1, 2]), 3);\n",
    },
    { text: 'Added sum, with a test.' },
    { shell: 'echo "sum adds up a list." >>README.md' },
    { text: 'Described it.' },
  ];
  const { code, output, requests } = await rig.run(['tillgreen', 'run', path, '--agent', 'claude'], {
    agents: ['claude'],
    steps,
  });
  expect(code, output).toBe(0);
  expect(textOf(requests[0])).toContain('specs/001-sums/spec.md');

  const { branch, tasks } = box.status();
  expect(tasks.map(({ id, evidence }) => [id, evidence])).toEqual([
    ['T001', 'imported'],
    ['T002', 'proven'],
    ['T003', 'checked'],
  ]);
  expect(box.landed(path, branch).toLowerCase()).toBe(plan.replaceAll('[ ]', '[x]').toLowerCase());
});
