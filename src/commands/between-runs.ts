import type { Activity } from '../engine/agent.ts';
import type { Goal } from '../engine/goal.ts';
import type { Project } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { refuseLive } from '../run/admit.ts';
import { clusterLeftBy, type HeldGoal, type Recall } from '../run/executor.ts';
import { type Hold, holdGoal } from '../run/hold.ts';
import { recover, removeWorktrees } from '../run/recover.ts';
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
