import type { Agent } from '../engine/agent.ts';
import type { GuardScope } from '../guard/scope.ts';
import type { Variables } from '../process/environment.ts';
import type { AccountOf } from './account.ts';
import type { NeedsOf } from './needs.ts';

/** The most that an agent says of what a turn has used. */
export type Reports = 'cost' | 'tokens' | 'nothing';

/** An agent that `--agent` and a goal's `agent` can name: one row of the table in table.ts. */
export interface NamedAgent {
  readonly name: string;
  readonly reports: Reports;
  /** What its program must be able to write in the sandbox. */
  readonly needs?: NeedsOf;
  readonly account?: AccountOf;
  /** Gives the function that takes its turns. Throws a `Refusal` for `args` that it does not take. */
  create(options: AgentOptions): Agent['run'];
  /** Why it cannot work here, and how to mend that. Starts no program. */
  missing(env: Variables, options: AgentOptions & { model?: string }): string | undefined;
  /** Whether to choose it when the user names no agent. Starts no program. Without this, it must be named. */
  isDetected?(env: Variables): boolean;
}

export interface AgentOptions {
  /** The goal's `args` for it. */
  args?: readonly string[];
  /** The project's root in the user's checkout. */
  root: string;
  shell?: string;
  guard?: Omit<GuardScope, 'root'>;
}
