import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Refusal } from '../../errors.ts';
import { readIfThere } from '../../files/files.ts';
import type { Variables } from '../../process/environment.ts';
import { isRunning, ownProcessId, type ProcessId } from '../../process/identity.ts';
import { parseObject } from '../../text/json.ts';
import { type Layout, storeJson } from '../layout.ts';
import { mergeSession } from '../merge.ts';
import { type MergeRecord, resultOf } from '../result.ts';
import { fileOf, MAX_BODY_BYTES, OPERATIONS_PATH, type Reply, readFields, redeem } from './operations.ts';

interface ServeOptions {
  port: number;
  env: Variables;
  /** Ends the service. Merges that are under way stop cleanly, and are answered. */
  signal: AbortSignal;
  onMerge(session: string, record: MergeRecord): void;
  onError(error: unknown): void;
}

const ROUTE = new RegExp(`^${OPERATIONS_PATH}/([^/]+)/execute$`);

const addressFile = (layout: Layout) => join(layout.state, 'service.json');

/** Merges for the holders of capabilities, on the loopback interface only. Gives the endpoint once it listens. */
export async function serve(layout: Layout, options: ServeOptions): Promise<string> {
  const server = createServer(async (request, response) => {
    const [status, body] = await answer(layout, request, options).catch((error): Reply => {
      options.onError(error);
      return [500, { detail: 'The service failed. Its own output says why.' }];
    });
    response.writeHead(status, { 'content-type': 'application/json', connection: 'close' }).end(JSON.stringify(body));
  });
  server.listen({ host: '127.0.0.1', port: options.port, signal: options.signal });
  await once(server, 'listening').catch((error: Error) => {
    throw new Refusal(`Cannot listen on port ${options.port}: ${error.message}`, 'Choose another with --port.');
  });
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}${OPERATIONS_PATH}`;
  storeJson(addressFile(layout), { endpoint, process: ownProcessId() });
  return endpoint;
}

/** The endpoint of the task's service, if one is running. */
export function runningEndpoint(layout: Layout): string | undefined {
  const address = parseObject<{ endpoint: string; process: ProcessId }>(readIfThere(addressFile(layout)));
  return address && isRunning(address.process) ? address.endpoint : undefined;
}

async function answer(layout: Layout, request: IncomingMessage, options: ServeOptions): Promise<Reply> {
  const id = ROUTE.exec(request.url ?? '')?.[1];
  if (!id) return [404, { detail: 'There is no such route.' }];
  if (request.method !== 'POST') return [405, { detail: 'An operation is executed with POST.' }];
  const capability = /^Bearer (\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (!capability) return [401, { detail: 'The capability goes in the Authorization header, as a Bearer token.' }];
  const { run_id: run } = await readFields(request);
  if (typeof run !== 'string') return [400, { detail: 'The body must be JSON with a run_id, of at most 64 KB.' }];

  const operation = redeem(layout, id, run, capability);
  if (Array.isArray(operation)) return operation;
  const { planTask } = operation;
  const requester = { integration_operation_id: operation.id, plan_task_id: planTask, run_id: run, attempt: 0 };
  const record = await mergeSession(layout, operation.session, options);
  storeJson(fileOf(layout, operation.id, 'result.json'), resultOf(layout, operation.session, requester, record), 0o600);
  options.onMerge(operation.session, record);
  return [200, { ...requester, ...summaryOf(record) }];
}

/** The reply names no commit, and stays under the size that the client reads. */
function summaryOf({ status, conflict_files, error_code, error_message, finished_at }: MergeRecord) {
  let room = MAX_BODY_BYTES / 2;
  const fits = (file: string) => {
    room -= Buffer.byteLength(JSON.stringify(file)) + 1;
    return room >= 0;
  };
  // Git's own messages may name commits too.
  const message = error_message?.replace(/\b[\da-f]{40}(?:[\da-f]{24})?\b/g, '<commit>');
  return { status, conflict_files: conflict_files?.filter(fits), error_code, error_message: message, finished_at };
}
