import { postQuestions, refuseCommentWithoutIssues, takeReplies } from '../commands/issues/questions.ts';
import type { Cluster, Limits } from '../engine/events.ts';
import type { AgentSpec } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { type GoalOverrides, oneTaskGoal } from '../goals/load-goal.ts';
import { findProject, Project, readState } from '../journal/project.ts';
import { parseDeadline, parseDuration } from '../parsing/times.ts';
import { cleanEnv } from '../process/environment.ts';
import { type PlanFlags, planOverrides, warnOfSerialOrder } from './goal-argument.ts';
import { goalOrIssues, type IssueFlags } from './issues.ts';
import { runInTerminal } from './run-in-terminal.ts';
import { note, say } from './terminal.ts';

const LEAST_WORKER_TIMEOUT_MS = 2000;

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

export async function run(name: string | undefined, flags: RunFlags): Promise<void> {
  if (flags.port !== undefined && !flags.dashboard)
    throw new Refusal('--port goes with --dashboard.', 'Add --dashboard, or leave --port out.');
  const { goal, root, threads } = await goalOf(name, flags);
  const project = new Project(root);
  if (flags.comment) refuseCommentWithoutIssues(goal);
  if (threads) await takeReplies(project, { goal, threads }, note);
  warnOfSerialOrder(goal);
  const agents = goal.agents.length > 0 ? goal.agents : (agentsOf({ agent: flags.defaultAgent }) ?? []);
  const { allowRed, resume, json } = flags;
  const limits = limitsOf(flags);
  const executor = await coordinatorOf(flags, root);
  const work = async () => {
    const code = await runInTerminal({ ...goal, agents }, { root, allowRed, resume, limits, json, executor });
    if (flags.comment) await postQuestions(project, readState(project, goal.id), say);
    return code;
  };
  try {
    process.exitCode = flags.dashboard
      ? await (await import('./dashboard.ts')).withDashboard(root, goal.id, flags.port, work)
      : await work();
  } finally {
    await executor?.close();
  }
}

async function coordinatorOf({ temporal, remote, workerTimeout }: RunFlags, root: string) {
  if ((temporal ?? remote ?? workerTimeout) === undefined) return undefined;
  const cluster = clusterOf({ temporal, remote });
  const heartbeatMs = parseDuration(workerTimeout ?? '30s') ?? 0;
  if (heartbeatMs < LEAST_WORKER_TIMEOUT_MS)
    throw new Refusal(`--worker-timeout ${workerTimeout} is not a time of 2s or more.`, 'Write it as 30s or 2m.');
  const { Coordinator } = await import('../modes/cluster/coordinator.ts');
  return Coordinator.connect({ ...cluster, heartbeatMs, root, cwd: process.cwd(), env: cleanEnv(process.env) });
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

async function goalOf(name: string | undefined, flags: RunFlags): ReturnType<typeof goalOrIssues> {
  const { id, model, jobs, protection, maxRounds, task, check } = flags;
  const overrides: GoalOverrides = {
    id,
    model,
    jobs,
    protection,
    maxRounds,
    agents: agentsOf(flags),
    ...planOverrides(flags),
  };
  if (task === undefined) {
    if (check)
      throw new Refusal('--check goes with --task.', 'For a command that every task of a goal must pass, use --gate.');
    return goalOrIssues(name, flags, overrides);
  }
  if (name !== undefined)
    throw new Refusal(
      `Both --task and a goal (${name}) were given.`,
      'Give one of them, and put the text of --task in quotes.',
    );
  const root = findProject(process.cwd());
  return { goal: oneTaskGoal({ text: task, checks: check ?? [] }, { root, overrides }), root };
}

export interface ClusterFlags {
  temporal?: string;
  remote?: string;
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
