import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/sandbox.js';

test('the demo lands six proven tasks, one at the second attempt, and a changed test for review, with no agent and no git identity', ({
  box,
}) => {
  fs.rmSync(`${box.home}/.gitconfig`);
  const { stdout, stderr } = box.cli(0, ['demo']);
  expect(stderr).toContain('The agent is a script');
  const cwd = /cd (\S+)\n$/.exec(stdout)[1];
  const { tasks } = JSON.parse(box.cli(0, ['status', '--json'], { cwd }).stdout);
  expect(tasks).toMatchObject([
    ...[1, 1, 2, 1, 1, 1].map((attempts) => ({ attempts, evidence: 'proven' })),
    { attempts: 1, state: 'review' },
  ]);

  expect(box.exec(['git', 'merge', 'tillgreen/who-owes'], { cwd }).code).toBe(0);
  expect(box.exec(['node', 'cli.js', 'trip.csv'], { cwd }).stdout).toMatch(/^\w+ pays \w+ €\d+\.\d\d$/m);
  expect(box.exists('.tillgreen')).toBe(false);
});

test('a demo that cannot run says why, and leaves nothing behind', ({ box }) => {
  expect(box.cli(2, ['demo', '--agent', 'claude']).stderr).toContain('Claude Code is not installed');
  expect(box.cli(2, ['demo', '--model', 'any']).stderr).toContain('Give --agent too');
  expect(fs.readdirSync(box.tmp)).toEqual([]);
});
