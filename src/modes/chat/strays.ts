// Strays are the changes that a chat's agent made while no task was handed out: before the start, or between two tasks.

import type { ProtectedEdit } from '../../engine/results.ts';
import type { Chat, State } from '../../engine/state.ts';
import type { Change } from '../../git/repository.ts';
import type { Journal } from '../../journal/journal.ts';
import { protectedEdits } from '../../protection/edits.ts';
import type { Snapshots } from '../../workspace/snapshots.ts';

export const isHandedOut = ({ active }: State) => active.some(({ phase }) => phase.name === 'working');

/** The strays in the snapshot `now`, each from its approved version. `own` are the user's latest edits. */
export async function straysAt(
  snapshots: Snapshots,
  state: State,
  now: string,
  own: readonly Change[] = [],
): Promise<Chat['strays']> {
  const { repo } = snapshots;
  const { seen, strays } = state.chat ?? {};
  const undoing = [
    ...(seen && !isHandedOut(state) ? await repo.changes(now, seen) : []),
    // These come last, so that a file which was changed twice goes back to its first version.
    ...(strays ? await repo.changes(strays.commit, strays.base) : []),
  ];
  const theirs = new Set(own.map(({ path }) => path));
  const base = await snapshots.amend(
    now,
    undoing.filter(({ path }) => !theirs.has(path)),
  );
  return (await snapshots.same(base, now)) ? undefined : { base, commit: now };
}

/** To be called with each snapshot that the agent has had a hand in, before anything is decided by it. */
export async function noteStrays(journal: Journal, snapshots: Snapshots, now: string): Promise<void> {
  const { state } = journal;
  if (!state.chat?.seen || isHandedOut(state)) return;
  journal.append({ type: 'chat-looked', snapshot: now, strays: await straysAt(snapshots, state, now) });
}

/** The protected edits among strays, and the changes that undo them all. With no such edit, they are nobody's concern. */
export async function strayEdits(
  { repo }: Snapshots,
  { goal }: State,
  strays: Chat['strays'],
): Promise<{ edits: ProtectedEdit[]; undoing: Change[] }> {
  if (!strays) return { edits: [], undoing: [] };
  const { base, commit } = strays;
  const allowances = { mayChange: goal.mayChange, approved: [] };
  const found = await protectedEdits(repo, goal, {
    approved: base,
    changes: await repo.changes(base, commit),
    allowances,
  });
  const edits = found.filter(({ approved }) => !approved);
  return { edits, undoing: edits.length > 0 ? await repo.changes(commit, base) : [] };
}
