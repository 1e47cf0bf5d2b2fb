// What a run has started, kept on disk so that the next run can end it after a kill. One file for each process tree.

import { mkdirSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listIfThere, quietly, readIfThere, replaceFile } from '../files/files.ts';
import { parseObject } from '../text/json.ts';
import { isRunning, ownProcessId, type ProcessId } from './identity.ts';
import { isMark, ProcessTree, type Territory } from './process-tree.ts';
import type { ProcessRow } from './tables/table.ts';

interface Entry {
  owner?: ProcessId | undefined;
  root?: ProcessId | undefined;
  territory?: Territory | undefined;
}

/** This process's supervised work, by mark, with the commands that are running in it. */
const supervisions = new Map<string, { folder: string; commands: Set<ProcessTree> }>();

/**
 * Runs `work`, then ends every process that still has `marks` in its environment. `ownFolder` is one in which no other
 * work starts a process meanwhile.
 */
export async function supervised<T>(
  folder: string,
  work: (marks: Record<string, string>) => Promise<T>,
  ownFolder?: string,
): Promise<T> {
  const territory = ownFolder ? { folder: ownFolder, since: Date.now() } : undefined;
  const tree = ProcessTree.begin(territory);
  const commands = new Set<ProcessTree>();
  try {
    mkdirSync(folder, { recursive: true });
    write(folder, tree.mark, { territory });
    supervisions.set(tree.mark, { folder, commands });
    return await work(tree.marks);
  } finally {
    supervisions.delete(tree.mark);
    await Promise.all([...commands].map((command) => command.end()));
    await tree.end();
    remove(folder, tree.mark);
  }
}

/**
 * Records a command with the supervised work whose marks are in `env`, since a mark is lost where the environment is
 * cleared or cannot be read. Gives the function that forgets it again, or undefined if the command is not supervised.
 */
export function record(env: object, tree: ProcessTree, root: ProcessId): (() => void) | undefined {
  const around = [...supervisions].filter(([mark]) => mark in env).map(([, supervision]) => supervision);
  if (around.length === 0) return undefined;
  for (const { folder, commands } of around) {
    commands.add(tree);
    // The command has started, so it is too late to fail. The supervisor's own entry still finds it by its mark.
    quietly(() => write(folder, tree.mark, { root }));
  }
  return () => {
    for (const { folder, commands } of around) {
      commands.delete(tree);
      remove(folder, tree.mark);
    }
  };
}

/** Ends what dead runs left, and counts the processes. The entries of a run that is alive are left alone. */
export async function endOrphans(folder: string): Promise<number> {
  const dead = entriesIn(folder).filter(({ owner }) => !owner || !isRunning(owner));
  const ended = new Set<number>();
  // Entries with a root go first. Only a living member shows that a group is ours, and a sweep by mark may end it.
  for (const entries of [dead.filter(({ root }) => root), dead.filter(({ root }) => !root)]) {
    await Promise.all(
      entries.map(async ({ mark, root, territory }) => {
        for (const pid of await ProcessTree.leftBehind(mark, root, territory).end()) ended.add(pid);
        remove(folder, mark);
      }),
    );
  }
  return ended.size;
}

/** The ids of those among `rows` that belong to work in this ledger, whether its run is alive or not. */
export function supervisedAmong(folder: string, rows: readonly ProcessRow[]): number[] {
  return entriesIn(folder).flatMap(({ mark, root }) => ProcessTree.leftBehind(mark, root).among(rows));
}

/** Kills everything that this process has started, before it returns. */
export function killAllNow(): void {
  ProcessTree.killAll();
}

function entriesIn(folder: string) {
  return listIfThere(folder)
    .map((file) => basename(file, '.json'))
    .filter(isMark)
    .map((mark) => ({ mark, ...read(folder, mark) }));
}

const fileOf = (folder: string, mark: string) => join(folder, `${mark}.json`);

/** It need not reach the disk: a power cut that loses the entry ends the processes too. */
function write(folder: string, mark: string, entry: Entry): void {
  replaceFile(fileOf(folder, mark), JSON.stringify({ owner: ownProcessId(), ...entry } satisfies Entry));
}

/** A damaged entry still has its mark, in its name. */
function read(folder: string, mark: string): Entry {
  const valid = (id: ProcessId | undefined) =>
    Number.isInteger(id?.pid) && typeof id?.started === 'string' ? id : undefined;
  const entry = parseObject<Entry>(readIfThere(fileOf(folder, mark)));
  const territory = typeof entry?.territory?.folder === 'string' ? entry.territory : undefined;
  return { owner: valid(entry?.owner), root: valid(entry?.root), territory };
}

/** A leftover entry is harmless: its processes have ended. */
const remove = (folder: string, mark: string) => quietly(() => unlinkSync(fileOf(folder, mark)));
