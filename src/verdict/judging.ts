import { type Check, checkOf, once } from '../checks/check.ts';
import type { Checks } from '../checks/checks-for.ts';
import { checkCommit, type KnownOutcomes, type Outcomes } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import { typeOf } from '../conditions/table.ts';
import { type CheckResult, isSameCheck, type ProtectedEdit } from '../engine/results.ts';
import { hasTask, type State, taskOf } from '../engine/state.ts';
import type { StepOf } from '../engine/steps.ts';
import type { Blob, Change, Repository } from '../git/repository.ts';
import { holdsTicks } from '../goals/plans/ticks.ts';

/** A candidate, with all that is needed to give a verdict on it. */
export interface Judging extends Pick<StepOf<'check'>, 'work' | 'candidate' | 'onto' | 'ahead' | 'only'> {
  state: State;
  repo: Repository;
  site: Site;
  /** The goal's state folder, in which the lists of tests lie. */
  folder: string;
  /** It receives what the commands gave on the candidate as it stands. */
  outcomes: Outcomes;
  /** What commands are known, by now, to give on `onto`. */
  beneath?(): Outcomes;
  /** What the gates gave for the candidate's group. */
  gates?: readonly CheckResult[];
  /** The gates that are known to fail on it. */
  failed?: readonly CheckResult[];
  /** What it must not break gets one try, and a failure is not looked into. */
  isHasty?: boolean;
  onConditionsPassed?(changesTests: boolean): void;
  /** The candidate's only changes to the plan are our ticks. */
  isTicked?: boolean;
  leftovers?: Leftovers | undefined;
}

/** The unlanded work of other tasks, which in a chat lies beneath a candidate. */
export interface Leftovers {
  /** Its protected edits that nobody has approved. */
  edits: ProtectedEdit[];
  /** All of it that can be taken out without touching anyone else's work. */
  changes: Change[];
}

/** A candidate that passes as it stands, with what is known of it so far. */
export interface Passing extends Judging {
  changes: readonly Change[];
  edits: readonly ProtectedEdit[];
  checks: Checks;
  results: readonly CheckResult[];
}

/**
 * What commands have given on another tree that is tried for the candidate. It is kept among the candidate's own outcomes,
 * so that work which comes back unchanged costs no run.
 */
export function outcomesOn({ outcomes }: Pick<Judging, 'outcomes'>, tree: string): KnownOutcomes {
  const keyOf = (key: string) => `on ${tree} ${key}`;
  return {
    get: (key) => outcomes.get(keyOf(key)),
    has: (key) => outcomes.has(keyOf(key)),
    set: (key, outcome) => outcomes.set(keyOf(key), outcome),
  };
}

/** Runs `checks` once each on what is beneath the candidate, with only `files` changed. */
export async function checkBeneathWith(
  passing: Passing,
  files: ReadonlyMap<string, Blob | null>,
  checks: readonly Check[],
): Promise<CheckResult[]> {
  const { repo, site, onto, candidate, results } = passing;
  if (checks.length === 0) return [];
  const tree = await repo.editTree(await repo.treeOf(onto), files);
  if (tree === (await repo.treeOf(candidate))) return results.filter((result) => checkOf(result, checks));
  const outcomes = outcomesOn(passing, tree);
  const commit = files.size > 0 ? await repo.commit(tree, [onto], 'A part of the change\n') : onto;
  return checkCommit(site, commit, checks.map(once), { outcomes });
}

/**
 * The checks that an edit to a test could sway, each allowed to fail only as it does in `results`. A condition that only
 * reads a file says itself what it wants of that file.
 */
export function swayable(checks: readonly Check[], results: readonly CheckResult[]): Check[] {
  return checks.flatMap((check) => {
    const result = results.find((one) => isSameCheck(check, one));
    const isSound = result?.ok || (result?.tolerated && check.mayFail !== 'any');
    return isSound && typeOf(check.condition).runsCode
      ? { ...check, mayFail: result.failing?.map(({ id }) => id) }
      : [];
  });
}

/** We tick the plan ourselves. */
export async function changesBesidePlan(
  { goal }: State,
  repo: Repository,
  from: string,
  to: string,
): Promise<Change[]> {
  return (await repo.changes(from, to)).filter(({ path }) => !holdsTicks(goal, repo.inProject(path)));
}

/** The globs that are approved in advance for `tasks`, of which some may have left the goal. */
export function mayChangeOf(state: State, tasks: readonly string[]): string[] {
  return [...state.goal.mayChange, ...tasks.flatMap((id) => (hasTask(state, id) ? taskOf(state, id).mayChange : []))];
}
