// What becomes of work in the landing queue. An event that finds its work in another phase is ignored, as in work.ts.

import { oneLine, shorten } from '../../text/text.ts';
import type { EventOf, Landing } from '../events.ts';
import { describeLeftOut, isRepair } from '../git-names.ts';
import { needsProof } from '../goal.ts';
import { afterGates, failsGate, gateTime } from '../line.ts';
import { leftToRepair } from '../repairs.ts';
import type { Verdict } from '../results.ts';
import { failuresOf, flakyAmong, topicsOf } from '../results.ts';
import { editQuestion } from '../reviews.ts';
import {
  type Candidate,
  candidateOf,
  type GateTests,
  groupOf,
  isFree,
  type Queued,
  type State,
  stackOf,
  stateOf,
  type TaskChange,
  taskOf,
  updateRun,
  updateTasks,
  verdictOf,
  type Work,
  workOf,
} from '../state.ts';
import type { Done, Standing, TaskState } from '../task-state.ts';
import {
  asUnproven,
  brokenOf,
  failureCount,
  isDone,
  isOutOfRetries,
  needingTurn,
  noProgress,
  pending,
  withFailures,
} from '../task-state.ts';
import { withFlakes, withGateTests } from './branch.ts';
import { putBack } from './put-back.ts';
import { withdraw, withoutKeptGates } from './questions.ts';
import { release, setPhase } from './work.ts';

const MOST_TRIED = 4;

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

/** Changes the queued work of `task`, unless its candidate is no longer `commit`. */
function updateQueued(
  state: State,
  task: string,
  commit: string | undefined,
  change: (stack: Candidate) => Partial<Queued>,
): State {
  const work = workOf(state, task);
  if (work?.phase.name !== 'queued') return state;
  const stack = candidateOf(work);
  if (!stack || stack.candidate !== (commit ?? stack.candidate)) return state;
  return setPhase(state, work, { ...work.phase, ...change(stack) });
}

export function conditionsPassed(state: State, { task, candidate, changesTests }: EventOf<'conditions-passed'>): State {
  return updateQueued(state, task, candidate, () => ({ passedConditions: true, changesTests }));
}

export function checkDeferred(state: State, { task, candidate }: EventOf<'check-deferred'>): State {
  return updateQueued(state, task, candidate, (stack) => ({ stack: { ...stack, isDeferred: true } }));
}

export function checked(state: State, { task, candidate, verdict }: EventOf<'checked'>): State {
  return updateQueued(state, task, candidate, (stack) => ({
    stack: { ...stack, candidate: verdict.fixed ?? candidate, verdict },
  }));
}

export function gatesGrouped(state: State, { tasks, commit, seq }: EventOf<'gates-grouped'>): State {
  const group = { seq, tasks, commit, ...(tasks.length === 1 && { results: [] }) };
  return tasks.reduce(
    (next, task) =>
      updateQueued(next, task, undefined, (stack) => ({ stack: { ...stack, seq, verdict: null, group } })),
    state,
  );
}

export function gatesChecked(state: State, { task, candidate, results, passed }: EventOf<'gates-checked'>): State {
  const group = groupOf(workOf(state, task));
  if (group?.commit !== candidate) return state;
  const change = passed
    ? { group: { ...group, results } }
    : { group: undefined, mostShared: Math.ceil(group.tasks.length / 2) };
  return group.tasks.reduce(
    (next, id) =>
      updateQueued(next, id, undefined, (stack) =>
        stack.group?.seq === group.seq ? { stack: { ...stack, ...change } } : {},
      ),
    state,
  );
}

/** Stands in for a verdict that was on a damaged line. The landing itself shows that it passed. */
const LOST_VERDICT: Verdict = { outcome: 'passed', results: [], edits: [], suppressions: [] };

export function landed(state: State, { task, commit }: EventOf<'landed'>): State {
  const active = workOf(state, task);
  const verdict = (active && verdictOf(active)) ?? (state.mayLackLandings ? LOST_VERDICT : undefined);
  if (!verdict) return state;
  const work = active ?? { task, tasks: [task], repair: isDone(stateOf(state, task)) };
  const own = commit === state.tip ? null : commit;
  // A gate that did not run is as red as it was.
  const redGates = state.redGates.filter((gate) => {
    const results = verdict.results.filter(({ kind, key }) => kind === 'gate' && key === gate);
    return results.length === 0 || results.some(({ tolerated }) => tolerated);
  });
  const gateTests = withGateTests(state.gateTests, verdict.results);
  const redCount = (gates: readonly GateTests[]) => gates.reduce((sum, { red }) => sum + red.length, 0);
  const mendedGate = redGates.length < state.redGates.length || redCount(gateTests) < redCount(state.gateTests);
  const standingOf = ({ id, standing, failedBefore }: TaskState): Standing => {
    const isProven =
      (failedBefore && !verdict.vacuous?.includes(id)) ||
      mendedGate ||
      (verdict.proof && needsProof(state.goal, taskOf(state, id)));
    const done: Done =
      work.repair && standing.status === 'done'
        ? standing
        : { status: 'done', evidence: isProven ? 'proven' : 'checked' };
    return verdict.unproven ? asUnproven(done) : done;
  };
  const review = verdict.review && editQuestion('review', work.tasks, verdict, stateOf(state, task).account);
  const marked = updateTasks(state, work.tasks, (one) => ({
    standing: standingOf(one),
    commit: state.branch && (one.commit ?? own),
    saved: null,
    progress: noProgress,
  }));
  const next = withoutKeptGates(marked, work.tasks);
  const group = groupOf(active);
  const landing: Landing = {
    tasks: work.tasks,
    commit: own,
    base: state.branch ? undefined : stateOf(state, task).saved?.base,
    tip: commit,
    repair: isRepair(state, work),
    unapproved: verdict === LOST_VERDICT ? undefined : verdict.edits.some(({ approved }) => !approved),
    suppressions: verdict.suppressions,
    flaky: flakyAmong(verdict.results),
    gatesOn: group?.results?.length ? group.commit : undefined,
    warnings: warningsOn(state, task, verdict),
  };
  // A formatter's fixes undo the checks behind it as a failure does, and may conflict with the work begun on it.
  const pace = afterGates(state, !verdict.fixed);
  return {
    ...updateRun(next, { ...pace, gateMs: gateTime(verdict.results) || state.run.gateMs }),
    tip: commit,
    landings: [...state.landings, landing],
    edits: verdict.edits.length > 0 ? [...state.edits, ...verdict.edits] : state.edits,
    redGates,
    gateTests,
    flakes: withFlakes(state.flakes, verdict.results, state.tip === state.base || !!verdict.review?.isRacy),
    unasked: review ? [...state.unasked, review] : state.unasked,
    active: state.active.filter((other) => other !== active).map((other) => settledOn(commit, other)),
    final: work.repair ? leftToRepair(state, task, verdict) : null,
  };
}

function warningsOn(state: State, task: string, { results }: Verdict): string[] {
  const { leftOut } = stateOf(state, task).saved ?? {};
  const hook = results.find(({ kind, tolerated }) => kind === 'rule' && tolerated);
  return [
    leftOut &&
      `${task} wrote files that are not in its commit: ${describeLeftOut(state.goal.id, leftOut.commit, [...leftOut.ignored, ...leftOut.inSubmodules])}.`,
    hook &&
      `The pre-commit hook fails with nothing staged too, so it checked nothing: ${shorten(oneLine(hook.output ?? ''), 200)}`,
  ].flatMap((warning) => warning ?? []);
}

/** Work that was stacked on what has now landed. From here on, its failure or conflict is its own. */
function settledOn(tip: string, work: Work): Work {
  const { phase } = work;
  if (phase.name !== 'queued' || phase.stack?.onto !== tip) return work;
  return { ...work, phase: { ...phase, stack: { ...phase.stack, settled: true } } };
}

export function released(state: State, task: string, why: EventOf<'task-released'>['why']): State {
  const work = workOf(state, task);
  if (!work) return state;
  const next = updateRun(
    putBack(release(state, task), work),
    failsGate(verdictOf(work)) ? afterGates(state, false) : {},
  );
  switch (why) {
    case 'waiting':
    case 'stopping':
      return next;
    case 'conflict': {
      const stack = stackOf(work);
      const clashes = stack && 'conflicts' in stack ? stack.conflicts : [];
      return updateTasks(next, [task], ({ saved }) => ({ saved: saved && { ...saved, clashes } }));
    }
    case 'observed': {
      const failures = failuresOf(verdictOf(work)?.results ?? []);
      return updateTasks(next, work.tasks, ({ saved, progress, account }) => ({
        saved: needingTurn(saved),
        progress: {
          feedback: { kind: 'observed', failures },
          steps: [...progress.steps, { account, failed: failures.map(({ name }) => name) }],
        },
      }));
    }
    case 'review':
      return updateTasks(next, [task], ({ saved }) => ({ saved: needingTurn(saved), progress: { review: 'due' } }));
    case 'gate-broken':
      return { ...updateRun(next, { unblamed: [...state.run.unblamed, task] }), tipIsRed: true, final: null };
    case 'split':
      return split(next, work);
    case 'told':
    case 'failed':
      return updateTasks(next, work.tasks, (one) => sentBack(one, work, why === 'told'));
  }
}

/**
 * The members whose own conditions fail leave the batch, with those that come after them. If that singles out nobody,
 * or takes the lead, whose work it is, each goes on alone. All have their retries back.
 */
function split(state: State, work: Work): State {
  const failing = failuresOf(verdictOf(work)?.results ?? []).map(({ task }) => task);
  const blamed = new Set(work.tasks.filter((id) => failing.includes(id)));
  for (const id of blamed) {
    for (const other of work.tasks.map((each) => taskOf(state, each)))
      if ([...other.dependsOn, ...other.after].includes(id)) blamed.add(other.id);
  }
  const leaves = (id: string) => blamed.has(id) || blamed.size === 0 || blamed.has(work.task);
  const tasks = work.tasks.filter((id) => id === work.task || !leaves(id));
  const without = work.tasks.filter((id) => !tasks.includes(id));
  return updateTasks(state, work.tasks, ({ id, standing, saved }) => ({
    standing: withFailures(standing, 0),
    saved: saved && { ...saved, tasks, without: [...(saved.without ?? []), ...without], ready: false },
    progress: { feedback: null, session: null, tried: [], review: null, doubt: null },
    ...(leaves(id) && { unbatched: true }),
  }));
}

/** Being `told` of a protected edit costs no retry. */
function sentBack(task: TaskState, work: Work, told: boolean): TaskChange {
  const { phase } = work;
  const change = {
    standing: withFailures(task.standing, failureCount(task) + (told || work.repair || isFree(work) ? 0 : 1)),
    saved: needingTurn(task.saved),
  };
  const verdict = verdictOf(work);
  if (!verdict || phase.name !== 'queued') return { ...change, progress: { steps: [] } };
  const { review } = verdict;
  const { tried } = task.progress;
  const heard = [...task.progress.told, ...(review ? topicsOf(review) : [])];
  if (review && verdict.outcome === 'passed')
    return { ...change, progress: { steps: [], told: heard, feedback: { kind: 'told', review } } };
  const kind = verdict.outcome === 'needs-approval' ? 'needs-approval' : 'failed';
  const failures = failuresOf(verdict.results);
  const failed = failures.map(({ name }) => name);
  const edited = verdict.edits.filter((edit) => !edit.approved && edit.kind !== 'snapshot').map((edit) => edit.path);
  const candidate = candidateOf(work)?.candidate;
  // The same failure on the same tree, twice, shows that this model will get no further.
  const isStuck = phase.unchanged && tried.at(-1)?.failed.join() === failed.join();
  return {
    ...change,
    escalations: task.escalations + (isStuck ? 1 : 0),
    progress: {
      steps: [],
      told: heard,
      feedback: { kind, failures, edited, review, candidate },
      tried: [...tried.slice(1 - MOST_TRIED), { attempt: task.spent.attempts, account: task.account, failed }],
    },
  };
}

export function blocked(state: State, { task, reason }: EventOf<'task-blocked'>): State {
  if (workOf(state, task)?.revised || stateOf(state, task).standing.status === 'skipped')
    return released(state, task, 'waiting');
  const tasks = workOf(state, task)?.tasks ?? [task];
  const next = updateTasks(released(state, task, 'failed'), tasks, (own) => {
    const { id, standing } = own;
    const traced = state.final?.failures.find(({ result }) => result.task === id);
    const broken =
      traced && standing.status === 'done' ? { by: traced.culprit ?? id, was: standing } : brokenOf(standing);
    const failures = Math.max(failureCount(own), state.goal.maxRetries + 1);
    return { standing: { status: 'blocked', reason, failures, broken } };
  });
  const failures = next.final?.failures.filter(({ result }) => !tasks.includes(result.task ?? ''));
  return withdraw({ ...next, final: failures && !next.final?.isOutdated ? { failures } : null });
}

export function retriesGranted(state: State, { how, only, batch = [] }: EventOf<'retries-granted'>): State {
  const { maxRetries } = state.goal;
  const used = how === 'one' ? maxRetries : 0;
  return updateTasks(
    state,
    only === undefined ? 'all' : [only, ...batch],
    (task) =>
      (isOutOfRetries(task) || task.repairs > maxRetries) && {
        repairs: Math.min(task.repairs, used),
        standing: isOutOfRetries(task) ? pending(task.standing, used) : task.standing,
      },
  );
}
