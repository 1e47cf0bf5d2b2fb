import { count } from '../../text/text.ts';
import type { EventOf } from '../events.ts';
import { isGate } from '../questions.ts';
import { type State, tasksInReview, tasksLeft, undone, updateRun, updateTasks } from '../state.ts';
import { brokenOf, carriedWork, withEarlierEvidence } from '../task-state.ts';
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
  // That check also finds anew which of the edits that stay are needed, unless a person is being asked about them.
  const inReview = tasksInReview(state);
  const editors = landings.flatMap((landing) => (landing.unapproved ? landing.tasks : []));
  next = updateTasks(
    next,
    editors.filter((id) => !inReview.has(id)),
    ({ standing }) => standing.status === 'done' && { standing: withEarlierEvidence(standing) },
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
    gateTests: state.gateTests.map((gate) => ({ ...gate, red: redGates.includes(gate.gate) ? gate.everRed : [] })),
    unasked: state.unasked.filter((asked) => !out.includes(asked.task)),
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
      (!isGate(question) && question.kind !== 'review' && freed.includes(question.task)),
  );
}
