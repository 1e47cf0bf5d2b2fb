// The service's operations: how they are addressed, issued and spent. They are files, so that a capability stays spent
// when the service restarts. Only its hash is kept.

import { createHash, randomBytes, randomUUID, timingSafeEqual } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { readIfThere } from '../../files/files.ts';
import { parseObject } from '../../text/json.ts';
import { type Layout, storeJson } from '../layout.ts';

/** Permission to merge one session's work, once. */
interface Operation {
  id: string;
  session: string;
  run: string;
  planTask: string | undefined;
  expiresAt: number;
  hash: string;
}

/** An HTTP status, and the body of the reply. */
export type Reply = [status: number, body: object];

const FOREIGN: Reply = [403, { detail: 'The capability is not for this operation and run.' }];

export const fileOf = (layout: Layout, id: string, part: string) =>
  join(layout.state, 'operations', id.toLowerCase(), part);
const hashOf = (capability: string) => createHash('sha256').update(capability).digest();

export function issue(layout: Layout, terms: Omit<Operation, 'id' | 'hash'>): { id: string; capability: string } {
  const [id, capability] = [randomUUID(), randomBytes(32).toString('hex')];
  const operation: Operation = { ...terms, id, hash: hashOf(capability).toString('hex') };
  storeJson(fileOf(layout, id, 'operation.json'), operation, 0o600);
  return { id, capability };
}

/** Spends a capability. A wrong claim neither spends it nor learns whether the operation exists. */
export function redeem(layout: Layout, id: string, run: string, capability: string): Operation | Reply {
  const operation = isUuid(id) && parseObject<Operation>(readIfThere(fileOf(layout, id, 'operation.json')));
  if (!operation || !timingSafeEqual(hashOf(capability), Buffer.from(operation.hash, 'hex'))) return FOREIGN;
  if (run !== operation.run) return FOREIGN;
  if (Date.now() >= operation.expiresAt) return [403, { detail: 'The capability has expired. Ask for a new one.' }];
  try {
    // `wx` lets only one request make this file, also across several servers.
    writeFileSync(fileOf(layout, id, 'spent'), new Date().toISOString(), { flag: 'wx', flush: true });
    return operation;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    return [409, { detail: 'The capability has been used. Ask for a new one.' }];
  }
}

/** An operation is executed by a POST to `<this>/<operation id>/execute`. */
export const OPERATIONS_PATH = '/v1/internal/integration-operations';
export const MAX_BODY_BYTES = 64 * 1024;

export const isUuid = (text: string): boolean => /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);

/** The fields of a JSON body. One that is too long, or is no object, has none. */
export async function readFields(body: Readable): Promise<Record<string, unknown>> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body.iterator({ destroyOnReturn: false })) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_BODY_BYTES) return {};
  }
  return parseObject(bytes.toString('utf8')) ?? {};
}
