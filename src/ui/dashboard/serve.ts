import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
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
  /** 0 for any that is free. */
  port: number;
  /** Gives what to tell the person, or throws a `Refusal`. */
  act(goal: string, action: Action, signal: AbortSignal): Promise<string>;
}

export interface Dashboard {
  /** Holds the token, which is kept nowhere else: not in a file, a variable or an argument that an agent could read. */
  url: string;
  close(): Promise<void>;
}

export async function serveDashboard({ project, goal, port, act }: DashboardOptions): Promise<Dashboard> {
  const token = randomBytes(24).toString('base64url');
  const closing = new AbortController();
  const actions = new Set<Promise<string>>();
  const app = routes({
    project,
    goal,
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
  await once(server.listen(port, HOST), 'listening').catch((error: NodeJS.ErrnoException) => {
    const why = error.code === 'EADDRINUSE' ? 'it is in use' : error.message;
    throw new Refusal(`The dashboard cannot have port ${port}: ${why}.`, 'Name another, or leave --port out.');
  });

  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/#token=${token}`,
    async close() {
      closing.abort();
      // An aborted `reject` must be given time to remove its worktrees.
      await Promise.allSettled(actions);
      if (await new Promise((resolve) => server.getConnections((_, open) => resolve(open)))) await delay(LINGER_MS);
      server.close();
      server.closeAllConnections();
    },
  };
}
