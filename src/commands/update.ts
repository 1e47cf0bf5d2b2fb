import { rebasedEdits } from '../branch/adopt.ts';
import { holdersOf } from '../branch/holders.ts';
import { foldIntoTasks, isBehind, needsAmong, rebase } from '../branch/restack.ts';
import { keepCommit, saveWork } from '../branch/work-branch.ts';
import { activeGates, type Check, finalChecks } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import { goalLoaded } from '../engine/corrections.ts';
import type { Event } from '../engine/events.ts';
import { branchOf, keptBranchOf } from '../engine/git-names.ts';
import type { Goal } from '../engine/goal.ts';
import { dueQuestion } from '../engine/questions.ts';
import { type CheckResult, describeFailures, failuresOf } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import { isCurrentGoal } from '../engine/steering.ts';
import { brokenOf, isUnfinished } from '../engine/task-state.ts';
import { Refusal } from '../errors.ts';
import { currentBranch, settleCheckout } from '../git/checkout.ts';
import { type LoggedCommit, notTaken } from '../git/history.ts';
import { Project, readState } from '../journal/project.ts';
import { refuseCheckedOut } from '../run/admit.ts';
import { contextOf, type HeldGoal } from '../run/executor.ts';
import { count, some } from '../text/text.ts';
import { finalCheck } from '../verdict/final-check.ts';
import { keepPassedGates, passedGates } from '../workspace/passed-gates.ts';
import { Workspace } from '../workspace/workspace.ts';
import { betweenRuns, type CommandOptions } from './between-runs.ts';
import { currentHistory, headOf, refuseWithoutBranch, rewriteBranch, siteOf } from './held-branch.ts';
import { type RunCommandOptions, runGoal } from './run.ts';

/** All of `update`: the restack, and then the run that it may need. */
export async function updateGoal(goal: Goal, options: RunCommandOptions): Promise<State> {
  const { root, signal = new AbortController().signal, onActivity } = options;
  const { state } = await restackOnHead({ project: new Project(root), signal, onActivity }, goal);
  return isUpdated(state) ? state : runGoal(goal, { ...options, ...runAfterRestack(state) });
}

/** Whether all that had landed is on the branch again, and nothing is known to fail there. */
export function isUpdated({ tasks, final }: State): boolean {
  const isOut = tasks.some((task) => isUnfinished(task) && (task.saved?.carried || brokenOf(task.standing)));
  return !isOut && !final?.failures.length;
}

/** That run lands what had landed, and begins no other task. */
export const runAfterRestack = ({ run }: State) => ({ allowRed: run.allowRed, limits: { onlyCarried: true as const } });

/** Moves the run's branch onto HEAD, with no agent. Unless that leaves it `isUpdated`, its tasks must land again. */
export async function restackOnHead(options: CommandOptions, goal: Goal): Promise<{ text: string; state: State }> {
  const known = readState(options.project, goal.id);
  if (known.tip === '')
    throw new Refusal(`${goal.id} has not run, so there is nothing to update.`, '`tillgreen run` begins at HEAD.');
  refuseWithoutBranch('update', known);
  return betweenRuns(options, { goal, command: 'update' }, async (held) => {
    const { repo, journal } = held;
    await Promise.all([refuseCheckedOut(repo, goal.id), settleCheckout(repo)]);
    if (!isCurrentGoal(journal.state, goal)) journal.append(goalLoaded(journal.state, goal));
    const text = await restack(held, await headOf(repo), options.signal);
    while (journal.decide(dueQuestion));
    return { text, state: journal.state };
  });
}

interface Request {
  /** The branch's commits that `head` lacks. */
  left: LoggedCommit[];
  head: string;
  signal: AbortSignal;
}

async function restack(held: HeldGoal, head: string, signal: AbortSignal): Promise<string> {
  const { repo, journal } = held;
  const branch = branchOf(journal.state.goal.id);
  const history = await currentHistory(held, head);
  if (!history) throw new Refusal(`${branch} has been deleted.`, '`tillgreen run` brings its work back, on HEAD.');
  const theirs = (await currentBranch(repo)) ?? 'HEAD';
  const left = await notTaken(repo, history.commits, head);
  if (left.length === 0) return `${branch} has no commit that ${theirs} lacks.`;
  if (!(await isBehind(repo, journal.state, head))) return `${branch} is on top of ${theirs} already.`;

  const request = { left, head, signal };
  if (await rebaseWhole(held, request)) return `Restacked ${count(left.length, 'commit')} of ${branch} on ${theirs}.`;
  await refuseRedHead(held, request);
  await carryEach(held, request);
  return `${branch} conflicts with ${theirs}, or fails on it, so each task lands again.`;
}

/** Usually all fits and passes, and one check shows that. */
async function rebaseWhole(held: HeldGoal, request: Request): Promise<boolean> {
  const { repo, journal } = held;
  const { left, head, signal } = request;
  const { state } = journal;
  const rebased = await rebase(repo, state, left, head);
  if (!rebased) return false;
  const results = await checkAfresh(held, { base: head, tip: rebased.tip }, finalChecks(state), signal);
  if (failuresOf(results).length > 0) return false;
  const edits = await rebasedEdits(repo, state, { base: head, tip: rebased.tip });
  await moveOnto(held, request, { ...rebased, carried: [], edits });
  journal.append({ type: 'final-prechecked', commit: rebased.tip, results });
  journal.append(await finalCheck(journal.state, repo, siteOf(held, signal)));
  return true;
}

async function carryEach(held: HeldGoal, request: Request): Promise<void> {
  const { repo, journal } = held;
  const { state } = journal;
  const goal = state.goal.id;
  const units = await foldIntoTasks(repo, state, request.left);
  // First, so that the commits are on some branch at every instant.
  for (const { tasks, commit, folded } of units) {
    await saveWork(repo, { goal, task: tasks[0] ?? '' }, null, commit);
    for (const other of folded) if (!other.repair) await keepCommit(repo, goal, other.commit);
  }
  const carried = units.map(({ folded: _, ...found }) => found);
  await moveOnto(held, request, { tip: request.head, found: [], carried }, await needsAmong(repo, state, carried));
  for (const { tasks, folded } of units) {
    const kept = folded.flatMap(({ commit, repair }) => (repair ? [] : keptBranchOf(goal, commit)));
    if (kept.length > 0)
      journal.warn(`What no task could land alone is part of ${tasks[0]} now, and kept on ${some(kept)}.`);
  }
}

type Adopted = Extract<Event, { type: 'branch-adopted' }>;

async function moveOnto(
  held: HeldGoal,
  { left, head, signal }: Request,
  now: Pick<Adopted, 'tip' | 'found' | 'carried' | 'edits'>,
  needs?: [string, string[]][],
): Promise<void> {
  const { repo, journal } = held;
  const { state } = journal;
  const [holders, takenBy] = await Promise.all([holdersOf(repo, state, [now.tip]), currentBranch(repo)]);
  const update = { from: state.tip, commits: left.map(({ commit }) => commit), needs };
  await refuseCheckedOut(repo, state.goal.id);
  signal.throwIfAborted();
  if (!(await rewriteBranch(held, { type: 'branch-adopted', base: head, ...now, holders, takenBy, update })))
    throw new Refusal(`${branchOf(state.goal.id)} was moved meanwhile.`, 'Update again.');
}

/** No task could land there, so the branch is better left whole. */
async function refuseRedHead(held: HeldGoal, { head, signal }: Request): Promise<void> {
  const { state } = held.journal;
  if (state.run.allowRed || (await passedGates(contextOf(held), head))) return;
  const results = await checkAfresh(held, { base: head, tip: head }, activeGates(state), signal);
  if (failuresOf(results).length === 0) return;
  throw new Refusal(
    `HEAD fails without any task's work, so ${branchOf(state.goal.id)} stays where it is.\n${describeFailures(results)}`,
    'Mend that and commit, and update again.',
  );
}

/** Runs `checks` as if the branch were `there`. */
async function checkAfresh(
  held: HeldGoal,
  there: Pick<State, 'base' | 'tip'>,
  checks: readonly Check[],
  signal: AbortSignal,
): Promise<CheckResult[]> {
  const context = { ...contextOf(held), state: { ...held.journal.state, ...there } };
  const site = new Workspace(context, 1, signal);
  await site.renew();
  const results = await checkCommit(site, there.tip, checks);
  await site.noteWhatGatesBuilt();
  await keepPassedGates(context, there.tip, results);
  return results;
}
