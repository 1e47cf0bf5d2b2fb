import { count } from '../../text/text.ts';
import type { EventOf } from '../events.ts';
import { isGate } from '../questions.ts';
import { isSettled } from '../schedule.ts';
import { type State, tasksLeft, undoneStatus, updateRun, updateTasks } from '../state.ts';
import { withdraw } from './questions.ts';

// What a person does to a goal between runs. None of it is a run, so the last one keeps its rounds, time and cost.

export type MorningEvent = EventOf<'goal-held' | 'goal-released' | 'pushing' | 'accepted' | 'rejected' | 'rewound'>;

export function reduceMorning(state: State, event: MorningEvent): State {
  switch (event.type) {
    case 'goal-held':
      return { ...state, holder: { runner: event.runner, command: event.command } };
    case 'goal-released':
      return { ...state, holder: null };
    case 'pushing':
      return { ...state, pushed: [...new Set([...state.pushed, event.commit])] };
    case 'accepted':
      return { ...state, accepted: { commit: event.commit, into: event.into, url: event.url } };
    case 'rejected':
      return rejected(state, event);
    case 'rewound':
      return { ...state, rewinding: null };
  }
}

const doneAgain = { status: 'done', reason: null, failures: 0, work: null, feedback: null } as const;

function rejected(state: State, event: EventOf<'rejected'>): State {
  const { task, tasks, reason, from, tip, landings, kept, edits, redGates } = event;
  const out = [...tasks, ...event.dependants, ...event.displaced];
  const keptOf = (id: string) => kept.find((found) => found.tasks.includes(id));
  const order = [...new Set(state.landings.flatMap((landing) => landing.tasks))].filter((id) => out.includes(id));

  let next = updateTasks(state, out, ({ id }) => {
    const found = keptOf(id);
    return {
      status: undoneStatus(state, id),
      reason: null,
      failures: 0,
      repairs: 0,
      evidence: null,
      commit: null,
      doubted: null,
      broken: null,
      feedback: null,
      session: null,
      tried: [],
      needs: event.displaced.includes(id) ? order.slice(0, Math.max(0, order.indexOf(id))) : [],
      work:
        found?.tasks[0] === id
          ? { tasks: found.tasks, commit: found.commit, base: found.parent, ready: true, carried: true }
          : null,
    };
  });
  // Rejected work passes its checks, so an attempt that began with it could land it again by doing nothing.
  next = updateTasks(next, tasks, ({ id, rejections }) => ({
    work: null,
    review: null,
    approved: [],
    failedBefore: false,
    rejections: [...rejections, { reason, commit: keptOf(id)?.commit ?? null }],
  }));
  // What those tasks broke may well pass without them. The final check of what is left will say.
  const freed = next.tasks.flatMap(({ id, broken }) => (broken && out.includes(broken.by) ? id : []));
  next = updateTasks(next, freed, ({ status, broken }) => ({
    broken: null,
    ...(status !== 'skipped' && { ...doneAgain, doubted: [], evidence: broken?.evidence ?? null }),
  }));
  // Likewise, it finds anew which tasks pass only by the edits that stay.
  const demoted = next.tasks.flatMap(({ id, evidence, earned }) =>
    edits.length < state.edits.length && evidence === 'unproven' && earned ? id : [],
  );
  next = updateTasks(next, demoted, ({ earned }) => ({ evidence: earned, earned: null }));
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
    suspect: false,
    // The user may have pushed it by hand.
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
