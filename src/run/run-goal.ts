import { chooseAgents, refuseUnpriced, routed } from '../agents/choose.ts';
import { followBranch, openBranch } from '../branch/run-branch.ts';
import { admitConditions } from '../conditions/table.ts';
import type { Activity, Agent } from '../engine/agent.ts';
import type { Ending, Limits, Recorded } from '../engine/events.ts';
import { branchOf } from '../engine/git-names.ts';
import { type Goal, planPath } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { fields } from '../git/git.ts';
import { Repository } from '../git/repository.ts';
import { sharedChanges, sharedState } from '../git/shared-state.ts';
import { Journal } from '../journal/journal.ts';
import { Project } from '../journal/project.ts';
import { here } from '../modes/local/executor.ts';
import { cleanEnv, type Variables } from '../process/environment.ts';
import { ownProcessId } from '../process/identity.ts';
import { keepAwake } from '../process/keep-awake.ts';
import { some } from '../text/text.ts';
import type { Context } from '../workspace/context.ts';
import { Pool } from '../workspace/pool.ts';
import { WorkspaceRoot } from '../workspace/root.ts';
import {
  admitRepository,
  refuseCheckedOut,
  refuseLive,
  refuseOtherPath,
  refuseUnchecked,
  refuseUncommittedTests,
} from './admit.ts';
import { Announcer, admitAnnouncements } from './announcer.ts';
import { clusterLeftBy, type Executor, type Recall } from './executor.ts';
import { findWork } from './find-work.ts';
import { drive } from './loop.ts';
import { recover, removeWorktrees, superviseGit } from './recover.ts';

export interface RunOptions {
  /** The project's root. */
  root: string;
  /** Takes the place of every agent that the goal names. */
  agent?: Agent;
  /** By default, this machine. */
  executor?: Executor;
  recall?: Recall;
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
export async function runGoal(given: Goal, options: RunOptions): Promise<State> {
  const env = cleanEnv(options.env ?? process.env);
  refuseUnchecked(given);
  admitAnnouncements(options.root, given, env);
  const project = new Project(options.root);
  const repo = await Repository.open(options.root, env);
  const isRemote = options.executor?.cluster !== undefined;
  const { goal, agents } = chooseAgents(routed(given), { ...options, isRemote }, env);
  if (options.limits?.budgetUsd !== undefined) refuseUnpriced(goal);
  const home = new WorkspaceRoot(options.root, goal.id, env);
  const [head, pool, shared] = await Promise.all([
    admitRepository(repo, goal),
    Pool.open(repo, home, isRemote ? { ...goal, copy: [] } : goal),
    sharedState(repo),
    refuseCheckedOut(repo, goal.id, home),
    admitConditions(goal, options.root, env),
    options.from ? undefined : refuseUncommittedTests(repo, goal),
  ]);

  project.create();
  const journal = new Journal(project.goalFolder(goal.id));
  const herald = new Announcer(project, journal, env);
  const letSleep = keepAwake(env);
  let isOurs = false;
  try {
    journal.onEvent = (event, state) => {
      if (isOurs) herald.note(event, state);
      options.onEvent?.(event, state);
    };
    const left = isRemote ? undefined : clusterLeftBy(journal.refresh());
    claim({ project, home, journal }, goal, options);
    isOurs = true;
    const context: Context = {
      repo,
      journal,
      pool,
      agents,
      env: home.withOurPrograms(env),
      onActivity: options.onActivity ?? (() => {}),
    };
    const ending = await superviseGit(repo, home, async () => {
      if (left) await options.recall?.(context, left);
      return repo.withStandingGits(() => work(context, goal, options.from ?? head, options));
    }).catch(async (error: unknown) => {
      home.release();
      giveUp(journal);
      await herald.finish(journal.state.run.ending !== null);
      throw error;
    });

    const changes = sharedChanges(shared, await sharedState(repo));
    if (changes.length > 0) {
      journal.append({
        type: 'warned',
        text: `Changed during the run, by an agent, set-up or you: ${changes.join('; ')}.`,
      });
    }
    await home.tidy();
    journal.append({ type: 'run-ended', ending });
    await herald.finish();
    return journal.state;
  } finally {
    herald.close();
    letSleep();
    journal.close();
  }
}

/** Whoever appends `run-started` while no other runner is alive holds the goal. */
function claim(
  { project, home, journal }: { project: Project; home: WorkspaceRoot; journal: Journal },
  goal: Goal,
  { allowRed = false, limits, executor }: RunOptions,
): void {
  journal.decide((state) => (state.seq === 0 ? { type: 'goal-loaded', goal } : undefined));
  journal.decide((state) => {
    refuseLive(state);
    home.refuseHeld();
    refuseOtherPath(project, state, goal);
    project.setLatest(goal.id);
    return { type: 'run-started', runner: ownProcessId(), allowRed, limits, cluster: executor?.cluster };
  });
  journal.sync();
  home.hold();
}

async function work(context: Context, goal: Goal, head: string, options: RunOptions): Promise<Ending> {
  const { signal, resume, from, executor = here } = options;
  const { repo, journal } = context;
  // What the last run left is settled under the goal as that run knew it.
  await recover(context, goal.id, await executor.attach(context, goal, head));
  if (JSON.stringify(journal.state.goal) !== JSON.stringify(goal)) journal.append({ type: 'goal-loaded', goal });

  const warning = from ? undefined : noteOnCheckout(repo, goal);
  do {
    const event = await openBranch(repo, journal.state, head);
    if (!event) break;
    journal.append(event);
  } while (journal.state.base !== head);
  for (const event of await findWork(repo, journal.state)) journal.append(event);
  if (resume) journal.append({ type: 'retries-granted', how: 'one' });
  for (const text of [await warning, await noteOnPlan(repo, goal, head), await noteOnHead(repo, journal.state, head)])
    if (text) journal.append({ type: 'warned', text });

  const ending = await drive(context, executor, signal);
  await executor.tidy(context);
  await removeWorktrees(context, goal.id);
  return ending.state === 'done' ? ending : lookAtBranch(context, ending);
}

/** The next run takes the branch as the user's word, so a move that no landing ran into must be noticed by this one. */
async function lookAtBranch({ repo, journal }: Context, ending: Ending): Promise<Ending> {
  const moved = await followBranch(repo, journal.state);
  if (moved?.type === 'run-stopping') return ending.state === 'interrupted' ? ending : moved.ending;
  if (moved) journal.append(moved);
  return ending;
}

/** After an error, a library user's process lives on, and must not seem to hold the goal. The next run recovers. */
function giveUp(journal: Journal): void {
  try {
    journal.onEvent = undefined;
    journal.append({ type: 'run-ended', ending: { state: 'interrupted' } });
  } catch {
    // The first error is the one to report.
  }
}

export async function noteOnCheckout(repo: Repository, goal: Goal): Promise<string | undefined> {
  const { stdout } = await repo.tryGit(['status', '--porcelain', '-z', '--no-renames', ...repo.allBut(goal.stateFile)]);
  // The goal itself is read from the checkout.
  const changed = fields(stdout)
    .map((entry) => repo.inProject(entry.slice(3)))
    .filter((path) => path !== goal.path);
  return changed.length > 0 ? `Uncommitted changes are not part of the run: ${some(changed)}.` : undefined;
}

async function noteOnPlan(repo: Repository, goal: Goal, head: string): Promise<string | undefined> {
  const path = planPath(goal);
  if (path === undefined || repo.inRepository(path).startsWith('../')) return undefined;
  if (goal.tasks.every(({ status }) => status) || (await repo.entry(head, repo.inRepository(path)))) return undefined;
  return `${path} is not committed, so it gets no ticks, and agents see only their own task's text. Commit it, with the documents beside it.`;
}

async function noteOnHead(repo: Repository, state: State, head: string): Promise<string | undefined> {
  if (state.base === head || (await repo.isAncestor(head, state.tip))) return undefined;
  return `HEAD has commits that ${branchOf(state.goal.id)} lacks. They are not part of the run until you merge it.`;
}
