import { posix } from 'node:path';
import { clashInstructions, migrationClashes } from '../branch/migrations.ts';
import { checkOf, once } from '../checks/check.ts';
import { type Checks, checksFor, withinReach } from '../checks/checks-for.ts';
import { checkCommit, runChecks } from '../checks/run-checks.ts';
import {
  brokenRule,
  type CheckResult,
  failsEveryTask,
  failuresOf,
  isObstacle,
  isSameCheck,
  type ProtectedEdit,
  type Verdict,
} from '../engine/results.ts';
import { stateOf, taskOf } from '../engine/state.ts';
import { holdsTicks } from '../goals/plans/ticks.ts';
import { carryApprovals } from '../protection/approvals.ts';
import { protectedEdits } from '../protection/edits.ts';
import { readAddedLines } from './added-lines.ts';
import { checkCommitHook } from './commit-hook.ts';
import { lacksConditions, submoduleObjection, withDoubts } from './doubts.ts';
import { weighEdits } from './edits.ts';
import { allFailBeneath, withFailedFirst } from './failed-tests.ts';
import { checkWithFixes } from './fixes.ts';
import { type Judging, mayChangeOf, outcomesOn, type Passing, swayable } from './judging.ts';
import { leakObjection, leaksIn } from './leaks.ts';
import { checkWithoutLeftovers, failInAnyCopy } from './leftovers.ts';
import { prove } from './proof.ts';
import { testEditsOf } from './put-back.ts';
import { withEarlierFailures } from './races.ts';

/** Decides whether a candidate may land on what is beneath it. */
export async function verdictOn(given: Judging): Promise<Verdict> {
  const { state, repo, site, work } = given;
  const change = await readChange(given);
  const early = objectionTo(given, change);
  if (early) return { results: [], edits: change.edits, suppressions: change.suppressions, ...early };

  const paths = change.changes.map(({ path }) => repo.inProject(path));
  const hasBuild = (await site.removeIgnored?.()) || site.gatesBuild === true;
  // A repair answers a failure in a fresh worktree. A new ignore rule may be hiding the file that makes the checks pass.
  if (work.repair || paths.some((path) => posix.basename(path) === '.gitignore')) await site.renew();
  const checks = checksFor(state, work, given.ahead, paths, change.edits);
  // What an edit to a test does shows only in a run of the gates on this very candidate.
  let shared = change.edits.every(({ approved }) => approved) ? (given.gates ?? []) : [];
  const changesTests = await changesOldTests(given, change);
  const check = () =>
    checkWithFixes(given, [...checks.own, ...checks.others], (one) => {
      const known = one.candidate === given.candidate ? { gates: shared } : { gates: [], failed: [] };
      return asItStands({ ...one, ...known }, withFailedFirst(one, checks), { paths, hasBuild, changesTests });
    });
  // A gate whose result is taken from another step has built nothing here.
  const mayLackBuild = hasBuild && (shared.length > 0 || given.outcomes.size > 0);
  let checked = await check();
  if (mayLackBuild && failuresOf(checked.results).some((result) => !given.failed?.includes(result))) {
    shared = [];
    given.outcomes.clear();
    checked = await check();
  }
  let isGateBroken = await failsBeneath(given, checks, checked.results);
  if (isGateBroken) {
    // Either the gate is broken for everyone, or this worktree is: an agent can ruin ignored files such as node_modules.
    await site.renew();
    given.outcomes.clear();
    checked = await check();
    isGateBroken = await failsBeneath(given, checks, checked.results);
  }

  const judging = { ...given, candidate: checked.commit };
  const fixed = checked.commit === given.candidate ? undefined : checked.commit;
  const { changes, edits, suppressions, leaks } = fixed ? await readChange(judging) : change;
  // A check may have written one, as into a snapshot.
  const review = leakObjection(state, work, leaks);
  if (review) return { outcome: 'needs-approval', review, results: [], edits: [], suppressions };
  const results = await withEarlierFailures(judging, checked.results);
  const verdict = (outcome: Verdict['outcome']): Verdict => ({ outcome, results, edits, suppressions, fixed });
  if (isGateBroken) return verdict('gate-broken');
  if (failuresOf(results).some(isObstacle)) return verdict('obstructed');
  if (failuresOf(results).length > 0) return verdict('failed');
  if (given.only === 'conditions') return verdict('passed');
  const beside = { ...verdict('passed'), ...(await weighLeftovers(judging, checks, results)) };
  if (beside.outcome !== 'passed') return beside;
  const passing: Passing = { ...judging, changes, edits, checks, results: beside.results };
  const weighed = { ...beside, ...(await weighEdits(passing)) };
  if (weighed.outcome !== 'passed') return weighed;
  const proven = { ...weighed, ...(await prove(passing)) };
  return proven.outcome === 'passed' ? withDoubts(passing, proven) : proven;
}

/** What the candidate's diff shows. */
async function readChange({ state, repo, work, candidate, onto, isTicked }: Judging) {
  const { saved, approved } = stateOf(state, work.task);
  const [all, added] = await Promise.all([
    repo.changes(onto, candidate),
    readAddedLines(repo, { onto, candidate, conflict: saved?.conflict }),
  ]);
  const changes = all.filter(({ path }) => !(isTicked && holdsTicks(state.goal, repo.inProject(path))));
  const allowances = { mayChange: mayChangeOf(state, work.tasks), approved };
  const found = await protectedEdits(repo, state.goal, { approved: onto, changes, allowances });
  const leaks = await leaksIn(repo, candidate, changes, added.lines);
  const clashes = await migrationClashes(repo, onto, changes);
  return {
    ...added,
    changes,
    clashes,
    leaks,
    edits: await carryApprovals(repo, state, { onto, candidate, approved }, found),
  };
}

/** Whether it has protected edits that do more than add tests, and so may well not land as it is. */
async function changesOldTests({ state, repo }: Judging, { changes, edits }: Awaited<ReturnType<typeof readChange>>) {
  if (state.goal.protection !== 'strict' || edits.every(({ approved }) => approved)) return false;
  const { open, comparison } = await testEditsOf(repo, state.goal, changes, edits);
  const onlyAdds = ({ kind, change, path }: ProtectedEdit) =>
    kind === 'snapshot' || (kind === 'test' && change === 'modified' && !comparison.unread.includes(path));
  return !open.every(onlyAdds) || comparison.tests.some(({ change }) => change !== 'moved');
}

/** What stands against a candidate whatever its checks give. */
function objectionTo(
  { state, work }: Judging,
  { markers, clashes, changes, leaks }: Awaited<ReturnType<typeof readChange>>,
): (Partial<Verdict> & Pick<Verdict, 'outcome'>) | undefined {
  const failed = (result: CheckResult) => ({ outcome: 'failed' as const, results: [result] });
  // Approving this, or a submodule's change, must approve no protected edit unseen.
  const leak = leakObjection(state, work, leaks);
  if (leak) return { outcome: 'needs-approval', review: leak, edits: [] };
  if (markers) return failed(markers);
  if (clashes.length > 0) return failed(brokenRule('migrations', clashInstructions(clashes)));
  const hasConditions = work.tasks.every((id) => taskOf(state, id).conditions.length > 0);
  if (stateOf(state, work.task).saved?.cutShort && !hasConditions && !work.repair)
    return failed(brokenRule('turn', 'The task has no conditions, so nothing shows that this work is all of it.'));
  const review = submoduleObjection(state, work);
  if (review) return { outcome: 'needs-approval', review, edits: [] };
  if (changes.length === 0 && lacksConditions(state, work))
    return failed(brokenRule('change', 'The task has no conditions, so it must change something.'));
  return undefined;
}

/** The task's own conditions come first: while they fail, nothing else is worth the time. */
async function asItStands(
  judging: Judging,
  { own, others }: Checks,
  { paths, hasBuild, changesTests }: { paths: readonly string[]; hasBuild: boolean; changesTests: boolean },
): Promise<CheckResult[]> {
  const { state, repo, site, work, candidate, outcomes } = judging;
  const changed = async (task = work.task) =>
    // A task that has landed before began at the base.
    stateOf(state, task).commit === null
      ? paths
      : (await repo.changes(state.base, candidate)).map(({ path }) => repo.inProject(path));
  await site.removeIgnored?.();
  let results = await checkCommit(site, candidate, own, { changed, outcomes });
  const gates = others.filter(({ kind }) => kind === 'gate');
  if (hasBuild && gates.length > 0 && failuresOf(results).some(({ kind }) => kind === 'condition')) {
    // A condition may need what a gate builds, and finds that in the final check.
    await runChecks(site, gates, { outcomes });
    results = await runChecks(site, own, { changed, outcomes: outcomesOn(judging, 'the build') });
  }
  if (failuresOf(results).length > 0) return results;
  if (judging.failed?.length) return [...results, ...judging.failed];
  judging.onConditionsPassed?.(changesTests);
  if (judging.only === 'conditions') return results;
  const shared = (judging.gates ?? []).filter((result) => checkOf(result, others));
  const rest = others
    .filter((check) => !shared.some((result) => isSameCheck(check, result)))
    .map((check) => (judging.isHasty ? once(check) : check));
  if (rest.length > 0) await site.restore('remove');
  results = [
    ...results,
    ...shared,
    ...(await runChecks(site, await withinReach(rest, paths, site.folder), { outcomes })),
  ];
  return failuresOf(results).length > 0 ? results : [...results, ...(await checkCommitHook(judging))];
}

/** Whether every gate that failed fails without the candidate too. A repair is there because of such a failure. */
async function failsBeneath(judging: Judging, { others }: Checks, results: readonly CheckResult[]): Promise<boolean> {
  const { site, work, failed = [], isHasty } = judging;
  const failures = failuresOf(results).filter((result) => failsEveryTask(result) && !failed.includes(result));
  if (work.repair || isHasty || site.showsCopies || failures.length === 0) return false;
  return allFailBeneath(judging, others, failures);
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
