// `run --dashboard` ends with its run, so that a script gets its exit code. The page stays: a process of its own takes
// over the socket and the token.

import { once } from 'node:events';
import { rmSync } from 'node:fs';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from '../../errors.ts';
import { readIfThere, replaceFile } from '../../files/files.ts';
import type { Project } from '../../journal/project.ts';
import { isRunning, ownProcessId, type ProcessId } from '../../process/identity.ts';
import { firstStopSignal, sleptThrough } from '../../process/signals.ts';
import { parseObject } from '../../text/json.ts';
import type { Address, Dashboard } from '../../ui/dashboard/serve.ts';
import { startDetached } from './own-process.ts';

export const STAYS_HOURS = 24;
const POLL_MS = 500;
const MOST_CLOSING_MS = 10_000;

/** Names the dashboard that has stayed. That closes once this no longer does. */
const markOf = ({ folder }: Project) => join(folder, 'dashboard.json');
const stayed = (project: Project) => parseObject<ProcessId & { port: string }>(readIfThere(markOf(project)));

/** Gives the id of the process that has taken over, if one has. */
export async function handOver(project: Project, goal: string, dashboard: Dashboard): Promise<number | undefined> {
  const child = startDetached(project, ['dashboard', '--take-over', '--', goal], ['ignore', 'ignore', 'ignore', 'ipc']);
  const gone = once(child, 'exit').then(() => false);
  const answers = () => Promise.race([once(child, 'message').then(() => true), gone]).catch(() => false);
  const { token, listener } = dashboard.address;
  if (!(await answers())) return undefined;
  child.send(token, listener);
  if (!(await answers())) return undefined;
  child.disconnect();
  child.unref();
  await dashboard.leave();
  return child.pid;
}

/** The other side of `handOver`. It serves until it is replaced, or no page has been open for long. */
export async function takeOver(project: Project, serve: (address: Address) => Promise<Dashboard>): Promise<void> {
  if (!process.send) throw new Refusal('--take-over is for `run --dashboard` to give.', 'Leave it out.');
  const stop = firstStopSignal();
  process.send('waiting');
  const [token, listener] = (await once(process, 'message')) as [string, Server];
  const dashboard = await serve({ token, listener });
  replaceFile(markOf(project), JSON.stringify({ ...ownProcessId(), port: new URL(dashboard.url).port }));
  process.send('serving');
  let usedAt = Date.now();
  while (stayed(project)?.pid === process.pid && Date.now() - usedAt < STAYS_HOURS * 3_600_000) {
    if (!(await sleptThrough(POLL_MS, stop))) break;
    if (await dashboard.isInUse()) usedAt = Date.now();
  }
  await dashboard.close();
}

/** Closes the dashboard that has stayed, if it has this port. */
export async function closeStayed(project: Project, port: number): Promise<void> {
  const last = stayed(project);
  if (last?.port !== `${port}`) return;
  rmSync(markOf(project), { force: true });
  for (const end = Date.now() + MOST_CLOSING_MS; isRunning(last) && Date.now() < end; ) await delay(50);
}
