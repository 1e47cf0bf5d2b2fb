import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { refuseAgent } from '../commands/person.ts';
import { answer } from '../commands/steering/answer.ts';
import { pause, resume } from '../commands/steering/pause.ts';
import { Refusal } from '../errors.ts';
import { isFile, portablePath } from '../files/files.ts';
import { activeGoalFile } from '../goals/active-goal.ts';
import { findProject, Project, runOf } from '../journal/project.ts';
import { firstStopSignal } from '../process/signals.ts';
import { type Dashboard, type DashboardOptions, serveDashboard } from '../ui/dashboard/serve.ts';
import type { Action } from '../views/dashboard.ts';
import { closeStayed, handOver, STAYS_HOURS, takeOver } from './dashboard/staying.ts';
import { findRun, findRunAsPerson } from './find-run.ts';
import { exitCodes, print, say } from './terminal.ts';

type Subject = Pick<DashboardOptions, 'project' | 'goal' | 'file'>;

/** Whether a page has ended the run in this process. Unlike after Ctrl-C, that page is still wanted. */
let isEndedByPage = false;

export async function dashboard(name: string | undefined, flags: { port?: string; takeOver?: true }): Promise<void> {
  refuseAgent('dashboard');
  const subject = await subjectOf(name);
  if (flags.takeOver) return takeOver(subject.project, (address) => open(subject, address));
  const server = await open(subject, portOf(flags.port));
  const stopped = once(firstStopSignal(), 'abort');
  print(server.url);
  say('The dashboard is at that address until you press Ctrl-C. Whoever has it can run commands as you.');
  await stopped;
  await server.close();
}

async function subjectOf(name: string | undefined): Promise<Subject> {
  const isRun = (name !== undefined && !isFile(name)) || (await findRun(name).then(Boolean, () => false));
  if (isRun) {
    const { project, state } = await findRunAsPerson('dashboard', name);
    return { project, goal: state.goal.id };
  }
  if (name !== undefined) {
    const { goal, root } = await (await import('./goal-argument.ts')).goalArgument(name, {});
    return { project: new Project(root), goal: goal.id, file: portablePath(root, resolve(name)) };
  }
  // A project that has only chats, or nothing yet, has a dashboard too.
  const root = findProject(process.cwd());
  const file = activeGoalFile(root) ?? join(root, 'goal.yaml');
  return { project: new Project(root), goal: undefined, file: isFile(file) ? portablePath(root, file) : undefined };
}

/** Serves the dashboard from the runner's own process, and leaves it up if `run` gives something to review. */
export async function withDashboard(
  root: string,
  goal: string,
  port: string | undefined,
  run: () => Promise<number>,
): Promise<number> {
  refuseAgent('run --dashboard');
  const project = new Project(root);
  const server = await open({ project, goal }, portOf(port));
  say(`Dashboard: ${server.url}`);
  const kill = process.platform === 'win32' ? 'taskkill /f /pid' : 'kill';
  let pid: number | undefined;
  try {
    const code = await run();
    if (code === exitCodes.success || code === exitCodes.workLeft || isEndedByPage)
      pid = await handOver(project, goal, server);
    return code;
  } finally {
    if (pid === undefined) await server.close();
    else
      say(
        `The dashboard stays at ${server.url}\nIt closes once no page has been open for ${STAYS_HOURS} hours. To close it now: ${kill} ${pid}`,
      );
  }
}

async function open(subject: Subject, at: DashboardOptions['at']): Promise<Dashboard> {
  if (typeof at === 'number') await closeStayed(subject.project, at);
  return serveDashboard({ ...subject, at, act: (...given) => act(subject, ...given) });
}

/** Each action is the function behind the command of that name. */
async function act(
  { project, file }: Subject,
  goal: string | undefined,
  action: Action,
  signal: AbortSignal,
): Promise<string> {
  if (goal === undefined) {
    if (action.type !== 'start' || file === undefined) throw new Refusal('There is no such goal.');
    return (await import('./dashboard/runs.ts')).start(project, file, action, signal);
  }
  const found = runOf(project, goal);
  refuseAgent(action.type, found.state);
  if (action.type === 'end' && found.state.run.runner?.pid === process.pid) isEndedByPage = true;
  switch (action.type) {
    case 'answer':
      return answer(found, action.question, action.text, { signal });
    case 'pause':
      return pause(found, action.now);
    case 'resume':
      return resume(found);
    case 'approve':
      return (await import('../commands/review/approve.ts')).approveWork(found, action.task);
    case 'amend': {
      const { amendTask } = await import('../commands/reject/reject.ts');
      return amendTask({ project, signal }, found.state, action.task, action.text);
    }
    case 'accept': {
      const { accept } = await import('../commands/accept/accept.ts');
      const { text, warnings } = await accept({ project, signal }, found.state, {});
      return [text, ...warnings].join('\n');
    }
    case 'reject': {
      const { reject } = await import('../commands/reject/reject.ts');
      return reject({ project, signal }, found.state, [action.task], action.reason);
    }
    default:
      return (await import('./dashboard/steering.ts')).steer(found, action, signal);
  }
}

/** What `--port` gives. Zero stands for any free one. */
export function portOf(flag = '0'): number {
  if (!/^\d+$/.test(flag) || Number(flag) > 65_535)
    throw new Refusal(`--port ${flag} is not a port.`, 'Give a number up to 65535, or leave it out for any free one.');
  return Number(flag);
}
