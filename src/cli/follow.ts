import type { State } from '../engine/state.ts';
import { type Journal, watchJournal } from '../journal/journal.ts';
import { isLive } from '../journal/liveness.ts';

/** Calls `goOn` now and whenever the state may have changed, until it says no. Closes the journal, and gives the last state. */
export async function follow(journal: Journal, goOn: (state: State) => boolean): Promise<State> {
  let wake = () => {};
  const stop = watchJournal(journal.folder, () => wake());
  try {
    while (goOn(journal.refresh())) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    return journal.state;
  } finally {
    stop();
    journal.close();
  }
}

/** Calls `show` now, at every change, and a last time when the run has ended. */
export async function whileLive(journal: Journal, show: (state: State) => void): Promise<void> {
  await follow(journal, (state) => {
    const live = isLive(state);
    // A runner may have written its last events between the reading and its exit.
    show(journal.refresh());
    return live && process.stdout.writable;
  });
}
