import { once } from 'node:events';
import { Journal } from '../journal/journal.ts';
import { findProject, Project } from '../journal/project.ts';
import { firstStopSignal } from '../process/signals.ts';
import { type Dashboard, serveDashboard } from '../ui/dashboard/serve.ts';
import type { Action } from '../views/dashboard.ts';
import { answerIn } from './answer.ts';
import { refuseChat } from './errand.ts';
import { findRun, findRunAsPerson, refuseAgent } from './find-run.ts';
import { pauseIn } from './pause.ts';
import { portOf } from './port-flag.ts';
import { recall } from './recall.ts';
import { resumeIn, retryIn, whatNext } from './resume.ts';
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
  const folder = project.goalFolder(goal);
  const found = { project, folder, state: Journal.read(folder) };
  refuseAgent(action.type, found.state);
  switch (action.type) {
    case 'answer':
      return answerIn(found, action.question, action.text);
    case 'pause':
      return pauseIn(found, action.now);
    case 'resume':
      return resumeIn(found);
    case 'retry':
      return `${retryIn(found, action.task)} ${whatNext(Journal.read(folder))}`;
    case 'reject': {
      refuseChat('reject', found);
      const { rejectIn } = await import('./reject.ts');
      return rejectIn({ project, signal, onActivity() {}, recall }, goal, action.task, action.reason);
    }
  }
}
