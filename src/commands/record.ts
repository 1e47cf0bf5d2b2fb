// How a command changes a goal from outside its run. A live runner sees it in the journal.

import type { Event } from '../engine/events.ts';
import type { State } from '../engine/state.ts';
import { Journal } from '../journal/journal.ts';
import { refreshStateFile } from '../run/state-file.ts';
import { maskFields } from '../secrets/mask.ts';

/** Records what `choose` makes of the goal's latest state, and gives the state after it. */
export function record(folder: string, choose: (state: State) => Event | undefined): State {
  const journal = new Journal(folder);
  journal.mask = maskFields;
  try {
    if (journal.decide(choose)) refreshStateFile(folder, journal.state);
    return journal.state;
  } finally {
    journal.close();
  }
}
