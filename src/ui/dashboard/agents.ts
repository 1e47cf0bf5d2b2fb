// An agent runs as the user, so it can read the token wherever that is written down: in a log of the run's output, in a
// terminal's history, in the browser's files. So an action must also come from a process that is no agent's.

import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { isInside, readIfThere } from '../../files/files.ts';
import { hosts } from '../../hosts/table.ts';
import { cleanEnv } from '../../process/environment.ts';
import { table } from '../../process/identity.ts';
import { supervisedAmong } from '../../process/ledger.ts';
import { canSeeOpenFiles, isClientAmong, workingFolderOf } from '../../process/open-files.ts';
import type { ProcessRow } from '../../process/tables/table.ts';
import { WorkspaceRoot } from '../../workspace/root.ts';
import type { ProjectReader } from './project-reader.ts';

export function personOnly(reader: ProjectReader): MiddlewareHandler<{ Bindings: HttpBindings }> {
  return async (c, next) => {
    if (canSeeOpenFiles && (await mayBeAgents(c.env.incoming.socket, reader)))
      throw new HTTPException(403, {
        message:
          "The dashboard's actions are for the person who runs the goal, not for its agents or checks. If a chat's agent has started your browser, start it again yourself.",
      });
    await next();
  };
}

async function mayBeAgents(socket: Socket, reader: ProjectReader): Promise<boolean> {
  const { remotePort: client, localPort: server } = socket;
  if (!client || !server || isClientAmong(agentsOf(reader), { client, server })) return true;
  // A caller that has hung up belongs to no process any more. That shows once the socket has been read again.
  await delay(5);
  return socket.readyState !== 'open';
}

/** All that the project's runs have started, which is agents, set-up and checks, and what its chats' agents have. */
function agentsOf(reader: ProjectReader): number[] {
  const roots = reader.goals().map(({ id }) => new WorkspaceRoot(reader.project.root, id, cleanEnv(process.env)));
  const rows = table.list();
  const others = rows.filter((row) => isInSandbox(row.pid, roots) || isOfChat(row, reader.project.root));
  return [...roots.flatMap(({ ledger }) => supervisedAmong(ledger, rows)), ...others.map(({ pid }) => pid)];
}

/** Only in this project: a chat in another may once have started the person's browser. */
function isOfChat(row: ProcessRow, root: string): boolean {
  const folder = hosts.some(({ agentVariable }) => row.carries(agentVariable)) && workingFolderOf(row.pid);
  return typeof folder === 'string' && isInside(folder, root);
}

/** A process can leave its parent and drop its variables, but on Linux its workspace stays among its mounts. */
function isInSandbox(pid: number, roots: readonly WorkspaceRoot[]): boolean {
  const mounts = readIfThere(`/proc/${pid}/mountinfo`).replaceAll('\\040', ' ');
  return roots.some(({ folder }) => mounts.includes(` ${folder}/`));
}
