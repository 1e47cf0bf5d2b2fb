import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { Refusal } from '../../errors.ts';
import type { Project } from '../../journal/project.ts';
import type { Action } from '../../views/dashboard.ts';
import { routes } from './routes.ts';

const HOST = '127.0.0.1';
/** How long an open page gets to fetch the last state. */
const LINGER_MS = 750;

export interface DashboardOptions {
  project: Project;
  /** The goal of a page that names none. By default, the latest. */
  goal: string | undefined;
  /** The goal file that the page offers to start while there is no goal to show. */
  file?: string;
  /** A port, 0 for any that is free, or the address of a dashboard that is taken over. */
  at: number | Address;
  /** Gives what to tell the person, or throws a `Refusal`. Only `start` can be without a goal. */
  act(goal: string | undefined, action: Action, signal: AbortSignal): Promise<string>;
}

export interface Address {
  listener: Server;
  token: string;
}

export interface Dashboard {
  /** Holds the token, which is kept nowhere else: not in a file, a variable or an argument that an agent could read. */
  url: string;
  address: Address;
  isInUse(): Promise<boolean>;
  /** For when another process has the address too: lets the actions finish, and leaves the pages to that one. */
  leave(): Promise<void>;
  close(): Promise<void>;
}

export async function serveDashboard({ project, goal, file, at, act }: DashboardOptions): Promise<Dashboard> {
  // At this signal, which an agent could send, Node would open its debugger, and with it the token.
  if (process.platform !== 'win32') process.on('SIGUSR1', () => {});
  const token = typeof at === 'number' ? randomBytes(24).toString('base64url') : at.token;
  const closing = new AbortController();
  const actions = new Set<Promise<string>>();
  const app = routes({
    project,
    goal,
    file,
    token,
    closing: closing.signal,
    act(id, action) {
      const acting = act(id, action, closing.signal).finally(() => actions.delete(acting));
      actions.add(acting);
      return acting;
    },
  });
  // A runner in this process needs Node's own Request and Response.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const listening = typeof at === 'number' ? server.listen(at, HOST) : server.listen(at.listener);
  await once(listening, 'listening').catch((error: NodeJS.ErrnoException) => {
    const why = error.code === 'EADDRINUSE' ? 'it is in use' : error.message;
    throw new Refusal(`The dashboard cannot have port ${at}: ${why}.`, 'Name another, or leave --port out.');
  });

  const isInUse = () => new Promise<boolean>((resolve) => server.getConnections((_, open) => resolve(open > 0)));
  const finish = async () => {
    // An aborted `reject` must be given time to remove its worktrees.
    await Promise.allSettled(actions);
    if (await isInUse()) await delay(LINGER_MS);
    server.close();
    server.closeAllConnections();
  };
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/#token=${token}`,
    address: { listener: server, token },
    isInUse,
    leave() {
      server.close();
      return finish();
    },
    close() {
      closing.abort();
      return finish();
    },
  };
}
