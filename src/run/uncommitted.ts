// What the user has not committed, and a run therefore does not see.

import { join } from 'node:path';
import { findTests } from '../conditions/components/find-tests.ts';
import { branchOf } from '../engine/git-names.ts';
import { type Goal, isAt, planPath } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { fields } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { withProgress } from '../goals/tasksolver-progress.ts';
import { type Project, readState } from '../journal/project.ts';
import { some } from '../text/text.ts';

async function uncommitted(repo: Repository, goal: Goal): Promise<string[]> {
  const { stdout } = await repo.tryGit(['status', '--porcelain', '-z', '--no-renames', ...repo.allBut(goal.stateFile)]);
  // The goal itself is read from the checkout.
  return fields(stdout)
    .map((entry) => repo.inProject(entry.slice(3)))
    .filter((path) => !isAt(path, goal.path));
}

export async function noteOnCheckout(repo: Repository, goal: Goal): Promise<string | undefined> {
  const changed = await uncommitted(repo, goal);
  return changed.length > 0 ? `Uncommitted changes are not part of the run: ${some(changed)}.` : undefined;
}

/** TaskSolver's own files, and what `init` and `sync-vendor` put in their place. */
const NO_TASKS_WORK = /^(?:(?:state|tasksolver(?:\.old)?|\.cursor)\/|tillgreen\.yaml$)/;

/** TaskSolver commits nothing. Its finished tasks would fail at HEAD, and be paid for a second time. */
export async function refuseUncommittedProgress(project: Project, repo: Repository, goal: Goal): Promise<void> {
  // `preflight` may have begun the journal, to ask a human gate.
  const known = readState(project, goal.id);
  const isAwaitingRun = !known.run.startedAt && !known.chat && known.goal.tasks.some((task) => task.doneEarlier);
  if (!isAwaitingRun && withProgress(project, goal).goal === goal) return;
  const changed = (await uncommitted(repo, goal)).filter((path) => !NO_TASKS_WORK.test(path));
  if (changed.length === 0) return;
  throw new Refusal(
    `TaskSolver has finished tasks of ${goal.id}, and their work may be in what is not committed: ${some(changed)}.`,
    'A run begins at HEAD, so commit their work, stash the rest, and run again. In a chat, neither is needed.',
  );
}

export async function noteOnPlan(repo: Repository, goal: Goal, head: string): Promise<string | undefined> {
  const path = planPath(goal);
  if (path === undefined || repo.inRepository(path).startsWith('../')) return undefined;
  if (goal.tasks.every(({ status }) => status) || (await repo.entry(head, repo.inRepository(path)))) return undefined;
  return `${path} is not committed, so it gets no ticks, and agents see only their own task's text. Commit it, with the documents beside it.`;
}

/** No worktree would have such a test, so the agent would write its own, and be judged by that. */
export async function refuseUncommittedTests(repo: Repository, goal: Goal): Promise<void> {
  const names = goal.tasks
    .flatMap((task) => (task.status ? [] : task.conditions))
    .flatMap((condition) => condition.test ?? []);
  if (names.length === 0) return;
  const changes = fields(await repo.git(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all']));
  const added = new Set(changes.flatMap((change) => (/^(?:\?\?|A.| A)/.test(change) ? [change.slice(3)] : [])));
  if (added.size === 0) return;
  const tip = await repo.commitOf(`refs/heads/${branchOf(goal.id)}`);
  const missing: string[] = [];
  for (const test of new Set([...(await findTests(join(repo.top, repo.prefix), names)).values()].flat())) {
    const path = repo.inRepository(test);
    if (added.has(path) && !(tip && (await repo.entry(tip, path)))) missing.push(test);
  }
  if (missing.length === 0) return;
  throw new Refusal(
    `The goal is checked by ${some(missing)}, which ${missing.length > 1 ? 'are' : 'is'} not committed, and a run begins at HEAD.`,
    'Commit the tests and the files that they need, and run again.',
  );
}
