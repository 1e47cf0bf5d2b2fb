// Work that the user took, and has lost again from their own branch, as by `git reset --hard`, goes back on the run's.

import type { Event } from '../engine/events.ts';
import { branchOf } from '../engine/git-names.ts';
import type { State } from '../engine/state.ts';
import { checkedOut, moveBranch, tipOf } from '../git/branches.ts';
import { type LoggedCommit, log, notTaken } from '../git/history.ts';
import type { Repository } from '../git/repository.ts';
import { adopt, carry, forJournal, hasLanded, readBranch, readCommits } from './adopt.ts';
import { holdersOf, withTrailerOf } from './holders.ts';

/** What `head` has lost of the work that was taken, oldest first. `isWhole`: git still has all those commits. */
interface Lost {
  commits: LoggedCommit[];
  isWhole: boolean;
}

/** Undefined while the user's branch has the commit that the run's begins at, even if HEAD is on another. */
export async function lostFromHead(repo: Repository, state: State, head: string): Promise<Lost | undefined> {
  const latest = state.taken.at(-1);
  if (!latest || (await repo.isAncestor(state.base, head))) return undefined;
  const theirs = latest.branch && (await tipOf(repo, latest.branch));
  if (theirs && (await repo.isAncestor(state.base, theirs))) return undefined;

  const lost: Lost = { commits: [], isWhole: true };
  for (const { base, tip, into, landings } of state.taken) {
    if (await repo.isAncestor(into, head)) continue;
    if (!(await repo.commitOf(tip))) {
      lost.isWhole = false;
      continue;
    }
    // A commit that was amended or squashed with other changes is known by its trailer.
    const since = await log(repo, `${base}..${head}`);
    const left = await notTaken(repo, await readCommits(repo, state, base, tip), head);
    const wasTaken = ({ commit, tasks }: LoggedCommit) =>
      tasks.length === 0 || landings.some((landing) => landing.commit === commit);
    lost.commits.push(...left.filter((one) => wasTaken(one) && !withTrailerOf(since, state.goal.id, one)));
  }
  return lost;
}

export const isAnyLost = (lost: Lost | undefined): boolean => !!lost && (lost.commits.length > 0 || !lost.isWhole);

/**
 * Moves the branch back to those very commits, which have passed. What was built on a commit of the user's since is
 * carried, to land again. `tip` is where the branch is, which the journal knows.
 */
export async function restoreUndone(
  repo: Repository,
  state: State,
  tip: string | null,
  head: string,
): Promise<Event | undefined> {
  const lost = await lostFromHead(repo, state, head);
  const branch = branchOf(state.goal.id);
  if (!lost || !isAnyLost(lost) || (await checkedOut(repo)).has(branch)) return undefined;
  if (!lost.isWhole) {
    // Only the user's own squash holds the work now, and that lies beneath the branch.
    const base = tip && (await repo.mergeBase(tip, head));
    return base ? adopt(repo, state, { base, tip, commits: await readCommits(repo, state, base, tip) }) : undefined;
  }

  const later = (await repo.commitOf(state.tip)) ? (await readBranch(repo, state, state.tip, head)).commits : [];
  const all = [...lost.commits, ...later];
  const start = all[0]?.parent ?? head;
  const base = (await repo.isAncestor(start, head)) ? start : head;
  const gap = all.findIndex(({ parent }, at) => parent !== (all[at - 1]?.commit ?? base));
  const line = gap < 0 ? all : all.slice(0, gap);
  const restored = line.at(-1)?.commit ?? head;
  // First, so that the commits are on some branch at every instant.
  const carried = await carry(repo, state, all.slice(line.length));
  if (!(await moveBranch(repo, branch, tip, restored))) return undefined;
  const found = line.filter((commit) => hasLanded(state, commit)).map(forJournal);
  const holders = await holdersOf(repo, state, [restored, head]);
  return { type: 'branch-adopted', base, tip: restored, found, carried, holders };
}
