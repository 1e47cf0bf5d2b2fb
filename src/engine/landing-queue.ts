import { count, oneLine, shorten, some } from '../text/text.ts';
import type { Event } from './events.ts';
import { awaitsReview, hasStepsLeft } from './extra-turns.ts';
import { nextQuestionId } from './questions.ts';
import { describeCheck, failuresOf, type Verdict } from './results.ts';
import { isFree, type Stack, type State, stateOf, type Work } from './state.ts';
import type { Step } from './steps.ts';
import { failureCount } from './task-state.ts';

/** How often a task may go unblamed for a gate that also fails beneath it. The gate may fail only in its worktree. */
const MOST_UNBLAMED = 2;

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
  return (
    'conflicts' in stack ||
    (stack.verdict !== null && (stack.verdict.outcome !== 'passed' || awaitsReview(state, work)))
  );
}

/** The verdict tolerated a red gate, and a landing has turned that gate green since. */
function isOutdated(state: State, verdict: Verdict | null): boolean {
  return verdict?.results.some(({ key, tolerated }) => tolerated && !state.redGates.includes(key)) ?? false;
}

function judge(state: State, work: Work, stack: Stack): Event {
  const { task } = work;
  if ('conflicts' in stack || !stack.verdict) return { type: 'task-released', task, why: 'conflict' };
  const { verdict } = stack;
  if (verdict.outcome === 'passed') return { type: 'task-released', task, why: 'review' };
  const own = stateOf(state, task);
  const timesUnblamed = state.run.unblamed.filter((id) => id === task).length;
  if (verdict.outcome === 'gate-broken' && !work.repair && timesUnblamed < MOST_UNBLAMED) {
    return { type: 'task-released', task, why: 'gate-broken' };
  }

  if (verdict.outcome === 'failed' && hasStepsLeft(state, work))
    return { type: 'task-released', task, why: 'observed' };
  const wasLast = (work.repair ? own.repairs : failureCount(own) + (isFree(work) ? 0 : 1)) > state.goal.maxRetries;
  if (verdict.outcome === 'needs-approval' && (wasLast || own.progress.toldOfEdit))
    return approvalQuestion(state, work, verdict);
  // A repair that runs out of retries is settled by the final check, which knows whose conditions fail.
  if (!wasLast || work.repair) return { type: 'task-released', task, why: 'failed' };

  const cutShort = work.phase.name === 'queued' && work.phase.cutShort;
  const why = cutShort ? `the agent timed out${cutShort === 'idle' ? ' in silence' : ''}; ` : '';
  const failed = failuresOf(verdict.results).map((result) => shorten(oneLine(describeCheck(result, work.tasks)), 120));
  return {
    type: 'task-blocked',
    task,
    reason: `after ${count(own.spent.attempts, 'attempt')}, ${why}still failing: ${some(failed, 3)}`,
  };
}

function approvalQuestion(state: State, { task, tasks }: Work, verdict: Verdict): Event {
  const edits = verdict.edits.filter((edit) => !edit.approved);
  const what = some(edits.map(({ path, change }) => `${path} (${change})`));
  const why = failuresOf(verdict.results).length > 0 ? 'passes only with its edit to' : 'passes, but touches';
  return {
    type: 'question-asked',
    question: nextQuestionId(state),
    task,
    tasks,
    kind: 'protected-edit',
    text: `${task} ${why} what is protected: ${what}. May it land?`,
    options: ['approve'],
    recommended: null,
    diff: verdict.diff,
    shown: verdict.shown,
    edits: edits.map((edit) => edit.digest),
  };
}
