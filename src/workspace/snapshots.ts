import { accessSync, constants, cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Goal } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { listIfThere, quietly, renameOver, replaceFile, statsOf } from '../files/files.ts';
import { fields, tryGit } from '../git/git.ts';
import { type Change, Repository } from '../git/repository.ts';
import { AGENT_EVENTS_FILE } from '../journal/marks.ts';
import { foldersUp } from '../journal/project.ts';
import { cleanEnv, type Env } from '../process/environment.ts';

/** A folder that is no repository has no ignore rules of its own. */
export const USUALLY_IGNORED =
  'node_modules .venv venv __pycache__ .pytest_cache target dist build coverage .next .DS_Store'.split(' ');

/** What a snapshot that must be quick leaves out. */
interface Limits {
  /** Of a file that has changed. */
  mostBytes: number;
  /** Which to take of the files that no snapshot has yet. */
  chooseNew(paths: string[]): string[];
}

/**
 * Snapshots of the user's working tree, as commits. They go to an object store and an index in our state folder,
 * so the user's repository is only read, and need not exist.
 */
export class Snapshots {
  readonly repo: Repository;
  readonly hasRepository: boolean;
  /** The files that we write ourselves. They stay in every snapshot as they were in the first, and are nobody's change. */
  readonly ownFiles: string[];
  readonly #folder: string;

  private constructor(repo: Repository, folder: string, hasRepository: boolean, stateFile: string | undefined) {
    this.repo = repo;
    this.#folder = folder;
    this.ownFiles = [AGENT_EVENTS_FILE, ...(stateFile === undefined ? [] : [stateFile])];
    this.hasRepository = hasRepository;
  }

  static async open(root: string, home: string, { stateFile }: Pick<Goal, 'stateFile'> = {}): Promise<Snapshots> {
    const env = cleanEnv(process.env);
    const folder = join(home, 'snapshots');
    const objects = join(folder, 'objects');
    if (!existsSync(join(foldersUp(root).at(-1) ?? root, '.git'))) {
      if (!existsSync(join(folder, 'HEAD'))) {
        // Where git is missing, opening the repository says so.
        await tryGit(['init', '--quiet', '--bare', '--template=', folder], { cwd: root, env }).catch(() => {});
        mkdirSync(join(folder, 'info'), { recursive: true });
        writeFileSync(join(folder, 'info', 'exclude'), USUALLY_IGNORED.join('\n'));
      }
      return new Snapshots(
        await Repository.open(root, { ...env, GIT_DIR: folder, GIT_WORK_TREE: root }),
        folder,
        false,
        stateFile,
      );
    }
    mkdirSync(join(objects, 'info'), { recursive: true });
    const repo = await Repository.open(root, { ...env, GIT_OBJECT_DIRECTORY: objects });
    replaceFile(join(objects, 'info', 'alternates'), `${join(repo.commonDir, 'objects')}\n`);
    return new Snapshots(repo, folder, true, stateFile);
  }

  async take(limits?: Limits): Promise<string> {
    const { repo } = this;
    // A draft of its own, since hooks can run at the same moment. The index saves reading unchanged files again.
    const index = join(this.#folder, 'snapshot-index');
    const draft = `${index}.${process.pid}`;
    const seed = existsSync(index)
      ? index
      : resolve(repo.top, (await repo.git(['rev-parse', '--git-path', 'index'])).trim());
    if (existsSync(seed)) cpSync(seed, draft, { preserveTimestamps: true });
    try {
      const env = { ...repo.env, GIT_INDEX_FILE: draft };
      // A file that cannot be read, or a repository within this one that has no commit, is left out.
      if (!limits) await repo.tryGit(['add', '--all', '--ignore-errors', ...repo.allBut(...this.ownFiles)], { env });
      else await this.#addWithin(limits, env);
      const tree = (await repo.git(['write-tree'], { env })).trim();
      if (existsSync(draft)) renameOver(draft, index);
      return await repo.commit(tree, [], 'Snapshot\n');
    } finally {
      rmSync(draft, { force: true });
    }
  }

  async #addWithin({ mostBytes, chooseNew }: Limits, env: Env): Promise<void> {
    const { repo } = this;
    const listed = fields(
      await repo.git(['ls-files', '-z', '-t', '--modified', '--others', '--exclude-standard'], { env }),
    );
    const tagged = (tag: string) => listed.flatMap((entry) => (entry.startsWith(tag) ? entry.slice(2) : []));
    const paths = [...tagged('C'), ...chooseNew(tagged('?'))].filter((path) => {
      const file = join(repo.top, path);
      const stats = statsOf(file);
      if (!stats || stats.isSymbolicLink()) return true;
      // One file that cannot be read would fail them all.
      return stats.isFile() && stats.size <= mostBytes && quietly(() => accessSync(file, constants.R_OK) ?? true);
    });
    const input = paths.map((path) => `${path}\0`).join('');
    if (input) await repo.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { env, input });
  }

  /** Makes the snapshots that were taken under another `home` usable here. */
  borrow(home: string): void {
    copyObjects(join(home, 'snapshots'), this.#folder);
  }

  async same(a: string, b: string): Promise<boolean> {
    return a === b || (await this.repo.treeOf(a)) === (await this.repo.treeOf(b));
  }

  /** `snapshot` with `changes` made to it. */
  async amend(snapshot: string, changes: readonly Change[]): Promise<string> {
    if (changes.length === 0) return snapshot;
    const files = new Map(changes.map(({ path, after }) => [path, after]));
    return this.repo.commit(await this.repo.editTree(await this.repo.treeOf(snapshot), files), [], 'Snapshot\n');
  }

  /** Makes a snapshot a commit on HEAD in the user's repository, on no branch. */
  async publish(snapshot: string, message: string): Promise<string> {
    const { repo } = this;
    const head = this.hasRepository ? await repo.commitOf('HEAD') : undefined;
    if (!head)
      throw new Refusal(
        'A headless run needs a git repository with a commit.',
        'Carry on in a chat, with `tillgreen resume`.',
      );
    const commit = (await this.same(snapshot, head))
      ? head
      : await repo.commit(await repo.treeOf(snapshot), [head], message);
    copyObjects(this.#folder, repo.commonDir);
    return commit;
  }
}

function copyObjects(from: string, to: string): void {
  for (const folder of listIfThere(join(from, 'objects'))) {
    if (/^[\da-f]{2}$/.test(basename(folder)))
      cpSync(folder, join(to, 'objects', basename(folder)), { recursive: true, force: false });
  }
}
