import { describeCondition } from '../conditions/table.ts';
import { type Condition, conditionKey, type Goal, isLasting, type Task } from '../engine/goal.ts';
import type { CheckIdentity, CheckResult } from '../engine/results.ts';
import { isSameCheck } from '../engine/results.ts';

/** A condition, gate or acceptance, ready to be run. */
export interface Check extends CheckIdentity {
  kind: 'condition' | 'gate' | 'acceptance';
  name: string;
  condition: Condition;
  /** It has passed before, so a failure gets a second try. */
  shouldPass: boolean;
  /** A gate that is not enforced yet. */
  tolerated?: boolean;
  /** The commands that come before it in its task, and may make files that it needs. */
  prelude?: readonly Condition[];
}

export function ownChecks(task: Task, wanted: (condition: Condition) => boolean = () => true): Check[] {
  return task.conditions.filter(wanted).map((condition) => ({
    kind: 'condition',
    key: conditionKey(condition),
    name: describeCondition(condition),
    condition,
    task: task.id,
    shouldPass: false,
  }));
}

/** Gives each of a task's checks, in order, its `prelude`. */
export function withPreludes(checks: readonly Check[]): Check[] {
  return checks.map((check, at) => ({
    ...check,
    prelude: checks.slice(0, at).flatMap(({ condition }) => (condition.run === undefined ? [] : condition)),
  }));
}

/** The conditions of a task that is done. */
export function earlierChecks(task: Task, wanted: (condition: Condition) => boolean = isLasting): Check[] {
  return withPreludes(ownChecks(task, wanted)).map((check) => ({ ...check, shouldPass: true }));
}

export function gateChecks({ gates }: Goal, red: readonly string[]): Check[] {
  return gates.map((run) => ({
    ...command('gate', run),
    shouldPass: !red.includes(run),
    tolerated: red.includes(run),
  }));
}

export function acceptanceChecks({ acceptance }: Goal): Check[] {
  return acceptance.map((run) => command('acceptance', run));
}

/** The check among `checks` that gave `result`. */
export function checkOf(result: CheckResult, checks: readonly Check[]): Check | undefined {
  return checks.find((check) => isSameCheck(check, result));
}

/** Whether `results` hold a pass of `check`. */
export function hasPassed(check: Check, results: readonly CheckResult[]): boolean {
  return results.some((result) => result.ok && isSameCheck(check, result));
}

/**
 * Everything that must hold on the tip, given which tasks are done. Red gates and the acceptance wait for the last task.
 * The gates come first, where not even an ignored file of a condition's can help them.
 */
export function finalChecks(goal: Goal, done: readonly Task[], red: readonly string[]): Check[] {
  const ids = new Set(done.map(({ id }) => id));
  const complete = goal.tasks.every(({ id, status }) => ids.has(id) || status === 'skipped');
  return [
    ...gateChecks(goal, complete ? [] : red),
    ...done.flatMap((task) => earlierChecks(task)),
    ...(complete ? acceptanceChecks(goal) : []),
  ];
}

function command(kind: Check['kind'], run: string): Check {
  return { kind, key: run, name: run, condition: { kind: 'command_passes', run }, shouldPass: false };
}
