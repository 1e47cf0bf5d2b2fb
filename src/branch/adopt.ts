import type { Event, FoundCommit } from '../engine/events.ts';
import { branchOf } from '../engine/git-names.ts';
import { hasLastingIds } from '../engine/goal.ts';
import { landingKey } from '../engine/reduce/branch.ts';
import type { ProtectedEdit } from '../engine/results.ts';
import { allLandings, hasTask, type State, stateOf, taskOf } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { type LoggedCommit, log, logNaming } from '../git/history.ts';
import type { Repository } from '../git/repository.ts';
import { holdersOf } from './holders.ts';
import { namesTask } from './message/message.ts';
import { keepCommit, saveWork } from './work-branch.ts';

/** The run's branch as git has it. */
export interface BranchHistory {
  base: string;
  tip: string;
  /** From `base` to `tip`, oldest first, whoever made them. */
  commits: LoggedCommit[];
}

/** Reads the branch that ends at `tip`. Where it has left the journal's base, it begins at its fork from `head`. */
export async function readBranch(repo: Repository, state: State, tip: string, head: string): Promise<BranchHistory> {
  const keepsBase = state.base !== '' && (tip === state.tip || (await repo.isAncestor(state.base, tip)));
  const base = keepsBase ? state.base : await findBase(repo, state, tip, head);
  return { base, tip, commits: await readCommits(repo, state, base, tip) };
}

/** The commits from `base` to `tip`, with their tasks' present ids: one that is made of a title changes with it. */
export async function readCommits(repo: Repository, state: State, base: string, tip: string): Promise<LoggedCommit[]> {
  const commits = tip === base ? [] : await log(repo, `${base}..${tip}`);
  const named = new Set(commits.flatMap(({ tasks }) => tasks));
  return commits.map((found) => {
    if (hasLastingIds(state.goal) || found.tasks.every((id) => hasTask(state, id))) return found;
    const known = allLandings(state).find(({ commit }) => commit === found.commit);
    if (known) return { ...found, tasks: known.tasks };
    const [heir, rival] = state.goal.tasks.filter((task) => !named.has(task.id) && namesTask(found.message, task));
    return heir && !rival && found.tasks.length === 1 ? { ...found, tasks: [heir.id] } : found;
  });
}

async function findBase(repo: Repository, { base, goal }: State, tip: string, head: string): Promise<string> {
  const fork = await repo.mergeBase(tip, head);
  if (!fork) {
    throw new Refusal(
      `${branchOf(goal.id)} has no history in common with HEAD.`,
      'Rename or delete that branch, or give the goal another --id.',
    );
  }
  if (base !== '') return fork;
  // With no journal and a branch that has been merged, only the trailers say where it began.
  const merged = await logNaming(repo, goal.id, fork);
  return merged.find((commit) => commit.goal === goal.id)?.parent || fork;
}

/** Takes the branch as it stands. Landed work that it has lost is carried, to land again. */
export async function adopt(
  repo: Repository,
  state: State,
  history: BranchHistory,
): Promise<Extract<Event, { type: 'branch-adopted' }>> {
  const found = history.commits.filter((commit) => isOurs(state, commit)).map(forJournal);
  const carried = await carry(repo, state, await droppedFrom(repo, state, history));
  const edits =
    history.base !== state.base && state.edits.length > 0 ? await rebasedEdits(repo, state, history) : undefined;
  const holders = await holdersOf(repo, state, [history.tip]);
  return { type: 'branch-adopted', base: history.base, tip: history.tip, found, carried, edits, holders };
}

/** The protected edits that are still on the branch. One that replaced the old base's version now replaces the new one's. */
export async function rebasedEdits(
  repo: Repository,
  state: State,
  { base, tip }: Pick<BranchHistory, 'base' | 'tip'>,
): Promise<ProtectedEdit[]> {
  const byPath = async (from: string, to: string) =>
    new Map((await repo.changes(from, to)).map((change) => [repo.inProject(change.path), change]));
  const onBranch = await byPath(base, tip);
  const beneath = (await repo.commitOf(state.base)) ? await byPath(state.base, base) : undefined;
  return state.edits.flatMap((edit) => {
    if (!onBranch.has(edit.path)) return [];
    const moved = beneath?.get(edit.path);
    return moved && moved.before?.blob === edit.before?.blob ? { ...edit, before: moved.after } : edit;
  });
}

/** Where the journal does not know a commit, a task whose title has changed by more than a typo is not taken for the same. */
export function isOurs(state: State, commit: LoggedCommit): boolean {
  const { tasks, goal = state.goal.id } = commit;
  if (tasks.length === 0 || goal !== state.goal.id) return false;
  return (
    hasLanded(state, commit) || tasks.every((id) => hasTask(state, id) && namesTask(commit.message, taskOf(state, id)))
  );
}

/** Whether the journal knows of this landing, under this commit or one that it was rebased from. */
export function hasLanded(state: State, commit: FoundCommit): boolean {
  return (
    allLandings(state).some((landing) => landing.commit === commit.commit) ||
    state.landings.some((landing) => landingKey(landing) === landingKey(commit))
  );
}

/** The landed commits that the branch has lost, and that git still has. */
export async function droppedFrom(
  repo: Repository,
  state: State,
  { tip, commits }: BranchHistory,
): Promise<FoundCommit[]> {
  const present = new Set(commits.map(landingKey));
  const dropped: FoundCommit[] = [];
  for (const { tasks, commit, repair } of state.landings) {
    // A commit that came in by a merge is not among the first parents, but is not lost either.
    if (!commit || present.has(landingKey({ tasks, repair })) || (await repo.isAncestor(commit, tip))) continue;
    const parent = await repo.commitOf(`${commit}~`);
    if (parent) dropped.push({ tasks, commit, parent, repair });
  }
  return dropped;
}

/**
 * Puts landed commits back on their tasks' work branches, from where they land again without an agent, and gives those.
 * One that is no task's own any more, such as a repair, is only kept.
 */
export async function carry(repo: Repository, state: State, commits: readonly FoundCommit[]): Promise<FoundCommit[]> {
  const goal = state.goal.id;
  const carried: FoundCommit[] = [];
  for (const found of commits) {
    const { tasks, commit } = found;
    const [task] = tasks;
    if (task !== undefined && canCarry(state, found)) {
      await saveWork(repo, { goal, task }, null, commit);
      carried.push(forJournal(found));
    } else {
      await keepCommit(repo, goal, commit);
    }
  }
  return carried;
}

export function canCarry(state: State, { tasks, commit, repair }: FoundCommit): boolean {
  return !repair && tasks.every((id) => hasTask(state, id) && stateOf(state, id).commit === commit);
}

export function forJournal({ tasks, commit, parent, repair }: FoundCommit): FoundCommit {
  return { tasks, commit, parent, repair };
}
