// Everything here comes from the environment: the service alone knows which task and worktree an operation means.

import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { Refusal } from '../../errors.ts';
import type { Variables } from '../../process/environment.ts';
import { oneLine } from '../../text/text.ts';
import { type MergeReport, type MergeSummary, reportOf, variable } from '../result.ts';
import { isUuid, readFields } from './operations.ts';

/** The service answers only once the merge has had its turn, and its gates. */
const TIMEOUT_MS = 3_600_000;
const ASK_AGAIN = 'Ask whoever runs the service for a new capability.';

export const usesService = (env: Variables): boolean =>
  variable(env, 'INTEGRATION_SERVICE_EXECUTE_ENABLED') === '1' && !!variable(env, 'INTEGRATION_OPERATION_ID');

export async function mergeByService(env: Variables, signal: AbortSignal): Promise<MergeReport> {
  const need = (name: string) => {
    const value = variable(env, name);
    if (!value) throw new Refusal(`A merge by service needs AGENTHUB_${name}, which is not set.`, ASK_AGAIN);
    return value;
  };
  const [operation, run] = [need('INTEGRATION_OPERATION_ID'), need('RUN_ID')];
  const [endpoint, capability] = [need('INTEGRATION_ENDPOINT'), need('INTEGRATION_CAPABILITY')];
  if (!isUuid(operation)) throw new Refusal('AGENTHUB_INTEGRATION_OPERATION_ID is not a UUID.', ASK_AGAIN);
  if (!/^https?:\/\//.test(endpoint) || !URL.canParse(endpoint))
    throw new Refusal('AGENTHUB_INTEGRATION_ENDPOINT is not an http or https address.', ASK_AGAIN);

  const url = new URL(`${endpoint.replace(/\/+$/, '')}/${operation}/execute`);
  const summary = await execute(url, operation, run, capability, signal).catch((error: Error) =>
    failure(`No answer from ${url.origin}: ${error.message}. The merge may still have happened. ${ASK_AGAIN}`),
  );
  return reportOf(summary);
}

/** Not `fetch`, which gives up on an answer after five minutes, and would take the capability along a redirect. */
async function execute(url: URL, operation: string, run: string, capability: string, signal: AbortSignal) {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const headers = { authorization: `Bearer ${capability}`, 'content-type': 'application/json' };
    const options = { method: 'POST', headers, signal, timeout: TIMEOUT_MS, agent: false };
    const request = (url.protocol === 'https:' ? https : http).request(url, options, resolve);
    request.on('timeout', () => request.destroy(new Error('timed out'))).on('error', reject);
    request.end(JSON.stringify({ run_id: run }));
  });
  const reply = await readFields(response).finally(() => response.destroy());
  const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
  const { statusCode = 0 } = response;
  if (statusCode < 200 || statusCode > 299)
    return failure(`The service refused (HTTP ${statusCode}). ${oneLine(text(reply.detail) ?? ASK_AGAIN)}`);
  if (text(reply.integration_operation_id)?.toLowerCase() !== operation.toLowerCase())
    return failure('The reply is not about this operation. Check AGENTHUB_INTEGRATION_ENDPOINT.');
  return {
    status: reply.status === 'merged' || reply.status === 'conflict' ? reply.status : 'failed',
    conflict_files: Array.isArray(reply.conflict_files) ? reply.conflict_files.map(String) : [],
    error_code: text(reply.error_code),
    error_message: text(reply.error_message),
  } satisfies MergeSummary;
}

function failure(error_message: string): MergeSummary {
  return { status: 'failed', error_code: 'integration_service_execute_failed', error_message };
}
