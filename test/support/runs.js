// What the runner's tests share. They run concurrently, so they start the program without blocking.

import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { until } from './sandbox.js';

/** `box.run`, without blocking the other tests of the file. */
export function run(box, code, ...flags) {
  return ends(box.startRun(...flags), code);
}

export async function ends(started, code) {
  const result = await started.ended;
  expect(result.code, result.output.slice(-3000)).toBe(code);
  return result;
}

/** The events in the journal of the goal `g`. */
export function events(box, type) {
  const lines = (box.read('.tillgreen/goals/g/journal.jsonl') ?? '').split('\n').slice(0, -1).filter(Boolean);
  return lines.map((line) => JSON.parse(line)).filter((event) => type === undefined || event.type === type);
}

/** Waits until the journal has an event of this type, for this task if one is given. */
export function recorded(box, type, task) {
  return until(() => events(box, type).find((event) => task === undefined || event.task === task));
}

export function branches(box) {
  return box.git('for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n');
}

/** A finished goal leaves its branch, and nothing else. */
export function expectTidy(box) {
  expect(branches(box)).toEqual(['main', 'tillgreen/g']);
  expect(box.worktrees()).toEqual([]);
  expect(fs.readdirSync(path.join(box.home, '.local/state/tillgreen'))).toEqual([]);
}

/** Starts a run, and kills it once an agent has said `signal NAME`. Gives that agent's process id. */
export async function killAt(box, name) {
  const { child, ended } = box.startRun();
  const agent = await box.signalled(name);
  child.kill('SIGKILL');
  await ended;
  return agent;
}

/** Commits on a branch without checking it out, as a person in another clone would. */
export function commitOn(box, branch, files) {
  const folder = path.join(box.root, 'elsewhere');
  box.git('worktree', 'add', '--quiet', folder, branch);
  box.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [path.join(folder, name), text])));
  box.git('-C', folder, 'add', '--all');
  box.git('-C', folder, 'commit', '--quiet', '--message', 'By a colleague');
  box.git('worktree', 'remove', folder);
  return box.git('rev-parse', branch);
}

/** Shell lines for an agent: waits until a file is on the run's branch. */
export const awaitLanded = (file) =>
  `until git -C "$NOTES/../repo" cat-file -e tillgreen/g:${file} 2>/dev/null; do [ -d "$NOTES" ] || exit 1; sleep 0.05; done`;

/** Shell lines for a resolver: keeps both sides. */
export const keepBoth = (file) => `grep -v '^[<=>]\\{7\\}' ${file} >"$NOTES/$T.merged"; cp "$NOTES/$T.merged" ${file}`;
