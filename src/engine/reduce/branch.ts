// Events that say what is on the run's branch, or what passes there.

import type { EventOf, Landing, Offer } from '../events.ts';
import { headHasMoved } from '../git-names.ts';
import { gateTime } from '../line.ts';
import { isGate } from '../questions.ts';
import type { CheckResult } from '../results.ts';
import { failsEveryTask, failuresOf, flakesAmong, flakyAmong, isKnownFlake } from '../results.ts';
import { causeOfReview } from '../reviews.ts';
import type { GateTests, State, Taken } from '../state.ts';
import { allLandings, isOpen, openReviews, redTestsOf, undone, updateRun, updateTasks } from '../state.ts';
import { asUnproven, carriedWork, isDone, pending, recheckOf, toRecheck } from '../task-state.ts';
import { withdraw } from './questions.ts';

type Adopted = EventOf<'branch-adopted'>;

/** Git is right about what is on the branch. Every done task must pass there again. */
export function adoptBranch(state: State, event: EventOf<'branch-adopted'>): State {
  const { base, tip, found, carried, update, unticked = [] } = event;
  let next = state;
  const earlier = new Map(state.landings.map((landing) => [landingKey(landing), landing]));
  const landings = found.map(({ tasks, commit, repair }): Landing => {
    const landing = earlier.get(landingKey({ tasks, repair })) ?? (event.holders && restored(state, commit));
    next = updateTasks(next, tasks, (task) => {
      // A task whose landing the journal knows may have been opened again since, so only its commit follows git.
      if (landing) return task.commit !== null && !repair && { commit };
      const standing = isDone(task) ? task.standing : ({ status: 'done', evidence: 'checked' } as const);
      return { standing, commit: repair ? task.commit : commit, saved: null };
    });
    return { suppressions: [], flaky: [], ...landing, tasks, commit, tip: commit, repair };
  });
  for (const commit of carried) {
    next = updateTasks(next, commit.tasks, ({ id, standing }) => ({
      standing: standing.status === 'skipped' ? standing : pending(standing),
      commit: null,
      saved: id === commit.tasks[0] ? carriedWork(commit) : null,
    }));
  }
  const carriedTasks = carried.flatMap(({ tasks }) => tasks);
  next = withPassedGates(withOpenDoubts(next, carriedTasks), carriedTasks);
  if (update) next = updated(next, event, update);
  next = updateTasks(next, unticked, () => ({ standing: pending(), failedBefore: false, commit: null }));
  if (base !== state.base) next = onNewBase(next, new Set([...found, ...carried].flatMap(({ tasks }) => tasks)));
  const own = new Set(next.tasks.map(({ commit }) => commit));
  // The user has taken such a task's commit, and so approved it; or it will land, and be judged, again.
  const isIn = (list: readonly Landing[], task: string) => list.some(({ tasks }) => tasks.includes(task));
  const hasLeft = (task: string) => isIn(state.landings, task) && !isIn(landings, task);
  return withdraw(
    {
      ...updateRun(updateTasks(next, 'all', toRecheck), { tipChecked: false }),
      base,
      tip,
      landings,
      taken: takenAfter(state, event),
      holders: Object.fromEntries(Object.entries(event.holders ?? {}).filter(([commit]) => own.has(commit))),
      accepted: state.accepted?.into === undefined || base === tip ? state.accepted : null,
      // Unless it comes of a rebase, a new base holds what the user has taken, and so approved.
      edits: event.edits ?? (base === state.base ? state.edits : []),
      active: next.active.map((work) =>
        work.phase.name === 'queued' ? { ...work, phase: { ...work.phase, stack: null } } : work,
      ),
      final: null,
      mayLackLandings: false,
    },
    ({ kind, task }) => (kind === 'manual' ? unticked.includes(task) : kind === 'review' && hasLeft(task)),
  );
}

/**
 * For tasks that leave the branch to land again. Their protected edits are judged anew then. Any other doubt that is open
 * may not show again, so it goes along.
 */
export function withOpenDoubts(state: State, ids: readonly string[]): State {
  const doubts = openReviews(state).filter(({ edits = [] }) => edits.length === 0);
  const next = updateTasks(state, ids, ({ id }) => {
    const own = doubts.filter(({ task }) => task === id);
    return own.length > 0 && { progress: { doubt: own.map(causeOfReview).join('; and it ') } };
  });
  return { ...next, unasked: state.unasked.filter(({ kind, task }) => kind !== 'review' || !ids.includes(task)) };
}

/** The same work lands again, so a person is not asked about it twice. */
function withPassedGates(state: State, ids: readonly string[]): State {
  const questions = state.questions.map((asked) =>
    isGate(asked) && !isOpen(asked) && ids.includes(asked.task) ? { ...asked, isKept: true } : asked,
  );
  return { ...state, questions };
}

/** Carried work keeps its order, and needs no second reviewer. */
function updated(state: State, { carried, tip }: Adopted, { from, needs }: NonNullable<Adopted['update']>): State {
  const next = carried.reduce((soFar, { tasks }, at) => {
    return updateTasks(soFar, tasks.slice(0, 1), ({ saved }) => ({
      needs: needs?.find(([task]) => task === tasks[0])?.[1] ?? [],
      saved: saved && { ...saved, restacked: { after: carried[at - 1]?.tasks[0] } },
      progress: { review: 'done' },
    }));
  }, state);
  const warnings = state.run.warnings.filter((text) => text !== headHasMoved(state.goal.id));
  return { ...updateRun(next, { warnings }), ...movingBranch(state, from, tip) };
}

/** The user may have pushed the old tip by hand, and a later push must be allowed to replace it. */
export function movingBranch({ pushed }: State, from: string, to: string): Pick<State, 'pushed' | 'rewinding'> {
  return { pushed: [...pushed, from], rewinding: from === to ? null : from };
}

/** An offer replaces the one on its branch. Once it is out, it also replaces those whose tasks it has taken in. */
export function offered(state: State, { offer }: EventOf<'offered'>): State {
  const isReplaced = ({ tasks }: Offer) => offer.url !== undefined && tasks.some((id) => offer.tasks.includes(id));
  const at = state.offers.findIndex(({ branch }) => branch === offer.branch);
  const offers = at < 0 ? [...state.offers, offer] : state.offers.with(at, offer);
  return { ...state, offers: offers.filter((one) => one === offer || !isReplaced(one)) };
}

/** Only ids change, so all that has passed still holds. */
export function signed(state: State, { commits }: EventOf<'signed'>): State {
  const ids = new Map(commits);
  const now = (commit: string) => ids.get(commit) ?? commit;
  return {
    ...updateTasks(state, 'all', ({ commit }) => commit !== null && { commit: now(commit) }),
    ...movingBranch(state, state.tip, now(state.tip)),
    tip: now(state.tip),
    landings: state.landings.map(({ commit, tip, gatesOn, ...rest }) => ({
      ...rest,
      commit: commit && now(commit),
      tip: now(tip),
      gatesOn: gatesOn && now(gatesOn),
    })),
  };
}

/** A landing that the user had taken. Having undone that, they no longer vouch for an edit that they never approved. */
function restored(state: State, commit: string): Landing | undefined {
  const landing = allLandings(state).find((one) => one.commit === commit);
  return landing?.unapproved ? { ...landing, unapproved: undefined } : landing;
}

function takenAfter(state: State, { base, tip, found, carried, takenBy, update }: EventOf<'branch-adopted'>): Taken[] {
  const back = new Set([...[...found, ...carried].map(({ commit }) => commit), ...(update?.commits ?? [])]);
  const latest = { base: state.base, tip: state.tip, landings: state.landings, into: base, branch: takenBy };
  return [...state.taken, ...(base === tip || update ? [latest] : [])]
    .map((one) => ({ ...one, landings: one.landings.filter(({ commit }) => commit && !back.has(commit)) }))
    .filter(({ landings }) => landings.length > 0);
}

/** Forgets what held only on the old base. `untaken` are the tasks whose commits the user does not have. */
function onNewBase(state: State, untaken: ReadonlySet<string>): State {
  // An old first look would mislead the agent and prove nothing, so a task with no work yet is looked at anew.
  const next = updateTasks(
    state,
    'all',
    (task) =>
      !isDone(task) &&
      !task.saved &&
      task.progress.feedback?.kind === 'first-look' && { progress: { feedback: null }, failedBefore: false },
  );
  // Once the user has taken what broke a task, the failure is no longer the branch's.
  return updateTasks(
    next,
    'all',
    ({ standing }) =>
      'failures' in standing &&
      standing.broken &&
      !untaken.has(standing.broken.by) && { standing: { ...standing, broken: undefined } },
  );
}

export function adoptWork(state: State, { task, commit, base, conflict }: EventOf<'work-found'>): State {
  return updateTasks(state, [task], ({ saved }) => ({
    saved: {
      tasks: saved?.tasks ?? [task],
      commit,
      base,
      ready: !conflict && (saved?.ready ?? false),
      conflict: conflict ?? saved?.conflict,
      cutShort: saved?.cutShort,
      leftOut: saved?.leftOut,
      ...(saved?.restacked && { carried: true, restacked: saved.restacked }),
    },
    progress: conflict && { feedback: { kind: 'conflict' } },
  }));
}

export function tipChecked(state: State, { results }: EventOf<'tip-checked'>): State {
  const failures = failuresOf(results);
  const obstacles = failures.filter(failsEveryTask);
  // When set-up fails, no condition was tried.
  const tried = obstacles.some(({ kind }) => kind === 'setup') ? [] : 'all';
  const next = updateTasks(noteFlaky(state, results), tried, ({ id, standing, commit }) => {
    if (standing.status !== 'done' || !standing.recheck) return undefined;
    if (!failures.some(({ task }) => task === id)) return { standing: { ...standing, recheck: undefined } };
    return {
      standing: undone(state, id),
      failedBefore: false,
      progress: { feedback: null },
      commit: state.landings.some((landing) => landing.commit === commit) ? commit : null,
    };
  });
  // With commits of ours on the branch, one of them may be the cause, and can be repaired.
  const tipIsRed = obstacles.length > 0 && state.branch !== null && state.landings.some(({ commit }) => commit);
  // The repair of a red gate that has got worse need not mend what failed from the start.
  const isWorse = ({ kind, key, ok }: CheckResult) =>
    kind === 'gate' && !ok && tipIsRed && state.run.allowRed && redTestsOf(state, key).length > 0;
  return withdraw({
    ...updateRun(next, { tipChecked: true, gateMs: gateTime(results), obstacles: tipIsRed ? [] : obstacles }),
    redGates: results.flatMap((result) => (result.tolerated || isWorse(result) ? result.key : [])),
    gateTests: withGateTests(state.gateTests, results, true),
    final: tipIsRed || state.tasks.some(recheckOf) ? null : state.final,
    tipIsRed,
  });
}

export function finalChecked(state: State, event: EventOf<'final-checked'>): State {
  const { results, failures, unproven, reviews = [], confirmed } = event;
  const next = updateTasks(
    noteFlaky(state, results),
    unproven,
    ({ standing }) => standing.status === 'done' && { standing: asUnproven(standing) },
  );
  return {
    ...next,
    gateTests: withGateTests(state.gateTests, results),
    // The final check traces flakes only once all passes.
    flakes: failures.length > 0 ? next.flakes : next.flakes.map((flake) => ({ ...flake, isTraced: true })),
    unasked: [...state.unasked, ...reviews],
    final: confirmed === undefined ? { failures } : { failures, isOutdated: true, confirmed },
    tipIsRed: (confirmed !== undefined && state.tipIsRed) || failures.some(({ result }) => failsEveryTask(result)),
  };
}

/** Takes in what the gates gave on the tip. Only the check at a run's start can add to the tests that may fail. */
export function withGateTests(
  known: readonly GateTests[],
  results: readonly CheckResult[],
  isStart = false,
): GateTests[] {
  const gates = new Map(known.map((entry) => [entry.gate, entry]));
  for (const { kind, key: gate, ok, tolerated, tests, tallied, failing = [], mayHideMore } of results) {
    if (kind !== 'gate' || !(ok || tolerated)) continue;
    const before = gates.get(gate);
    const red = !mayHideMore && (isStart || before?.red.length) ? failing.map(({ id }) => id) : [];
    const atStart = before?.atStart ?? (isStart ? tests : undefined);
    gates.set(gate, {
      gate,
      tests,
      ...(tallied && { tallied }),
      ...(atStart && { atStart }),
      red,
      everRed: [...new Set([...(before?.everRed ?? []), ...red])],
    });
  }
  return [...gates.values()];
}

function noteFlaky(state: State, results: readonly CheckResult[]): State {
  const flaky = [...new Set([...state.run.flaky, ...flakyAmong(results)])];
  return {
    ...updateRun(state, { flaky, prechecked: undefined }),
    flakes: withFlakes(state.flakes, results, state.tip === state.base),
  };
}

export function withFlakes(
  known: State['flakes'],
  results: readonly CheckResult[],
  isTraced: boolean,
): State['flakes'] {
  const found = flakesAmong(results).filter((flake) => !isKnownFlake(flake, known));
  return found.length > 0 ? [...known, ...found.map((flake) => ({ ...flake, isTraced }))] : known;
}

/** Names a landing in a way that survives a rebase. */
export function landingKey({ tasks, repair }: Pick<Landing, 'tasks' | 'repair'>): string {
  return `${repair}:${tasks.join()}`;
}
