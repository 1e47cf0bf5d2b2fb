import { type Condition, describeCondition, type Goal, isLasting, type Task } from '../engine/goal.ts';
import type { CheckResult } from '../engine/results.ts';
import type { State } from '../engine/state.ts';

/** A condition, gate or acceptance, ready to be run. */
export interface Check {
  kind: 'condition' | 'gate' | 'acceptance';
  name: string;
  condition: Condition;
  task?: string;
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
    name: describeCondition(condition),
    condition,
    task: task.id,
    shouldPass: false,
  }));
}

/** For the checks of one task, in order. */
export function withPreludes(checks: readonly Check[]): Check[] {
  return checks.map((check, at) => ({
    ...check,
    prelude: checks.slice(0, at).flatMap(({ condition }) => ('run' in condition ? [condition] : [])),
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
  return checks.find((check) => gave(check, result));
}

export function gave({ kind, name, task }: Check, result: CheckResult): boolean {
  return kind === result.kind && name === result.name && task === result.task;
}

export function doneTasks({ goal, tasks }: State): Task[] {
  return goal.tasks.filter((_, at) => tasks[at]?.status === 'done');
}

/** Everything that must hold on the tip, given which tasks are done. Red gates and the acceptance wait for the last. */
export function finalChecks(goal: Goal, done: readonly Task[], red: readonly string[]): Check[] {
  const ids = new Set(done.map(({ id }) => id));
  const complete = goal.tasks.every(({ id, status }) => ids.has(id) || status === 'skipped');
  return [
    ...done.flatMap((task) => earlierChecks(task)),
    ...gateChecks(goal, complete ? [] : red),
    ...(complete ? acceptanceChecks(goal) : []),
  ];
}

function command(kind: Check['kind'], run: string): Check {
  return { kind, name: run, condition: { kind: 'command_passes', run }, shouldPass: false };
}
