import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, expect } from 'vitest';
import { Refusal } from '../../src/errors.ts';
import { loadGoal } from '../../src/goals/load-goal.ts';

export const root = fs.mkdtempSync(path.join(os.tmpdir(), 'tillgreen-test-'));
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

/** Writes a file in the project, or removes it when there is no content. */
export function write(name, content) {
  const file = path.join(root, name);
  if (content === undefined) fs.rmSync(file, { force: true });
  else fs.writeFileSync(file, content);
  return file;
}

export function load(content, { name = 'goal.yaml', defaults, overrides } = {}) {
  write('tillgreen.yaml', defaults);
  return loadGoal(write(name, content), { root, overrides });
}

/** The message of the Refusal that `act` must throw, with file names cut to their last part. */
export function refusalOf(act) {
  try {
    act();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    expect(error.hint).toBeTruthy();
    return error.message.replaceAll(path.relative(process.cwd(), root) + path.sep, '');
  }
  return expect.unreachable('it was accepted');
}

/** A goal with these settings from line 1, and one task. */
export const withSettings = (lines) => `${lines}\ntasks: [{id: a, title: A}]\n`;

/** A goal whose one task has this line as line 4. */
export const withTask = (line) => `tasks:\n  - id: a\n    title: A\n    ${line}\n`;
