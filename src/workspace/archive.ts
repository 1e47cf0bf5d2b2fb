// Files of one worktree, kept for others. As one file, they share no hard link with any worktree, their links stay as
// they are spelled, and one look shows whether anybody has touched them.

import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createReadStream, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside, listIfThere, quietly, realPath, removeFolder, stampOf, statsOf } from '../files/files.ts';
import { type Env, findProgram } from '../process/environment.ts';

/** Each is as large as an install, so the oldest make way. */
const MOST_KEPT = 6;

export class Archive {
  /** From the folder that they were in. */
  readonly paths: readonly string[];
  readonly #file: string;
  readonly #stamp: string;
  readonly #env: Env;

  private constructor(paths: readonly string[], file: string, env: Env) {
    [this.paths, this.#file, this.#stamp, this.#env] = [paths, file, stampOf(file), env];
  }

  /** Packs `paths` of `top` into a file in `store`. Gives nothing if that fails, as on a full disk or without tar. */
  static async pack(top: string, paths: readonly string[], store: string, env: Env): Promise<Archive | undefined> {
    quietly(() => mkdirSync(store, { recursive: true }));
    for (const old of listIfThere(store)
      .sort()
      .slice(0, 1 - MOST_KEPT))
      await removeFolder(old);
    const file = join(store, `${Date.now()}-${randomUUID()}.tar`);
    if (await tar(['-cf', file, '-C', top, ...paths.map((path) => `./${path}`)], env))
      return new Archive(paths, file, env);
    rmSync(file, { force: true });
    return undefined;
  }

  get isUntouched(): boolean {
    return stampOf(this.#file) === this.#stamp;
  }

  /** Whether any file or link in it holds `text`. */
  async mentions(text: string): Promise<boolean> {
    const size = Buffer.byteLength(text);
    let tail: Buffer = Buffer.alloc(0);
    try {
      for await (const chunk of createReadStream(this.#file, { highWaterMark: 1 << 22 }) as AsyncIterable<Buffer>) {
        if (chunk.includes(text) || Buffer.concat([tail, chunk.subarray(0, size)]).includes(text)) return true;
        tail = chunk.subarray(-size);
      }
      return false;
    } catch {
      return true;
    }
  }

  /** Says whether that worked. It replaces nothing, and if it fails it leaves none of its paths. */
  async unpack(top: string): Promise<boolean> {
    const targets = this.paths.map((path) => join(top, path));
    // A commit may have put a link where one of the folders was.
    const isFree = (target: string) => !statsOf(target) && isInside(realPath(dirname(target)), top);
    if (!this.isUntouched || !targets.every(isFree)) return false;
    if ((await tar(['-xf', this.#file, '-C', top], this.#env)) && this.isUntouched) return true;
    for (const target of targets) await removeFolder(target).catch(() => {});
    return false;
  }
}

/** `env` has the run's marks, so after a kill it is ended with the rest. Windows' junctions would lead to the origin. */
async function tar(args: string[], env: Env): Promise<boolean> {
  const program = process.platform !== 'win32' && findProgram('tar', { PATH: `/usr/bin:/bin:${env.PATH}` });
  if (!program) return false;
  const options = { env: { ...env, TAR_OPTIONS: '', COPYFILE_DISABLE: '1' } };
  return new Promise<boolean>((resolve) => execFile(program, args, options, (error) => resolve(!error))).catch(
    () => false,
  );
}
