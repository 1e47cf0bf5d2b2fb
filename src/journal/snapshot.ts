import { readFileSync, readSync } from 'node:fs';
import type { State } from '../engine/state.ts';
import { replaceFile } from '../files/files.ts';

/** Set by the build, in scripts/state-hash.js. A snapshot that other code made is ignored. */
declare const STATE_HASH: string | undefined;
const stateHash = typeof STATE_HASH === 'string' ? STATE_HASH : 'source';

/** Only a cache of the journal up to `offset`: losing it costs a replay, nothing more. */
interface Snapshot {
  stateHash: string;
  offset: number;
  /** The journal's bytes just before `offset`, which show that it was not cut or replaced since. */
  tail: string;
  state: State;
}

export function readSnapshot(file: string, journal: number): Pick<Snapshot, 'offset' | 'state'> | undefined {
  try {
    const snapshot: Snapshot = JSON.parse(readFileSync(file, 'utf8'));
    return snapshot.stateHash === stateHash && snapshot.tail === tailOf(journal, snapshot.offset)
      ? snapshot
      : undefined;
  } catch {
    return undefined;
  }
}

export function writeSnapshot(file: string, journal: number, offset: number, state: State): void {
  try {
    replaceFile(file, JSON.stringify({ stateHash, offset, tail: tailOf(journal, offset), state } satisfies Snapshot));
  } catch {
    // Without it, the next reader only replays more of the journal.
  }
}

function tailOf(journal: number, offset: number): string {
  const buffer = Buffer.alloc(Math.min(offset, 512));
  return buffer.toString('base64', 0, readSync(journal, buffer, 0, buffer.length, offset - buffer.length));
}
