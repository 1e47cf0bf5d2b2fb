// The commands that make and manage a `worktrees/<task>/` layout. Folders go to stdout, so that `cd "$(taskctl join
// …)"` works.

import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { portOf } from '../cli/dashboard.ts';
import { fail, print, printJson, say } from '../cli/terminal.ts';
import { Refusal } from '../errors.ts';
import { Repository } from '../git/repository.ts';
import { parseDuration } from '../parsing/times.ts';
import { cleanEnv } from '../process/environment.ts';
import { firstStopSignal } from '../process/signals.ts';
import { checkId, findLocation, sessionOf } from './layout.ts';
import { initTask, joinTask } from './make-layout.ts';
import { openBase } from './merge.ts';
import { openConflict } from './resolve.ts';
import { issue } from './service/operations.ts';
import { runningEndpoint, serve as startService } from './service/server.ts';

const openHere = () => Repository.open(process.cwd(), cleanEnv(process.env));

export async function init(task: string, options: { in?: string }): Promise<void> {
  const layout = await initTask(await openHere(), task, options.in);
  print(layout.folder);
  say(`Its settings are in ${layout.config}. Give each agent a worktree with \`taskctl join ${task} SESSION\`.`);
}

export async function join(task: string, session: string): Promise<void> {
  print(await joinTask(await openHere(), task, session));
}

export async function resolve(named: string | undefined): Promise<void> {
  const location = findLocation();
  const { layout } = location;
  const session = named ?? sessionOf(location);
  const conflict = await openConflict(await openBase(layout, process.env), layout, session);
  if (!conflict) return say(`The commits of ${session} do not conflict with ${layout.branch}. Run \`taskctl merge\`.`);
  print(conflict.folder);
  if (conflict.files.length === 0) return say('No file there is unsettled. Run `taskctl merge` in that folder.');
  const files = conflict.files.map((file) => `  ${file}`).join('\n');
  say(`In that folder, settle these files, \`git add\` them, and run \`taskctl merge\`:\n${files}`);
}

export async function serve(options: { port: string }): Promise<void> {
  const port = portOf(options.port);
  const endpoint = await startService(findLocation().layout, {
    port,
    env: process.env,
    signal: firstStopSignal(),
    onMerge: (session, { status, error_code }) => say(`${session}: ${status}${error_code ? ` (${error_code})` : ''}`),
    onError: fail,
  });
  print(endpoint);
  say('Issue a capability for one merge with `taskctl grant SESSION`.');
}

export function grant(session: string, options: { ttl: string; runId?: string; planTask?: string; json?: true }): void {
  const { layout } = findLocation();
  checkId('session', session);
  if (!existsSync(layout.worktreeOf(session)))
    throw new Refusal(`${session} has not joined.`, `Run \`taskctl join ${layout.task} ${session}\` first.`);
  const ttl = parseDuration(options.ttl);
  if (!ttl) throw new Refusal(`${options.ttl} is not a duration.`, 'Write it as 90s, 30m or 2h.');
  const run = options.runId ?? randomUUID();
  // It is printed for a shell to read.
  if (!/^[\w.-]{1,200}$/.test(run)) throw new Refusal('That is no run id.', 'Use letters, digits, "-", "_" and ".".');
  const endpoint = runningEndpoint(layout);
  if (!endpoint) throw new Refusal(`No service is running for ${layout.task}.`, 'Start it with `taskctl serve`.');

  const { id, capability } = issue(layout, { session, run, planTask: options.planTask, expiresAt: Date.now() + ttl });
  const variables = {
    AGENTHUB_RUN_ID: run,
    AGENTHUB_INTEGRATION_SERVICE_EXECUTE_ENABLED: '1',
    AGENTHUB_INTEGRATION_ENDPOINT: endpoint,
    AGENTHUB_INTEGRATION_OPERATION_ID: id,
    AGENTHUB_INTEGRATION_CAPABILITY: capability,
  };
  if (options.json) printJson(variables);
  else for (const [name, value] of Object.entries(variables)) print(`${name}=${value}`);
}
