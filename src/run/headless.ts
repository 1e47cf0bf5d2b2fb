import { chooseAgents, describeAccounts, refuseUnpriced } from '../agents/choose.ts';
import { routed } from '../agents/routing.ts';
import { findWork } from '../branch/find-work.ts';
import { readConvention } from '../branch/message/read-convention.ts';
import { noteOnHead, noteOnHeadSince } from '../branch/moved-head.ts';
import { followBranch, openBranch } from '../branch/run-branch.ts';
import { admitConditions } from '../conditions/table.ts';
import type { Activity, Agent } from '../engine/agent.ts';
import { goalLoaded } from '../engine/corrections.ts';
import type { Cluster, Ending, Limits, Recorded } from '../engine/events.ts';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { isCurrentGoal, steered } from '../engine/steering.ts';
import { workerOf } from '../engine/steps.ts';
import { Project } from '../journal/project.ts';
import { cleanEnv, type Variables } from '../process/environment.ts';
import { keepAwake } from '../process/keep-awake.ts';
import { watchCheckout } from '../sandbox/checkout-changes.ts';
import { throwIfMoved } from '../steps/perform.ts';
import { shellWord } from '../text/shell-words.ts';
import { openWorkspaces, useWorkspaces } from '../workspace/context.ts';
import { admitRepository, refuseCheckedOut, refuseLive, refuseOtherPath, refuseUnchecked } from './admit.ts';
import { admitAnnouncements } from './announcer.ts';
import type { HeldGoal } from './executor.ts';
import { clusterLeftBy, type Executor, type Recall } from './executor.ts';
import { watchGoalFiles } from './goal-watch.ts';
import type { Hold } from './hold.ts';
import { holdGoal } from './hold.ts';
import type { Mode } from './loop.ts';
import { drive } from './loop.ts';
import { recover, removeWorktrees } from './recover.ts';
import { noteOnCheckout, noteOnPlan, refuseUncommittedProgress, refuseUncommittedTests } from './uncommitted.ts';

export interface RunOptions {
  /** The project's root. */
  root: string;
  /** Takes the place of every agent that the goal names. */
  agent?: Agent;
  executor: Executor;
  recall: Recall;
  signal?: AbortSignal;
  allowRed?: boolean;
  /** Gives each task that ran out of retries one more attempt. */
  resume?: boolean;
  limits?: Limits;
  /** A commit that stands in for HEAD. */
  from?: string;
  env?: Variables;
  onEvent?(event: Recorded, state: State): void;
  onActivity?(activity: Activity): void;
}

/** Works on a goal until nothing more can be done, and gives the state that it ends in. */
export async function runHeadless(given: Goal, options: RunOptions): Promise<State> {
  const { root, executor, allowRed = false, limits } = options;
  const env = cleanEnv(options.env ?? process.env);
  refuseUnchecked(given);
  admitAnnouncements(root, given, env);
  const project = new Project(root);
  const { cluster } = executor;
  const workspaces = await openWorkspaces(root, cluster ? { ...given, copy: [] } : given, env, options.onActivity);
  const { repo, pool, sandbox } = workspaces;
  const { goal, agents } = chooseAgents(routed(given), { ...options, isRemote: cluster !== undefined }, env);
  if (limits?.budgetUsd !== undefined) refuseUnpriced(goal);
  const [head, convention, lack] = await Promise.all([
    admitRepository(repo, goal),
    readConvention(repo),
    cluster ? undefined : sandbox.admit(),
    refuseCheckedOut(repo, goal.id),
    admitConditions(goal, root, env),
    options.from ? undefined : refuseUncommittedTests(repo, goal),
    refuseUncommittedProgress(project, repo, goal),
  ]);

  // A cluster's agents are on its workers.
  const accounts = cluster ? undefined : describeAccounts(goal, env, root);
  let left: Cluster | undefined;
  const hold: Hold = {
    env,
    take(state, runner) {
      refuseLive(state);
      pool.root.refuseHeld();
      refuseOtherPath(project, state, goal);
      refuseUnchecked(steered(state.goal, goal));
      project.setLatest(goal.id);
      left = cluster ? undefined : clusterLeftBy(state);
      return { type: 'run-started', runner, allowRed, limits, cluster, convention, accounts };
    },
    afterError: () => ({ type: 'run-ended', ending: { state: 'interrupted' } }),
    announce: { notifies: true, view: 'live' },
    onEvent: options.onEvent,
  };
  const letSleep = keepAwake(env);
  const state = await holdGoal(project, goal, hold, (journal) =>
    useWorkspaces(workspaces, undefined, async (orphans) => {
      const held = { ...workspaces, project, journal };
      const start = options.from ?? head;
      if (left) await options.recall(held, left);
      // What the last run left is settled under the goal as that run knew it.
      await recover(held, goal.id, { orphans, goingOn: await executor.attach(held, goal, start) });
      await begin(held, goal, start, options);
      sandbox.warn = (text) => journal.warn(text);
      if (lack) journal.warn(lack);
      const checkoutChanges = cluster || (await sandbox.isOn()) ? undefined : await watchCheckout(repo, goal.stateFile);
      const mode: Mode = {
        perform: (step, signal) => executor.perform(held, step, signal, agents),
        workspaceOf: workerOf,
      };
      const driven = await driveToEnd(held, mode, options).finally(watchGoalFiles(journal, root));
      const ending = driven.state === 'done' ? driven : await lookAtBranch(held, driven);
      const changed = await checkoutChanges?.();
      const moved = options.from ? undefined : await noteOnHeadSince(repo, journal.state, head);
      for (const text of [changed, moved]) if (text) journal.warn(text);
      return { type: 'run-ended', ending } as const;
    }),
  )
    .catch((error: unknown) => {
      throwIfMoved(repo);
      throw error;
    })
    .finally(letSleep);
  if (!state) throw new Error('The run neither took the goal nor refused it');
  return state;
}

/** Tidying up takes a while, and what a person asks for meanwhile is still this run's to do. */
async function driveToEnd(held: HeldGoal, mode: Mode, { executor, signal }: RunOptions): Promise<Ending> {
  const { journal } = held;
  for (;;) {
    const ending = (await drive(journal, mode, signal)) ?? { state: 'interrupted' };
    const { goal, tasks } = journal.state;
    await executor.tidy(held);
    await removeWorktrees(held, goal.id);
    const now = journal.refresh();
    if (now.run.stopping || (now.goal === goal && now.tasks === tasks)) return ending;
  }
}

/** Brings the journal in line with the goal as it now stands, and with the branches. */
async function begin(
  { repo, journal }: HeldGoal,
  goal: Goal,
  head: string,
  { resume, from }: RunOptions,
): Promise<void> {
  for (const gate of journal.state.goal.flags?.gates ?? [])
    if (!goal.gates.includes(gate))
      journal.warn(`The last run had \`--gate ${shellWord(gate)}\`, and this one does not. To keep it, give it again.`);
  if (!isCurrentGoal(journal.state, goal)) journal.append(goalLoaded(journal.state, goal));
  const onCheckout = from ? undefined : noteOnCheckout(repo, goal);
  do {
    const event = await openBranch(repo, journal.state, head);
    if (!event) break;
    journal.append(event);
  } while (journal.state.base !== head);
  for (const event of await findWork(repo, journal.state)) journal.append(event);
  if (resume) journal.append({ type: 'retries-granted', how: 'one' });
  const notes = await Promise.all([onCheckout, noteOnPlan(repo, goal, head), noteOnHead(repo, journal.state, head)]);
  for (const text of notes) if (text) journal.warn(text);
}

/** The next run trusts the branch as it finds it. So this one must notice if an agent has moved it since the last landing. */
async function lookAtBranch({ repo, journal }: HeldGoal, ending: Ending): Promise<Ending> {
  const moved = await followBranch(repo, journal.state);
  if (moved?.type === 'run-stopping') return ending.state === 'interrupted' ? ending : moved.ending;
  if (moved) journal.append(moved);
  return ending;
}
