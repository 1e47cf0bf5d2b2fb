import type { Activity } from '../engine/agent.ts';
import type { Event } from '../engine/events.ts';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { Repository } from '../git/repository.ts';
import type { Project } from '../journal/project.ts';
import { confine } from '../process/confinement.ts';
import type { Env } from '../process/environment.ts';
import { endOrphans, supervised } from '../process/ledger.ts';
import { Sandbox, type SandboxSettings } from '../sandbox/sandbox.ts';
import { learnSecrets } from '../secrets/known.ts';
import type { Withholding } from '../secrets/withheld.ts';
import type { Meter } from './meter.ts';
import { linkNeighbours, unlinkNeighbours } from './neighbours.ts';
import { Pool } from './pool.ts';
import { WorkspaceRoot } from './root.ts';

/** A goal's workspaces on this machine, and what is needed to work in them. */
export interface Workspaces {
  repo: Repository;
  pool: Pool;
  sandbox: Sandbox;
  /** For agents and checks. */
  env: Env;
  onActivity(activity: Activity): void;
}

/** All that a step is given. It reports by returning an event, so it needs no journal and can run on any machine. */
export interface Context extends Workspaces {
  /** As it was when the step began. */
  state: State;
  /** Whose notes its agent reads and writes. */
  project: Project;
  /** Where its logs go. */
  folder: string;
  warn(text: string): void;
  meter?: Meter;
  /** Records an event ahead of the one that the step ends in. Only where the journal is. */
  record?(event: Event): void;
  /** Calls `changed` whenever the state may have changed, and gives the function that stops that. Only there too. */
  follow?(changed: (state: State) => void): () => void;
  /** On a cluster's worker, which has no journal and moves no branch: the file in which agents' commands find `state`. */
  remote?: { stateFile: string };
}

export async function openWorkspaces(
  root: string,
  goal: Pick<Goal, 'id' | 'copy' | 'untracked' | 'checkJobs'> & Withholding & SandboxSettings,
  env: Env,
  onActivity: Workspaces['onActivity'] = () => {},
): Promise<Workspaces> {
  const repo = await Repository.open(root, env);
  learnSecrets({ root, env, goal });
  const pool = await Pool.open(repo, new WorkspaceRoot(root, goal.id, env), goal);
  return {
    repo,
    pool,
    sandbox: new Sandbox(goal, repo, pool.root, env),
    env: pool.root.withOurPrograms(env),
    onActivity,
  };
}

/**
 * Keeps other processes out of the workspaces while `work` takes, puts all that starts in them in the sandbox, and then
 * tidies up. `command` is undefined for a run.
 */
export async function useWorkspaces<T>(
  { repo, pool: { root }, sandbox }: Workspaces,
  command: string | undefined,
  work: (orphans: number) => Promise<T>,
): Promise<T> {
  root.hold(command);
  const release = confine(root.folder, sandbox);
  linkNeighbours(repo, root.folder);
  try {
    const orphans = await endOrphans(root.ledger);
    // Our own git calls outlive a kill too, and would go on working in the next run's worktrees. So they are marked.
    return await supervised(
      root.ledger,
      (marks) => {
        repo.addToEnv(marks);
        return work(orphans);
      },
      root.folder,
    );
  } finally {
    release();
    unlinkNeighbours(root.folder);
    sandbox.tidy();
    await root.tidy();
  }
}
