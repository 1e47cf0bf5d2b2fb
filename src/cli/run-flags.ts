// The flags of `run`, which other commands share.

import type { Cluster, Limits } from '../engine/events.ts';
import type { AgentSpec } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { parseDeadline } from '../parsing/times.ts';
import type { PlanFlags } from './goal-argument.ts';
import type { IssueFlags } from './issues.ts';

export interface RunFlags extends PlanFlags, IssueFlags, ClusterFlags {
  comment?: boolean;
  workerTimeout?: string;
  task?: string;
  check?: string[];
  agent?: string;
  agentCommand?: string;
  defaultAgent?: string;
  model?: string;
  jobs?: string;
  id?: string;
  protection?: string;
  maxRounds?: string;
  allowRed?: boolean;
  resume?: boolean;
  budget?: string;
  until?: string;
  wait?: boolean;
  json?: boolean;
  dashboard?: boolean;
  port?: string;
}

export interface ClusterFlags {
  temporal?: string;
  remote?: string;
}

export function limitsOf({ budget, until, wait }: RunFlags): Limits {
  const budgetUsd = budget === undefined ? undefined : Number(/^\$?(\d+\.?\d*|\.\d+)$/.exec(budget.trim())?.[1]);
  if (budgetUsd !== undefined && !(budgetUsd > 0))
    throw new Refusal(`--budget ${budget} is not an amount above zero.`, 'Write it in US dollars, as 20 or 2.50.');
  return { budgetUsd, deadline: until === undefined ? undefined : parseDeadline(until, Date.now()), wait };
}

export function agentsOf({ agent, agentCommand }: Pick<RunFlags, 'agent' | 'agentCommand'>): AgentSpec[] | undefined {
  if (agentCommand !== undefined) return [{ kind: 'command', command: agentCommand }];
  return agent?.split(',').map((name) => ({ kind: 'named', name: name.trim() }));
}

/** Where the cluster is. It takes both flags. */
export function clusterOf({ temporal, remote }: ClusterFlags): Cluster {
  if (temporal && remote) return { address: temporal, remote };
  throw temporal
    ? new Refusal(
        '--temporal needs --remote: code moves between the machines through git.',
        'Add --remote GIT_URL, a repository that all of them can push to.',
      )
    : new Refusal('--temporal is missing.', 'Add --temporal HOST:PORT, the address of your Temporal server.');
}
