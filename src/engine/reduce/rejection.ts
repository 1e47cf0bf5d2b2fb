import { count } from '../../text/text.ts';
import type { EventOf } from '../events.ts';
import { isGate } from '../questions.ts';
import { type State, tasksLeft, undone, updateRun, updateTasks } from '../state.ts';
import { brokenOf, carriedWork, isSettled } from '../task-state.ts';
import { withdraw } from './questions.ts';

// What a person does to a goal between runs. None of it is a run, so the last one keeps its rounds, time and cost.

export function rejected(state: State, event: EventOf<'rejected'>): State {
  const { task, tasks, reason, from, tip, landings, kept, edits, redGates } = event;
  const out = [...tasks, ...event.dependants, ...event.displaced];
  const keptOf = (id: string) => kept.find((found) => found.tasks.includes(id));
  const order = [...new Set(state.landings.flatMap((landing) => landing.tasks))].filter((id) => out.includes(id));

  let next = updateTasks(state, out, ({ id }) => {
    const found = keptOf(id);
    return {
      standing: undone(state, id),
      repairs: 0,
      commit: null,
      progress: { feedback: null, session: null, tried: [] },
      needs: event.displaced.includes(id) ? order.slice(0, Math.max(0, order.indexOf(id))) : [],
      saved: found?.tasks[0] === id ? carriedWork(found) : null,
    };
  });
  // Rejected work passes its checks, so an attempt that began with it could land it again by doing nothing.
  next = updateTasks(next, tasks, ({ id, rejections }) => ({
    saved: null,
    progress: { review: null },
    approved: [],
    failedBefore: false,
    rejections: [...rejections, { reason, commit: keptOf(id)?.commit ?? null }],
  }));
  // What those tasks broke may well pass without them. The final check of what is left will say.
  const freed = next.tasks.flatMap(({ id, standing }) => (out.includes(brokenOf(standing)?.by ?? '') ? id : []));
  next = updateTasks(next, freed, ({ standing }) => {
    const was = brokenOf(standing)?.was;
    return was && { standing: { ...was, recheck: [] }, saved: null, progress: { feedback: null } };
  });
  // That check also finds anew which tasks pass only thanks to the edits that stay.
  next = updateTasks(
    next,
    edits.length < state.edits.length ? 'all' : [],
    ({ standing }) =>
      standing.status === 'done' &&
      standing.earlierEvidence && {
        standing: { ...standing, evidence: standing.earlierEvidence, earlierEvidence: undefined },
      },
  );
  const replayed = new Map(event.replayed);
  next = updateTasks(
    next,
    landings.flatMap((landing) => landing.tasks),
    ({ commit }) => ({ commit: commit && (replayed.get(commit) ?? commit) }),
  );

  next = {
    ...next,
    tip,
    landings,
    edits,
    redGates,
    final: null,
    tipIsRed: false,
    // The user may have pushed the old tip by hand, and a later push must be allowed to replace it.
    pushed: [...state.pushed, from],
    rewinding: from === tip ? null : from,
  };
  const detail = `You rejected ${task}, which leaves ${count(tasksLeft(next).length, 'task')} to do.`;
  return withdraw(
    state.run.ending ? updateRun(next, { ending: { state: 'stopped', reason: 'rejected', detail } }) : next,
    (question) =>
      (question.kind !== 'before' && out.includes(question.task)) ||
      (!isGate(question) && freed.includes(question.task)),
  );
}

/** A command that holds the goal may find that it is done no longer, or that it is after all. */
export function reviseEnding(state: State): State {
  const { holder, run, tasks, final } = state;
  if (!holder || !run.ending) return state;
  const left = tasks.filter((task) => !isSettled(task)).length;
  if (run.ending.state === 'done' && (left > 0 || final?.failures.length)) {
    const detail = left > 0 ? `${count(left, 'task')} left to do.` : 'The final check fails.';
    return updateRun(state, { ending: { state: 'blocked', detail } });
  }
  const passes = left === 0 && final?.failures.length === 0;
  return passes && run.ending.state === 'blocked' ? updateRun(state, { ending: { state: 'done' } }) : state;
}
