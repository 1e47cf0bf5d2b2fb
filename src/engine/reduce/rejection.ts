import { count, some } from '../../text/text.ts';
import type { Rejection, Restacked } from '../events.ts';
import { dependantsOf } from '../graph.ts';
import { isGate } from '../questions.ts';
import { isOpen, type State, tasksInReview, tasksLeft, undone, updateRun, updateTasks } from '../state.ts';
import { brokenOf, carriedWork, needingTurn, withEarlierEvidence } from '../task-state.ts';
import { movingBranch, withOpenDoubts } from './branch.ts';
import { withdraw } from './questions.ts';

// What a person does to a goal between runs. None of it is a run, so the last one keeps its rounds, time and cost.

export function objectionsIn({ task, tasks, reason, objections }: Rejection): NonNullable<Rejection['objections']> {
  return objections ?? [{ task, tasks, reason }];
}

export function takenOut(event: Rejection): string[] {
  return [...new Set([...objectionsIn(event).flatMap(({ tasks }) => tasks), ...event.dependants, ...event.displaced])];
}

export function rejected(state: State, event: Rejection): State {
  const { landings, kept, redGates } = event;
  const objections = objectionsIn(event);
  const out = takenOut(event);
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
  next = withOpenDoubts(next, out);
  for (const { task, tasks, reason, amend } of objections) {
    next = updateTasks(next, tasks, () => ({ isApproved: false }));
    if (amend) {
      next = updateTasks(next, tasks, ({ saved, progress: { request, doubt } }) => ({
        saved: needingTurn(saved),
        progress: {
          request: [request, tasks.length > 1 ? `${task}: ${reason}` : reason].filter(Boolean).join('\n'),
          doubt: doubt && `has been amended, and before that it ${doubt}`,
        },
      }));
      continue;
    }
    // Rejected work passes its checks, so an attempt that began with it could land it again by doing nothing.
    next = updateTasks(next, tasks, ({ id, rejections }) => ({
      saved: null,
      progress: { review: null, doubt: null },
      approved: [],
      failedBefore: false,
      rejections: [...rejections, { reason, commit: keptOf(id)?.commit ?? null }],
    }));
  }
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

  // Work that only makes way for an amendment keeps what a person has said of it.
  const turnedDown = objections.flatMap(({ tasks, amend }) => (amend ? [] : tasks));
  const askedAgain = new Set([
    ...objections.flatMap(({ tasks }) => tasks),
    ...(turnedDown.length > 0 ? [...dependantsOf(state.goal, turnedDown), ...event.displaced] : []),
  ]);
  next = {
    ...restacked(next, event),
    redGates,
    gateTests: state.gateTests.map((gate) => ({ ...gate, red: redGates.includes(gate.gate) ? gate.everRed : [] })),
    questions: state.questions.map((question) =>
      out.includes(question.task) && isGate(question) && !isOpen(question)
        ? { ...question, isKept: !askedAgain.has(question.task) }
        : question,
    ),
    unasked: state.unasked.filter((asked) => !out.includes(asked.task)),
    offers: state.offers
      .filter((offer) => !(offer.turnedDown && offer.tasks.some((id) => out.includes(id))))
      .map((offer) => (offer.tasks.some((id) => turnedDown.includes(id)) ? { ...offer, isRejected: true } : offer)),
    final: null,
    tipIsRed: false,
  };
  const detail = `You ${describeObjections(event)}, which leaves ${count(tasksLeft(next).length, 'task')} to do.`;
  return withdraw(
    state.run.ending ? updateRun(next, { ending: { state: 'stopped', reason: 'rejected', detail } }) : next,
    (question) =>
      (question.kind !== 'before' && out.includes(question.task) && !question.isKept) ||
      (!isGate(question) && question.kind !== 'review' && freed.includes(question.task)),
  );
}

export function restacked(state: State, { from, tip, landings, edits, ...event }: Restacked): State {
  const replayed = new Map(event.replayed);
  const next = updateTasks(state, [...new Set(landings.flatMap((landing) => landing.tasks))], ({ commit }) => ({
    commit: commit && (replayed.get(commit) ?? commit),
  }));
  return {
    ...next,
    tip,
    landings,
    edits,
    ...movingBranch(state, from, tip),
  };
}

function describeObjections(event: Rejection): string {
  const named = (verb: string, amend?: true) => {
    const ids = objectionsIn(event).flatMap((one) => (one.amend === amend ? one.task : []));
    return ids.length > 0 ? `${verb} ${some(ids)}` : [];
  };
  return [named('rejected'), named('asked for a change to', true)].flat().join(' and ');
}
