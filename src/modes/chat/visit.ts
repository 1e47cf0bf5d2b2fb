import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Event, Runner } from '../../engine/events.ts';
import type { State } from '../../engine/state.ts';
import { messageOf } from '../../errors.ts';
import { Journal, journalFile, watchJournal } from '../../journal/journal.ts';
import { CUT_SHORT } from '../../journal/liveness.ts';
import { isTrusted, readMark, writeMark } from '../../journal/marks.ts';
import { type Project, promptFileOf } from '../../journal/project.ts';
import { cleanEnv } from '../../process/environment.ts';
import { ownProcessId } from '../../process/identity.ts';
import { endOrphans } from '../../process/ledger.ts';
import { onStopSignal } from '../../process/signals.ts';
import { Announcer } from '../../run/announcer.ts';
import { Snapshots } from '../../workspace/snapshots.ts';

/** A hook's or a command's hold on a chat's run. No process lives between two visits. */
export interface Visit {
  project: Project;
  journal: Journal;
  snapshots: Snapshots;
  /** Aborts when the run is cleared, or this process is told to end. */
  signal: AbortSignal;
  ledger: string;
  promptFile: string;
}

export type Leaving = Omit<Extract<Event, { type: 'chat-left' }>, 'type'>;

/**
 * Takes hold of the run with the event that `enter` chooses, does `work`, and lets go. Gives the state afterwards, or
 * nothing if `enter` declined or the run was cleared meanwhile.
 */
export async function visit(
  project: Project,
  goal: string,
  enter: (state: State, runner: Runner) => Event | undefined,
  work: (visit: Visit) => Promise<Leaving>,
): Promise<State | undefined> {
  const folder = project.goalFolder(goal);
  const journal = new Journal(folder);
  const stop = new AbortController();
  const abort = () => stop.abort();
  // After `clear` this process still has the old file open, so nothing that it writes can bring the run back.
  const isCleared = () => !existsSync(journalFile(folder));
  const stopWatching = watchJournal(folder, () => isCleared() && abort());
  const stopListening = onStopSignal(abort);
  try {
    if (!journal.decide((state) => enter(state, ownProcessId()))) return undefined;
    journal.sync();
    const herald = new Announcer(project, journal, cleanEnv(process.env), { notifies: isTrusted(project) });
    journal.onEvent = (event, state) => herald.note(event, state);
    try {
      const ledger = join(folder, 'processes');
      await endOrphans(ledger);
      const snapshots = await Snapshots.open(project.root, folder, journal.state.goal);
      const leaving = await work({
        project,
        journal,
        snapshots,
        signal: stop.signal,
        ledger,
        promptFile: promptFileOf(project),
      });
      journal.append({ type: 'chat-left', ...leaving });
    } catch (error) {
      if (isCleared()) return undefined;
      const why = stop.signal.aborted ? CUT_SHORT : `The loop failed: ${messageOf(error)}`;
      journal.append({ type: 'chat-left', cut: why });
      if (!stop.signal.aborted) {
        await herald.finish();
        throw error;
      }
    }
    if (isCleared()) return undefined;
    mirror(project, journal.state);
    // The hook exits as soon as it has answered.
    await herald.finish();
    return journal.state;
  } finally {
    stopWatching();
    stopListening();
    journal.close();
  }
}

/** Tells the hook's fast path who owns the run. The guard stays on until the goal is done, since questions may be open. */
export function mirror(project: Project, { goal, chat, run }: State): void {
  const before = readMark(project, 'active');
  const isSame = before?.goal === goal.id;
  if (!chat || run.ending?.state === 'done') {
    if (isSame) writeMark(project, 'active', undefined);
    return;
  }
  const owner = chat.owner?.id;
  const chats = owner === undefined ? [] : isSame && before.chats[0] === owner ? before.chats : [owner];
  writeMark(project, 'active', { goal: goal.id, path: goal.path, chats, settings: goal.chat ?? {} });
}

/** The id of the goal that is unfinished in a chat of this clone. */
export function activeGoal(project: Project): string | undefined {
  const goal = readMark(project, 'active')?.goal;
  if (goal === undefined || !isTrusted(project)) return undefined;
  if (project.hasGoal(goal) && Journal.read(project.goalFolder(goal)).chat) return goal;
  // It has been cleared, or has gone on headless.
  writeMark(project, 'active', undefined);
  return undefined;
}
