// The run's branch on the user's, which has moved. Nothing here moves a branch.

import type { FoundCommit } from '../engine/events.ts';
import { branchOf } from '../engine/git-names.ts';
import type { State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import type { LoggedCommit } from '../git/history.ts';
import { recommit } from '../git/recommit.ts';
import type { Merge, Repository } from '../git/repository.ts';
import { transplant } from '../git/transplant.ts';
import { holdsTicks } from '../goals/plans/ticks.ts';
import { some } from '../text/text.ts';
import { canCarry, forJournal, isOurs } from './adopt.ts';
import { clashingFiles, migrationClashes } from './migrations.ts';
import { replayWork, ticksOn, withTicks } from './ticks.ts';

/** Whether `head` has commits that the branch lacks, or has lost the one that the branch began at. */
export async function isBehind(repo: Repository, { base, tip }: State, head: string): Promise<boolean> {
  return base !== head && !((await repo.isAncestor(head, tip)) && (await repo.isAncestor(base, head)));
}

/** A commit of ours ticks its own tasks again, and so never conflicts over the plan. */
export async function replayCommit(
  repo: Repository,
  { goal }: State,
  { commit, parent: base, tasks }: FoundCommit,
  onto: string,
): Promise<Merge> {
  if (tasks.length === 0) return repo.replay(commit, base, onto);
  const merge = await replayWork(repo, goal, { commit, base }, onto);
  return { ...merge, tree: await withTicks(repo, goal, merge.tree, tasks) };
}

/**
 * The quick way, for a caller that takes `commits` in order, each on the one that it got before. It gives nothing for one
 * that must be replayed.
 */
export function moverOf(repo: Repository, { goal }: State, commits: readonly LoggedCommit[]) {
  let moved = new Map<string, string>();
  return async (one: LoggedCommit, onto: string): Promise<string | undefined> => {
    if (moved.has(one.commit) || !commits.includes(one)) return moved.get(one.commit);
    // A person's own commit keeps what it did to the plan.
    const rest = commits.slice(commits.indexOf(one));
    const end = rest.findIndex(({ tasks }) => tasks.length === 0);
    const tasksOf = (line: readonly LoggedCommit[]) => line.map(({ tasks }) => tasks);
    moved = await transplant(repo, end < 0 ? rest : rest.slice(0, end), onto, {
      has: (path) => holdsTicks(goal, repo.inProject(path)),
      filesOf: (line) => ticksOn(repo, goal, onto, tasksOf(line)),
    });
    return moved.get(one.commit);
  };
}

/** `commits` in a line on `head`, less those that change nothing there. Undefined if one of them conflicts. */
export async function rebase(
  repo: Repository,
  state: State,
  commits: readonly LoggedCommit[],
  head: string,
): Promise<{ tip: string; found: FoundCommit[] } | undefined> {
  const found: FoundCommit[] = [];
  let tip = head;
  const move = moverOf(repo, state, commits);
  for (const one of commits) {
    const parent = tip;
    const moved = await move(one, parent);
    if (moved) tip = moved;
    else {
      const { tree, conflicts } = await replayCommit(repo, state, one, parent);
      if (conflicts.length > 0) return undefined;
      if (tree === (await repo.treeOf(parent))) continue;
      tip = await recommit(repo, one.commit, { tree, parent, merged: 'dropped' });
    }
    if (isOurs(state, one)) found.push(forJournal({ ...one, commit: tip, parent }));
  }
  const clashes = await migrationClashes(repo, head, await repo.changes(head, tip));
  return clashingFiles(clashes).length > 0 ? undefined : { tip, found };
}

/** A task's commit, with the others that land in it. */
export interface Carried extends FoundCommit {
  folded: LoggedCommit[];
}

/**
 * Only a task's own commit can land again, so each other one becomes part of one. A repair goes to its task if it
 * applies there. The rest go to the commit beneath them, or with none to the first.
 */
export async function foldIntoTasks(
  repo: Repository,
  state: State,
  commits: readonly LoggedCommit[],
  repairs: 'to their tasks' | 'where they are' = 'to their tasks',
): Promise<Carried[]> {
  const isOwn = (one: LoggedCommit) => isOurs(state, one) && canCarry(state, one);
  const first = commits.find(isOwn);
  const start = commits[0]?.parent;
  if (!first || !start) throw cannotCarry(state);
  const carried: Carried[] = [];
  const lead: Carried = { ...forJournal(first), commit: start, parent: start, folded: [] };
  const foldInto = async (unit: Carried | undefined, one: LoggedCommit) => {
    const merge = unit && (await repo.replay(one.commit, one.parent, unit.commit));
    if (!unit || !merge || merge.conflicts.length > 0) return false;
    const own = commits.find((other) => isOwn(other) && other.tasks[0] === unit.tasks[0]) ?? first;
    unit.commit = await recommit(repo, own.commit, { tree: merge.tree, parent: unit.parent, merged: 'dropped' });
    if (one !== own) unit.folded.push(one);
    return true;
  };
  for (const one of commits) {
    if (isOwn(one) && (one !== first || lead.folded.length === 0)) {
      carried.push({ ...forJournal(one), folded: [] });
      continue;
    }
    if (one === first) carried.push(lead);
    const mended = carried.find(({ tasks }) => one.repair && tasks.some((id) => one.tasks.includes(id)));
    if (repairs === 'to their tasks' && (await foldInto(mended, one))) continue;
    if (await foldInto(carried.at(-1) ?? lead, one)) continue;
    if (repairs === 'where they are') throw cannotCarry(state);
    return foldIntoTasks(repo, state, commits, 'where they are');
  }
  return carried;
}

/** For each commit that builds on the lines of earlier ones, their tasks. Without those, no resolver could place it. */
export async function needsAmong(
  repo: Repository,
  state: State,
  commits: readonly FoundCommit[],
): Promise<[task: string, earlier: string[]][]> {
  const needs: [string, string[]][] = [];
  const changers = new Map<string, string[]>();
  for (const one of commits) {
    const { conflicts } = await replayWork(repo, state.goal, { ...one, base: one.parent }, state.base);
    const earlier = conflicts.flatMap((path) => changers.get(path) ?? []);
    if (earlier.length > 0) needs.push([one.tasks[0] ?? '', [...new Set(earlier)]]);
    for (const { path } of await repo.changes(one.parent, one.commit)) changers.set(path, one.tasks);
  }
  return needs;
}

function cannotCarry({ goal, base }: State): Refusal {
  const branch = branchOf(goal.id);
  return new Refusal(
    `${branch} has commits that do not fit on HEAD, and that no task could land again. Nothing has been changed.`,
    `Move it yourself: \`git rebase --onto HEAD ${base.slice(0, 8)} ${branch}\`, and switch back.`,
  );
}

/** Whose are the changes to `paths`, which are from the repository's top: "A in a.js; B in b.js". */
export async function describeConflicts(
  repo: Repository,
  commits: readonly FoundCommit[],
  paths: readonly string[],
): Promise<string> {
  const named = (files: readonly string[]) => some(files.map((path) => repo.inProject(path)));
  const unclaimed = new Set(paths);
  const parts: string[] = [];
  for (const { tasks, commit, parent } of commits) {
    const own = (await repo.changes(parent, commit)).flatMap(({ path }) => (paths.includes(path) ? path : []));
    for (const path of own) unclaimed.delete(path);
    if (own.length > 0) parts.push(`${tasks.join('+') || `the commit ${commit.slice(0, 8)}`} in ${named(own)}`);
  }
  const more = parts.length > 10 ? [`${parts.length - 10} more commits`] : [];
  return [...parts.slice(0, 10), ...more, ...(unclaimed.size > 0 ? [named([...unclaimed])] : [])].join('; ');
}
