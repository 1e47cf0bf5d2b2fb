// A lock between processes that needs no native code, and that a killed holder cannot jam.
//
// The lock is a folder that holds one file, named for its holder. It is taken by renaming such a folder into place,
// which fails while another is there. It is broken by deleting the dead holder's file, by that name: so however many
// break it at once, and however late, none can take it from a new holder.

import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../errors.ts';
import { digestOf, listIfThere, quietly } from '../files/files.ts';
import { duration } from '../text/text.ts';
import { isRunning, ownProcessId } from './identity.ts';

interface LockOptions {
  /** How long one living holder may keep us waiting. The time starts again with each new holder. */
  patienceMs: number;
  signal?: AbortSignal | undefined;
}

/** A holder in another container or sandbox cannot be looked up, so it shows that it lives by touching its file. */
const HEARTBEAT_MS = 2000;
const SILENCE_MS = 30_000;
const TAKEN = new Set(['ENOTEMPTY', 'EEXIST', ...(process.platform === 'win32' ? ['EPERM'] : [])]);

/** Runs `work` while no other process, and no other call, holds `lock`: a path whose folder exists. */
export async function withLock<T>(lock: string, options: LockOptions, work: () => T | Promise<T>): Promise<T> {
  const held = await acquire(lock, options);
  const heartbeat = setInterval(() => fs.utimes(held, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    release(lock, held);
  }
}

async function acquire(lock: string, { patienceMs, signal }: LockOptions): Promise<string> {
  const { pid, started } = ownProcessId();
  const name = [processSpace(), pid, Buffer.from(started).toString('hex'), randomUUID().slice(0, 8)].join('-');
  let waiting = { holder: '', since: 0 };
  for (let pause = 2; ; pause = Math.min(pause * 2, 100)) {
    signal?.throwIfAborted();
    const [holder] = listIfThere(lock);
    if (holder === undefined) {
      if (tryToTake(lock, name)) return join(lock, name);
    } else if (!isAlive(holder)) {
      release(lock, holder);
      continue;
    }
    if (waiting.since === 0 || waiting.holder !== (holder ?? '')) waiting = { holder: holder ?? '', since: Date.now() };
    if (Date.now() - waiting.since > patienceMs) {
      const who = holder ? `Process ${basename(holder).split('-')[1]}` : 'Something';
      throw new Refusal(`${who} has held ${lock} for over ${duration(patienceMs)}.`, 'Try again once it has ended.');
    }
    await sleep(pause * (0.5 + Math.random()));
  }
}

function tryToTake(lock: string, name: string): boolean {
  const draft = fs.mkdtempSync(join(dirname(lock), '.lock-'));
  try {
    fs.writeFileSync(join(draft, name), '');
    // Windows does not rename onto an empty folder.
    removeIfEmpty(lock);
    fs.renameSync(draft, lock);
    return true;
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    if (TAKEN.has((error as NodeJS.ErrnoException).code ?? '')) return false;
    throw error;
  }
}

function isAlive(holder: string): boolean {
  const [space, pid, started = ''] = basename(holder).split('-');
  if (space === processSpace()) return isRunning({ pid: Number(pid), started: Buffer.from(started, 'hex').toString() });
  return Date.now() - (fs.lstatSync(holder, { throwIfNoEntry: false })?.mtimeMs ?? 0) < SILENCE_MS;
}

function release(lock: string, holder: string): void {
  // If the lock was replaced by a link, `holder` is a file in some other folder, and must stay.
  if (fs.lstatSync(lock, { throwIfNoEntry: false })?.isSymbolicLink()) fs.rmSync(lock, { force: true });
  else fs.rmSync(holder, { force: true, recursive: true });
  removeIfEmpty(lock);
}

/** It fails if the folder is gone, or another process has taken the lock. */
const removeIfEmpty = (folder: string) => quietly(() => fs.rmdirSync(folder));

/** Names this host and PID namespace. A process id means the same process only within one of them. */
const processSpace = () => digestOf(`${hostname()} ${quietly(() => fs.readlinkSync('/proc/self/ns/pid')) ?? ''}`, 12);
