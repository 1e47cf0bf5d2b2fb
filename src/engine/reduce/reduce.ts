import { count } from '../../text/text.ts';
import type { EventOf, Recorded } from '../events.ts';
import { hasTask, newRun, openReviews, type State, updateRun, updateTasks } from '../state.ts';
import { isSettled } from '../task-state.ts';
import { adoptBranch, adoptWork, finalChecked, offered, signed, tipChecked } from './branch.ts';
import { chooseMode, reduceChat } from './chat.ts';
import { withCorrections } from './corrections.ts';
import { withGoal } from './goal-edits.ts';
import { answered, approveReview, asked, reviseBlockedEnding } from './questions.ts';
import {
  blocked,
  checkDeferred,
  checked,
  conditionsPassed,
  gatesChecked,
  gatesGrouped,
  landed,
  released,
  retriesGranted,
  stacked,
} from './queue.ts';
import { rejected, restacked, takenOut } from './rejection.ts';
import { afterSteering, reloaded, taskAdded, taskSkipped, taskTold } from './steering.ts';
import { reworded, withWording } from './wording.ts';
import { captured, pick, prepared, turnEnded, turnStarted } from './work.ts';

/** The state after one more event. */
export function reduce(state: State, event: Recorded): State {
  const next = namesLostTask(state, event) ? state : reviseEnding(apply(state, event));
  return { ...next, seq: event.seq };
}

function apply(state: State, event: Recorded): State {
  switch (event.type) {
    case 'goal-loaded': {
      const corrected = withCorrections(state, event);
      const next = withGoal(corrected, event.goal);
      return event.reloaded ? reloaded(corrected, next) : next;
    }
    case 'task-added':
      return taskAdded(state, event);
    case 'task-skipped':
    case 'task-unskipped':
      return taskSkipped(state, event);
    case 'task-told':
      return taskTold(state, event);
    case 'task-heard':
      return updateTasks(state, [event.task], ({ heard, messages }) => ({
        heard: Math.min(Math.max(heard, event.messages), messages.length),
      }));
    case 'run-started':
      return startRun(state, event);
    case 'branch-adopted':
      return adoptBranch(state, event);
    case 'work-found':
      return adoptWork(state, event);
    case 'tip-checked':
      return tipChecked(state, event);
    case 'task-picked':
      return pick(state, event);
    case 'prepared':
      return prepared(state, event);
    case 'turn-started':
      return turnStarted(state, event);
    case 'turn-ended':
      return turnEnded(state, event);
    case 'captured':
      return captured(withWording(state, event.task, event.wording), event);
    case 'reworded':
      return reworded(state, event);
    case 'stacked':
    case 'conflicted':
      return stacked(state, event);
    case 'conditions-passed':
      return conditionsPassed(state, event);
    case 'check-deferred':
      return checkDeferred(state, event);
    case 'gates-grouped':
      return gatesGrouped(state, event);
    case 'gates-checked':
      return gatesChecked(state, event);
    case 'checked':
      return checked(state, event);
    case 'landed':
      return landed(state, event);
    case 'task-released':
      return released(state, event.task, event.why);
    case 'task-blocked':
      return blocked(state, event);
    case 'question-asked':
      return reviseBlockedEnding(asked(state, event));
    case 'question-answered':
      return reviseBlockedEnding(answered(state, event));
    case 'final-prechecked':
      return updateRun(state, { prechecked: { commit: event.commit, results: event.results } });
    case 'final-checked':
      return finalChecked(state, event);
    case 'retries-granted':
      return afterSteering(retriesGranted(state, event));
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
    case 'chat-looked':
    case 'chat-entered':
    case 'chat-left':
    case 'chat-spoke':
      return reduceChat(state, event);
    case 'goal-held':
      return { ...state, holder: { runner: event.runner, command: event.command } };
    case 'goal-released':
      return { ...state, holder: null };
    case 'pushing':
      return { ...state, pushed: [...new Set([...state.pushed, event.commit])] };
    case 'accepted':
      return { ...state, accepted: { commit: event.commit, into: event.into, url: event.url } };
    case 'offered':
      return offered(state, event);
    case 'offer-withdrawn':
      return { ...state, offers: state.offers.filter(({ branch }) => branch !== event.branch) };
    case 'rejected':
      return rejected(state, event);
    case 'reordered':
      return restacked(state, event);
    case 'work-approved':
      return approveReview(state, event);
    case 'signed':
      return signed(state, event);
    case 'rewound':
      return { ...state, rewinding: null };
    case 'step-cancelled':
      return state;
    case 'events-lost':
      return {
        ...state,
        lostEvents: [...state.lostEvents, { from: event.from, to: event.seq }],
        mayLackLandings: true,
      };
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
  { at, runner, allowRed, chat, rounds = 0, limits, cluster, convention }: EventOf<'run-started'>,
): State {
  const state = chooseMode(before, chat === true);
  const spent = limits?.continues ? { rounds: before.run.rounds, bill: before.run.bill } : { rounds };
  return {
    ...state,
    // Whatever made the final check fail may have been mended since.
    final: state.final?.failures.length === 0 ? state.final : null,
    tipIsRed: false,
    paused: false,
    holder: null,
    // If the user still has it, the branch is about to begin at HEAD.
    accepted: state.accepted?.into === undefined ? state.accepted : null,
    run: {
      ...newRun(at),
      runner,
      allowRed,
      steeredAtRound: spent.rounds > 0 ? before.run.steeredAtRound : undefined,
      ...spent,
      ...limits,
      ...(cluster && { cluster }),
      ...(convention && { convention }),
    },
  };
}

/** After a lost `goal-loaded`, later events can name tasks that the state does not have. */
function namesLostTask(state: State, event: Recorded): boolean {
  if (event.type === 'task-added') return hasTask(state, event.task);
  if (state.lostEvents.length === 0 || !('task' in event)) return false;
  const others = event.type === 'rejected' ? takenOut(event) : [];
  return [event.task, ...('tasks' in event ? event.tasks : []), ...others].some((id) => !hasTask(state, id));
}

/** After a run has ended, a person's answer or a command's check can show that the goal is done no longer, or is after all. */
function reviseEnding(state: State): State {
  const { holder, run, tasks, final } = state;
  const was = run.ending?.state;
  if (was !== 'done' && was !== 'review' && !(holder && was === 'blocked')) return state;
  const left = tasks.filter((task) => !isSettled(task)).length;
  if (was !== 'blocked' && (left > 0 || (holder && final?.failures.length))) {
    const detail = left > 0 ? `${count(left, 'task')} left to do.` : 'The final check fails.';
    return updateRun(state, { ending: { state: 'blocked', detail } });
  }
  if (was === 'blocked' && (left > 0 || final?.failures.length !== 0)) return state;
  const now = openReviews(state).length > 0 ? 'review' : 'done';
  return now === was ? state : updateRun(state, { ending: { state: now } });
}
