import { posix } from 'node:path';
import { checkOf } from '../checks/check.ts';
import { type Checks, checksFor, withinReach } from '../checks/checks-for.ts';
import { checkCommit, runChecks } from '../checks/run-checks.ts';
import { brokenRule, type CheckResult, failuresOf, isObstacle, isSameCheck, type Verdict } from '../engine/results.ts';
import { stateOf, taskOf } from '../engine/state.ts';
import { carryApprovals } from '../protection/approvals.ts';
import { protectedEdits } from '../protection/edits.ts';
import { readAddedLines } from './added-lines.ts';
import { weighEdits } from './edits.ts';
import type { Judging, Passing } from './judging.ts';
import { swayable } from './judging.ts';
import { checkWithoutLeftovers, failInAnyCopy } from './leftovers.ts';
import { prove } from './proof.ts';

/** Decides whether a candidate may land on what is beneath it. */
export async function verdictOn(judging: Judging): Promise<Verdict> {
  const { state, repo, site, work, candidate, onto } = judging;
  const { saved, approved } = stateOf(state, work.task);
  const tasks = work.tasks.map((id) => taskOf(state, id));
  const [all, { suppressions, markers }] = await Promise.all([
    repo.changes(onto, candidate),
    readAddedLines(repo, { onto, candidate, conflict: saved?.conflict }),
  ]);
  const changes = all.filter(({ path }) => repo.inProject(path) !== judging.ownFile);
  const mayChange = [...state.goal.mayChange, ...tasks.flatMap((task) => task.mayChange)];
  const found = await protectedEdits(repo, state.goal, {
    approved: onto,
    changes,
    allowances: { mayChange, approved },
  });
  const edits = await carryApprovals(repo, state, { onto, candidate, approved }, found);
  const verdict = (outcome: Verdict['outcome'], results: CheckResult[]): Verdict => ({
    outcome,
    results,
    edits,
    suppressions,
  });

  if (markers) return verdict('failed', [markers]);
  const mustChange =
    !work.repair && !saved?.carried && tasks.some((task) => task.conditions.length === 0 && !task.nature);
  if (mustChange && changes.length === 0)
    return verdict('failed', [brokenRule('change', 'The task has no conditions, so it must change something.')]);

  const paths = changes.map(({ path }) => repo.inProject(path));
  // A repair answers a failure in a fresh worktree. A new ignore rule may be hiding the file that makes the checks pass.
  if (work.repair || paths.some((path) => posix.basename(path) === '.gitignore')) await site.renew();
  const checks = checksFor(state, work, judging.ahead, paths);
  let results = await asItStands(judging, checks, paths);

  if (await failsBeneath(judging, checks, results)) {
    // Either the gate is broken for everyone, or this worktree is: an agent can ruin ignored files such as node_modules.
    await site.renew();
    judging.outcomes.clear();
    results = await asItStands(judging, checks, paths);
    if (await failsBeneath(judging, checks, results)) return verdict('gate-broken', results);
  }
  if (failuresOf(results).some(isObstacle)) return verdict('obstructed', results);
  if (failuresOf(results).length > 0) return verdict('failed', results);
  const beside = { ...verdict('passed', results), ...(await weighLeftovers(judging, checks, results)) };
  if (beside.outcome !== 'passed') return beside;
  const passing: Passing = { ...judging, changes, edits, checks, results: beside.results, tried: new Map() };
  const weighed = { ...beside, ...(await weighEdits(passing)) };
  return weighed.outcome === 'passed' ? { ...weighed, ...(await prove(passing)) } : weighed;
}

/** The task's own conditions come first: while they fail, nothing else is worth the time. */
async function asItStands(
  { state, repo, site, work, candidate, outcomes }: Judging,
  { own, others }: Checks,
  paths: readonly string[],
): Promise<CheckResult[]> {
  const changed = async (task = work.task) =>
    // A task that has landed before began at the base.
    stateOf(state, task).commit === null
      ? paths
      : (await repo.changes(state.base, candidate)).map(({ path }) => repo.inProject(path));
  const results = await checkCommit(site, candidate, own, { changed, outcomes });
  if (failuresOf(results).length > 0) return results;
  if (others.length > 0) await site.restore('remove');
  return [...results, ...(await runChecks(site, await withinReach(others, paths, site.folder), { outcomes }))];
}

/** Whether every gate that failed fails without the candidate too. A repair is there because of such a failure. */
async function failsBeneath(
  { site, work, onto }: Judging,
  { others }: Checks,
  results: readonly CheckResult[],
): Promise<boolean> {
  const failures = failuresOf(results).filter(({ kind }) => kind === 'gate' || kind === 'setup');
  if (work.repair || site.showsCopies || failures.length === 0) return false;
  const gates = failures.flatMap((failure) => checkOf(failure, others) ?? []);
  return failuresOf(await checkCommit(site, onto, gates)).length >= failures.length;
}

/** Another task's edit is that task's to ask about, so a candidate that needs it simply fails. */
async function weighLeftovers(
  judging: Judging,
  { own, others }: Checks,
  asItStands: readonly CheckResult[],
): Promise<Partial<Verdict>> {
  const { state, candidate, leftovers } = judging;
  const checks = [...own, ...others];
  const swayed = swayable(checks, asItStands).flatMap((check) => checkOf(check, checks) ?? []);
  if (!leftovers || swayed.length === 0) return {};
  const without = await checkWithoutLeftovers(judging, candidate, swayed);
  const fails = failuresOf(without).length > 0;
  const isTolerated = state.goal.protection === 'flag' || leftovers.edits.every(({ kind }) => kind === 'snapshot');
  if (fails && (isTolerated || (await failInAnyCopy(judging, candidate, swayed, without)))) return { unproven: true };
  // A red gate that only the edit turns green stays red.
  const results = asItStands.map((result) => {
    const check = checkOf(result, swayed);
    return (check && without.find((other) => !other.ok && isSameCheck(check, other))) ?? result;
  });
  return { outcome: fails ? 'failed' : 'passed', results };
}
