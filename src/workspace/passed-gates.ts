// The gates' latest pass in a fresh worktree, kept so that the next command need not begin by repeating it.

import { join } from 'node:path';
import type { CheckResult } from '../engine/results.ts';
import { digestOf, quietly, readIfThere, realPath, replaceFile, stampOf } from '../files/files.ts';
import { type RanTest, readTestList, writeTestList } from '../test-results/list.ts';
import { parseObject } from '../text/json.ts';
import type { Context } from './context.ts';

/** What lies outside the tree, such as a database or the date, is taken to stay as it was for this long. */
const KEPT_MS = 60 * 60_000;

/** These differ between two terminals, and say nothing of the project. */
const OF_THE_TERMINAL = /^(?:_|SHLVL|(?:OLD)?PWD|COLUMNS|LINES|(?:I?TERM|TMUX|SSH|WINDOW|WT|VSCODE|npm)[A-Za-z_]*)$/;

interface Pass {
  key: string;
  at: number;
  results: CheckResult[];
  lists: RanTest[][];
  gatesBuild: boolean;
}

const fileOf = ({ project }: Context) => join(project.folder, 'passed-gates.json');

/** Names all that is known to sway a gate. */
async function keyOf({ repo, pool, env, state: { goal } }: Context, commit: string): Promise<string> {
  const { gates, setup, shell, passEnv, sandbox, writable, checkTimeoutMs } = goal;
  const copies = pool.copies.map((path) => [path, stampOf(realPath(join(repo.top, path)))]);
  const variables = Object.entries(env).filter(([name]) => !OF_THE_TERMINAL.test(name));
  const settings = [goal.id, gates, setup, shell, passEnv, sandbox, writable, checkTimeoutMs];
  return digestOf(JSON.stringify([await repo.treeOf(commit), settings, copies, variables.sort()]), 32);
}

/** Notes what the gates gave among `all`, in a fresh worktree of `commit`. Anything but a plain pass is forgotten. */
export async function keepPassedGates(context: Context, commit: string, all: readonly CheckResult[]): Promise<void> {
  const { state, folder, pool } = context;
  const results = all.filter(({ kind }) => kind === 'gate').map(({ log: _log, ...result }) => result);
  if (state.goal.gates.length === 0 || context.remote) return;
  const isPlain =
    results.filter(({ ok, flaky, rewrote }) => ok && !flaky && !rewrote).length === state.goal.gates.length;
  const lists = results.flatMap(({ tests }) => (tests?.list ? [readTestList(folder, tests.list) ?? []] : []));
  const pass: Pass = { key: await keyOf(context, commit), at: Date.now(), results, lists, gatesBuild: pool.gatesBuild };
  // Where they build for every worktree, to skip them would cost more than it saves.
  const isWorthIt = isPlain && pool.cargo.isEmpty;
  context.project.create();
  // Without it, the gates simply run again.
  quietly(() => replaceFile(fileOf(context), JSON.stringify(isWorthIt ? pass : {}), { mode: 0o600 }));
}

/** The gates' results on `commit`, if they have passed there lately and nothing has changed. */
export async function passedGates(context: Context, commit: string): Promise<CheckResult[] | undefined> {
  const pass = context.remote ? undefined : parseObject<Pass>(readIfThere(fileOf(context)));
  if (!pass?.key || Math.abs(Date.now() - pass.at) > KEPT_MS || pass.key !== (await keyOf(context, commit)))
    return undefined;
  for (const list of pass.lists) writeTestList(context.folder, list);
  context.pool.gatesBuild = pass.gatesBuild;
  return pass.results;
}
