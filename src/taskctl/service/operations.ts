// Operations are files, so that a capability stays spent when the service restarts. Only its hash is kept.

import { createHash, randomBytes, randomUUID, timingSafeEqual } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere, replaceFile } from '../../files/files.ts';
import type { Layout } from '../layout.ts';
import { isUuid } from './protocol.ts';

/** Leave to merge one session's work, once. */
export interface Operation {
  id: string;
  session: string;
  run: string;
  planTask: string | undefined;
  expiresAt: number;
  hash: string;
}

export type Refused = 'foreign' | 'expired' | 'spent';
export type Redeemed = { operation: Operation } | { refused: Refused };

const fileOf = (layout: Layout, id: string, part: string) => join(layout.state, 'operations', id.toLowerCase(), part);
const hashOf = (capability: string) => createHash('sha256').update(capability).digest();

export function issue(layout: Layout, terms: Omit<Operation, 'id' | 'hash'>): { id: string; capability: string } {
  const [id, capability] = [randomUUID(), randomBytes(32).toString('hex')];
  const operation: Operation = { ...terms, id, hash: hashOf(capability).toString('hex') };
  replaceFile(fileOf(layout, id, 'operation.json'), JSON.stringify(operation), {
    makeFolder: true,
    flush: true,
    mode: 0o600,
  });
  return { id, capability };
}

/** Spends a capability. A stranger neither spends it nor learns whether the operation exists. */
export function redeem(layout: Layout, claim: { id: string; run: unknown; capability: string }): Redeemed {
  const stored = isUuid(claim.id) && readIfThere(fileOf(layout, claim.id, 'operation.json'));
  if (!stored) return { refused: 'foreign' };
  const operation = JSON.parse(stored) as Operation;
  if (!timingSafeEqual(hashOf(claim.capability), Buffer.from(operation.hash, 'hex')) || claim.run !== operation.run)
    return { refused: 'foreign' };
  if (Date.now() >= operation.expiresAt) return { refused: 'expired' };
  try {
    // Of any number of requests, to any number of servers, one makes this file.
    writeFileSync(fileOf(layout, claim.id, 'spent'), new Date().toISOString(), { flag: 'wx', flush: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return { refused: 'spent' };
    throw error;
  }
  return { operation };
}

export function storeResult(layout: Layout, id: string, result: object): void {
  replaceFile(fileOf(layout, id, 'result.json'), `${JSON.stringify(result, null, 2)}\n`, {
    makeFolder: true,
    flush: true,
    mode: 0o600,
  });
}
