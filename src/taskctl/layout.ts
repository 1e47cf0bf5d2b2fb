import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../errors.ts';
import { replaceFile } from '../files/files.ts';
import { isPlainName } from '../memory/notes.ts';
import { oneLine } from '../text/text.ts';

export const ROOT_NAME = 'worktrees';

/** A session with one of these names would share a folder with the task itself. */
const RESERVED = /^(?:task-base|shared|common)$/i;

/** The folders and branches of one task: `worktrees/<task>/`. */
export type Layout = ReturnType<typeof layoutAt>;

export function layoutAt(folder: string) {
  const task = basename(folder);
  return {
    folder,
    task,
    branch: taskBranch(task),
    /** The worktree of `branch`. */
    base: join(folder, 'task-base'),
    shared: join(folder, 'shared', '.agent'),
    config: join(folder, 'shared', '.agent', 'config.yaml'),
    /** What only taskctl reads: locks, logs, capabilities, and the worktree for gates. */
    state: join(folder, '.taskctl'),
    /** The processes that the holder of the merge lock has started. */
    ledger: join(folder, '.taskctl', 'processes'),
    worktreeOf: (session: string) => join(folder, session),
    branchOf: (session: string) => `agent/${session}/${task}`,
  };
}

export const taskBranch = (task: string): string => `task/${task}`;

/** Where a command was run. `session` is undefined in task-base, the shared folder and the task's own folder. */
export interface Location {
  layout: Layout;
  session: string | undefined;
}

/** The worktree that this process runs in or, failing that, the one that the program is installed in. */
export function findLocation(): Location {
  const program = process.argv[1];
  const installed = program ? [dirname(program), dirname(realpathSync(program))] : [];
  const [here, ...others] = [process.cwd(), ...installed].map((folder) => locationOf(folder));
  // A copy of the program that is installed in another task must not decide the session in this one.
  const locations = [here, ...others.filter((other) => !here || other?.layout.folder === here.layout.folder)];
  const location = locations.find((candidate) => candidate?.session) ?? locations.find(Boolean);
  if (location) return location;
  throw new Refusal(
    `${process.cwd()} is not in a task's folder (${ROOT_NAME}/TASK/SESSION).`,
    'Change to one, or make one with `taskctl init TASK` and `taskctl join TASK SESSION`.',
  );
}

function locationOf(folder: string, child = ''): Location | undefined {
  const isTask = () => existsSync(join(folder, 'task-base')) || existsSync(join(folder, 'shared', '.agent'));
  if (basename(dirname(folder)) !== ROOT_NAME || !isTask())
    return folder === dirname(folder) ? undefined : locationOf(dirname(folder), basename(folder));
  const isSession = isPlainName(child) && !RESERVED.test(child);
  return { layout: layoutAt(realpathSync.native(folder)), session: isSession ? child : undefined };
}

export function sessionOf({ layout, session }: Location): string {
  if (session) return session;
  throw new Refusal(
    "This command belongs in a session's own worktree.",
    `Change to one, or make one with \`taskctl join ${layout.task} SESSION\`.`,
  );
}

/** An id names a folder and a part of a branch, so it must suit both. */
export function checkId(kind: 'task' | 'session', id: string): void {
  const suitsGit = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]*$/u.test(id) && !/\.\.|\.lock$/.test(id);
  if (suitsGit && isPlainName(id) && !(kind === 'session' && RESERVED.test(id))) return;
  throw new Refusal(
    `"${oneLine(id)}" cannot be the name of a ${kind}.`,
    'Use letters, digits, "-", "_" and ".". No session may be named task-base, shared or common.',
  );
}

/** Written whole and flushed, since other processes read these files at any time. */
export function storeJson(file: string, value: object, mode?: number): void {
  replaceFile(file, `${JSON.stringify(value, null, 2)}\n`, { makeFolder: true, flush: true, mode });
}
