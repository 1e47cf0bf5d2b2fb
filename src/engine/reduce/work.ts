import { noteTurn } from '../agent-choice.ts';
import { addBills, billOf } from '../cost.ts';
import type { EventOf, TurnEnd } from '../events.ts';
import { namedReviewer, readReview } from '../extra-turns.ts';
import { agentName } from '../goal.ts';
import { failuresOf } from '../results.ts';
import type { TaskChange } from '../state.ts';
import {
  type Phase,
  type Queued,
  type State,
  stateOf,
  taskOf,
  updateRun,
  updateTasks,
  type Work,
  workOf,
} from '../state.ts';
import { beginsWithChecks } from '../steering.ts';
import type { SavedWork, TaskState } from '../task-state.ts';
import { putBack } from './put-back.ts';

// Each function ignores an event that finds its work in another phase: that is the late result of a cancelled step.

export function pick(
  state: State,
  { task, tasks, worker, repair, without, ahead, seq, at }: EventOf<'task-picked'>,
): State {
  const work: Work = { task, tasks, worker, repair, picked: seq, since: at, ahead, phase: { name: 'preparing' } };
  const next = updateTasks(updateRun(state, { workers: Math.max(state.run.workers, worker) }), tasks, (picked) => ({
    worker,
    ...(picked.id === task && narrowed(picked, without)),
  }));
  // The task still has a worker only if the line that released it was damaged.
  return { ...next, active: [...release(state, task).active, work] };
}

/** When a task leaves a batch, an agent must take its share out of the saved work, and needs the whole prompt for it. */
function narrowed({ saved, progress: { feedback } }: TaskState, without: string[] | undefined): TaskChange {
  if (!saved || (!without && !saved.without)) return {};
  if (!without?.some((id) => saved.tasks.includes(id))) return { saved: { ...saved, without } };
  return {
    saved: { ...saved, without, ready: false },
    progress: { feedback: feedback?.kind === 'conflict' ? feedback : null, session: null, review: null, doubt: null },
  };
}

export function prepared(state: State, { task, base, commit, conflict, results }: EventOf<'prepared'>): State {
  const work = workOf(state, task);
  if (work?.phase.name !== 'preparing') return state;
  const failures = failuresOf(results ?? []);
  const firstTests = failures.flatMap(({ kind, key, task, tests, tallied }) =>
    tests?.ran || tallied ? { kind, key, task, tests, tallied } : [],
  );
  let next = updateTasks(
    state,
    work.tasks,
    ({ id }) => failures.some((one) => one.task === id) && { failedBefore: true },
  );
  next = updateTasks(next, [task], ({ saved }) => ({
    saved: saved && { ...saved, commit, base, clashes: undefined, ...(conflict && { conflict, ready: false }) },
    progress: conflict
      ? { feedback: { kind: 'conflict' } }
      : results && { feedback: { kind: 'first-look', failures }, ...(firstTests.length > 0 && { firstTests }) },
  }));
  if (work.tasks.length === 1 && beginsWithChecks(next, task) && !work.repair && !conflict) {
    const free = taskOf(next, task).nature === 'verify' || undefined;
    next = updateTasks(next, [task], () => ({ saved: { tasks: work.tasks, commit, base, ready: true, free } }));
  }
  const { saved } = stateOf(next, task);
  // If carried work fails, its new base is the cause, and no agent has had a turn at that. So it costs no retry.
  return saved?.ready
    ? enqueue(next, work, (saved.carried || saved.free) && { free: true })
    : setPhase(next, work, { name: 'prepared', base, commit });
}

export function turnStarted(
  state: State,
  { task, seq, attempt, role, agent, model, resume }: EventOf<'turn-started'>,
): State {
  const work = workOf(state, task);
  if (work?.phase.name !== 'prepared') return state;
  const { base, commit } = work.phase;
  const next = updateTasks(state, role === 'reviewer' ? [] : work.tasks, ({ messages }) => ({
    heard: messages.length,
  }));
  return setPhase(next, work, { name: 'working', turn: { seq, attempt, role, agent, model, resume, base, commit } });
}

export function turnEnded(
  state: State,
  { type: _type, seq: _seq, at: _at, task, ...end }: EventOf<'turn-ended'>,
): State {
  const work = workOf(state, task);
  if (work?.phase.name !== 'working') return state;
  const { agent, resume } = work.phase.turn;
  const canGoOn = !resume && end.outcome === 'finished';
  const session = canGoOn && end.session ? { id: end.session, agent, worker: work.worker, usage: end.usage } : null;
  const next = updateTasks(updateRun(state, { bill: addBills(state.run.bill, billOf(end)) }), [task], ({ spent }) => ({
    spent: { ...spent, ms: spent.ms + end.ms, bill: addBills(spent.bill, billOf(end)) },
    progress: { session, denied: end.denied },
  }));
  return setPhase(next, work, { name: 'capturing', turn: work.phase.turn, end });
}

export function captured(state: State, event: EventOf<'captured'>): State {
  const work = workOf(state, event.task);
  if (work?.phase.name !== 'capturing') return state;
  const { turn, end } = work.phase;
  const asks = ((work.revised !== 'dropped' && end.questions) || []).map((question) => ({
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
  const { outcome } = end;
  const { saved: before, progress } = stateOf(state, work.task);
  // A resolver is asked only to merge, so the work is as unfinished after its turn as before.
  const inherited = turn.role === 'resolver' ? before?.cutShort : undefined;
  const interrupted = counts || turn.role === 'resolver' ? inherited : 'interrupted';
  const cutShort: SavedWork['cutShort'] =
    outcome === 'timeout' || outcome === 'idle' || outcome === 'failed' ? outcome : interrupted;
  const left =
    turn.role === 'reviewer'
      ? {}
      : { cutShort, leftOut: event.leftOut, withheld: event.withheld, patched: event.patched, free: undefined };
  let next = updateTasks(noted, [work.task], ({ saved }) => ({
    saved:
      saved || event.changed || event.leftOut || event.withheld || counts
        ? { ...saved, ...left, tasks: work.tasks, commit: event.commit, base: event.base ?? turn.base, ready: counts }
        : null,
  }));
  if (!counts) return putBack(release(next, work.task), work);
  next = { ...next, pace: paceAfter(next, end, Date.parse(event.at) - Date.parse(work.since)) };
  if (turn.role === 'reviewer') return reviewed(next, work, turn.agent, end);
  if (event.counts === 'nothing') return enqueue(next, work, { free: true });
  next = updateTasks(
    updateRun(next, { rounds: next.run.rounds + (event.counts === 'no-round' ? 0 : 1) }),
    work.tasks,
    ({ spent, repairs, account, progress }) => ({
      spent: { ...spent, attempts: spent.attempts + (progress.steps.length > 0 ? 0 : 1) },
      repairs: repairs + (work.repair ? 1 : 0),
      ...(event.changed && { isApproved: undefined }),
      account: turn.role === 'worker' ? (end.message ?? account) : account,
      // The reviewer does not read it again, so a person decides between the two.
      progress:
        progress.feedback?.kind === 'review' && !event.changed
          ? { doubt: `changed nothing when its reviewer sent it back: "${progress.feedback.remarks}"` }
          : progress.request && !event.changed && !before?.cutShort && progress.tried.length === 0
            ? { doubt: `changed nothing when you asked: "${progress.request}"` }
            : undefined,
    }),
  );
  const isFree = inherited && progress.feedback?.kind === 'conflict';
  return enqueue(next, work, { unchanged: event.changed ? undefined : true, ...(isFree && { free: true }) });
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
function reviewed(state: State, work: Work, agent: string, end: TurnEnd): State {
  const named = namedReviewer(state, work.task)?.agents?.map(agentName) ?? [agent];
  const standIn = named.includes(agent)
    ? null
    : `was read only by ${agent}, since its reviewer ${named[0]} could not work`;
  const { remarks, doubt = standIn } = readReview(end);
  const next = updateTasks(
    updateRun(state, { rounds: state.run.rounds + 1 }),
    [work.task],
    ({ saved, progress: { feedback } }) => ({
      saved: saved && { ...saved, ready: !remarks },
      progress: { review: 'done', doubt, session: null, feedback: remarks ? { kind: 'review', remarks } : feedback },
    }),
  );
  return remarks ? release(next, work.task) : enqueue(next, work);
}

/** The task gives up its worker, and keeps its work. */
export function release(state: State, task: string): State {
  return { ...state, active: state.active.filter(({ tasks }) => !tasks.includes(task)) };
}

export function setPhase(state: State, work: Work, phase: Phase): State {
  return { ...state, active: state.active.map((other) => (other.task === work.task ? { ...work, phase } : other)) };
}

function enqueue(state: State, work: Work, how: Omit<Queued, 'name' | 'seq' | 'stack'> = {}): State {
  const others = state.active.filter((other) => other.task !== work.task);
  return {
    ...state,
    active: [...others, { ...work, phase: { name: 'queued', seq: state.seq + 1, stack: null, ...how } }],
  };
}
