import type { EventOf } from '../events.ts';
import type { Tasks } from '../extra-turns.ts';
import { isRepair } from '../git-names.ts';
import { type State, stateOf, updateTasks, workOf } from '../state.ts';
import type { Wording } from '../wording.ts';

const kindOf = (state: State, work: Tasks) => (isRepair(state, work) ? 'repair' : 'own');

export function wordingOf(state: State, work: Tasks): Wording {
  return stateOf(state, work.task).wordings?.[kindOf(state, work)] ?? {};
}

export function withWording(state: State, task: string, wording: Wording | undefined): State {
  const work = workOf(state, task);
  if (!work || !wording) return state;
  return updateTasks(state, [task], ({ wordings }) => ({ wordings: { ...wordings, [kindOf(state, work)]: wording } }));
}

/** The candidate is made again, before any check has run on it. */
export function reworded(state: State, { task, wording }: EventOf<'reworded'>): State {
  const active = state.active.map((work) =>
    work.task === task && work.phase.name === 'queued' ? { ...work, phase: { ...work.phase, stack: null } } : work,
  );
  return { ...withWording(state, task, wording), active };
}
