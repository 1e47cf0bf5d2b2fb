import { statSync } from 'node:fs';
import { join } from 'node:path';
import { routed } from '../agents/routing.ts';
import { isSameGoal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { RELOAD_ADVICE } from '../engine/steering.ts';
import { readAgain, revise } from '../goals/revise.ts';
import type { Journal } from '../journal/journal.ts';
import { some } from '../text/text.ts';

const POLL_MS = 1000;

export function fixedNote(keys: readonly string[]): string {
  return `A live run cannot change ${some(keys, 10)}. For that, stop it and run it again.`;
}

/** What to tell a person whose goal, as its files have it now, is not the one that the run has. */
export function noteOnEditedGoal(state: State, root: string, changed = state.goal.path): string | undefined {
  if (state.goal.path === null) return undefined;
  try {
    const { goal, fixed } = revise(state, routed(readAgain(state, root)), !state.chat);
    if (isSameGoal(state.goal, goal)) return fixed.length > 0 ? fixedNote(fixed) : undefined;
  } catch {
    // `reload` says what is wrong with it.
  }
  return `${changed} ${RELOAD_ADVICE}`;
}

/** Warns when the goal's files are edited. They are read only then. Gives the function that stops it. */
export function watchGoalFiles(journal: Journal, root: string): () => void {
  const files = [journal.state.goal.path ?? [], 'tillgreen.yaml'].flat();
  const stampsNow = () =>
    files.map((path) => {
      const stat = statSync(join(root, path), { throwIfNoEntry: false });
      return `${stat?.mtimeMs} ${stat?.size}`;
    });
  let stamps = stampsNow();
  const look = () => {
    try {
      const now = stampsNow();
      const changed = files.find((_, at) => now[at] !== stamps[at]);
      stamps = now;
      const note = changed && noteOnEditedGoal(journal.refresh(), root, changed);
      if (note) journal.warn(note);
    } catch {
      // A project that has gone, or a journal that cannot be written, is the run's own failure to report.
    }
  };
  const timer = setInterval(look, POLL_MS).unref();
  return () => {
    clearInterval(timer);
    look();
  };
}
