import { type ChildProcess, execFileSync, type StdioOptions } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, existsSync, mkdtempSync, openSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { quietly } from '../files/files.ts';

// Node gives a child sockets, which Linux cannot open by name: `>/dev/stderr` and `cat /dev/stdin` would fail, and
// scripts are full of both. So there a child gets real pipes for its output, and a file for its input.

/** Node cannot make a pipe, so `mkfifo` does. Starting it is the cost, so each call makes many. */
const PIPES_AT_ONCE = 96;
/** The read ends of pipes that were never used. They have no name, so a kill leaves nothing behind. */
const spare: number[] = [];

/** Calls `spawn` with a child's three streams, gives the child its input, and gives its stdout and stderr. */
export function withStdio(input: string | Readable, spawn: (stdio: StdioOptions) => ChildProcess) {
  // A system that lacks `mkfifo`, /proc or a temporary folder keeps Node's sockets.
  if (process.platform === 'linux' && spare.length < 2 && existsSync('/proc/self/fd')) quietly(makePipes);
  const readEnds = spare.length < 2 ? [] : spare.splice(0, 2);
  const [out, err] = readEnds.map((fd) => openSync(`/proc/self/fd/${fd}`, constants.O_WRONLY));
  const [stdout, stderr] = readEnds.map((fd) => new Socket({ fd, writable: false }));
  const theirs = [stdout && typeof input === 'string' ? quietly(() => fileOf(input)) : undefined, out, err];
  try {
    const child = spawn(theirs.map((fd) => fd ?? 'pipe'));
    // A child is free not to read its input.
    child.stdin?.on('error', () => {});
    if (typeof input === 'string') child.stdin?.end(input);
    else if (child.stdin) input.pipe(child.stdin);
    return { child, stdout: stdout ?? child.stdout, stderr: stderr ?? child.stderr };
  } finally {
    // The output ends only when every copy of the write end is closed.
    for (const fd of theirs) if (fd !== undefined) closeSync(fd);
  }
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
  if (text === '') return openSync('/dev/null', 'r');
  const file = join(tmpdir(), `tillgreen-stdin-${randomUUID()}`);
  try {
    writeFileSync(file, text, { flag: 'wx', mode: 0o600 });
    return openSync(file, 'r');
  } finally {
    unlinkSync(file);
  }
}
