// Brings the journal in line with the run's branch, which anyone may have moved. Git is right where they disagree.

import type { Event, FoundCommit } from '../engine/events.ts';
import { branchOf } from '../engine/git-names.ts';
import type { State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { moveBranch, tipOf } from '../git/branches.ts';
import { currentBranch } from '../git/checkout.ts';
import { notTaken } from '../git/history.ts';
import type { Repository } from '../git/repository.ts';
import { protectedEdits } from '../protection/edits.ts';
import { some } from '../text/text.ts';
import { adopt, type BranchHistory, canCarry, carry, droppedFrom, hasLanded, isOurs, readBranch } from './adopt.ts';
import { holdersOf } from './holders.ts';
import { fetchedBranch } from './remote-branch.ts';
import { untickedTasks } from './ticks.ts';
import { lostFromHead, restoreUndone } from './undone-accept.ts';

/**
 * At the start of a run: begins the branch at HEAD if there is none, if nothing has landed, or if the user has taken
 * work from it; otherwise takes it as git has it. To be called until it gives no event.
 */
export async function openBranch(repo: Repository, state: State, head: string): Promise<Event | undefined> {
  const tip = await tipOf(repo, branchOf(state.goal.id));
  const isAsLeft = !tip || (tip === state.tip && !state.mayLackLandings);
  const event =
    isAsLeft &&
    ((await takeUpFetched(repo, state, tip, head)) ?? (await restoreUndone(repo, state, tip ?? null, head)));
  if (event) return event;
  if (!tip) return beginAtHead(repo, state, { from: null, head, left: await leftOfDeleted(repo, state, head) });

  const history = await readBranch(repo, state, tip, head);
  // Landings that the journal lacks are recorded first. Only then can the next call tell whether the user has taken them.
  if (tip !== state.tip || history.base !== state.base || state.mayLackLandings) return adopt(repo, state, history);
  if (tip === head && history.base === head) return undefined;

  const left = await notTaken(repo, history.commits, head);
  return (await shouldRestartAtHead(repo, state, { history, left, head }))
    ? beginAtHead(repo, state, { from: tip, head, left })
    : undefined;
}

async function takeUpFetched(
  repo: Repository,
  state: State,
  tip: string | undefined,
  head: string,
): Promise<Event | undefined> {
  const fetched = await fetchedBranch(repo, state, head);
  if (!fetched || !(await moveBranch(repo, branchOf(state.goal.id), tip ?? null, fetched.tip))) return undefined;
  return { ...(await adopt(repo, state, await readBranch(repo, state, fetched.tip, head))), fetched: fetched.name };
}

/** The commit that the next run would build on. Unlike `openBranch`, it changes nothing. */
export async function startingPoint(repo: Repository, state: State, head: string): Promise<string> {
  const tip = state.rewinding ? state.tip : await tipOf(repo, branchOf(state.goal.id));
  if (!tip) return (await fetchedBranch(repo, state, head))?.tip ?? head;
  const history = await readBranch(repo, state, tip, head);
  return (await shouldRestartAtHead(repo, state, { history, left: await notTaken(repo, history.commits, head), head }))
    ? head
    : tip;
}

/** Whether the branch has served its purpose. `left` are those of its commits that HEAD lacks. */
async function shouldRestartAtHead(
  repo: Repository,
  state: State,
  { history, left, head }: { history: BranchHistory; left: BranchHistory['commits']; head: string },
): Promise<boolean> {
  // With nothing on the branch, the done tasks' commits lie under its base, and HEAD may be on a branch that lacks them.
  if (history.commits.length === 0)
    return (
      !state.tasks.some((task) => task.commit) ||
      (await repo.isAncestor(history.base, head)) ||
      (await lostFromHead(repo, state, head)) !== undefined
    );
  // Only a task's own commit can land again. A person's, a repair or a removed task's would be dropped.
  if (!left.every((commit) => isOurs(state, commit) && canCarry(state, commit))) return false;
  return left.length === 0 || left.length < history.commits.filter((commit) => isOurs(state, commit)).length;
}

/** What HEAD lacks of a branch that has been deleted, as far as git still has its commits. */
async function leftOfDeleted(repo: Repository, state: State, head: string): Promise<FoundCommit[]> {
  const isKept = state.tip !== '' && (await repo.commitOf(state.tip)) !== undefined;
  if (!isKept) return droppedFrom(repo, state, { base: head, tip: head, commits: [] });
  return notTaken(repo, (await readBranch(repo, state, state.tip, head)).commits, head);
}

async function beginAtHead(
  repo: Repository,
  state: State,
  { from, head, left }: { from: string | null; head: string; left: readonly FoundCommit[] },
): Promise<Event> {
  const branch = branchOf(state.goal.id);
  const untaken = new Set(left.flatMap(({ tasks }) => tasks));
  const taken = state.tasks.flatMap(({ id }) => (untaken.has(id) ? [] : id));
  const unticked = await untickedTasks(repo, state, taken, head);
  // First, so that the commits are on some branch at every instant.
  const carried = await carry(repo, state, left);
  if (!(await moveBranch(repo, branch, from, head)))
    throw new Refusal(`${branch} is being moved by someone else.`, 'Run again.');
  return {
    type: 'branch-adopted',
    base: head,
    tip: head,
    found: [],
    carried,
    holders: await holdersOf(repo, state, [head]),
    ...(state.landings.length > 0 && { takenBy: await currentBranch(repo) }),
    ...(unticked.length > 0 && { unticked }),
  };
}

/** In a live run, when the branch is not where we left it. Gives no event if it was only deleted, and is back now. */
export async function followBranch(repo: Repository, state: State): Promise<Event | undefined> {
  const branch = branchOf(state.goal.id);
  const tip = await tipOf(repo, branch);
  if (!tip) await moveBranch(repo, branch, null, state.tip);
  if (!tip || tip === state.tip) return undefined;

  // An agent can move the branch as well as a person can, and that must be no way round protection.
  const edited = await unapprovedEdits(repo, state, tip);
  if (edited.length > 0) {
    const [from, to] = [state.tip.slice(0, 8), tip.slice(0, 8)];
    const detail = `Someone moved ${branch} from ${from} to ${to}, changing protected files: ${some(edited)}. If that was you, run again to build on it. If not, \`git branch --force ${branch} ${from}\` undoes it.`;
    return { type: 'run-stopping', ending: { state: 'stopped', reason: 'branch', detail } };
  }
  // Only landings that the journal knows count, since a trailer that an agent wrote must not finish a task.
  const history = await readBranch(repo, state, tip, state.base);
  return adopt(repo, state, { ...history, commits: history.commits.filter((commit) => hasLanded(state, commit)) });
}

export async function unapprovedEdits(
  repo: Repository,
  { goal, tip: approved }: State,
  tip: string,
): Promise<string[]> {
  const changes = await repo.changes(approved, tip);
  const allowances = { mayChange: goal.mayChange, approved: [] };
  const edits = await protectedEdits(repo, goal, { approved, changes, allowances });
  return edits.filter((edit) => !edit.approved).map(({ path }) => path);
}
