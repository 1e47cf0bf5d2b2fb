import { createHash } from 'node:crypto';
import {
  chmodSync,
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

const IN_USE = new Set(['EPERM', 'EACCES', 'EBUSY']);
const LONGEST_PAUSE_MS = 1024;

/** What `call` gives, or undefined if it throws: for a call to the system whose failure is an answer, or does no harm. */
export function quietly<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}

/** Most paths that are tried lead nowhere, and an exception costs ten times as much as a look. */
const ifThere = <T>(path: string, call: () => T) => (existsSync(path) ? quietly(call) : undefined);

/** A file's text, or nothing where there is no such file. */
export function readIfThere(file: string): string {
  return ifThere(file, () => readFileSync(file, 'utf8')) ?? '';
}

/** What is at `path` itself, be that a link. Undefined also for a path that cannot be looked at. */
export const statsOf = (path: string) => quietly(() => lstatSync(path, { throwIfNoEntry: false }));

/** Writes a new file in place of the old. To write over a file would truncate it, which makes ext4 write it out at once. */
export function writeAnew(file: string, text: string | Buffer): void {
  if (statsOf(file)) unlinkSync(file);
  writeFileSync(file, text, { flag: 'wx' });
}

/** Makes a folder with those above it. It never brings back a project that has been moved, for the sake of our state. */
export function makeFolders(folder: string): void {
  const project = /^(.*)[\\/]\.tillgreen(?:[\\/]|$)/s.exec(folder)?.[1];
  if (project) statSync(project);
  mkdirSync(folder, { recursive: true });
}

/** Makes a folder, or closes one that exists, so that no other user can enter it. Not every file system can. */
export function makePrivateFolder(folder: string): void {
  makeFolders(folder);
  if (statSync(folder).mode & 0o077) quietly(() => chmodSync(folder, 0o700));
}

interface ReplaceOptions {
  /** Where the draft is made, unless that is on another disk. By default, beside the file. */
  drafts?: string;
  makeFolder?: boolean;
  /** The new file's exact permissions. */
  mode?: number;
  /** Waits for the disk, so that a power cut too leaves the old text or the new. */
  flush?: boolean;
}

/** Writes a file so that no reader sees half of it. A link at `file` is replaced, and never followed. */
export function replaceFile(file: string, text: string | Buffer, options: ReplaceOptions = {}): void {
  const { drafts = dirname(file), makeFolder, mode, flush } = options;
  if (makeFolder) makeFolders(dirname(file));
  // A process id alone may repeat across sandboxes. Math.random, since node:crypto would slow the hook's start.
  const draft = join(drafts, `.draft-${process.pid}-${Math.random().toString(36).slice(2)}`);
  try {
    writeFileSync(draft, text, { flag: 'wx', mode, flush });
    if (mode !== undefined) chmodSync(draft, mode);
    renameOver(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV' || drafts === dirname(file)) throw error;
    replaceFile(file, text, { ...options, drafts: undefined });
  }
}

/** Windows refuses a rename while either file is open, as in a reader or a virus scanner. That passes in a moment. */
export function renameOver(draft: string, file: string): void {
  for (let pause = 1; ; pause *= 2) {
    try {
      renameSync(draft, file);
      return;
    } catch (error) {
      const isInUse = process.platform === 'win32' && IN_USE.has((error as NodeJS.ErrnoException).code ?? '');
      if (!isInUse || pause > LONGEST_PAUSE_MS) throw error;
      sleepSync(pause);
    }
  }
}

export const sleepSync = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** The paths in a folder, or none where there is no such folder. */
export function listIfThere(folder: string): string[] {
  return ifThere(folder, () => readdirSync(folder))?.map((name) => join(folder, name)) ?? [];
}

/** Whether the absolute `path` is `folder` or lies under it. Links are not resolved. */
export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The way from `folder` to `path` with forward slashes, as goals and git spell it on every system. */
export function portablePath(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, '/');
}

/** False also for a path that cannot be looked at. */
export function isFolder(path: string): boolean {
  return ifThere(path, () => statSync(path).isDirectory()) ?? false;
}

/** False also for a path that cannot be looked at. */
export function isFile(path: string): boolean {
  return ifThere(path, () => statSync(path).isFile()) ?? false;
}

/** Removes a folder. Links and junctions in it are removed themselves, and never followed. */
export async function removeFolder(folder: string): Promise<void> {
  if (!lstatSync(folder, { throwIfNoEntry: false })) return;
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => {
    makeWritable(folder);
    return remove();
  });
}

/** Some tools, Go's module cache for one, leave folders that nobody may write. */
export function makeWritable(folder: string): void {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return;
  if ((stats.mode & 0o700) !== 0o700) chmodSync(folder, stats.mode | 0o700);
  for (const path of listIfThere(folder)) makeWritable(path);
}

/** Bounds the recursion over a path with very many names that do not exist. */
const MOST_MISSING = 64;

/** An absolute path with its links resolved, as far as it exists. */
export function realPath(path: string, missing = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    const folder = dirname(path);
    return folder === path || missing > MOST_MISSING ? path : join(realPath(folder, missing + 1), basename(path));
  }
}

/** The first `length` hex digits of a text's SHA-256. */
export function digestOf(text: string, length = 64): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

/** `folder` and those above it, nearest first, as far as `top`. */
export function foldersUpTo(folder: string, top?: string): string[] {
  return folder === top || folder === dirname(folder) ? [folder] : [folder, ...foldersUpTo(dirname(folder), top)];
}

/** At any depth. Links are not followed. */
export function filesUnder(folder: string): string[] {
  return listIfThere(folder).flatMap((path) => {
    const stats = lstatSync(path);
    return stats.isDirectory() ? filesUnder(path) : stats.isFile() ? path : [];
  });
}

/** Changes whenever one of the files is written, replaced or removed. */
export function stampOf(...files: string[]): string {
  const stats = files.map((file) => quietly(() => lstatSync(file, { bigint: true })));
  return stats.map((one) => `${one?.ino} ${one?.ctimeNs} ${one?.size}`).join();
}

/** As `listIfThere`, with the type of each entry. */
export function entriesIn(folder: string): Dirent[] {
  return ifThere(folder, () => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** The files in and under `starts`, nearest first, within bounds. Folders whose names match `not` are left out. */
export function filesNear(
  starts: readonly string[],
  bounds: { deepest: number; mostFolders: number; not: RegExp },
): string[] {
  const folders = new Map(starts.map((start) => [start, 0]));
  const files: string[] = [];
  for (const [folder, depth] of folders) {
    // For thousands of files, `join` would take longer than the listing.
    const start = join(folder, sep);
    for (const entry of entriesIn(folder)) {
      const path = start + entry.name;
      const hasRoom = depth < bounds.deepest && folders.size < bounds.mostFolders;
      if (!entry.isDirectory()) files.push(path);
      else if (hasRoom && !bounds.not.test(entry.name) && !folders.has(path)) folders.set(path, depth + 1);
    }
  }
  return files;
}
