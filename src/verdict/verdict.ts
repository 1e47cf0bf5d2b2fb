import { posix } from 'node:path';
import { type Check, checkOf, hasPassed } from '../checks/check.ts';
import { type Checks, checksFor, withinReach } from '../checks/checks-for.ts';
import { checkCommit, runChecks } from '../checks/run-checks.ts';
import { typeOf } from '../conditions/table.ts';
import {
  brokenRule,
  type CheckResult,
  failuresOf,
  isSameCheck,
  type ProtectedEdit,
  type Verdict,
} from '../engine/results.ts';
import { stateOf, taskOf } from '../engine/state.ts';
import { readablePatch } from '../git/readable-patch.ts';
import { carryApprovals } from '../protection/approvals.ts';
import { alwaysAsks, protectedEdits, withoutEdits } from '../protection/edits.ts';
import { readAddedLines } from './added-lines.ts';
import type { Judging } from './judging.ts';
import { checkWithoutLeftovers, failInAnyCopy } from './leftovers.ts';
import { prove } from './proof.ts';

const MOST_DIFF_BYTES = 16_384;
const MOST_DIFF_FILES = 50;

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
  if (failuresOf(results).length > 0) return verdict('failed', results);
  const made = [...checks.own, ...checks.others];
  const beside = { ...verdict('passed', results), ...(await weighLeftovers(judging, made, results)) };
  if (beside.outcome !== 'passed') return beside;
  const weighed = { ...beside, ...(await weighEdits(judging, made, edits, beside.results)) };
  return weighed.outcome === 'passed' ? { ...weighed, ...(await prove(judging, changes, weighed.results)) } : weighed;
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

/** The checks that passed, and that a protected edit may have swayed. */
function swayable(checks: readonly Check[], results: readonly CheckResult[]): Check[] {
  // A condition that only reads a file says itself what it wants of that file.
  return checks.filter((check) => typeOf(check.condition).runsCode && hasPassed(check, results));
}

/** Another task's edit is that task's to ask about, so a candidate that needs it simply fails. */
async function weighLeftovers(
  judging: Judging,
  checks: readonly Check[],
  asItStands: readonly CheckResult[],
): Promise<Partial<Verdict>> {
  const { state, candidate, leftovers } = judging;
  const swayed = swayable(checks, asItStands);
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

/** For a candidate that passes as it stands: does it pass with the approved versions of protected files as well? */
async function weighEdits(
  judging: Judging,
  checks: readonly Check[],
  edits: readonly ProtectedEdit[],
  results: readonly CheckResult[],
): Promise<Partial<Verdict>> {
  const { state, repo, candidate, onto } = judging;
  const open = edits.filter((edit) => !edit.approved);
  if (open.length === 0) return {};

  // A red gate that the candidate turns green is enforced from now on, so an edit may not be what turns it.
  const swayed = swayable(checks, results).map((check) => ({ ...check, tolerated: false }));
  const failuresWithout = async (undone: readonly ProtectedEdit[]) =>
    swayed.length === 0 || undone.length === 0
      ? []
      : failuresOf(await checkWithoutLeftovers(judging, await withoutEdits(repo, candidate, undone), swayed));

  let failures = await failuresWithout(open);
  const unproven = failures.length > 0 ? ({ unproven: true } as const) : {};
  if (state.goal.protection === 'flag') return unproven;
  if (failures.length > 0 && open.some(({ kind }) => kind === 'snapshot')) {
    failures = await failuresWithout(open.filter(({ kind }) => kind !== 'snapshot'));
  }
  if (failures.length === 0 && !open.some(alwaysAsks)) return unproven;

  // Updated snapshots need no approval, and would crowd out what does.
  const asked = open.filter((edit) => edit.kind !== 'snapshot' || alwaysAsks(edit));
  const paths = asked.slice(0, MOST_DIFF_FILES).map(({ path }) => repo.inRepository(path));
  const diff = await readablePatch(repo, onto, candidate, { paths, maxBytes: MOST_DIFF_BYTES });
  return { outcome: 'needs-approval', results: [...results, ...failures], diff, shown: { onto, candidate } };
}
