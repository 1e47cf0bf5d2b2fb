import { decide } from '../engine/decide.ts';
import type { Ending, Event } from '../engine/events.ts';
import { checksBranch } from '../engine/events.ts';
import type { State } from '../engine/state.ts';
import type { Decision, Step } from '../engine/steps.ts';
import type { Journal } from '../journal/journal.ts';
import { watchJournal } from '../journal/journal.ts';

/** Where steps run. It is all that differs between a run on this machine, on a cluster and in a chat. */
export interface Mode {
  /** Gives the event that reports the step: none if it was cancelled and has nothing to report. */
  perform(step: Step, signal: AbortSignal): Promise<Event | undefined>;
  /** The workspace that it uses. Steps that use the same one wait for each other. */
  workspaceOf(step: Step): number | undefined;
  /** Whether a step goes on outside this process, as the turn of a chat's agent does. */
  isHandedOut?(step: Step): boolean;
}

interface Running {
  workspace: number | undefined;
  controller: AbortController;
  done: Promise<void>;
}

type Wanted = Extract<Decision, { steps: Step[] }>;

/**
 * Keeps the steps that are under way in line with what `decide` wants. Gives the ending, for the caller to record, or
 * nothing once all that is left has been handed out. All progress is in the journal, and none in these variables.
 */
export async function drive(journal: Journal, mode: Mode, signal?: AbortSignal): Promise<Ending | undefined> {
  const running = new Map<string, Running>();
  let failure: { error: unknown } | undefined;
  let wake = () => {};
  const fail = (error: unknown) => {
    failure ??= { error };
  };
  const disk = new SyncedDecisions(journal, () => wake(), fail);

  const start = (step: Step): Running => {
    const controller = new AbortController();
    if (isCancelled(step)) controller.abort();
    const { revision } = journal.state.run;
    // A person may have changed the goal an instant before this process hears of it.
    const isOutdated = ({ run }: State, event: Event) => run.revision !== revision && checksBranch(event);
    const done = mode
      .perform(step, controller.signal)
      .then((event) => void journal.decide((state) => (event && !isOutdated(state, event) ? event : undefined)))
      .catch(fail)
      .finally(() => {
        running.delete(step.key);
        wake();
      });
    return { workspace: mode.workspaceOf(step), controller, done };
  };

  // The journal also changes when someone pauses or answers from another terminal.
  const stopWatching = watchJournal(journal.folder, () => wake());
  const onAbort = () => wake();
  signal?.addEventListener('abort', onAbort);
  try {
    let decidedAt = -1;
    let wanted: Wanted = { steps: [] };
    for (;;) {
      if (failure) throw failure.error;
      if (signal?.aborted)
        journal.decide(({ run }) =>
          run.stopping ? undefined : { type: 'run-stopping', ending: { state: 'interrupted' } },
        );
      if (journal.refresh().seq !== decidedAt || (wanted.wakeAt ?? Number.POSITIVE_INFINITY) <= Date.now()) {
        const next = recordDecisions(journal);
        if ('state' in next) return next;
        [wanted, decidedAt] = [next, journal.state.seq];
      }
      const steps = wanted.steps.filter((step) => !mode.isHandedOut?.(step));
      if (mode.isHandedOut && steps.length + running.size === 0) return undefined;

      const keys = new Set(steps.flatMap((step) => (isCancelled(step) ? [] : step.key)));
      for (const [key, { controller }] of running) if (!keys.has(key)) controller.abort();
      disk.want(steps);
      // A cancelled step keeps its workspace until its processes are gone. One that waits for a sync reserves its own.
      const busy = new Set([...running.values()].map(({ workspace }) => workspace));
      for (const step of steps) {
        const workspace = mode.workspaceOf(step);
        if (running.has(step.key) || (workspace !== undefined && busy.has(workspace))) continue;
        busy.add(workspace);
        if (disk.allows(step)) running.set(step.key, start(step));
      }
      await new Promise<void>((resolve) => {
        wake = resolve;
        if (signal?.aborted && !journal.state.run.stopping) resolve();
      });
    }
  } finally {
    stopWatching();
    signal?.removeEventListener('abort', onAbort);
    for (const { controller } of running.values()) controller.abort();
    await Promise.all([disk.syncing, ...[...running.values()].map(({ done }) => done)]);
  }
}

const isCancelled = (step: Step) => step.name === 'turn' && step.cancelled;

/** Records the events that `decide` asks for, until it asks for steps or for the end. */
function recordDecisions(journal: Journal): Ending | Wanted {
  let next: Ending | Wanted = { steps: [] };
  const choose = (state: State) => {
    const decision = decide(state, Date.now());
    if ('steps' in decision) next = decision;
    else if (decision.event.type === 'run-ended') next = decision.event.ending;
    else return decision.event;
    return undefined;
  };
  let last = '';
  for (let event = journal.decide(choose); event; event = journal.decide(choose)) {
    // An event that changes nothing would be recorded for ever, until the disk is full.
    if (JSON.stringify(event) === last) throw new Error(`The run cannot get past ${last}. Its journal may be damaged.`);
    last = JSON.stringify(event);
  }
  return next;
}

/**
 * Holds a step back until the decision that asked for it is on disk. A sync takes over a millisecond and a task needs
 * four, so the other workers go on meanwhile, and one sync serves all that are waiting.
 */
class SyncedDecisions {
  /** The sync that is under way. The journal must stay open until it is over. */
  syncing: Promise<void> | undefined;
  readonly #journal: Journal;
  readonly #onSynced: () => void;
  readonly #onError: (error: unknown) => void;
  /** By key, the latest event when each step was first wanted. */
  #wantedAt = new Map<string, number>();
  #synced = 0;

  constructor(journal: Journal, onSynced: () => void, onError: (error: unknown) => void) {
    this.#journal = journal;
    this.#onSynced = onSynced;
    this.#onError = onError;
  }

  want(steps: readonly Step[]): void {
    this.#wantedAt = new Map(steps.map(({ key }) => [key, this.#wantedAt.get(key) ?? this.#journal.state.seq]));
  }

  /** If it does not, ask again at `onSynced`. */
  allows({ name, key }: Step): boolean {
    // These two act on no decision, and leave nothing that the next run would have to account for.
    if (name === 'stack' || name === 'check') return true;
    if ((this.#wantedAt.get(key) ?? this.#journal.state.seq) <= this.#synced) return true;
    this.syncing ??= this.#sync();
    return false;
  }

  async #sync(): Promise<void> {
    try {
      this.#synced = await this.#journal.syncInBackground();
    } catch (error) {
      this.#onError(error);
    }
    this.syncing = undefined;
    this.#onSynced();
  }
}
