// Git writes a checkout file by file, and leaves what it has written when it fails. This is the way back.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { quietly, readIfThere } from '../files/files.ts';
import { fields } from './git.ts';
import type { Change, Repository } from './repository.ts';

interface Move {
  head: string;
  target: string;
  /** The folders that git would have to make. */
  newFolders: string[];
}

/** The checkout's files as they were before a move from one commit to another. It lies in the git directory. */
export class FileBackup {
  readonly #repo: Repository;
  readonly #folder: string;
  readonly #note: string;

  constructor(repo: Repository, gitDir: string) {
    this.#repo = repo;
    this.#folder = join(gitDir, 'tillgreen-accept');
    this.#note = join(this.#folder, 'move.json');
  }

  exists(): boolean {
    return fs.existsSync(this.#folder);
  }

  async save(head: string, target: string): Promise<void> {
    fs.mkdirSync(this.#folder);
    const newFolders = new Set<string>();
    for (const [at, { path }] of (await this.#repo.changes(head, target)).entries()) {
      if (this.#fileAt(path)) duplicate(join(this.#repo.top, path), this.#copyOf(at));
      for (let folder = dirname(path); !this.#isFolder(folder); folder = dirname(folder)) newFolders.add(folder);
    }
    const move: Move = { head, target, newFolders: [...newFolders].sort().reverse() };
    fs.writeFileSync(this.#note, JSON.stringify(move));
  }

  /**
   * Puts the files and their entries in the index back, unless a commit has changed them since. `later`, the user may
   * have been at work, so a file goes only if it holds what git was writing.
   */
  async restore(when: 'at once' | 'later', settings: readonly string[]): Promise<void> {
    const repo = this.#repo;
    const move = quietly(() => JSON.parse(readIfThere(this.#note)) as Move);
    if (!move || !(await repo.commitOf(move.target))) return this.discard();
    const committed = new Set((await repo.changes(move.head, 'HEAD')).map(({ path }) => path));
    const changes = [...(await repo.changes(move.head, move.target)).entries()].filter(
      ([, { path }]) => !committed.has(path),
    );

    for (const [at, change] of changes) {
      const file = change.after && this.#fileAt(change.path);
      if (!file || file.ino === statOf(this.#copyOf(at))?.ino) continue;
      if (when === 'at once' || (await this.#isWrittenByGit(change, move.target)))
        fs.unlinkSync(join(repo.top, change.path));
    }
    for (const folder of move.newFolders) quietly(() => fs.rmdirSync(join(repo.top, folder)));
    for (const [at, { path }] of changes) {
      const file = join(repo.top, path);
      if (!statOf(this.#copyOf(at)) || statOf(file)) continue;
      fs.mkdirSync(dirname(file), { recursive: true });
      duplicate(this.#copyOf(at), file);
    }

    const unlike = new Set(fields(await repo.git(['diff-index', '--cached', '--name-only', '-z', move.target, '--'])));
    const staged = changes.flatMap(([, { path }]) => (unlike.has(path) ? [] : path));
    const reset = ['--literal-pathspecs', 'reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', 'HEAD'];
    if (staged.length > 0) await repo.git([...settings, ...reset], { input: Buffer.from(staged.join('\0')) });
    this.discard();
  }

  discard(): void {
    // First, so that a backup which is half gone is not restored.
    fs.rmSync(this.#note, { force: true });
    fs.rmSync(this.#folder, { recursive: true, force: true });
  }

  #copyOf(at: number): string {
    return join(this.#folder, String(at));
  }

  /** A link to a folder is none, and what lies behind it is not in the checkout. */
  #isFolder(path: string): boolean {
    return (
      path === '.' || (statOf(join(this.#repo.top, path))?.isDirectory() === true && this.#isFolder(dirname(path)))
    );
  }

  #fileAt(path: string): fs.BigIntStats | undefined {
    const stats = this.#isFolder(dirname(path)) ? statOf(join(this.#repo.top, path)) : undefined;
    return stats?.isDirectory() ? undefined : stats;
  }

  /** Whether the file is the new version, or the start of it. */
  async #isWrittenByGit({ path, after }: Change, target: string): Promise<boolean> {
    const file = join(this.#repo.top, path);
    const bytes = statOf(file)?.isSymbolicLink() ? fs.readlinkSync(file, 'buffer') : fs.readFileSync(file);
    const whole = await this.#repo
      .readBytes(`${target}:${path}`, 'as checked out')
      .catch(() => this.#repo.readBytes(after?.blob ?? ''));
    return whole.subarray(0, bytes.length).equals(bytes);
  }
}

const statOf = (file: string) => quietly(() => fs.lstatSync(file, { bigint: true })) || undefined;

/** Git replaces a file and never writes into it, so a hard link keeps the old one, and needs no room on the disk. */
function duplicate(from: string, to: string): void {
  try {
    if (statOf(from)?.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
    else fs.linkSync(from, to);
  } catch {
    fs.copyFileSync(from, to);
  }
}
