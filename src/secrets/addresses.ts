// A webhook's address is its password, and a goal is stored in the journal. So a goal holds only the digest of an address
// that is written out, and the address is read again from where the user wrote it.

import { resolve } from 'node:path';
import type { Goal } from '../engine/goal.ts';
import { digestOf, readIfThere } from '../files/files.ts';

const read = new Map<string, string>();

function standInFor(address: string): string {
  const standIn = `written:${digestOf(address, 16)}`;
  read.set(standIn, address);
  return standIn;
}

export function withoutWrittenAddresses(notify: Goal['notify']): Goal['notify'] {
  return notify?.map((target) =>
    'webhook' in target && /^https?:[^$]+$/.test(target.webhook) ? { webhook: standInFor(target.webhook) } : target,
  );
}

/** A goal's `notify` as it was written. An address that has been edited since stays a stand-in, which is no URL. */
export function notifyAsWritten(
  { notify = [], path }: Partial<Pick<Goal, 'notify' | 'path'>>,
  root: string,
): NonNullable<Goal['notify']> {
  return notify.map((target) => {
    if (!('webhook' in target) || !target.webhook.startsWith('written:')) return target;
    if (!read.has(target.webhook)) {
      const text = ['tillgreen.yaml', path ?? ''].map((file) => readIfThere(resolve(root, file))).join('\n');
      for (const [word] of text.matchAll(/https?:[^\s"']+/g))
        for (const one of [word, word.replace(/[,\]}]+$/, '')]) standInFor(one);
    }
    return { webhook: read.get(target.webhook) ?? target.webhook };
  });
}
