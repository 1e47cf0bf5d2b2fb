import { type State, updateTasks, type Work } from '../state.ts';
import { hasUnheard } from '../steering.ts';
import { isDone, needingTurn } from '../task-state.ts';

/** Settles what a person has changed for `work`, which is giving up its worker. */
export function putBack(state: State, work: Work): State {
  const needsTurn = work.revised === 'words' || work.revised === 'dropped' || hasUnheard(state, work);
  if (!needsTurn && !work.revised) return state;
  return updateTasks(state, [work.task], (own) => {
    const { saved, progress } = own;
    // Its plan has ticked it meanwhile.
    if (isDone(own) && !work.repair) return { saved: null };
    if (!needsTurn) return { saved: saved && { ...saved, free: true } };
    // A turn has dealt with those failures since.
    const isStale = work.phase.name === 'queued' && progress.feedback && progress.feedback.kind !== 'conflict';
    return {
      saved: needingTurn(saved),
      progress: {
        review: null,
        doubt: null,
        ...(work.revised && { session: null }),
        ...(isStale && { feedback: { kind: 'first-look', failures: [] } }),
      },
    };
  });
}
