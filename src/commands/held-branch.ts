// The run's branch, for a command that holds the goal between runs: reading it, checking it and moving it.

import { adopt, type BranchHistory, hasLanded, readBranch } from '../branch/adopt.ts';
import { unapprovedEdits } from '../branch/run-branch.ts';
import { restoreUndone } from '../branch/undone-accept.ts';
import type { Event } from '../engine/events.ts';
import { branchOf } from '../engine/git-names.ts';
import type { State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { tipOf } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { refuseCheckedOut } from '../run/admit.ts';
import { contextOf, type HeldGoal } from '../run/executor.ts';
import { finishRewinding } from '../run/recover.ts';
import { some } from '../text/text.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Refuses a goal that has no branch for `command` to act on. */
export function refuseWithoutBranch(command: string, { goal, branch }: State): void {
  if (branch) return;
  throw new Refusal(
    `${goal.id} runs in a chat, so it has no branch to ${command} from.`,
    'Its work is in your working tree: keep or undo it there with git.',
  );
}

/** The run's branch as it stands, with the journal brought in line with it. Undefined if there is no such branch. */
export async function currentHistory(held: HeldGoal, head: string): Promise<BranchHistory | undefined> {
  const { repo, journal } = held;
  const history = await adoptedHistory(held, head);
  const event = await restoreUndone(repo, journal.state, history?.tip ?? null, head);
  if (!event) return history;
  journal.append(event);
  return readBranch(repo, journal.state, journal.state.tip, head);
}

async function adoptedHistory({ repo, journal }: HeldGoal, head: string): Promise<BranchHistory | undefined> {
  const { state } = journal;
  const branch = branchOf(state.goal.id);
  if (state.rewinding) await refuseCheckedOut(repo, state.goal.id);
  const tip = await tipOf(repo, branch);
  if (!tip || state.tip === '') return undefined;
  const history = await readBranch(repo, state, tip, head);
  if (tip === state.tip && !state.mayLackLandings) return history;

  // An agent may have moved it, and that must be no way round protection. What HEAD has too is the user's own.
  const differing = new Set((await repo.changes(head, tip)).map(({ path }) => repo.inProject(path)));
  const ours = await repo.commitOf(state.tip);
  const edited = ours ? (await unapprovedEdits(repo, state, tip)).filter((path) => differing.has(path)) : [];
  if (edited.length > 0) {
    throw new Refusal(
      `Someone moved ${branch} since the run, changing protected files: ${some(edited)}.`,
      `If that was you, \`tillgreen run\` takes it as it stands. If not, \`git branch --force ${branch} ${state.tip.slice(0, 8)}\` undoes it.`,
    );
  }
  const commits = tip === state.tip ? history.commits : history.commits.filter((one) => hasLanded(state, one));
  journal.append(await adopt(repo, state, { ...history, commits }));
  return history;
}

export async function headOf(repo: Repository): Promise<string> {
  const head = await repo.commitOf('HEAD');
  if (!head) throw new Refusal('The current branch has no commit.', 'Switch to the branch that the run began on.');
  return head;
}

/** The one workspace in which such a command runs its checks. */
export const siteOf = (held: HeldGoal, signal: AbortSignal): Workspace => new Workspace(contextOf(held), 1, signal);

/**
 * Records a decision that rewrites the branch, and then has the branch follow. It is on disk first, so that recovery can
 * complete it. False if someone else has moved the branch.
 */
export function rewriteBranch(held: HeldGoal, decision: Event): Promise<boolean> {
  held.journal.append(decision);
  held.journal.sync();
  return finishRewinding(held, held.journal.state.goal.id);
}
