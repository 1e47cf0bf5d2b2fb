import { activeGates, type Check, checkOf, earlierChecks, finalChecks, gateChecks, once } from '../checks/check.ts';
import { judged } from '../checks/outcome.ts';
import { checkCommit, type Outcomes } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import type { Event, Unasked } from '../engine/events.ts';
import { conditionKey, isLasting } from '../engine/goal.ts';
import { withFlakes } from '../engine/reduce/branch.ts';
import { isRepairable } from '../engine/repairs.ts';
import {
  type CheckIdentity,
  type CheckResult,
  failuresOf,
  isSameCheck,
  type Review,
  type TracedFailure,
} from '../engine/results.ts';
import { editQuestion } from '../engine/reviews.ts';
import { hasTask, redTestsOf, type State, stateOf, tasksInReview } from '../engine/state.ts';
import { isDone, recheckOf } from '../engine/task-state.ts';
import { bisect } from '../git/bisect.ts';
import type { Repository } from '../git/repository.ts';
import { showEdits } from './describe-edits.ts';
import { foundDoubts } from './found-landings.ts';
import { swayable } from './judging.ts';
import { meddlingTests } from './meddling-tests.ts';
import { neededEdits } from './needed-edits.ts';
import { failsAtTimes, raceReview } from './races.ts';
import { silencedTests } from './silenced-tests.ts';

type FinalChecked = Extract<Event, { type: 'final-checked' }>;

/** Before any work: the gates, and the done tasks that must be checked again. */
export async function checkTip(
  state: State,
  repo: Repository,
  site: Site,
  outcomes: Outcomes,
): Promise<Extract<Event, { type: 'tip-checked' }>> {
  const rechecks = state.goal.tasks.flatMap((task) => {
    const added = recheckOf(stateOf(state, task.id));
    return added
      ? earlierChecks(task, (condition) => isLasting(condition) || added.includes(conditionKey(condition)))
      : [];
  });
  const mayFail = state.run.allowRed ? 'any' : undefined;
  const gates = activeGates(state).map((gate): Check => ({ ...gate, mayFail, shouldPass: true }));
  const changed = async () => (await repo.changes(state.base, state.tip)).map(({ path }) => repo.inProject(path));
  await site.renew();
  const results = await checkCommit(site, state.tip, [...gates, ...rechecks], { changed, outcomes });
  return { type: 'tip-checked', commit: state.tip, results: await heldToBase(state, site, results) };
}

/** A test that newly fails is excused only if it also fails without the run's own commits. */
async function heldToBase(state: State, site: Site, results: CheckResult[]): Promise<CheckResult[]> {
  const isWorse = ({ key, tolerated, failing, mayHideMore }: CheckResult) =>
    tolerated && !mayHideMore && failing?.some(({ id }) => !redTestsOf(state, key).includes(id));
  if (!state.branch || state.tip === state.base) return results;
  const gates = results.filter(isWorse).flatMap((result) => checkOf(result, gateChecks(state)) ?? []);
  if (gates.length === 0) return results;
  const red = gates.map((gate) => once({ ...gate, mayFail: 'any' }));
  const atBase = await checkCommit(site, state.base, red);
  return results.map((result) => {
    const base = atBase.find((other) => isSameCheck(other, result));
    if (!base || (!base.ok && !base.failing?.length)) return result;
    const { tolerated: _, ...plain } = result;
    return Object.assign(plain, judged({ kind: 'gate', mayFail: base.failing?.map(({ id }) => id) }, plain));
  });
}

/** All that must hold on the tip, in a fresh worktree. If that passed beside the last gates, it is not run again. */
export async function checkAfresh(state: State, site: Site): Promise<CheckResult[]> {
  const checks = finalChecks(state);
  const { commit, results = [] } = state.run.prechecked ?? {};
  const hasPassed = (check: Check, at: number) => results[at]?.ok && isSameCheck(check, results[at]);
  await site.renew();
  if (commit === state.tip && results.length === checks.length && checks.every(hasPassed)) return results;
  return checkCommit(site, state.tip, checks);
}

/** Checks the tip in a fresh worktree, and traces each failure to the task that must repair it. */
export async function finalCheck(state: State, repo: Repository, site: Site): Promise<FinalChecked> {
  const checks = finalChecks(state);
  const next = state.final?.isOutdated && (await nextRepair(state, site, checks));
  if (next) return next;
  const results = await checkAfresh(state, site);

  const seen = new Map<string, Outcomes>();
  const failures: TracedFailure[] = [];
  for (const result of failuresOf(results)) {
    const check = checkOf(result, checks);
    const passesAt = async (commit: string) => {
      const outcomes = seen.get(commit) ?? new Map();
      seen.set(commit, outcomes);
      return failuresOf(await checkCommit(site, commit, check ? [once(check)] : [], { outcomes })).length === 0;
    };
    failures.push({ result, culprit: await trace(state, result, passesAt) });
  }

  const passing = swayable(checks, results);
  const edits = await neededEdits(state, repo, site, passing);
  const files = await meddlingTests(state, { repo, site }, passing, results);
  const found = [edits, files, await traceSilenced(state, repo, site, passing, results)];
  const needed = {
    unproven: found.flatMap(({ unproven }) => unproven),
    reviews: found.flatMap(({ reviews }, at) =>
      reviews.filter(({ task }) => !found.slice(0, at).some((one) => one.reviews.some((other) => other.task === task))),
    ),
  };
  const races = failures.length > 0 ? [] : await traceRaces(state, repo, site, checks, results);
  const asked = [...needed.reviews, ...races];
  const reviews = [...asked, ...(await foundDoubts(state, repo, asked))];
  return { type: 'final-checked', commit: state.tip, results, failures, ...needed, reviews };
}

/** Finds the next task whose failures the repairs so far have not mended. What passes here is checked again in the end. */
async function nextRepair(state: State, site: Site, checks: readonly Check[]): Promise<FinalChecked | undefined> {
  let failures = state.final?.failures ?? [];
  for (const culprit of new Set(failures.flatMap((one) => (isRepairable(state, one) && one.culprit) || []))) {
    const own = failures.flatMap((one) => (one.culprit === culprit && checkOf(one.result, checks)) || []);
    await site.removeIgnored?.();
    const results = await checkCommit(site, state.tip, own.map(once));
    // That failure has yet to be traced.
    if (results.some(({ kind }) => kind === 'setup')) return undefined;
    const stillFails = ({ result }: TracedFailure) => failuresOf(results).some((one) => isSameCheck(one, result));
    failures = failures.filter((one) => one.culprit !== culprit || stillFails(one));
    if (failures.some((one) => one.culprit === culprit))
      return { type: 'final-checked', commit: state.tip, results, failures, unproven: [], confirmed: culprit };
  }
  return undefined;
}

/** A race may pass its own landing by luck, and show only later. Its task then goes into review. */
async function traceRaces(state: State, repo: Repository, site: Site, checks: Check[], results: CheckResult[]) {
  const reviews: Unasked[] = [];
  for (const flake of withFlakes(state.flakes, results, false).filter(({ isTraced }) => !isTraced)) {
    const check = checkOf(flake, checks);
    if (!check || state.tip === state.base) continue;
    const isSteady = async (commit: string) => !(await failsAtTimes(site, commit, check, flake));
    // One that hardly ever fails would seem to be steady on any commit.
    if ((check.task === undefined && !(await isSteady(state.base))) || (await isSteady(state.tip))) continue;
    reviews.push(...(await reviewOf(state, repo, await trace(state, flake, isSteady), raceReview([flake]))));
  }
  return reviews;
}

/** The tasks that keep tests of a gate from running, where that did not show when they landed. */
async function traceSilenced(state: State, repo: Repository, site: Site, checks: Check[], results: CheckResult[]) {
  const { protection } = state.goal;
  const reviews: Unasked[] = [];
  for (const gate of protection === 'off' ? [] : checks.filter(({ kind }) => kind === 'gate')) {
    const silenced = await silencedTests(state, { repo, site }, gate, results);
    if (!silenced) continue;
    const culprit = await trace(state, gate, silenced.runAt);
    if (!tasksInReview(state).has(culprit ?? '') && !reviews.some(({ tasks }) => tasks.includes(culprit ?? '')))
      reviews.push(...(await reviewOf(state, repo, culprit, silenced.review)));
  }
  return { unproven: reviews.flatMap(({ tasks }) => tasks), reviews: protection === 'strict' ? reviews : [] };
}

/** The question about a task's commit, if it has one. */
async function reviewOf(state: State, repo: Repository, task: string | null, review: Review): Promise<Unasked[]> {
  const landing = state.landings.find(({ tasks, commit }) => commit && tasks.includes(task ?? ''));
  if (!landing) return [];
  const shown = await showEdits(repo, { onto: landing.base ?? `${landing.tip}~`, candidate: landing.tip });
  return [editQuestion('review', landing.tasks, { review, edits: [], ...shown }, null)];
}

/** The task of the commit that caused a failure. It steps back ever further to one that passes, then bisects. */
async function trace(
  state: State,
  { kind, key, task }: CheckIdentity,
  passesAt: (commit: string) => Promise<boolean>,
): Promise<string | null> {
  const canRepair = (id: string) => hasTask(state, id) && isDone(stateOf(state, id));
  const lastLanded =
    state.landings.flatMap(({ tasks }) => tasks).findLast(canRepair) ?? state.tasks.findLast(isDone)?.id ?? null;

  // A condition says nothing about the commits before its own task's.
  const own =
    task === undefined
      ? -1
      : state.landings.findLastIndex((landing) => !landing.repair && landing.tasks.includes(task));
  const later = state.landings.slice(own + 1).filter((landing) => landing.commit !== null);
  const commits = [state.landings[own]?.tip ?? state.base, ...later.map((landing) => landing.tip)];
  const passes = (at: number) => (commits[at] === state.tip ? false : passesAt(commits[at] ?? state.base));

  // Where someone else's commits lie on top of ours, the last of ours has yet to be tried.
  let bad = commits.length;
  let good = -1;
  for (let stride = 1; good < 0 && bad > 0; stride *= 2) {
    const at = Math.max(0, bad - stride);
    if (await passes(at)) good = at;
    else bad = at;
  }
  if (good < 0) {
    // It never passed in a fresh worktree. A gate that was green once and fails even on the base is nobody's fault.
    const wasGreen =
      kind === 'setup' || (kind === 'gate' && (!state.redGates.includes(key) || redTestsOf(state, key).length > 0));
    return task ?? (wasGreen ? null : lastLanded);
  }
  bad = await bisect(good, bad, async (at) => !(await passes(at)));
  return later[bad - 1]?.tasks.find(canRepair) ?? lastLanded;
}
