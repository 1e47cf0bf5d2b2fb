import { execFile } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { makeWritable, readIfThere, removeFolder, replaceFile } from '../files/files.ts';
import { fields, GitError, type GitOptions, git, tryGit } from './git.ts';
import { restoreLeftStash } from './left-stash.ts';
import { copyKeys, gitFilesOf, OwnGit } from './own-git.ts';
import type { Repository } from './repository.ts';

/** Git would wait for ever on a named pipe in the place of a .gitignore, or on a filter that has stalled. */
const GIT_TIMEOUT_MS = 30 * 60_000;

/** An agent makes no more commits than this in a turn. */
const MOST_COMMITS = 1000;
const MOST_MESSAGES = 10;

/**
 * A folder in which agents and checks run. They may do anything to it and to its `.git`, so it trusts neither: our own
 * calls use a git directory and an index in `notes`, beside the folder, with the user's objects and settings. What is
 * there also lets the next run save its work after a kill.
 */
export class Worktree {
  readonly folder: string;
  readonly notes: string;
  readonly #repo: Repository;
  readonly #theirs: string;
  readonly #ours: string;
  readonly #ownGit: OwnGit;

  constructor(repo: Repository, folder: string) {
    this.#repo = repo;
    this.folder = folder;
    this.notes = `${folder}.notes`;
    this.#theirs = join(folder, '.git');
    this.#ownGit = new OwnGit(this.#theirs);
    this.#ours = join(this.notes, 'git');
  }

  get hasFiles(): boolean {
    return lstatSync(this.folder, { throwIfNoEntry: false })?.isDirectory() ?? false;
  }

  get isIntact(): boolean {
    return this.hasFiles && existsSync(this.#theirs) && existsSync(this.#ours);
  }

  /** Makes it anew, with no files yet. `excludes` are ignore patterns, on top of the repository's own. */
  async create(excludes: string): Promise<void> {
    await this.remove();
    for (const folder of [this.notes, this.#theirs]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(this.notes, 'excludes'), excludes);
  }

  /** Keeps these paths, relative to the worktree's top, out of every commit and safe from cleaning. */
  exclude(paths: readonly string[]): void {
    const patterns = paths.map((path) => `\n/${path.replace(/\/$/, '').replace(/[\\*?[\] ]/g, '\\$&')}`);
    writeFileSync(join(this.notes, 'excludes'), patterns.join(''), { flag: 'a' });
  }

  /** Makes the tracked files exactly those of `commit`, in a new repository with HEAD detached there. Ignored files stay. */
  async checkOut(commit: string, untracked: 'remove' | 'keep' = 'remove'): Promise<void> {
    this.#prepareOurs();
    const checkOut = async () => {
      await this.#git(['read-tree', '--reset', '-u', commit]);
      if (untracked === 'remove') await this.#git(['clean', '-ffdq']);
    };
    const retry = (error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      makeWritable(this.folder);
      return checkOut();
    };
    const [files] = await Promise.all([gitFilesOf(this.#repo), checkOut().catch(retry)]);
    const [index, excludes] = [join(this.notes, 'index'), readIfThere(join(this.notes, 'excludes'))];
    this.#ownGit.reset(files, { commit, index, excludes, commonDir: this.#repo.commonDir });
  }

  /** Leaves what is checked out staged on top of `commit`, as it is just before it is committed. */
  stageOn(commit: string): void {
    replaceFile(join(this.#theirs, 'HEAD'), `${commit}\n`);
  }

  /**
   * The commit that the files here were made from. That is `base`, beneath the `commit` that was checked out, unless the
   * agent has left it, as by `git reset --hard main`. What `base` has and that commit lacks is then no deletion.
   * `messages` are those of the agent's own commits.
   */
  async baseOfWork(base: string, commit: string): Promise<{ base: string; messages: string[] }> {
    const head = readIfThere(join(this.#theirs, 'HEAD')).trim();
    if (head === commit || head === '' || !lstatSync(this.#theirs).isDirectory()) return { base, messages: [] };
    // Its settings could make git run a program.
    replaceFile(join(this.#theirs, 'config'), (await gitFilesOf(this.#repo)).get('config') ?? '');
    const objects = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(this.#repo.commonDir, 'objects')) };
    const env = { ...this.#repo.env, ...objects, GIT_DIR: this.#theirs };
    const ask = async (...args: string[]) => (await tryGit(args, { cwd: this.folder, env, maxBytes: 1 << 20 })).stdout;
    const listed = await ask('rev-list', '--first-parent', `-${MOST_COMMITS}`, 'HEAD');
    const known = listed.includes(base)
      ? base
      : await this.#repo.git(['cat-file', '--batch-check=%(objectname)'], { input: listed });
    const found = /^\w+$/m.exec(known)?.[0] ?? base;
    const own = ['--first-parent', '--no-merges', `-${MOST_MESSAGES}`, 'HEAD', '--not', found, commit, '--'];
    return { base: found, messages: fields(await ask('log', '-z', '--reverse', '--format=%B', ...own)) };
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

  /** Just after a capture: what it could not take, which is ignored files and empty folders. */
  async uncaptured(): Promise<string[]> {
    return fields(await this.#git(['ls-files', '-z', '--others', '--directory']));
  }

  /** What commands have done here since the last checkout. `tree` is given if they changed tracked files. */
  async inspect(): Promise<{ isUntouched: boolean; untracked: string[]; tree?: string }> {
    this.#prepareOurs();
    const list = ['ls-files', '-z', '-t', '--modified', '--others', '--exclude-standard', '--directory'];
    const entries = fields(await this.#git(list));
    const untracked = entries.flatMap((entry) => (entry.startsWith('? ') ? entry.slice(2) : []));
    if (untracked.length === entries.length) return { isUntouched: !this.#ownGit.wasUsed, untracked };
    await this.#git(['add', '--update']);
    return { isUntouched: false, untracked, tree: (await this.#git(['write-tree'])).trim() };
  }

  /** Writes the files of `commit` over what is here, and leaves them out of the index. */
  async overlay(commit: string): Promise<void> {
    const index = join(this.notes, 'overlay');
    await git(...this.#call(['read-tree', commit], undefined, index));
    await git(...this.#call(['checkout-index', '--all', '--force'], undefined, index));
  }

  /** The tree of everything that is here now, committed, stashed at the last or neither, less `without`. */
  async capture(without: readonly string[]): Promise<string> {
    const tree = await this.#captureFiles(without);
    const [, options] = this.#call([]);
    return (await restoreLeftStash(tree, options, join(this.notes, 'stash.patch')))
      ? this.#captureFiles(without)
      : tree;
  }

  async #captureFiles(without: readonly string[]): Promise<string> {
    if (!existsSync(join(this.notes, 'index'))) throw new Error('the index of its worktree is gone');
    // Without its .git, the folder was deleted and then made again by a write. Its missing files are no deletions.
    const add = ['add', existsSync(this.#theirs) ? '--all' : '--ignore-removal', '.'];
    this.#prepareOurs();
    const added = await tryGit(...this.#call(add));
    if (added.code !== 0 || added.stderr !== '') {
      await this.#flattenNestedRepositories();
      await this.#git(add);
    }
    if (this.#ownGit.wasUsed) await this.#addForced();
    if (without.length > 0) await this.#withPaths(['rm', '-rq', '--cached', '--force', '--ignore-unmatch'], without);
    return (await this.#git(['write-tree'])).trim();
  }

  /** Makes the next capture read every file again, as if `commit` had just been checked out. */
  async forgetStaged(commit: string): Promise<void> {
    await this.#git(['read-tree', commit]);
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
  }

  /** Ours is as a linked worktree's, but that the user's repository does not list it. No process runs here now. */
  #prepareOurs(): void {
    rmSync(join(this.notes, 'index.lock'), { force: true });
    // The project may have been moved since a kill.
    if (readIfThere(join(this.#ours, 'commondir')) === this.#repo.commonDir) return;
    mkdirSync(this.#ours, { recursive: true });
    copyKeys(this.#repo.commonDir, this.#ours);
    writeFileSync(join(this.#ours, 'HEAD'), 'ref: refs/heads/tillgreen-unborn\n');
    writeFileSync(join(this.#ours, 'commondir'), this.#repo.commonDir);
  }

  /** An ignored file that the agent added by force is part of its work. */
  async #addForced(): Promise<void> {
    // Only .gitignore counts: what we exclude stays out.
    const list = ['ls-files', '-z', '--cached', '--ignored', '--exclude-per-directory=.gitignore'];
    const forced = await tryGit(...this.#call(list, undefined, join(this.#theirs, 'index')));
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
    const env = { ...this.#repo.env, GIT_DIR: this.#ours, GIT_WORK_TREE: this.folder, GIT_INDEX_FILE: index };
    const excludes = ['-c', `core.excludesFile=${join(this.notes, 'excludes')}`];
    return [[...excludes, ...args], { cwd: this.folder, env, input, timeoutMs: GIT_TIMEOUT_MS }];
  }
}
