import { noteTurn } from '../agent-choice.ts';
import { addBills, billOf } from '../cost.ts';
import type { EventOf, TurnEnd } from '../events.ts';
import { requestedChanges } from '../extra-turns.ts';
import { isRepair } from '../git-names.ts';
import { needsProof } from '../goal.ts';
import { failuresOf } from '../results.ts';
import {
  type Feedback,
  isFree,
  type Phase,
  type State,
  stateOf,
  type TaskState,
  taskOf,
  updateRun,
  updateTasks,
  verdictOf,
  type Work,
  workOf,
} from '../state.ts';

const MOST_TRIED = 4;

// Each function ignores an event that finds its work in another phase: that is the late result of a cancelled step.

export function pick(state: State, { task, tasks, worker, repair, without, seq, at }: EventOf<'task-picked'>): State {
  const work: Work = { task, tasks, worker, repair, picked: seq, since: at, phase: { name: 'preparing' } };
  const next = updateTasks(state, tasks, (picked) => ({
    worker,
    ...(picked.id === task && narrowed(picked, without)),
  }));
  return { ...next, active: [...state.active, work] };
}

/** Work that a task has just left goes to a worker, with the whole prompt, before it may land. */
function narrowed({ work, feedback }: TaskState, without: string[] | undefined): Partial<TaskState> {
  if (!work || (!without && !work.without)) return {};
  if (!without?.some((id) => work.tasks.includes(id))) return { work: { ...work, without } };
  return {
    work: { ...work, without, ready: false },
    feedback: feedback?.kind === 'conflict' ? feedback : null,
    session: null,
    review: null,
  };
}

export function prepared(state: State, { task, base, commit, conflict, results }: EventOf<'prepared'>): State {
  const work = workOf(state, task);
  if (work?.phase.name !== 'preparing') return state;
  const failures = failuresOf(results ?? []);
  let next = updateTasks(state, work.tasks, ({ id, failedBefore }) => ({
    failedBefore: failedBefore || failures.some((failure) => failure.task === id),
  }));
  next = updateTasks(next, [task], ({ work: saved, feedback }) => ({
    work: saved && { ...saved, commit, base, clashes: undefined, ...(conflict && { conflict, ready: false }) },
    feedback: conflict ? { kind: 'conflict', failures: [] } : results ? { kind: 'first-look', failures } : feedback,
  }));
  // A person has said that it is done, so there is no turn: only the gates, and its tick.
  if (taskOf(next, task).nature === 'manual' && !work.repair && !conflict && stateOf(next, task).failures === 0) {
    next = updateTasks(next, [task], () => ({ work: { tasks: work.tasks, commit, base, ready: true } }));
  }
  const saved = stateOf(next, task).work;
  // Work that has landed once fails here for its new base, and no agent has had a turn at that.
  return saved?.ready
    ? enqueue(next, work, saved.carried && { free: true })
    : setPhase(next, work, { name: 'prepared', base, commit });
}

export function turnStarted(
  state: State,
  { task, seq, attempt, role, agent, model, resume }: EventOf<'turn-started'>,
): State {
  const work = workOf(state, task);
  if (work?.phase.name !== 'prepared') return state;
  const { base, commit } = work.phase;
  return setPhase(state, work, { name: 'working', turn: { seq, attempt, role, agent, model, resume, base, commit } });
}

export function turnEnded(
  state: State,
  { type: _type, seq: _seq, at: _at, task, ...end }: EventOf<'turn-ended'>,
): State {
  const work = workOf(state, task);
  if (work?.phase.name !== 'working') return state;
  const { agent, resume } = work.phase.turn;
  const canGoOn = !resume && end.outcome === 'finished';
  const next = updateTasks(
    updateRun(state, { bill: addBills(state.run.bill, billOf(end)) }),
    [task],
    ({ ms, bill }) => ({
      ms: ms + end.ms,
      bill: addBills(bill, billOf(end)),
      session: canGoOn && end.session ? { id: end.session, agent, worker: work.worker, usage: end.usage } : null,
    }),
  );
  return setPhase(next, work, { name: 'capturing', turn: work.phase.turn, end });
}

export function captured(state: State, event: EventOf<'captured'>): State {
  const work = workOf(state, event.task);
  if (work?.phase.name !== 'capturing') return state;
  const { turn, end } = work.phase;
  const asks = (end.questions ?? []).map((question) => ({
    ...question,
    task: work.task,
    tasks: work.tasks,
    kind: 'agent' as const,
  }));
  // Asking is the honest way out, so it costs nothing, and is no sign of a broken agent whatever it exits with.
  const { state: noted, counts } =
    asks.length > 0
      ? { state: { ...state, unasked: [...state.unasked, ...asks] }, counts: false }
      : noteTurn(state, work.phase, event);
  let next = updateTasks(noted, [work.task], ({ work: saved }) => ({
    work:
      saved || event.changed || counts
        ? { ...saved, tasks: work.tasks, commit: event.commit, base: event.base ?? turn.base, ready: counts }
        : null,
  }));
  if (!counts) return release(next, work.task, 'stopping');
  next = { ...next, pace: paceAfter(next, end, Date.parse(event.at) - Date.parse(work.since)) };
  if (turn.role === 'reviewer') return reviewed(next, work, end);
  if (event.counts === 'nothing') return enqueue(next, work, { free: true });
  next = updateTasks(
    updateRun(next, { rounds: next.run.rounds + (event.counts === 'no-round' ? 0 : 1) }),
    work.tasks,
    ({ attempts, repairs, account, steps }) => ({
      attempts: attempts + (steps.length > 0 ? 0 : 1),
      repairs: repairs + (work.repair ? 1 : 0),
      account: turn.role === 'worker' ? (end.message ?? account) : account,
    }),
  );
  const cutShort = end.outcome === 'timeout' || end.outcome === 'idle' ? end.outcome : undefined;
  return enqueue(next, work, { cutShort, unchanged: event.changed ? undefined : true });
}

function paceAfter({ pace }: State, { usage }: TurnEnd, ms: number): State['pace'] {
  const cost = usage?.costUsd;
  return {
    turns: pace.turns + 1,
    ms: pace.ms + ms,
    pricedTurns: pace.pricedTurns + (cost === undefined ? 0 : 1),
    usd: pace.usd + (cost ?? 0),
  };
}

/** A review is a round, but no attempt, and being sent back costs no retry. */
function reviewed(state: State, work: Work, { message, outcome }: TurnEnd): State {
  const remarks = requestedChanges(message);
  const unread = remarks || outcome === 'finished' ? [] : [`The review of ${work.task} did not finish (${outcome}).`];
  const next = updateTasks(
    updateRun(state, { rounds: state.run.rounds + 1, warnings: [...state.run.warnings, ...unread] }),
    [work.task],
    ({ work: saved, feedback }) => ({
      review: 'done',
      session: null,
      work: saved && { ...saved, ready: !remarks },
      feedback: remarks ? { kind: 'review', failures: [], remarks } : feedback,
    }),
  );
  return remarks ? release(next, work.task, 'stopping') : enqueue(next, work);
}

export function stacked(state: State, event: EventOf<'stacked' | 'conflicted'>): State {
  const work = workOf(state, event.task);
  if (work?.phase.name !== 'queued') return state;
  const result =
    event.type === 'stacked'
      ? { candidate: event.candidate, seq: event.seq, verdict: null }
      : { conflicts: event.files };
  return setPhase(state, work, {
    ...work.phase,
    stack: { onto: event.onto, settled: event.onto === state.tip, ...result },
  });
}

export function checked(state: State, { task, candidate, verdict }: EventOf<'checked'>): State {
  const work = workOf(state, task);
  if (work?.phase.name !== 'queued') return state;
  const { stack } = work.phase;
  if (!stack || !('candidate' in stack) || stack.candidate !== candidate) return state;
  return setPhase(state, work, { ...work.phase, stack: { ...stack, verdict } });
}

export function land(state: State, { task, commit }: EventOf<'landed'>): State {
  const work = workOf(state, task);
  const verdict = work && verdictOf(work);
  if (!work || !verdict) return state;
  const own = commit === state.tip ? null : commit;
  const redGates = state.redGates.filter((gate) =>
    verdict.results.some(({ name, tolerated }) => tolerated && name === gate),
  );
  const mendedGate = redGates.length < state.redGates.length;
  const repair = isRepair(state, work);
  const next = updateTasks(state, work.tasks, (landed) => ({
    status: 'done',
    reason: null,
    broken: null,
    commit: state.chat ? null : (landed.commit ?? own),
    evidence: verdict.unproven
      ? 'unproven'
      : work.repair
        ? landed.evidence
        : landed.failedBefore || mendedGate || (verdict.proof && needsProof(state.goal, taskOf(state, landed.id)))
          ? 'proven'
          : 'checked',
    earned: work.repair && !verdict.unproven ? landed.earned : null,
    work: null,
    feedback: null,
    session: null,
    steps: [],
    tried: [],
    warnedOfEdit: false,
    review: null,
  }));
  const flaky = verdict.results.filter((result) => result.flaky).map((result) => result.name);
  const base = state.chat && stateOf(state, task).work?.base;
  return {
    ...next,
    tip: commit,
    landings: [
      ...state.landings,
      {
        tasks: work.tasks,
        commit: own,
        ...(base && { base }),
        tip: commit,
        repair,
        suppressions: verdict.suppressions,
        flaky,
      },
    ],
    edits: verdict.edits.length > 0 ? [...state.edits, ...verdict.edits] : state.edits,
    redGates,
    active: state.active.filter((other) => other !== work).map((other) => settle(other, commit)),
    final: null,
  };
}

export function release(state: State, task: string, why: EventOf<'task-released'>['why']): State {
  const work = workOf(state, task);
  if (!work) return state;
  const next = { ...state, active: state.active.filter((other) => other !== work) };
  const stack = work.phase.name === 'queued' ? work.phase.stack : null;
  switch (why) {
    case 'stopping':
      return next;
    case 'conflict': {
      const clashes = stack && 'conflicts' in stack ? stack.conflicts : [];
      return updateTasks(next, [task], ({ work: saved }) => ({ work: saved && { ...saved, clashes } }));
    }
    case 'observed': {
      const failures = failuresOf(verdictOf(work)?.results ?? []);
      return updateTasks(next, work.tasks, ({ work: saved, steps, account }) => ({
        work: saved && { ...saved, ready: false },
        feedback: { kind: 'observed', failures },
        steps: [...steps, { account, failed: failures.map(({ name }) => name) }],
      }));
    }
    case 'review':
      return updateTasks(next, [task], ({ work: saved }) => ({
        review: 'due',
        work: saved && { ...saved, ready: false },
      }));
    case 'gate-broken':
      return { ...updateTasks(next, [task], ({ excused }) => ({ excused: excused + 1 })), suspect: true, final: null };
    case 'failed': {
      const feedback = feedbackOf(work);
      return updateTasks(next, work.tasks, (failed) => ({
        failures: failed.failures + (work.repair || isFree(work) ? 0 : 1),
        steps: [],
        warnedOfEdit: failed.warnedOfEdit || feedback?.kind === 'needs-approval',
        work: failed.work && { ...failed.work, ready: false },
        feedback: feedback ?? failed.feedback,
        ...(feedback && learn(failed, feedback, work)),
      }));
    }
  }
}

/** The same failure on the same tree, twice, shows that this model will get no further. */
function learn(task: TaskState, { failures }: Feedback, { phase }: Work): Partial<TaskState> {
  const failed = failures.map(({ name }) => name);
  const isSame = phase.name === 'queued' && phase.unchanged && task.tried.at(-1)?.failed.join() === failed.join();
  const tried = [...task.tried.slice(1 - MOST_TRIED), { attempt: task.attempts, account: task.account, failed }];
  return { tried, rung: task.rung + (isSame ? 1 : 0) };
}

function feedbackOf(work: Work): Feedback | undefined {
  const verdict = verdictOf(work);
  if (!verdict || work.phase.name !== 'queued') return undefined;
  return {
    kind: verdict.outcome === 'needs-approval' ? 'needs-approval' : 'failed',
    failures: failuresOf(verdict.results),
    edited: verdict.edits.filter((edit) => !edit.approved && edit.kind !== 'snapshot').map((edit) => edit.path),
    cutShort: work.phase.cutShort,
  };
}

function settle(work: Work, tip: string): Work {
  const { phase } = work;
  if (phase.name !== 'queued' || phase.stack?.onto !== tip) return work;
  return { ...work, phase: { ...phase, stack: { ...phase.stack, settled: true } } };
}

function setPhase(state: State, work: Work, phase: Phase): State {
  return { ...state, active: state.active.map((other) => (other.task === work.task ? { ...work, phase } : other)) };
}

function enqueue(
  state: State,
  work: Work,
  how: Omit<Extract<Phase, { name: 'queued' }>, 'name' | 'stack'> = {},
): State {
  const others = state.active.filter((other) => other.task !== work.task);
  return { ...state, active: [...others, { ...work, phase: { name: 'queued', stack: null, ...how } }] };
}
