import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { runCommand } from '../../src/conditions/command.ts';
import { readTestList } from '../../src/test-results/list.ts';

/** A throwaway project, in a path with a space. `run` adds the tests' `list`, their `ids` and the `failed` ids. */
export function project({ onTestFinished }, files, env = {}) {
  const base = fs.mkdtempSync(path.join(os.tmpdir(), 'tillgreen-test-'));
  onTestFinished(() => fs.rmSync(base, { recursive: true, force: true }));
  const [cwd, folder] = [path.join(base, 'my project'), path.join(base, 'state')];
  const write = (more) => {
    for (const [name, text] of Object.entries(more)) {
      fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
      fs.writeFileSync(path.join(cwd, name), text);
    }
  };
  fs.mkdirSync(cwd);
  write(files);
  const run = async (command, setting = {}) => {
    const outcome = await runCommand(command, {
      cwd,
      timeoutMs: 300_000,
      record: { ledger: path.join(base, 'ledger'), folder, log: 'logs/check.log' },
      ...setting,
      env: { PATH: process.env.PATH, HOME: base, ...env, ...setting.env },
    });
    const list = outcome.tests?.list && readTestList(folder, outcome.tests.list);
    return { ...outcome, list, ids: list?.map(({ id }) => id), failed: outcome.failing?.map(({ id }) => id) };
  };
  return { cwd, folder, write, run };
}
