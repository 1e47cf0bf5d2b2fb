import type { Activity, Agent } from '../engine/agent.ts';
import type { Repository } from '../git/repository.ts';
import type { Journal } from '../journal/journal.ts';
import type { Env } from '../process/environment.ts';
import type { Pool } from './pool.ts';

/** What the steps of one run share. */
export interface Context {
  repo: Repository;
  journal: Journal;
  pool: Pool;
  /** By the name that the journal knows them by. */
  agents: ReadonlyMap<string, Agent>;
  /** For agents and checks. */
  env: Env;
  /** Set on a cluster's worker: the branches are the coordinator's to move. */
  movesNoBranch?: true;
  onActivity(activity: Activity): void;
}
