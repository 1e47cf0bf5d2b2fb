import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Event } from '../../engine/events.ts';
import type { Goal } from '../../engine/goal.ts';
import type { State } from '../../engine/state.ts';
import { messageOf } from '../../errors.ts';
import { type Journal, journalFile, watchJournal } from '../../journal/journal.ts';
import { CUT_SHORT } from '../../journal/liveness.ts';
import { isTrusted, readMark, writeMark } from '../../journal/marks.ts';
import { type Project, readState } from '../../journal/project.ts';
import { cleanEnv } from '../../process/environment.ts';
import { endOrphans } from '../../process/ledger.ts';
import { onStopSignal } from '../../process/signals.ts';
import { type Hold, holdGoal } from '../../run/hold.ts';
import { Snapshots } from '../../workspace/snapshots.ts';

/** A hook's or a command's hold on a chat's run. No process lives between two visits. */
export interface Visit {
  project: Project;
  journal: Journal;
  snapshots: Snapshots;
  /** Aborts when the run is cleared, or this process is told to end. */
  signal: AbortSignal;
  ledger: string;
}

export type Leaving = Omit<Extract<Event, { type: 'chat-left' }>, 'type'>;

/**
 * Takes hold of the run with the event that `take` chooses, does `work`, and lets go. Gives the state afterwards, or
 * nothing if `take` declined or the run was cleared meanwhile.
 */
export function visit(
  project: Project,
  goal: Goal,
  take: Hold['take'],
  work: (visit: Visit) => Promise<Leaving>,
): Promise<State | undefined> {
  const hold: Hold = {
    env: cleanEnv(process.env),
    take,
    afterError: (error) => ({ type: 'chat-left', cut: `The loop failed: ${messageOf(error)}` }),
    announce: { notifies: isTrusted(project), view: 'at the end' },
  };
  return holdGoal(project, goal, hold, async (journal) => {
    const { folder } = journal;
    const stop = new AbortController();
    const abort = () => stop.abort();
    // After `clear` this process still has the old file open, so nothing that it writes can bring the run back.
    const isCleared = () => !existsSync(journalFile(folder));
    const stopWatching = watchJournal(folder, () => isCleared() && abort());
    const stopListening = onStopSignal(abort);
    let leaving: Leaving = { cut: CUT_SHORT };
    try {
      const ledger = join(folder, 'processes');
      await endOrphans(ledger);
      const snapshots = await Snapshots.open(project.root, folder, journal.state.goal);
      leaving = await work({ project, journal, snapshots, signal: stop.signal, ledger });
    } catch (error) {
      if (!stop.signal.aborted && !isCleared()) throw error;
    } finally {
      stopWatching();
      stopListening();
    }
    if (isCleared()) return undefined;
    writeActiveMark(project, journal.state);
    // The next prompt holds it.
    writeMark(project, 'news', undefined);
    return { type: 'chat-left', ...leaving };
  });
}

/** Tells the hook's fast path who owns the run. The guard stays on until the goal is done, since questions may be open. */
export function writeActiveMark(project: Project, { goal, chat, run, active }: State): void {
  const before = readMark(project, 'active');
  const isSame = before?.goal === goal.id;
  if (!chat || run.ending?.state === 'done') {
    if (isSame) writeMark(project, 'active', undefined);
    return;
  }
  const owner = chat.owner?.id;
  const chats = owner === undefined ? [] : isSame && before.chats[0] === owner ? before.chats : [owner];
  const tasks = active.flatMap((work) => work.tasks);
  writeMark(project, 'active', { goal: goal.id, path: goal.path, chats, tasks, settings: goal.chat ?? {} });
}

/** The id of the goal that is unfinished in a chat of this clone. */
export function activeGoal(project: Project): string | undefined {
  const goal = readMark(project, 'active')?.goal;
  if (goal === undefined || !isTrusted(project)) return undefined;
  if (readState(project, goal).chat) return goal;
  // It has been cleared, or has gone on headless.
  writeMark(project, 'active', undefined);
  return undefined;
}
