import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, type ProcessId, table } from './identity.ts';
import { workingIn } from './open-files.ts';
import { type Moment, type ProcessRow, startedAs } from './tables/table.ts';

/** Each mark is a variable of its own, so merging environments never drops the mark of an outer run. */
const MARK = /^TILLGREEN_MARK_[0-9A-F]{32}$/;
/** Between SIGTERM and SIGKILL. Agents need about a second to save their conversation. */
const GRACE_MS = 2000;
/** A process that outlasts SIGKILL this long is stuck in the kernel or is another user's; waiting would hang the run. */
const GIVE_UP_MS = 5000;

/** A folder that the work has to itself, and since when, by `Date.now()`. */
export interface Territory {
  folder: string;
  since: number;
}

const open = new Set<ProcessTree>();
/** The marks that this process was started with. */
let inherited: string[] | undefined;

export const isMark = (name: string): boolean => MARK.test(name);

/**
 * The processes that descend from one piece of work. A process belongs to it if it carries the mark in its environment,
 * is a known member, is a member's child, or is in a group that a member founded. Where the system hides the
 * mark, one that is left behind in the work's own folder belongs too. Nothing else is ever signalled.
 * So one escapes if it leaves its group, loses its parent and also overwrites its environment.
 */
export class ProcessTree {
  readonly mark: string;
  readonly #since: Moment | undefined;
  readonly #territory: Territory | undefined;
  /** Known members, by id. */
  readonly #members = new Map<number, string>();
  /** Groups that are known to be the tree's, each with the earliest birth that a member can have. */
  readonly #groups = new Map<number, number>();

  private constructor(mark: string, since?: Moment, territory?: Territory) {
    this.#territory = territory;
    this.mark = mark;
    this.#since = since;
  }

  /** A tree for work that is about to begin. It must be ended or released. */
  static begin(territory?: Territory): ProcessTree {
    const tree = new ProcessTree(
      `TILLGREEN_MARK_${randomUUID().replaceAll('-', '').toUpperCase()}`,
      table.now(),
      territory,
    );
    open.add(tree);
    return tree;
  }

  /** The tree of a dead run. Its root's id may have been reused since, so the root's group is not taken on trust. */
  static leftBehind(mark: string, root?: ProcessId, territory?: Territory): ProcessTree {
    const tree = new ProcessTree(mark, undefined, territory);
    if (root) tree.#members.set(root.pid, root.started);
    return tree;
  }

  /** Kills every open tree before it returns. */
  static killAll(): void {
    // Further passes catch what was forked during the one before.
    for (let pass = 0; pass < 3 && open.size > 0; pass++) {
      const rows = table.list();
      const pids = [...open].flatMap((tree) => tree.#find(rows)).map((row) => row.pid);
      if (pids.length === 0) return;
      table.signal([...new Set(pids)], 'SIGKILL');
    }
  }

  /** The variables that make a process a member, and keep it a member of the runs around this one. */
  get marks(): Record<string, string> {
    inherited ??= Object.keys(process.env).filter(isMark);
    return Object.fromEntries([...inherited, this.mark].map((name) => [name, '1']));
  }

  /** Adds a child that has just been spawned as the leader of a new group. */
  adopt(pid: number, spawnedAt: number): ProcessId {
    const started = table.startOfChild(pid, spawnedAt);
    this.#members.set(pid, started);
    this.#groups.set(pid, Number(/^(\d+)\.\./.exec(started)?.[1] ?? 0));
    return { pid, started };
  }

  /** The ids of its members among `rows`. */
  among(rows: readonly ProcessRow[]): number[] {
    return this.#find(rows).map(({ pid }) => pid);
  }

  /** Forgets the tree without ending it. */
  release(): void {
    open.delete(this);
  }

  /** Ends every member, and gives their ids. With none left, that costs one look at the table and no wait. */
  async end(): Promise<number[]> {
    const ended = new Set<number>();
    const began = performance.now();
    for (let rows = this.#living(); rows.length > 0; rows = this.#living()) {
      const elapsed = performance.now() - began;
      if (elapsed > GRACE_MS + GIVE_UP_MS) break;
      const polite = elapsed < GRACE_MS;
      // Many programs take a second SIGTERM as an order to skip their clean-up.
      const pids = rows.map((row) => row.pid).filter((pid) => !polite || !ended.has(pid));
      table.signal(pids, polite ? 'SIGTERM' : 'SIGKILL');
      for (const pid of pids) ended.add(pid);
      await gone(rows, polite ? began + GRACE_MS : performance.now() + 100);
    }
    this.release();
    return [...ended];
  }

  #living(): ProcessRow[] {
    if (table.hidesMarks && this.#members.size === 0) return [];
    return this.#find(table.list(this.#since));
  }

  /** Remembers what it finds: once a parent has been ended, nothing else may tie its children to the tree. */
  #find(all: readonly ProcessRow[]): ProcessRow[] {
    const isKnown = (row: ProcessRow) => startedAs(row, this.#members.get(row.pid) ?? 'unknown');
    // What this process started is no older than it, which spares reading most environments.
    const oldest = (this.#since && all.find((row) => row.pid === process.pid)?.born) ?? 0;
    const rows = all.filter((row) => row.pid !== process.pid && row.born >= oldest);
    // A stranger with a leader's id shows that the group died out, and that its id now means another.
    for (const row of rows) if (!isKnown(row)) this.#groups.delete(row.pid);

    const found = new Map<number, ProcessRow>();
    const isTied = (row: ProcessRow) =>
      row.born >= (found.get(row.parent)?.born ?? Infinity) || row.born >= (this.#groups.get(row.group) ?? Infinity);
    const strays = this.#strays(rows);
    let next = rows.filter((row) => isKnown(row) || isTied(row) || row.carries(this.mark) || strays.includes(row.pid));
    while (next.length > 0) {
      for (const row of next) {
        found.set(row.pid, row);
        this.#members.set(row.pid, row.started);
        if (this.#members.has(row.group) && !this.#groups.has(row.group) && this.#groupIsOurs(row, rows)) {
          this.#groups.set(row.group, row.group === row.pid ? row.born : 0);
        }
      }
      next = rows.filter((row) => !found.has(row.pid) && isTied(row));
    }
    return [...found.values()];
  }

  #strays(rows: readonly ProcessRow[]): number[] {
    if (!this.#territory) return [];
    const { folder, since } = this.#territory;
    // A birth is in whole seconds.
    const untraced = rows.filter((row) => row.isUntraceable && row.born > since - 1000);
    return workingIn(
      folder,
      untraced.map(({ pid }) => pid),
    );
  }

  /** A member shows that its group is the tree's, unless a stranger now has the id of the group's leader. */
  #groupIsOurs(member: ProcessRow, rows: readonly ProcessRow[]): boolean {
    const leader = rows.find((row) => row.pid === member.group);
    return !leader || startedAs(leader, this.#members.get(leader.pid) ?? 'unknown');
  }
}

async function gone(processes: readonly ProcessId[], deadline: number): Promise<void> {
  let left = processes;
  for (let pause = 1; left.length > 0 && performance.now() < deadline; pause = Math.min(pause * 2, 50)) {
    await sleep(pause);
    left = left.filter(isRunning);
  }
}
