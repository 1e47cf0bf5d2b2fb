import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isBranchOf, workBranchesOf } from '../engine/git-names.ts';
import { type Goal, uncheckedTasks } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { checkedOut, listBranches } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { isHeld } from '../journal/liveness.ts';
import type { Project } from '../journal/project.ts';
import { refuseTrackedState } from '../journal/tracked-state.ts';
import { isRunning } from '../process/identity.ts';
import { some } from '../text/text.ts';
import { busyWith } from '../workspace/root.ts';

// The reasons for which a run does not start.

export function refuseUnchecked(goal: Goal): void {
  const unchecked = uncheckedTasks(goal).map(({ id }) => id);
  if (unchecked.length === 0) return;
  throw new Refusal(
    `Nothing could decide whether ${some(unchecked)} ${unchecked.length > 1 ? 'are' : 'is'} done: there are no conditions, and no gates.`,
    goal.path === null && !goal.issues
      ? 'Add --check CMD.'
      : goal.format === 'goal'
        ? 'Add `done_when` to the task, `gates` to the goal, or --gate CMD.'
        : `Add --gate CMD, or \`gates\` to tillgreen.yaml. If it has run before, \`tillgreen run ${goal.id}\` keeps that run's flags.`,
  );
}

/** Gives HEAD. */
export async function admitRepository(repo: Repository, goal: Goal): Promise<string> {
  const [head, inTheWay] = await Promise.all([
    repo.commitOf('HEAD'),
    listBranches(repo, 'tillgreen', 'tillgreen-work'),
    refuseTrackedState(join(repo.top, repo.prefix)),
  ]);
  if (!head)
    throw new Refusal('This repository has no commit yet, and a run begins at HEAD.', 'Commit the project first.');
  const clash = ['tillgreen', 'tillgreen-work', workBranchesOf(goal.id).slice(0, -1)].find((name) =>
    inTheWay.has(name),
  );
  if (clash)
    throw new Refusal(
      `Git cannot keep branches under ${clash}/ while there is a branch ${clash}.`,
      `Rename it: \`git branch -m ${clash} NEW-NAME\`.`,
    );
  return head;
}

export async function refuseCheckedOut(repo: Repository, goal: string): Promise<void> {
  for (const [branch, place] of await checkedOut(repo)) {
    if (isBranchOf(goal, branch)) {
      throw new Refusal(
        `${branch} is checked out in ${place}, and a run would move it under you.`,
        'Switch to another branch there, and run again.',
      );
    }
  }
}

export function refuseLive(state: State): void {
  const { holder, run, paused } = state;
  if (holder && isRunning(holder.runner)) throw busyWith(holder.command, holder.runner.pid);
  if (!isHeld(state)) return;
  const how = paused ? ' It is paused, which keeps it.' : run.wait ? ' With --wait, it stays up for answers.' : '';
  throw new Refusal(
    `This goal is already running, in process ${run.runner?.pid}.${how}`,
    `Follow it with \`tillgreen status --watch\`, or stop it with Ctrl-C in its terminal${process.platform === 'win32' ? '' : ` or \`kill ${run.runner?.pid}\``}. Its work is kept.`,
  );
}

export function refuseOtherPath(project: Project, { goal: known }: State, goal: Goal): void {
  if (known.id === '' || (known.path === goal.path && !known.issues === !goal.issues)) return;
  const moved =
    known.path !== null && !existsSync(join(project.root, known.path))
      ? 'If you moved the file, `tillgreen clear` forgets the old path and keeps the commits. Otherwise give'
      : 'Give';
  throw new Refusal(
    `The goal id "${goal.id}" already belongs to ${known.path ?? (known.issues ? 'a run of issues' : 'a --task run')}.`,
    `${moved} this goal another \`id\`, or pass --id.`,
  );
}
