import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import type { Outcomes } from '../checks/run-checks.ts';
import type { Goal } from '../engine/goal.ts';
import { listIfThere, readIfThere } from '../files/files.ts';
import { baseFolders } from '../files/home.ts';
import type { Repository } from '../git/repository.ts';
import { Worktree } from '../git/worktree.ts';
import { freePort } from '../process/free-port.ts';
import { learnFiles } from '../secrets/known.ts';
import { CargoCache } from './cargo-cache.ts';
import { CheckQueue } from './check-queue.ts';
import { findCopies } from './copies.ts';
import { Installs } from './installs.ts';
import { findLocalFiles } from './local-files.ts';
import type { WorkspaceRoot } from './root.ts';
import type { Slot } from './slot.ts';

const MOST_TREES = 64;

/** The worktrees of a run: one for each worker, made on first use and then reused. */
export class Pool {
  readonly root: WorkspaceRoot;
  /** Paths from the repository's top. */
  readonly copies: readonly string[];
  /** The user's global ignore patterns. Each worktree's own ignore file takes the place of theirs, and so must hold them. */
  readonly excludes: string;
  readonly checking: CheckQueue;
  readonly installs: Installs;
  readonly cargo: CargoCache;
  /** Of each optional set-up command that has been tried, whether it has ever passed. */
  readonly hasPassed = new Map<string, boolean>();

  /** Whether the gates left ignored files that a condition may need, when the tip was checked. */
  gatesBuild = false;
  /** By task, until it lands: what commands gave on its latest candidate, and the event that had `queued` that. */
  readonly lastChecked = new Map<string, { key: string; queued?: number; hasPassed: boolean; outcomes: Outcomes }>();
  /** By task, the candidate that failed last. */
  readonly failed = new Map<string, string>();
  readonly #repo: Repository;
  readonly #slots = new Map<number, Slot>();
  readonly #ports = new Set<number>();
  readonly #choosingPort = pLimit(1);
  readonly #outcomes = new Map<string, Outcomes>();

  constructor(
    repo: Repository,
    root: WorkspaceRoot,
    { copies = [], excludes = '', checkJobs }: { copies?: string[]; excludes?: string; checkJobs?: number } = {},
  ) {
    this.#repo = repo;
    this.root = root;
    this.copies = copies;
    learnFiles(copies.map((path) => join(repo.top, path)));
    this.excludes = excludes;
    this.checking = new CheckQueue(checkJobs);
    this.installs = new Installs(repo, root);
    this.cargo = new CargoCache(root.archives);
  }

  static async open(
    repo: Repository,
    root: WorkspaceRoot,
    { copy, untracked = [], checkJobs }: Pick<Goal, 'copy' | 'untracked' | 'checkJobs'>,
  ): Promise<Pool> {
    const copies = [...(await findCopies(repo, copy)), ...(await findLocalFiles(repo))];
    const usual = join(baseFolders(repo.env).config, 'git', 'ignore');
    return new Pool(repo, root, {
      copies: [...new Set([...copies, ...untracked])],
      checkJobs,
      excludes: readIfThere(repo.settingAsPath('core.excludesfile', usual)),
    });
  }

  slot(worker: number): Slot {
    let slot = this.#slots.get(worker);
    if (!slot) {
      const port = this.#choosingPort(async () => {
        const free = await freePort(this.#ports);
        this.#ports.add(free);
        return free;
      });
      const worktree = new Worktree(this.#repo, join(this.root.folder, `w${worker}`));
      slot = { worktree, port, dirty: 'anything', folders: [], placed: new Map(), kept: [], built: [] };
      this.#slots.set(worker, slot);
    }
    return slot;
  }

  /** Waits for the worktrees that are being made ahead. */
  async opened(): Promise<void> {
    await Promise.all([...this.#slots.values()].map(({ opening }) => opening));
  }

  /** What commands have given on a commit, so that a first look need not run them again. */
  outcomesOn(commit: string, replacement?: Outcomes): Outcomes {
    const outcomes = replacement ?? this.#outcomes.get(commit) ?? new Map();
    this.#outcomes.delete(commit);
    this.#outcomes.set(commit, outcomes);
    const [oldest = ''] = this.#outcomes.keys();
    if (this.#outcomes.size > MOST_TREES) this.#outcomes.delete(oldest);
    return outcomes;
  }

  forgetOutcomes(): void {
    this.#outcomes.clear();
    this.lastChecked.clear();
  }

  /** The workers that have anything on disk, from this run or a killed one. */
  workersOnDisk(): number[] {
    const names = listIfThere(this.root.folder).map((path) => basename(path));
    return [...new Set(names.flatMap((name) => /^w(\d+)(?:\.notes)?$/.exec(name)?.[1] ?? []))].map(Number);
  }
}
