import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as giveWay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { addFiles, storeOf } from '../branch/changed-files.ts';
import { listIfThere } from '../files/files.ts';
import { safeName } from '../text/safe-name.ts';
import type { ActivityItem } from '../views/activity.ts';
import type { Change } from '../views/report.ts';
import { type ActiveTurn, unreportedEdit } from './goal-activity.ts';
import { turnActivity } from './turn-activity.ts';
import { readTurnLog } from './turn-log.ts';

/** The runner, and other requests, may share the process. They wait for no more than so many logs. */
const LOGS_AT_ONCE = 10;

interface ReadTurn {
  /** The log's size when it was read. A turn that has been captured has none, since it will not change again. */
  size?: number;
  items: ActivityItem[];
}

/** Reads what the headless turns of one goal did. It reads a turn again only while that goes on. */
export class TurnReader {
  readonly folder: string;
  readonly #root: string;
  /** By number and time, since a goal that is cleared and begun again repeats the numbers. */
  readonly #read = new Map<string, ReadTurn>();
  readonly #inTurn = pLimit(1);

  constructor(root: string, folder: string) {
    this.#root = root;
    this.folder = folder;
  }

  /** One reading at a time, so that the second finds the work of the first. */
  read(turns: readonly ActiveTurn[]): Promise<ActivityItem[]> {
    return this.#inTurn(() => this.#readNow(turns));
  }

  async #readNow(turns: readonly ActiveTurn[]): Promise<ActivityItem[]> {
    const open = turns.filter((turn) => {
      const known = this.#read.get(keyOf(turn));
      return !known || known.size !== undefined;
    });
    const changes = await this.#changes(open);
    for (const [at, turn] of open.entries()) {
      if (at % LOGS_AT_ONCE === LOGS_AT_ONCE - 1) await giveWay();
      const log = fileOfTurn(this.folder, turn, 'agent.jsonl');
      const size = turn.captured ? undefined : (log && statSync(log, { throwIfNoEntry: false })?.size) || 0;
      if (size !== undefined && size === this.#read.get(keyOf(turn))?.size) continue;
      const items = log ? turnActivity(readTurnLog(log), turn) : [];
      const changed = changes.get(turn)?.files?.map(({ path }) => path) ?? [];
      items.push(...unreportedEdit(turn, items, changed));
      this.#read.set(keyOf(turn), { size, items });
    }
    const all: ActivityItem[] = [];
    // Several times as fast as flatMap, on a night's worth.
    for (const turn of turns) for (const item of this.#read.get(keyOf(turn))?.items ?? []) all.push(item);
    return all;
  }

  async #changes(turns: readonly ActiveTurn[]): Promise<Map<ActiveTurn, Change>> {
    const changes = new Map<ActiveTurn, Change>();
    for (const turn of turns) if (turn.captured) changes.set(turn, { kind: 'unlanded', ...turn.captured, files: null });
    const all = { id: '', state: 'done' as const, changes: [...changes.values()] };
    await addFiles({ concerns: [], tasks: [all] }, storeOf(this.#root, this.folder, false));
    return changes;
  }
}

const keyOf = ({ seq, at }: ActiveTurn) => `${seq} ${at}`;

export function logsOf(folder: string, task: string, suffix: string): string[] {
  return listIfThere(join(folder, 'logs', safeName(task))).filter((file) => file.endsWith(`-${suffix}`));
}

/** The journal names a log only once its turn has ended. The number in its name is the journal's as the turn began. */
export function fileOfTurn(
  folder: string,
  { task, seq, nextSeq = Number.POSITIVE_INFINITY }: Pick<ActiveTurn, 'task' | 'seq' | 'nextSeq'>,
  suffix: 'agent.jsonl' | 'prompt.md',
): string | undefined {
  const numbered = logsOf(folder, task, suffix).map((file) => ({ file, number: Number.parseInt(basename(file), 10) }));
  const own = numbered.filter(({ number }) => number >= seq && number < nextSeq);
  return own.sort((a, b) => a.number - b.number)[0]?.file;
}
