import { adopt, type BranchHistory, hasLanded, readBranch } from '../branch/adopt.ts';
import { unapprovedEdits } from '../branch/run-branch.ts';
import { restoreUndone } from '../branch/undone-accept.ts';
import type { Activity } from '../engine/agent.ts';
import { branchOf } from '../engine/git-names.ts';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { tipOf } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import type { Project } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { refuseCheckedOut, refuseLive } from '../run/admit.ts';
import { clusterLeftBy, type HeldGoal, type Recall } from '../run/executor.ts';
import { type Hold, holdGoal } from '../run/hold.ts';
import { recover, removeWorktrees } from '../run/recover.ts';
import { some } from '../text/text.ts';
import { openWorkspaces, useWorkspaces } from '../workspace/context.ts';
import { refreshViews } from './refresh.ts';

/** What every command between runs is given. */
export interface CommandOptions {
  project: Project;
  signal: AbortSignal;
  onActivity?(activity: Activity): void;
}

/** Loads the cluster's code only for a goal that has run on one. */
export const recallFromCluster: Recall = async (held, cluster) =>
  (await import('../modes/cluster/coordinator.ts')).Coordinator.recall(held, cluster);

/**
 * Holds a goal for `work`, so that no run can start beside it, and first settles what a killed process left. The hold
 * ends with this process, however that ends.
 */
export async function betweenRuns<T>(
  { project, onActivity }: Omit<CommandOptions, 'signal'>,
  { goal, command }: { goal: Goal; command: string },
  work: (held: HeldGoal) => Promise<T>,
): Promise<T> {
  const env = cleanEnv(process.env);
  const workspaces = await openWorkspaces(project.root, goal, env, onActivity);
  const release = { type: 'goal-released' } as const;
  const hold: Hold = {
    env,
    take(state, runner) {
      // A chat's hook uses none of the workspaces, and is not in the way.
      if (state.branch) refuseLive(state);
      workspaces.pool.root.refuseHeld();
      return { type: 'goal-held', runner, command };
    },
    afterError: () => release,
    announce: { notifies: false, view: command === 'clear' ? 'never' : 'at the end' },
  };
  let result: { value: T } | undefined;
  await holdGoal(project, goal, hold, (journal) =>
    useWorkspaces(workspaces, command, async (orphans) => {
      const held = { ...workspaces, project, journal };
      const left = clusterLeftBy(journal.state);
      if (left) await recallFromCluster(held, left);
      await recover(held, goal.id, { orphans });
      result = { value: await work(held).finally(() => removeWorktrees(held, goal.id)) };
      return release;
    }),
  ).finally(() => command !== 'clear' && refreshViews(project, goal.id));
  if (!result) throw new Error(`${command} neither took the goal nor refused it`);
  return result.value;
}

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
