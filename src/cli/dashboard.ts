import { once } from 'node:events';
import { answer, pause, resume, retry, whatNext } from '../commands/steer.ts';
import { Refusal } from '../errors.ts';
import { findProject, Project, readState, runOf } from '../journal/project.ts';
import { firstStopSignal } from '../process/signals.ts';
import { type Dashboard, serveDashboard } from '../ui/dashboard/serve.ts';
import type { Action } from '../views/dashboard.ts';
import { findRun, findRunAsPerson, refuseAgent } from './find-run.ts';
import { print, say } from './terminal.ts';

export async function dashboard(name: string | undefined, flags: { port?: string }): Promise<void> {
  refuseAgent('dashboard');
  // A project that has only chats, or nothing yet, has a dashboard too.
  const hasRun = name !== undefined || (await findRun(name).then(Boolean, () => false));
  const found = hasRun ? await findRunAsPerson('dashboard', name) : undefined;
  const project = found?.project ?? new Project(findProject(process.cwd()));
  const server = await open(project, found?.state.goal.id, flags.port);
  const stopped = once(firstStopSignal(), 'abort');
  print(server.url);
  say('The dashboard is at that address until you press Ctrl-C. Whoever has it can answer for you.');
  await stopped;
  await server.close();
}

/** Serves the dashboard from the runner's own process, for as long as `work` takes. */
export async function withDashboard<T>(
  root: string,
  goal: string,
  port: string | undefined,
  work: () => Promise<T>,
): Promise<T> {
  refuseAgent('run --dashboard');
  const server = await open(new Project(root), goal, port);
  say(`Dashboard: ${server.url}`);
  return work().finally(server.close);
}

function open(project: Project, goal: string | undefined, port: string | undefined): Promise<Dashboard> {
  return serveDashboard({ project, goal, port: portOf(port), act: (...given) => act(project, ...given) });
}

/** Each action is the function behind the command of that name. */
async function act(project: Project, goal: string, action: Action, signal: AbortSignal): Promise<string> {
  const found = runOf(project, goal);
  refuseAgent(action.type, found.state);
  switch (action.type) {
    case 'answer':
      return answer(found, action.question, action.text, { signal });
    case 'pause':
      return pause(found, action.now);
    case 'resume':
      return resume(found);
    case 'retry':
      return `${retry(found, action.task)} ${whatNext(readState(project, goal))}`;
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
  }
}

/** What `--port` gives. Zero stands for any free one. */
export function portOf(flag = '0'): number {
  if (!/^\d+$/.test(flag) || Number(flag) > 65_535)
    throw new Refusal(`--port ${flag} is not a port.`, 'Give a number up to 65535, or leave it out for any free one.');
  return Number(flag);
}
