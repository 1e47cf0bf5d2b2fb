import {
  closeSync,
  type FSWatcher,
  fdatasync,
  fdatasyncSync,
  openSync,
  readSync,
  watch,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Event, Recorded } from '../engine/events.ts';
import { reduce } from '../engine/reduce/reduce.ts';
import { initialState, type State } from '../engine/state.ts';
import { makeFolders, quietly } from '../files/files.ts';
import { copyOf, encode, type Position, readEntries } from './records.ts';
import { readSnapshot, writeSnapshot } from './snapshot.ts';

/** A snapshot is due when replaying what came after the last would take a few milliseconds. */
const SNAPSHOT_EVERY = 100;
const POLL_MS = 500;

const syncData = /* @__PURE__ */ promisify(fdatasync);

export const journalFile = (folder: string) => join(folder, 'journal.jsonl');

/**
 * A goal's append-only history, and the state that it adds up to. Any number of processes may write at once, with no
 * lock for a killed one to leave behind: each appends the next number in one write, and reads back to see who won it.
 */
export class Journal {
  readonly folder: string;
  /** Told of every event after the state has taken it in, whoever wrote it. */
  onEvent: ((event: Recorded, state: State) => void) | undefined;
  /** Takes the secrets out of each event before it is written. The hook only reads, and so does without its code. */
  mask = (event: Event): Event => event;
  readonly #fd: number;
  readonly #position: Position;
  #state: State;
  #snapshotSeq: number;
  #wrote = false;
  #unsynced = false;

  constructor(folder: string, access: 'read' | 'write' = 'write') {
    if (access === 'write') makeFolders(folder);
    this.folder = folder;
    this.#fd = openSync(journalFile(folder), access === 'write' ? 'a+' : 'r');
    const snapshot = readSnapshot(this.#snapshotFile, this.#fd);
    this.#state = snapshot?.state ?? initialState;
    this.#snapshotSeq = this.#state.seq;
    this.#position = { seq: this.#state.seq, offset: snapshot?.offset ?? 0 };
    try {
      this.refresh();
    } catch (error) {
      closeSync(this.#fd);
      throw error;
    }
  }

  /** The state of the journal in `folder`, right now. */
  static read(folder: string): State {
    const journal = new Journal(folder, 'read');
    journal.close();
    return journal.state;
  }

  get state(): State {
    return this.#state;
  }

  /** Takes in what others have written. */
  refresh(): State {
    this.#read();
    return this.#state;
  }

  /** Records a fact, which stays true whatever else has been written meanwhile. */
  append(event: Event): void {
    this.decide(() => event);
  }

  /** Records a warning, unless this run has it already. */
  warn(text: string): void {
    this.decide(({ run }) => (run.warnings.includes(text) ? undefined : { type: 'warned', text }));
  }

  /** Records what `choose` makes of the latest state, asking it again if another writer gets in first. */
  decide<E extends Event>(choose: (state: State) => E | undefined): E | undefined {
    for (;;) {
      const event = choose(this.refresh());
      if (!event) return undefined;
      const id = `${process.pid.toString(36)}.${Math.random().toString(36).slice(2, 12)}`;
      const seq = this.#state.seq + 1;
      const record = encode({ id, event: { ...this.mask(event), seq, at: new Date().toISOString() } });
      this.#wrote = true;
      this.#unsynced = true;
      // After a short write the record is a broken line, and the next write says why: a full disk, as a rule.
      writeSync(this.#fd, record);
      if (!this.#read().includes(id)) continue;
      quietly(() => writeFileSync(copyOf(journalFile(this.folder)), record, { flag: seq === 1 ? 'w' : 'a' }));
      return event;
    }
  }

  /** To be called before acting on a decision. */
  sync(): void {
    if (!this.#unsynced) return;
    fdatasyncSync(this.#fd);
    this.#unsynced = false;
    if (this.#snapshotIsDue) this.#snapshot();
  }

  /** `sync` for a caller that has other work to do meanwhile. Gives the number of the last event that it covers. */
  async syncInBackground(): Promise<number> {
    const { seq } = this.#state;
    // A snapshot must not get ahead of the disk.
    if (this.#snapshotIsDue) this.sync();
    if (this.#unsynced) await syncData(this.#fd);
    if (this.#state.seq === seq) this.#unsynced = false;
    return seq;
  }

  close(): void {
    try {
      this.sync();
      // A command may read the state ten times, and one change of a large goal is slow to replay.
      if (this.#wrote && this.#state.seq > this.#snapshotSeq) this.#snapshot();
    } finally {
      closeSync(this.#fd);
    }
  }

  get #snapshotFile(): string {
    return join(this.folder, 'snapshot.json');
  }

  /** A snapshot's cost grows with the goal, so a large goal takes fewer. */
  get #snapshotIsDue(): boolean {
    return this.#state.seq - this.#snapshotSeq >= Math.max(SNAPSHOT_EVERY, this.#state.tasks.length / 10);
  }

  #snapshot(): void {
    writeSnapshot(this.#snapshotFile, this.#fd, this.#position.offset, this.#state);
    this.#snapshotSeq = this.#state.seq;
  }

  /** Takes in new entries, and gives their ids. */
  #read(): string[] {
    const ids: string[] = [];
    for (const { id, event } of readEntries(this.#fd, journalFile(this.folder), this.#position)) {
      this.#state = reduce(this.#state, event);
      ids.push(id);
      this.onEvent?.(event, this.#state);
    }
    return ids;
  }
}

/** The events in `folder` after `position`, which moves as they are read. */
export function* readEvents(folder: string, position: Position = { seq: 0, offset: 0 }): Generator<Recorded> {
  const fd = openSync(journalFile(folder), 'r');
  try {
    for (const { event } of readEntries(fd, journalFile(folder), position)) yield event;
  } finally {
    closeSync(fd);
  }
}

/** Tells the journal in `folder` from every other, also from an earlier one of the same goal. */
export function journalId(folder: string): string {
  const fd = openSync(journalFile(folder), 'r');
  try {
    const [first] = readEntries(fd, journalFile(folder), { seq: 0, offset: 0 });
    return first?.id ?? '';
  } finally {
    closeSync(fd);
  }
}

/** The first bytes, which hold that id. They serve to notice a change without parsing the whole goal. */
export function journalHead(folder: string): string {
  const [fd, head] = [openSync(journalFile(folder), 'r'), Buffer.alloc(80)];
  try {
    return head.toString('latin1', 0, readSync(fd, head));
  } finally {
    closeSync(fd);
  }
}

/** Calls `changed` when the journal in `folder` may have grown. Returns the function that stops it. */
export function watchJournal(folder: string, changed: () => void): () => void {
  const poll = setInterval(changed, POLL_MS);
  let watcher: FSWatcher | undefined;
  try {
    watcher = watch(journalFile(folder), changed).on('error', () => {});
  } catch {
    // Some file systems send no notices, and a system can run out of watches. The poll covers both.
  }
  return () => {
    clearInterval(poll);
    watcher?.close();
  };
}
