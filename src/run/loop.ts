import { decide } from '../engine/decide.ts';
import type { Ending } from '../engine/events.ts';
import { type Decision, type Step, workerOf } from '../engine/steps.ts';
import { type Journal, watchJournal } from '../journal/journal.ts';
import type { Context } from '../workspace/context.ts';
import type { Executor } from './executor.ts';

interface Running {
  /** The worker whose worktree it uses. */
  worker: number | undefined;
  controller: AbortController;
  done: Promise<void>;
}

/**
 * Keeps the steps that are under way in line with what the core wants, until it wants the run to end. All progress is
 * in the journal: nothing is lost with this function's variables.
 */
export async function drive(context: Context, executor: Executor, signal: AbortSignal | undefined): Promise<Ending> {
  const { journal } = context;
  const running = new Map<string, Running>();
  let failure: { error: unknown } | undefined;
  let wake = () => {};
  const fail = (error: unknown) => {
    failure ??= { error };
  };
  const disk = new SyncedDecisions(journal, () => wake(), fail);

  const start = (step: Step): Running => {
    const controller = new AbortController();
    if (step.name === 'turn' && step.cancelled) controller.abort();
    const done = executor
      .perform(context, step, controller.signal)
      .then((event) => event && journal.append(event))
      .catch(fail)
      .finally(() => {
        running.delete(step.key);
        wake();
      });
    return { worker: workerOf(step), controller, done };
  };

  // The journal also changes when someone pauses or answers from another terminal.
  const stopWatching = watchJournal(journal.folder, () => wake());
  const onAbort = () => wake();
  signal?.addEventListener('abort', onAbort);
  try {
    let decidedAt = -1;
    let wanted: Extract<Decision, { steps: Step[] }> = { steps: [] };
    for (;;) {
      if (failure) throw failure.error;
      if (signal?.aborted)
        journal.decide(({ run }) =>
          run.stopping ? undefined : { type: 'run-stopping', ending: { state: 'interrupted' } },
        );
      if (journal.refresh().seq !== decidedAt || (wanted.wakeAt ?? Number.POSITIVE_INFINITY) <= Date.now()) {
        const next = settle(context);
        if ('state' in next) return next;
        [wanted, decidedAt] = [next, journal.state.seq];
      }

      const keys = new Set(wanted.steps.flatMap((step) => (step.name === 'turn' && step.cancelled ? [] : [step.key])));
      for (const [key, { controller }] of running) if (!keys.has(key)) controller.abort();
      disk.want(wanted.steps);
      for (const step of wanted.steps) {
        // A cancelled step keeps its worktree until its processes are gone.
        const worker = workerOf(step);
        if (
          running.has(step.key) ||
          (worker !== undefined && [...running.values()].some((other) => other.worker === worker))
        )
          continue;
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

/** Records what the core decides, until it has only steps to ask for. The end is the caller's to record, after tidying. */
function settle({ journal }: Context): Ending | Extract<Decision, { steps: Step[] }> {
  for (;;) {
    let decision: Decision = { steps: [] };
    const recorded = journal.decide((state) => {
      decision = decide(state, Date.now());
      return 'event' in decision && decision.event.type !== 'run-ended' ? decision.event : undefined;
    });
    if (!recorded) return endingOf(decision);
  }
}

function endingOf(decision: Decision): Ending | Extract<Decision, { steps: Step[] }> {
  if ('steps' in decision) return decision;
  if (decision.event.type === 'run-ended') return decision.event.ending;
  throw new Error(`${decision.event.type} was decided, but not recorded`);
}

/**
 * Holds a step back until the decision that asked for it is on disk. A sync takes over a millisecond and a task needs
 * four, so the other workers go on meanwhile, and one sync serves all that are waiting.
 */
export class SyncedDecisions {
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
