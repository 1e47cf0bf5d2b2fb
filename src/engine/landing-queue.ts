import { count, some } from '../text/text.ts';
import type { Event } from './events.ts';
import { awaitsReviewer, hasStepsLeft } from './extra-turns.ts';
import { nextQuestionId, obstacleQuestion } from './questions.ts';
import { describeFailure, failuresOf, isObstacle, type Verdict } from './results.ts';
import { editQuestion, mustTell } from './reviews.ts';
import { isFree, redTestsOf, type Stack, type State, stateOf, type Work } from './state.ts';
import type { Step } from './steps.ts';
import { failureCount } from './task-state.ts';

/** How often a task may go unblamed for a gate that also fails beneath it. The gate may fail only in its worktree. */
const MOST_UNBLAMED = 2;

const CUT_SHORT = {
  timeout: 'timed out',
  idle: 'timed out in silence',
  failed: 'ended with an error',
  interrupted: 'was interrupted',
};

/**
 * Walks the queue from the tip. Each candidate that may still pass is what the next one is stacked on. One that failed
 * or conflicted steps aside: it is judged once what is beneath it has landed, and stacked again if that never does.
 */
export function advanceQueue(state: State): Event | Step[] {
  const steps: Step[] = [];
  const chain = [state.tip];
  const ahead: string[] = [];
  let stacking = false;

  for (const work of state.active) {
    if (work.phase.name !== 'queued') continue;
    const { stack } = work.phase;
    const beneath = chain.at(-1) ?? state.tip;

    if (stack && cannotLand(state, work, stack)) {
      if (stack.settled) return judge(state, work, stack);
      if (chain.includes(stack.onto)) continue;
    } else if (!stacking && stack?.onto === beneath && 'candidate' in stack && !isOutdated(state, stack.verdict)) {
      const { candidate, onto, seq } = stack;
      if (!stack.verdict) steps.push({ name: 'check', key: `check ${seq}`, work, candidate, onto, ahead: [...ahead] });
      else if (chain.length === 1) steps.push({ name: 'land', key: `land ${seq}`, work, candidate });
      chain.push(candidate);
      ahead.push(...work.tasks);
      continue;
    }
    // Those further back wait: what they will be stacked on does not exist yet.
    if (!stacking) steps.push({ name: 'stack', key: `stack ${work.picked} ${beneath}`, work, onto: beneath });
    stacking = true;
  }
  return steps;
}

function cannotLand(state: State, work: Work, stack: Stack): boolean {
  if ('conflicts' in stack) return true;
  const { verdict } = stack;
  return !!verdict && (verdict.outcome !== 'passed' || mustTell(state, work, verdict) || awaitsReviewer(state, work));
}

/** The verdict tolerated a red gate or test, and a landing has turned that green since. */
function isOutdated(state: State, verdict: Verdict | null): boolean {
  return (verdict?.results ?? []).some(({ kind, key, tolerated, failing = [] }) => {
    if (!tolerated || kind !== 'gate') return false;
    const red = new Set(redTestsOf(state, key));
    return !state.redGates.includes(key) || (red.size > 0 && failing.some(({ id }) => !red.has(id)));
  });
}

function judge(state: State, work: Work, stack: Stack): Event {
  const { task } = work;
  if ('conflicts' in stack || !stack.verdict) return { type: 'task-released', task, why: 'conflict' };
  const { verdict } = stack;
  if (mustTell(state, work, verdict)) return { type: 'task-released', task, why: 'told' };
  if (verdict.outcome === 'passed') return { type: 'task-released', task, why: 'review' };
  const own = stateOf(state, task);
  if (verdict.outcome === 'needs-approval') {
    const asked = editQuestion('protected-edit', work.tasks, verdict, own.account);
    return { type: 'question-asked', question: nextQuestionId(state), ...asked };
  }
  const obstacle = verdict.outcome === 'obstructed' && verdict.results.find(isObstacle);
  if (obstacle) return obstacleQuestion(state, work, obstacle);
  const timesUnblamed = state.run.unblamed.filter((id) => id === task).length;
  if (verdict.outcome === 'gate-broken' && !work.repair && timesUnblamed < MOST_UNBLAMED) {
    return { type: 'task-released', task, why: 'gate-broken' };
  }

  if (verdict.outcome === 'failed' && hasStepsLeft(state, work))
    return { type: 'task-released', task, why: 'observed' };
  const wasLast = (work.repair ? own.repairs : failureCount(own) + (isFree(work) ? 0 : 1)) > state.goal.maxRetries;
  // A repair that runs out of retries is settled by the final check, which knows whose conditions fail.
  if (!wasLast || work.repair) return { type: 'task-released', task, why: 'failed' };

  const why = own.saved?.cutShort ? `the agent ${CUT_SHORT[own.saved.cutShort]}; ` : '';
  const failed = failuresOf(verdict.results).map((result) => describeFailure(result, work.tasks));
  return {
    type: 'task-blocked',
    task,
    reason: `after ${count(own.spent.attempts, 'attempt')}, ${why}still failing: ${some(failed, 3)}`,
  };
}
