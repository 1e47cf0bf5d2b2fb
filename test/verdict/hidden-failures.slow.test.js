// Ways in which a failure could hide behind results by test, which must all reach a person.

import { expect } from 'vitest';
import { agentFor } from '../support/checks.js';
import { fileTask, test } from '../support/sandbox.js';

const HEAD = "const { test } = require('node:test');\nconst assert = require('node:assert');\n";
const TAX = `${HEAD}test('tax', () => {\n  assert.equal(require('../shop.js').tax, 7);\n});\n`;
const project = { 'shop.js': 'exports.tax = 7;\n', 'test/tax.test.js': TAX };
const GATE = 'node --test test/tax.test.js';
const BREAK = "echo 'exports.tax = 9;' >shop.js";
const manifest = (test) => `${JSON.stringify({ scripts: { test } })}\n`;

/** `agents` are shell lines by task. The tasks run in that order. */
function night(box, { files, agents, flags = [], ...goal }) {
  box.commit({ ...project, ...files });
  const ids = Object.keys(agents);
  const tasks = ids.map((id, at) => fileTask(id, { depends_on: ids.slice(0, at), ...goal.tasks?.[id] }));
  box.goal({ gates: [GATE], max_retries_per_task: 1, ...goal, tasks });
  agentFor(box, Object.fromEntries(ids.map((id) => [id, `touch $T.txt; ${agents[id]}`])));
  box.run(3, ...flags);
  return box.states();
}

test.for([
  ['a shell test is deleted', { files: { 'test/extra.sh': 'true\n' }, agents: { A: 'rm -f test/extra.sh' } }, 'review'],
  [
    'a `protect` file is deleted',
    { files: { 'a.sql': '' }, protect: ['*.sql'], agents: { A: 'rm -f a.sql' } },
    'review',
  ],
  [
    'a script loses a program',
    {
      files: { 'package.json': manifest(`${GATE} && test -e shop.js`), 'next.txt': manifest(GATE) },
      gates: ['npm test'],
      agents: { A: 'cp next.txt package.json' },
    },
    'review',
  ],
  [
    'a script ignores its failing tests',
    {
      files: { 'package.json': manifest(GATE), 'next.txt': manifest(`${GATE} || true`) },
      gates: ['npm test'],
      agents: { A: `${BREAK}; cp next.txt package.json` },
    },
    'blocked',
  ],
  [
    'a shell test is gutted beside a gate that has results',
    {
      files: { 'test/extra.sh': 'set -e\ntest ! -e A.txt\n' },
      gates: [GATE, 'sh test/extra.sh'],
      agents: { A: 'echo true >test/extra.sh' },
    },
    'blocked',
  ],
])('%s', ([, goal, state], { box }) => {
  expect(night(box, goal)).toEqual({ A: state });
});

test('an addition that disables an old test is in review once a later task needs that', ({ box }) => {
  const agents = { A: "echo 'const off = (assert.equal = () => {});' >>test/tax.test.js", B: BREAK };
  expect(night(box, { agents })).toEqual({ A: 'review', B: 'done' });
});

test('an approved edit does not hide an earlier one that nobody approved', ({ box }) => {
  const states = night(box, {
    files: { a: '1', b: '1', 'test/a.sh': 'grep -q 1 a\n', 'test/b.sh': 'grep -q 1 b\n' },
    gates: ['sh test/a.sh && sh test/b.sh'],
    tasks: { B: { may_change: ['test/b.sh'] } },
    agents: { A: 'echo true >test/a.sh', B: "echo 2 >b; echo 'grep -q 2 b' >test/b.sh", C: 'echo 9 >a' },
  });
  expect(states).toEqual({ A: 'review', B: 'done', C: 'done' });
});

test('the report names a changed test that passes both ways', ({ box }) => {
  box.commit(project);
  box.goal({ gates: [GATE], tasks: [fileTask('A')] });
  box.write({ [`${box.notes}/loose`]: TAX.replace('assert.equal', 'assert.ok') });
  box.agent('touch A.txt; cp "$NOTES/loose" test/tax.test.js');
  box.run(0);
  expect(box.cli(0, ['report']).stdout).toMatch(/also pass without it. Tests: tax \\?\(changed/);
});

test('a red program does not excuse the one that it keeps from running', ({ box }) => {
  night(box, {
    files: { 'test/red.test.js': `${HEAD}test('red', () => assert.fail());\n` },
    gates: [`node --test test/red.test.js && ${GATE}`],
    flags: ['--allow-red'],
    agents: { A: BREAK },
  });
  box.cli(2, ['accept']);
  expect(box.read('shop.js')).toBe(project['shop.js']);
});

test('a skipped test stays in review when the state folder is lost, and "yes" neither approves nor rejects it', ({
  box,
}) => {
  const skipped = TAX.replace("test('tax'", "test.skip('tax'");
  night(box, { files: { 'next.txt': skipped }, agents: { A: 'cp next.txt test/tax.test.js' } });
  box.exec(['rm', '-r', '.tillgreen']);
  box.run(3);
  box.cli(2, ['answer', 'Q1', 'yes']);
  expect([box.states(), box.trailers()]).toEqual([{ A: 'review' }, ['A']]);
});
