// The plan's file is ours to write: a commit has the file from beneath it, with its own tasks ticked and nothing else.

import { join } from 'node:path';
import { type Goal, isAt, planPath } from '../engine/goal.ts';
import { type State, stateOf, taskOf } from '../engine/state.ts';
import { isDone, type SavedWork } from '../engine/task-state.ts';
import type { Blob, Merge, Repository } from '../git/repository.ts';
import type { Contents } from '../git/transplant.ts';
import { indexOf, markedAs, mayHold, tickerOf, tickIndex } from '../goals/plans/ticks.ts';

/** Replays work on `onto`. Whatever it did to the plan is dropped, so ticks never conflict. */
export async function replayWork(
  repo: Repository,
  goal: Goal,
  { commit, base }: Pick<SavedWork, 'commit' | 'base'>,
  onto: string,
): Promise<Merge> {
  const merge = await withPlanOf(repo, goal, await repo.replay(commit, base, onto), onto);
  return merge.conflicts.length > 0 ? settleByFork(repo, merge, { commit, base }, onto) : merge;
}

/**
 * Work may have begun on candidates that never landed. In a list, their entries then seem to have been changed into those
 * that did. So the work is first taken off them, and then put on `onto`.
 */
async function settleByFork(
  repo: Repository,
  merge: Merge,
  { commit, base }: Pick<SavedWork, 'commit' | 'base'>,
  onto: string,
): Promise<Merge> {
  const { maySettle } = await import('../git/settle/settle.ts');
  const lists = merge.conflicts.filter(maySettle);
  const fork = lists.length > 0 ? await repo.mergeBase(base, onto) : undefined;
  if (!fork || fork === base) return merge;
  const alone = await repo.replay(commit, base, fork);
  const moved = await repo.replay(await repo.commit(alone.tree, [fork], 'The work alone\n'), fork, onto);
  // That it removed one of their lines would be lost on the way.
  const onlyAdds = async (path: string) =>
    /^\d+\t0\t/.test(await repo.git(['--literal-pathspecs', 'diff-tree', '-r', '--numstat', base, commit, '--', path]));
  const settled = new Map<string, Blob>();
  for (const path of lists) {
    const file = ![...alone.conflicts, ...moved.conflicts].includes(path) && (await repo.entry(moved.tree, path));
    if (file && (await onlyAdds(path))) settled.set(path, file);
  }
  const conflicts = merge.conflicts.filter((path) => !settled.has(path));
  return { ...merge, tree: await repo.editTree(merge.tree, settled), conflicts };
}

/** For a branch whose only edits of the plan are our ticks: those of `brought` are made afresh in `head`'s plan. */
export async function mergeTicks(
  repo: Repository,
  { goal, tasks }: State,
  merge: Merge,
  head: string,
  brought: readonly string[],
): Promise<Merge> {
  const { tree, ...rest } = await withPlanOf(repo, goal, merge, head);
  const done = tasks.flatMap((task) => (isDone(task) && brought.includes(task.id) ? task.id : []));
  return { ...rest, tree: await withTicks(repo, goal, tree, done) };
}

async function withPlanOf(repo: Repository, goal: Goal, merge: Merge, onto: string): Promise<Merge> {
  const path = planIn(repo, goal);
  if (path === undefined) return merge;
  const index = indexOf(goal);
  const paths = index === undefined ? [path] : [path, repo.inRepository(index)];
  const [beneath, merged] = await Promise.all([repo.filesAt(onto, ...paths), repo.filesAt(merge.tree, ...paths)]);
  const edits = new Map<string, Blob | null>();
  for (const name of new Set([...beneath.keys(), ...merged.keys()])) {
    const [before, after] = [beneath.get(name), merged.get(name)];
    if (before?.blob !== after?.blob || before?.mode !== after?.mode) edits.set(name, before ?? null);
  }
  const conflicts = merge.conflicts.filter((conflict) => !paths.some((one) => isAt(conflict, one)));
  return { ...merge, tree: await repo.editTree(merge.tree, edits), conflicts };
}

/** The plan's committed files that may hold these tasks. */
async function planFiles(repo: Repository, goal: Goal, tree: string, tasks: readonly string[]) {
  const plan = planIn(repo, goal);
  const files = [];
  for (const [name, { mode, blob }] of plan === undefined ? [] : await repo.filesAt(tree, plan)) {
    if (!mode.startsWith('100') || (name !== plan && !mayHold(name, tasks))) continue;
    const root = join(repo.top, repo.prefix);
    files.push({ name, mode, path: repo.inProject(name), root, bytes: await repo.readBytes(blob) });
  }
  return files;
}

/** Ticks one group of tasks after another in the plan of `tree`, in memory. Gives the files that each group changes. */
export async function ticksOn(repo: Repository, goal: Goal, tree: string, groups: readonly (readonly string[])[]) {
  const files = (await planFiles(repo, goal, tree, groups.flat())).map((file) => ({
    ...file,
    tick: tickerOf(file, goal),
  }));
  const path = files.length > 0 ? indexOf(goal) : undefined;
  const listed = path === undefined ? undefined : await repo.entry(tree, repo.inRepository(path));
  const index =
    path !== undefined && listed?.mode.startsWith('100')
      ? { path, mode: listed.mode, bytes: await repo.readBytes(listed.blob) }
      : undefined;
  return groups.map((tasks) => {
    const edits = new Map<string, Contents>();
    for (const file of files) {
      if (file.path !== planPath(goal) && !mayHold(file.name, tasks)) continue;
      const bytes = file.tick(tasks);
      if (bytes.equals(file.bytes)) continue;
      file.bytes = bytes;
      edits.set(file.name, { mode: file.mode, bytes });
      if (!index) continue;
      index.bytes = tickIndex(index, file, goal);
      edits.set(repo.inRepository(index.path), { mode: index.mode, bytes: index.bytes });
    }
    return edits;
  });
}

/** `tree` with `tasks` ticked. A plan that is not committed has nowhere to be ticked. */
export async function withTicks(repo: Repository, goal: Goal, tree: string, tasks: readonly string[]): Promise<string> {
  const edits = new Map<string, Blob>();
  for (const [name, { mode, bytes }] of (await ticksOn(repo, goal, tree, [tasks]))[0] ?? [])
    edits.set(name, { ...(await repo.write(bytes)), mode });
  return repo.editTree(tree, edits);
}

/** Those of `taken` whose own commit has their tick, and whose box `head` has open again, as after a revert. */
export async function untickedTasks(
  repo: Repository,
  state: State,
  taken: readonly string[],
  head: string,
): Promise<string[]> {
  const { goal } = state;
  const path = planIn(repo, goal);
  const ids = taken.filter((id) => {
    const task = stateOf(state, id);
    return isDone(task) && task.commit && taskOf(state, id).status === undefined;
  });
  if (path === undefined || ids.length === 0) return [];
  const marked = async (status: 'open' | 'done', commit: string, among: string[]) => {
    const files = await planFiles(repo, goal, commit, among);
    return files.flatMap((file) => markedAs(status, file, goal, among));
  };
  const unticked: string[] = [];
  for (const id of await marked('open', head, ids)) {
    const own = await repo.commitOf(stateOf(state, id).commit ?? '');
    if (own) unticked.push(...(await marked('done', own, [id])));
  }
  return unticked;
}

function planIn(repo: Repository, goal: Goal): string | undefined {
  const path = planPath(goal);
  const inRepository = path === undefined ? undefined : repo.inRepository(path);
  return inRepository?.startsWith('../') ? undefined : inRepository;
}
