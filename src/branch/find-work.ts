import type { Event } from '../engine/events.ts';
import { workBranchesOf, workBranchOf } from '../engine/git-names.ts';
import { type State, workOf } from '../engine/state.ts';
import { isDone, type TaskState } from '../engine/task-state.ts';
import { listBranches } from '../git/branches.ts';
import { log } from '../git/history.ts';
import type { Repository } from '../git/repository.ts';
import { conflictOf, mergeWork } from './merge-work.ts';
import { heldBy, saveWork } from './work-branch.ts';

/** Work branches that hold something other than the journal says: a person's commits, or work that a kill hid from it. */
export async function findWork(repo: Repository, state: State): Promise<Event[]> {
  const goal = state.goal.id;
  const branches = await listBranches(repo, workBranchesOf(goal));
  const events: Event[] = [];
  for (const own of state.tasks) {
    const { id: task, saved: work, rejections } = own;
    const [commit, saved] = [branches.get(workBranchOf(goal, task)) ?? null, heldBy(work)];
    if (commit === saved || (isDone(own) && !work) || workOf(state, task)) continue;
    // Rejected work is kept there to be looked at, and not to be built on.
    if (!saved && rejections.some((rejection) => rejection.commit === commit)) continue;
    if (commit) events.push(await found(repo, state, own, commit));
    else if (saved && (await repo.commitOf(saved))) await saveWork(repo, { goal, task }, null, saved);
    else events.push({ type: 'work-found', task, commit: state.tip, base: state.tip });
  }
  return events;
}

async function found(
  repo: Repository,
  state: State,
  { id: task, saved: work }: TaskState,
  commit: string,
): Promise<Event> {
  const own = (await log(repo, `${state.tip}..${commit}`)).findLast(
    ({ goal, tasks }) => goal === state.goal.id && tasks.includes(task),
  );
  const base = own?.parent || ((await repo.mergeBase(state.tip, commit)) ?? state.tip);
  const event = { type: 'work-found', task, commit, base } as const;

  // A second parent means a merge that was left to a resolver. If the journal missed that, its markers could land.
  const origin = own && (await repo.commitOf(`${own.commit}^2`));
  const originBase = origin && origin !== work?.conflict?.origin && (await repo.commitOf(`${origin}~`));
  if (!origin || !originBase) return event;
  const merge = await mergeWork(repo, state.goal, { commit: origin, base: originBase }, base);
  const files = merge.files.length > 0 ? merge.files : merge.lockfiles;
  return files.length > 0 ? { ...event, conflict: await conflictOf(repo, { ...merge, files }) } : event;
}
