import { execFile } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { listIfThere, makeWritable, readIfThere, removeFolder } from '../files/files.ts';
import { folderOf, linkedWorktrees } from './branches.ts';
import { fields, GitError, type GitOptions, git, tryGit } from './git.ts';
import type { Repository } from './repository.ts';

/** Concurrent `git worktree add`s trip over each other's half-written folders. */
const oneAtATime = pLimit(1);

/** Git would wait for ever on a named pipe in the place of a .gitignore, or on a filter that has stalled. */
const GIT_TIMEOUT_MS = 30 * 60_000;

const LEFT_HALFWAY = /\.lock$|^(?:rebase-merge|rebase-apply|sequencer|MERGE_HEAD|CHERRY_PICK_HEAD|config\.worktree)$/;

/**
 * A linked worktree in which agents and checks run. They may do anything to it, so it trusts none of it: the git
 * directory is the one recorded at its creation, and the index is a private one, which they only get a copy of. What
 * it must remember lies in `notes`, beside the worktree, so that the next run can save its work after a kill.
 */
export class Worktree {
  readonly folder: string;
  readonly notes: string;
  readonly #repo: Repository;
  #gitDir: string;
  /** Of the agent's copy of the index, after the last checkout. It changes when the agent stages anything. */
  #indexStamp = '';

  constructor(repo: Repository, folder: string) {
    this.#repo = repo;
    this.folder = folder;
    this.notes = `${folder}.notes`;
    this.#gitDir = readIfThere(join(this.notes, 'git-dir'));
  }

  get hasFiles(): boolean {
    return lstatSync(this.folder, { throwIfNoEntry: false })?.isDirectory() ?? false;
  }

  get isIntact(): boolean {
    return this.hasFiles && this.#hasLink && this.#hasGitDir;
  }

  get #hasLink(): boolean {
    return existsSync(join(this.folder, '.git'));
  }

  /** Once it has been pruned, git may give the directory's name to another worktree. */
  get #hasGitDir(): boolean {
    return this.#gitDir !== '' && existsSync(join(this.#gitDir, 'HEAD')) && folderOf(this.#gitDir) === this.folder;
  }

  /** Makes it anew, with no files yet. `excludes` are ignore patterns, on top of the repository's own. */
  async create(commit: string, excludes: string): Promise<void> {
    await this.remove();
    mkdirSync(this.notes, { recursive: true });
    writeFileSync(join(this.notes, 'excludes'), excludes);
    await oneAtATime(() =>
      this.#repo.git(['worktree', 'add', '--detach', '--no-checkout', '--quiet', this.folder, commit]),
    );
    const link = readIfThere(join(this.folder, '.git'));
    this.#gitDir = resolve(this.folder, link.replace(/^gitdir: /, '').trim());
    writeFileSync(join(this.notes, 'git-dir'), this.#gitDir);
  }

  /** Keeps these paths, relative to the worktree's top, out of every commit and safe from cleaning. */
  exclude(paths: readonly string[]): void {
    const patterns = paths.map((path) => `\n/${path.replace(/\/$/, '').replace(/[\\*?[\] ]/g, '\\$&')}`);
    writeFileSync(join(this.notes, 'excludes'), patterns.join(''), { flag: 'a' });
  }

  /** Makes the tracked files exactly those of `commit`, with HEAD detached there. Ignored files stay. */
  async checkOut(commit: string, untracked: 'remove' | 'keep' = 'remove'): Promise<void> {
    this.#repairGitFiles();
    const checkOut = async () => {
      await this.#git(['checkout', '--quiet', '--force', '--detach', commit]);
      if (untracked === 'remove') await this.#git(['clean', '-ffdq']);
    };
    await checkOut().catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      makeWritable(this.folder);
      return checkOut();
    });
    const [ours, theirs] = [join(this.notes, 'index'), join(this.#gitDir, 'index')];
    rmSync(theirs, { force: true });
    // copyFileSync truncates, which makes ext4 write the file out at once, and the next removal wait for that.
    writeFileSync(theirs, readFileSync(ours), { flag: 'wx' });
    // Git knows which files may have changed unseen by comparing their times with the index's own.
    const { atime, mtime } = statSync(ours);
    utimesSync(theirs, atime, mtime);
    this.#indexStamp = stamp(theirs);
  }

  /** The files that are neither tracked nor ignored. A folder that holds no tracked file ends in a slash. */
  async untracked(emptyFolders: 'too' | 'not' = 'not'): Promise<string[]> {
    const empty = emptyFolders === 'too' ? '--empty-directory' : '--no-empty-directory';
    return fields(await this.#git(['ls-files', '-z', '--others', '--exclude-standard', '--directory', empty]));
  }

  /** The files that git ignores. A folder that holds nothing else is named alone, and ends in a slash. */
  async ignored(): Promise<string[]> {
    const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
    return fields(await this.#git(list));
  }

  /** What commands have done here since the last checkout. `tree` is given if they changed tracked files. */
  async inspect(): Promise<{ isUntouched: boolean; untracked: string[]; tree?: string }> {
    this.#repairGitFiles();
    const list = ['ls-files', '-z', '-t', '--modified', '--others', '--exclude-standard', '--directory'];
    const entries = fields(await this.#git(list));
    const untracked = entries.flatMap((entry) => (entry.startsWith('? ') ? entry.slice(2) : []));
    if (untracked.length === entries.length) return { isUntouched: !this.#hasUsedGit, untracked };
    await this.#git(['add', '--update']);
    return { isUntouched: false, untracked, tree: (await this.#git(['write-tree'])).trim() };
  }

  get #hasUsedGit(): boolean {
    return stamp(join(this.#gitDir, 'index')) !== this.#indexStamp;
  }

  /** Writes the files of `commit` over what is here, and leaves them out of the index. */
  async overlay(commit: string): Promise<void> {
    const index = join(this.notes, 'overlay');
    await git(...this.#call(['read-tree', commit], undefined, index));
    await git(...this.#call(['checkout-index', '--all', '--force'], undefined, index));
  }

  /** The tree of everything that is here now, committed or not, less `without`. */
  async capture(without: readonly string[]): Promise<string> {
    if (!existsSync(join(this.notes, 'index'))) throw new Error('the index of its worktree is gone');
    // Without its .git link, the folder was deleted and then made again by a write. Its missing files are no deletions.
    const add = ['add', this.#hasLink ? '--all' : '--ignore-removal', '.'];
    if (!this.#hasGitDir) this.#standInForGitDir();
    this.#repairGitFiles();
    const added = await tryGit(...this.#call(add));
    if (added.code !== 0 || added.stderr !== '') {
      await this.#flattenNestedRepositories();
      await this.#git(add);
    }
    if (this.#hasUsedGit) await this.#addForced();
    if (without.length > 0) await this.#withPaths(['rm', '-rq', '--cached', '--force', '--ignore-unmatch'], without);
    return (await this.#git(['write-tree'])).trim();
  }

  /** Moves the files out of the way for good, and gives their new place. */
  async setAside(): Promise<string> {
    const kept = join(dirname(this.folder), `kept-${basename(this.folder)}-${Date.now()}`);
    renameSync(this.folder, kept);
    await this.remove();
    return kept;
  }

  async remove(): Promise<void> {
    const folders = [this.folder, this.notes];
    // `rm` takes a third of the time that Node takes, and none of the event loop's. Node removes whatever it leaves. It
    // has the run's marks, so after a kill it is ended before the next run makes a worktree in the same place.
    if (this.hasFiles && process.platform !== 'win32')
      await new Promise((resolve) => execFile('/bin/rm', ['-rf', ...folders], { env: this.#repo.env }, resolve));
    for (const folder of folders) await removeFolder(folder);
    // `git worktree prune` would also forget the user's own worktrees on a drive that is not mounted just now.
    await oneAtATime(async () => {
      for (const [gitDir, folder] of linkedWorktrees(this.#repo))
        if (folder === this.folder) await removeFolder(gitDir);
    });
    this.#gitDir = '';
  }

  /** Restores the .git link, and removes locks and unfinished merges. That is safe, as no process runs here now. */
  #repairGitFiles(): void {
    const dotGit = join(this.folder, '.git');
    const link = `gitdir: ${this.#gitDir}\n`;
    if (readIfThere(dotGit) !== link) {
      rmSync(dotGit, { recursive: true, force: true });
      writeFileSync(dotGit, link);
    }
    rmSync(join(this.notes, 'index.lock'), { force: true });
    for (const path of listIfThere(this.#gitDir)) {
      if (LEFT_HALFWAY.test(basename(path))) rmSync(path, { recursive: true, force: true });
    }
  }

  /** Just enough of a git directory to save the files with. */
  #standInForGitDir(): void {
    this.#gitDir = join(this.notes, 'stand-in');
    mkdirSync(this.#gitDir, { recursive: true });
    writeFileSync(join(this.#gitDir, 'HEAD'), 'ref: refs/heads/tillgreen-unborn\n');
    writeFileSync(join(this.#gitDir, 'commondir'), this.#repo.commonDir);
  }

  /** An ignored file that the agent added by force is part of its work. */
  async #addForced(): Promise<void> {
    // Only .gitignore counts. The agent's git does not know our excludes, so a plain `git add --all` stages those files.
    const list = ['ls-files', '-z', '--cached', '--ignored', '--exclude-per-directory=.gitignore'];
    const forced = await tryGit(...this.#call(list, undefined, join(this.#gitDir, 'index')));
    const paths = fields(forced.stdout).filter((path) =>
      lstatSync(join(this.folder, path), { throwIfNoEntry: false })?.isFile(),
    );
    if (paths.length > 0) await this.#withPaths(['add', '--force'], paths);
  }

  /** Git would record a repository that the agent made here as a bare pointer, and its files would be lost. */
  async #flattenNestedRepositories(): Promise<void> {
    const links = fields(await this.#git(['ls-files', '-z', '--stage'])).filter((entry) => entry.startsWith('160000'));
    const others = fields(await this.#git(['ls-files', '-z', '--others', '--exclude-standard'])).filter((path) =>
      path.endsWith('/'),
    );
    const submodules = readIfThere(join(this.folder, '.gitmodules'));
    const nested = [
      ...links.map((entry) => entry.slice(entry.indexOf('\t') + 1)),
      ...others.map((path) => path.slice(0, -1)),
    ].filter((path) => !submodules.includes(`path = ${path}`) && existsSync(join(this.folder, path, '.git')));
    for (const path of nested) await removeFolder(join(this.folder, path, '.git'));
    if (nested.length > 0) await this.#withPaths(['rm', '-q', '--cached', '--force', '--ignore-unmatch'], nested);
  }

  #withPaths(args: readonly string[], paths: readonly string[]): Promise<string> {
    const input = paths.join('\0');
    return this.#git(['--literal-pathspecs', ...args, '--pathspec-from-file=-', '--pathspec-file-nul'], input);
  }

  #git(args: readonly string[], input?: string): Promise<string> {
    return git(...this.#call(args, input));
  }

  #call(args: readonly string[], input?: string, index = join(this.notes, 'index')): [string[], GitOptions] {
    const env = { ...this.#repo.env, GIT_DIR: this.#gitDir, GIT_WORK_TREE: this.folder, GIT_INDEX_FILE: index };
    const excludes = ['-c', `core.excludesFile=${join(this.notes, 'excludes')}`];
    return [[...excludes, ...args], { cwd: this.folder, env, input, timeoutMs: GIT_TIMEOUT_MS }];
  }
}

function stamp(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.ctimeMs} ${stats.size}` : 'missing';
}
