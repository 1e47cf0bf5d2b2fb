import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { fileTask, packageRoot, test } from '../support/sandbox.js';

const journal = '.tillgreen/goals/shop/journal.jsonl';

/** Real runs wrote these folders, and users have ones like them. Never change one to suit a release. */
function copyFormat(box, format) {
  fs.cpSync(path.join(packageRoot, `test/fixtures/state-v${format}`), box.path('.tillgreen'), { recursive: true });
  box.write({ '.tillgreen/.gitignore': '*\n' });
}

test('a state folder in format 1 opens with its status and its log, and reading changes nothing', ({ box }) => {
  copyFormat(box, 1);
  const written = box.read(journal);
  const done = (id, attempts, commit) => ({ id, attempts, commit, state: 'done', evidence: 'proven' });
  expect(box.status()).toMatchObject({
    goal: 'shop',
    branch: 'tillgreen/shop',
    state: 'blocked',
    rounds: { used: 2 },
    cost_usd: 2.5,
    tasks: [
      done('first', 1, '61358cfc9fe4d369a45dbc17c96e45b33bccf1fd'),
      done('left', 1, '36fb71ed3fc4ac2b9f9c6cac44037362b2f8efd6'),
      done('right', 2, '8fbd06edb22b026949f253782a21e44a9d32b71a'),
      { id: 'edit', state: 'blocked', attempts: 3, work_branch: 'tillgreen-work/shop/edit' },
      { id: 'stuck', state: 'blocked', attempts: 3, reason: expect.stringContaining('still failing') },
      { id: 'waits', state: 'pending', attempts: 0 },
    ],
    questions: [{ id: 'Q2', task: 'edit', options: ['approve'], diff: expect.stringContaining('-test -e never') }],
  });

  const story = [
    'paused',
    'run ended: interrupted',
    'first carries on from c9d317f7',
    'right conflicts with left in shared.txt',
    'right landed as 8fbd06ed',
    'edit needs you, Q1',
    '    expected 42, got 41',
    'final check of 8fbd06ed: 4 checks passed',
    'Q1 answered: Try without the edit',
    'stuck is blocked: after 3 attempts',
    'run ended: blocked',
  ];
  expect(box.cli(0, ['log']).stdout).toMatch(new RegExp(story.join('.*'), 's'));
  expect(box.cli(0, ['log', '--json']).stdout.match(/^\{"seq"/gm)).toHaveLength(written.match(/^\{"v":1/gm).length);
  expect(box.read(journal)).toBe(written);
});

test('a journal in format 1 is appended to, never rewritten', ({ box }) => {
  copyFormat(box, 1);
  const written = box.read(journal);
  box.cli(0, ['answer', 'Q2', 'approve']);
  expect([box.status().questions, box.task('edit').state]).toEqual([[], 'pending']);
  expect(box.read(journal).startsWith(written)).toBe(true);
});

test('a state folder in format 2 opens with its review and its failing tests, and can be approved', ({ box }) => {
  copyFormat(box, 2);
  const written = box.read(journal);
  expect(box.status()).toMatchObject({
    state: 'blocked',
    tasks: [
      { id: 'A', state: 'review', evidence: 'unproven', commit: '9078bb1df296e03b5e2d8bccfbbe0d110f9ba6ec' },
      { id: 'B', state: 'done', evidence: 'proven' },
      {
        id: 'C',
        state: 'blocked',
        failing: [{}, { id: 'test/tax.test.js > tax is a fifth', message: expect.stringContaining('22 == 20') }],
      },
    ],
    questions: [
      { id: 'Q1', task: 'A', kind: 'review', tests: [{ title: 'shipping is a flat fee', change: 'changed' }] },
    ],
    warnings: [],
  });
  expect(box.cli(0, ['log']).stdout).toMatch(/A landed as 9078bb1d.*A is in review, Q1.*22 == 20.*C is blocked/s);
  expect(box.cli(0, ['log', '--json']).stdout.match(/^\{"seq"/gm)).toHaveLength(written.match(/^\{"v":2/gm).length);
  expect(box.read(journal)).toBe(written);

  box.cli(0, ['answer', 'Q1', 'approve']);
  expect(box.task('A')).toMatchObject({ state: 'done', evidence: 'proven' });
  expect(box.read(journal).startsWith(written)).toBe(true);
});

test('a newer format is refused by every command, and left as it is', ({ box }) => {
  box.goal({ id: 'shop', tasks: [fileTask('A')] });
  copyFormat(box, 1);
  const newer = `${box.read(journal)}\n{"v":999,"shape":"unknown"}\n`;
  box.write({ [journal]: newer });
  for (const command of ['status', 'log', 'clear', 'answer Q2 approve', 'run goal.yaml --agent-command true'])
    expect(box.cli(2, command.split(' ')).stderr).toContain('written by a newer tillgreen');
  expect(box.read(journal)).toBe(newer);
});
