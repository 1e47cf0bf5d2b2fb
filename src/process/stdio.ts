import { type ChildProcess, execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, mkdtempSync, openSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';

// Node gives a child sockets, which Linux cannot open by name: `>/dev/stderr` and `cat /dev/stdin` would fail, and
// scripts are full of both. So there a child gets real pipes for its output, and a file for its input.

/** A child's three streams, made ready before it is spawned. */
export interface Stdio {
  forSpawn: (number | 'pipe')[];
  /** Gives the child its input, and us its output. */
  attach(child: ChildProcess): { stdout: Readable | null; stderr: Readable | null };
  /** Closes them, if the child could not be spawned. */
  discard(): void;
}

/** Node cannot make a pipe, so `mkfifo` does. Starting it is the cost, so each call makes many. */
const PIPES_AT_ONCE = 32;
/** The read ends of pipes that were never used. They have no name, so a kill leaves nothing behind. */
const spare: number[] = [];

export function openStdio(input: string | Readable = ''): Stdio {
  return (process.platform === 'linux' && pipes(input)) || sockets(input);
}

function sockets(input: string | Readable): Stdio {
  return {
    forSpawn: ['pipe', 'pipe', 'pipe'],
    attach(child) {
      feed(child, input);
      return child;
    },
    discard() {},
  };
}

/** Undefined on a system that lacks `mkfifo`, /proc or a temporary folder. */
function pipes(input: string | Readable): Stdio | undefined {
  const theirs: number[] = [];
  const ours: number[] = [];
  const discard = () => closeAll([...theirs.splice(0), ...ours.splice(0)]);
  try {
    if (spare.length < 2) makePipes();
    ours.push(...spare.splice(0, 2));
    if (typeof input === 'string') theirs.push(input === '' ? openSync('/dev/null', 'r') : fileOf(input));
    for (const fd of ours) theirs.push(openSync(`/proc/self/fd/${fd}`, constants.O_WRONLY));
  } catch {
    discard();
    return undefined;
  }
  return {
    forSpawn: typeof input === 'string' ? theirs : ['pipe', ...theirs],
    attach(child) {
      feed(child, input);
      // The output ends only when every copy of the write end is closed.
      closeAll(theirs.splice(0));
      const [stdout = null, stderr = null] = ours.splice(0).map((fd) => new Socket({ fd, writable: false }));
      return { stdout, stderr };
    },
    discard,
  };
}

function feed({ stdin }: ChildProcess, input: string | Readable): void {
  // A child is free not to read its input.
  stdin?.on('error', () => {});
  if (typeof input === 'string') stdin?.end(input);
  else if (stdin) input.pipe(stdin);
}

function makePipes(): void {
  const folder = mkdtempSync(join(tmpdir(), 'tillgreen-stdio-'));
  try {
    const names = Array.from({ length: PIPES_AT_ONCE }, (_, at) => join(folder, String(at)));
    execFileSync('mkfifo', names, { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, stdio: 'ignore' });
    for (const name of names) spare.push(openSync(name, constants.O_RDONLY | constants.O_NONBLOCK));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Not a pipe: opening one by name waits for a writer, and we may have written everything and gone by then. */
function fileOf(text: string): number {
  const file = join(tmpdir(), `tillgreen-stdin-${randomUUID()}`);
  try {
    writeFileSync(file, text, { flag: 'wx', mode: 0o600 });
    return openSync(file, 'r');
  } finally {
    unlinkSync(file);
  }
}

function closeAll(descriptors: readonly number[]): void {
  for (const fd of descriptors) closeSync(fd);
}
