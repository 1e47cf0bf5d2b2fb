import { postQuestions, refuseCommentWithoutIssues, takeReplies } from '../commands/issues/questions.ts';
import { Refusal } from '../errors.ts';
import { type GoalOverrides, oneTaskGoal } from '../goals/load-goal.ts';
import { findProject, Project, readState } from '../journal/project.ts';
import { parseDuration } from '../parsing/times.ts';
import { cleanEnv } from '../process/environment.ts';
import { planOverrides, warnOfSerialOrder } from './goal-argument.ts';
import { goalOrIssues } from './issues.ts';
import { agentsOf, clusterOf, limitsOf, type RunFlags } from './run-flags.ts';
import { runInTerminal } from './run-in-terminal.ts';
import { note, say } from './terminal.ts';

const LEAST_WORKER_TIMEOUT_MS = 2000;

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
