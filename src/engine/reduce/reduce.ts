import type { EventOf, Recorded } from '../events.ts';
import { failsEveryTask, failuresOf } from '../results.ts';
import { newRun, type State, undoneStatus, updateRun, updateTasks, workOf } from '../state.ts';
import { reduceMorning, reviseEnding } from './between-runs.ts';
import { adoptBranch, adoptWork } from './branch.ts';
import { chooseMode, reduceChat } from './chat.ts';
import { loadGoal } from './goal-edits.ts';
import { answered, asked, retold, withdraw } from './questions.ts';
import { captured, checked, land, pick, prepared, release, stacked, turnEnded, turnStarted } from './work.ts';

/** The state after one more event. */
export function reduce(state: State, event: Recorded): State {
  return { ...reviseEnding(apply(state, event)), seq: event.seq };
}

function apply(state: State, event: Recorded): State {
  switch (event.type) {
    case 'goal-loaded':
      return loadGoal(state, event.goal);
    case 'run-started':
      return startRun(state, event);
    case 'branch-adopted':
      return withdraw(
        adoptBranch(state, event),
        ({ kind, task }) => kind === 'manual' && !!event.unticked?.includes(task),
      );
    case 'work-found':
      return adoptWork(state, event);
    case 'tip-checked':
      return withdraw(tipChecked(noteFlaky(state, event), event));
    case 'task-picked':
      return pick(state, event);
    case 'prepared':
      return prepared(state, event);
    case 'turn-started':
      return turnStarted(state, event);
    case 'turn-ended':
      return turnEnded(state, event);
    case 'captured':
      return captured(state, event);
    case 'stacked':
    case 'conflicted':
      return stacked(state, event);
    case 'checked':
      return checked(state, event);
    case 'landed':
      return land(state, event);
    case 'task-released':
      return release(state, event.task, event.why);
    case 'task-blocked':
      return withdraw(block(state, event));
    case 'question-asked':
      return retold(asked(state, event));
    case 'question-answered':
      return retold(answered(state, event));
    case 'final-checked':
      return {
        ...updateTasks(noteFlaky(state, event), event.unproven, ({ evidence, earned }) => ({
          evidence: 'unproven',
          earned: evidence === 'unproven' ? earned : evidence,
        })),
        final: { failures: event.failures },
        suspect: event.failures.some(({ result }) => failsEveryTask(result)),
      };
    case 'retries-granted':
      return grantRetries(state, event);
    case 'paused':
      return { ...state, paused: event.now ? 'now' : 'after-turns' };
    case 'resumed':
      return { ...state, paused: false };
    case 'warned':
      return updateRun(state, { warnings: [...state.run.warnings, event.text] });
    case 'stalled':
      return updateRun(state, { stalled: event.why ?? undefined });
    case 'chat-owned':
    case 'chat-began':
    case 'chat-entered':
    case 'chat-left':
    case 'chat-spoke':
      return reduceChat(state, event);
    case 'goal-held':
    case 'goal-released':
    case 'pushing':
    case 'accepted':
    case 'rejected':
    case 'rewound':
      return reduceMorning(state, event);
    case 'run-stopping':
      return updateRun(state, { stopping: event.ending });
    case 'run-ended':
      return updateRun({ ...state, paused: false }, { ending: event.ending, endedAt: event.at });
    default:
      // An event of a later release that did not need a new format: it cannot matter to the state.
      event satisfies never;
      return state;
  }
}

function startRun(
  before: State,
  { at, runner, allowRed, chat, rounds = 0, limits, cluster }: EventOf<'run-started'>,
): State {
  const state = chooseMode(before, chat === true);
  const spent = limits?.continues ? { rounds: before.run.rounds, bill: before.run.bill } : { rounds };
  return {
    ...state,
    tasks: state.tasks.map((task) => ({ ...task, stumbledAt: null, excused: 0 })),
    // Whatever made it fail may have been mended since.
    final: state.final?.failures.length === 0 ? state.final : null,
    suspect: false,
    paused: false,
    holder: null,
    run: { ...newRun(at), runner, allowRed, ...spent, ...limits, ...(cluster && { cluster }) },
  };
}

const reopened = {
  doubted: null,
  evidence: null,
  failures: 0,
  failedBefore: false,
  feedback: null,
} as const;

/** A landing keeps its own flaky checks. Those on the tip belong to no landing. */
function noteFlaky(state: State, { results }: EventOf<'tip-checked' | 'final-checked'>): State {
  const notes = results.flatMap(({ flaky, name }) => (flaky ? [`Flaky: ${name}`] : []));
  return updateRun(state, { warnings: [...new Set([...state.run.warnings, ...notes])] });
}

function tipChecked(state: State, { results }: EventOf<'tip-checked'>): State {
  const failures = failuresOf(results);
  const obstacles = failures.filter(failsEveryTask);
  const doubted = state.tasks.filter((task) => task.doubted).map((task) => task.id);
  // When set-up fails, no condition was tried.
  const tried = obstacles.some(({ kind }) => kind === 'setup') ? [] : doubted;
  const next = updateTasks(state, tried, ({ id, commit }) =>
    failures.some(({ task }) => task === id)
      ? {
          ...reopened,
          status: undoneStatus(state, id),
          commit: state.landings.some((landing) => landing.commit === commit) ? commit : null,
        }
      : { doubted: null, broken: null },
  );
  const suspect = obstacles.length > 0 && !state.chat && state.landings.some((landing) => landing.commit);
  return {
    ...updateRun(next, { tipChecked: true, obstacles: suspect ? [] : obstacles }),
    redGates: results.filter((result) => result.tolerated).map((result) => result.name),
    final: suspect || doubted.length > 0 ? null : state.final,
    suspect,
  };
}

function block(state: State, { task, reason }: EventOf<'task-blocked'>): State {
  const tasks = workOf(state, task)?.tasks ?? [task];
  const next = updateTasks(release(state, task, 'failed'), tasks, ({ id, failures, evidence }) => {
    const traced = state.final?.failures.find(({ result }) => result.task === id);
    return {
      status: 'blocked',
      reason,
      evidence: null,
      failures: Math.max(failures, state.goal.maxRetries + 1),
      ...(traced && { broken: { by: traced.culprit ?? id, evidence } }),
    };
  });
  const failures = next.final?.failures.filter(({ result }) => !tasks.includes(result.task ?? ''));
  return { ...next, final: failures ? { failures } : null };
}

function grantRetries(state: State, { how, only }: EventOf<'retries-granted'>): State {
  const { maxRetries } = state.goal;
  const spent = how === 'one' ? maxRetries : 0;
  const exhausted = state.tasks
    .filter((task) => task.status === 'blocked' || task.repairs > maxRetries)
    .map(({ id }) => id)
    .filter((id) => only === undefined || id === only);
  return updateTasks(state, exhausted, (task) => ({
    repairs: Math.min(task.repairs, spent),
    ...(task.status === 'blocked' && { status: 'pending', reason: null, failures: spent }),
  }));
}
