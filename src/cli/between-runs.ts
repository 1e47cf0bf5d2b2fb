import { existsSync } from 'node:fs';
import type { AcceptFlags } from '../commands/accept/accept.ts';
import { accept as acceptWork } from '../commands/accept/accept.ts';
import { clearGoal } from '../commands/clear.ts';
import { amendTask, reject as rejectTasks } from '../commands/reject/reject.ts';
import { hasTask } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { findRun, findRunAsPerson } from './find-run.ts';
import { withProgress } from './progress.ts';
import { print, warn } from './terminal.ts';

/** The first word may name the goal, unless it is a task of the latest. */
async function goalAndTasks(words: string[], goal: string | undefined): Promise<[string | undefined, string[]]> {
  const [first, ...rest] = words;
  if (goal !== undefined || first === undefined) return [goal, words];
  const find = (name?: string) =>
    findRun(name).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    });
  const latest = await find();
  const isTask = latest && (hasTask(latest.state, first) || !(existsSync(first) || (await find(first))));
  return isTask ? [undefined, words] : [first, rest];
}

export async function accept(words: string[], flags: AcceptFlags & { goal?: string }): Promise<void> {
  const [name, tasks] = await goalAndTasks(words, flags.goal);
  const { project, state } = await findRunAsPerson('accept', name);
  await withProgress(project, async (options) => {
    const { text, warnings } = await acceptWork(options, state, { ...flags, tasks, say: print });
    print(text);
    for (const warning of warnings) warn(warning);
  });
}

export async function reject(tasks: string[], flags: { goal?: string; reason?: string }): Promise<void> {
  const { project, state } = await findRunAsPerson('reject', flags.goal);
  await withProgress(project, async (options) => print(await rejectTasks(options, state, tasks, flags.reason)));
}

export async function amend(task: string, request: string, flags: { goal?: string }): Promise<void> {
  const { project, state } = await findRunAsPerson('amend', flags.goal);
  await withProgress(project, async (options) => print(await amendTask(options, state, task, request)));
}

export async function clear(name: string | undefined): Promise<void> {
  const { project, state } = await findRunAsPerson('clear', name);
  const { kept, warnings } = await clearGoal(project, state.goal.id);
  for (const warning of warnings) warn(warning);
  print(`Forgot the run of ${state.goal.id}.`);
  if (kept.length === 0) return;
  print(
    `These branches hold work that you have not taken, so they stay, and a new run would build on them:\n${kept.map((branch) => `  ${branch}`).join('\n')}`,
  );
  print('To start from nothing, delete them with `git branch -D`.');
}
