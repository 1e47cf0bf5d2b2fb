// Notes on their way from a headless agent's outbox to the project's memory.

import { existsSync, lstatSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, Refusal } from '../errors.ts';
import { listIfThere, readIfThere, replaceFile } from '../files/files.ts';
import { Project } from '../journal/project.ts';
import { Memory, type NoteChange, type Owner } from '../memory/memory.ts';
import { checkSize, isPlainName, maxNoteBytes } from '../memory/notes.ts';
import { sleptThrough } from '../process/signals.ts';
import { parseObject } from '../text/json.ts';
import { filesIn, put, readSmall } from './outbox.ts';

const POLL_MS = 250;
const HEADER_BYTES = 1024;
const MOST_EXTRA_PARTS = 9;

/**
 * Whom a worktree serves during a turn. The runner writes it beside the worktree, where a sandboxed agent can read it
 * but not change it. It needs no variables, which hosts keep from their MCP servers, and it outlasts a kill.
 */
export interface Address extends Owner {
  /** The project's root, in the user's checkout and in the worktree. */
  root: string;
  folder: string;
  outbox: string;
  /** On a cluster's worker, the run's state. Elsewhere that is read from the journal. */
  stateFile?: string;
}

/** `beside` is a worktree's `notes` folder. */
const addressFile = (beside: string) => join(beside, 'address.json');

export function readAddress(beside: string): Address | undefined {
  return parseObject(readIfThere(addressFile(beside)));
}

export function postNote(outbox: string, { text, ...header }: NoteChange): void {
  put(outbox, '.note', `${JSON.stringify(header)}\n${text}`);
}

/** What the runner has yet to deliver: all of this worktree's notes, and the shared ones of those beside it. */
export function notesUnderWay(beside: string): NoteChange[] {
  return listIfThere(dirname(beside)).flatMap((other) => {
    const outbox = readAddress(other)?.outbox;
    const writings = outbox === undefined ? [] : filesIn(outbox, '.note').flatMap((file) => writingIn(file) ?? []);
    return writings.filter(({ shared }) => shared || other === beside);
  });
}

/** Delivers notes as they come, for as long as `turn` takes. `warn` is told if some could not be stored. */
export async function withNoteDelivery<T>(
  beside: string,
  address: Address,
  turn: () => Promise<T>,
  warn: (text: string) => void,
): Promise<T> {
  replaceFile(addressFile(beside), JSON.stringify(address));
  const over = new AbortController();
  const polling = (async () => {
    while (await sleptThrough(POLL_MS, over.signal)) await deliver(address);
  })();
  try {
    return await turn();
  } finally {
    over.abort();
    await polling;
    // If the project has been moved, the next run delivers them.
    if (existsSync(address.root)) await finishNoteDelivery(beside, address.root, warn);
  }
}

/** Delivers what is left when a turn has ended, or its run was killed. */
export async function finishNoteDelivery(beside: string, root: string, warn: (text: string) => void): Promise<void> {
  const address = readAddress(beside);
  if (!address) return;
  const fault = await deliver({ ...address, root });
  if (fault) warn(`A note of ${address.tasks.join(', ')} could not be stored. ${fault}`);
  for (const file of filesIn(address.outbox, '.note')) discard(file);
  discard(addressFile(beside));
}

/** A file goes only once its note is stored. Gives the reason why one was not; that one stays for the next try. */
async function deliver(address: Address): Promise<string | undefined> {
  let fault: string | undefined;
  for (const file of filesIn(address.outbox, '.note')) {
    try {
      const writing = writingIn(file);
      if (writing) await store(new Memory(new Project(address.root), address), writing);
      else checkSize('in the outbox', lstatSync(file).size);
      discard(file);
    } catch (error) {
      fault ??= messageOf(error);
    }
  }
  return fault;
}

/** The agent has been told that its note is kept. If another has filled that file since, it goes into NAME-2, and so on. */
export async function store(memory: Memory, writing: NoteChange): Promise<void> {
  for (let part = 1; ; part++) {
    try {
      const name = part === 1 ? writing.name : writing.name.replace(/(\.\w+)?$/, `-${part}$1`);
      return await memory.write({ ...writing, name, replace: writing.replace && part === 1 });
    } catch (error) {
      if (!(error instanceof Refusal) || part > MOST_EXTRA_PARTS) throw error;
    }
  }
}

function discard(file: string): void {
  try {
    rmSync(file, { force: true, recursive: true });
  } catch {
    // The agent may do anything to its folder, and a second delivery does no harm.
  }
}

function writingIn(file: string): NoteChange | undefined {
  const content = readSmall(file, maxNoteBytes + HEADER_BYTES) ?? '';
  const [header = ''] = content.split('\n', 1);
  const { name, shared, replace } = parseObject(header) ?? {};
  const text = content.slice(header.length + 1);
  if (typeof name !== 'string' || !isPlainName(name) || text.trim() === '') return undefined;
  return { name, text, shared: shared === true, replace: replace === true };
}
