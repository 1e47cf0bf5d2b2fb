import { describeCondition } from '../conditions/table.ts';
import { type Condition, conditionKey, type Goal, gatesOf, isLasting, type Task } from '../engine/goal.ts';
import { type CheckIdentity, type Failing, isSameCheck } from '../engine/results.ts';
import { doneTasks, redTestsOf, type State } from '../engine/state.ts';
import { isDone } from '../engine/task-state.ts';
import type { Wanted } from '../test-results/source.ts';

/** A condition, gate or acceptance, ready to be run. */
export interface Check extends CheckIdentity {
  kind: 'condition' | 'gate' | 'acceptance';
  name: string;
  condition: Condition;
  /** It has passed before, so a failure gets a second try. */
  shouldPass: boolean;
  /** For a red gate: the ids of the tests and findings that may fail, or `any` where those cannot be told apart. */
  mayFail?: readonly string[] | 'any';
  /** The commands that come before it in its task, and may make files that it needs. */
  prelude?: readonly Condition[];
  /** Only these tests are of interest, so its result may be `narrowed`. Never for a check that lets work land. */
  only?: readonly Wanted[];
  /** Tests that are tried before the whole. If one still fails, with its message if it has one here, that is the result. */
  tryFirst?: readonly Failing[];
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

type Gates = Pick<State, 'redGates' | 'gateTests'> & { goal: Pick<Goal, 'gates' | 'gateInputs'> };

export function gateChecks(state: Gates): Check[] {
  return gatesOf(state.goal).map(({ run, inputs }) => {
    const red = redTestsOf(state, run);
    const mayFail = state.redGates.includes(run) ? (red.length > 0 ? red : 'any') : undefined;
    return { ...command('gate', run, inputs), shouldPass: mayFail !== 'any', mayFail };
  });
}

/** Those that hold for the whole tip: all but the dormant ones that no landing has woken. */
export function activeGates(state: Gates): Check[] {
  const isDormant = (run: string) =>
    state.goal.gateInputs?.some((gate) => gate.run === run && gate.dormant) &&
    !state.gateTests.some(({ gate }) => gate === run);
  return gateChecks(state).filter(({ key }) => !isDormant(key));
}

export function acceptanceChecks({ acceptance }: Goal): Check[] {
  return acceptance.map((run) => command('acceptance', run));
}

/** `check` with no second try. */
export const once = (check: Check): Check => ({ ...check, shouldPass: false });

/** The check among `checks` that gave `result`. */
export function checkOf(result: CheckIdentity, checks: readonly Check[]): Check | undefined {
  return checks.find((check) => isSameCheck(check, result));
}

/**
 * Everything that must hold on the tip. The acceptance waits for the last task, and so does a red gate whose failures
 * cannot be told apart. The gates come first, where not even an ignored file of a condition's can help them.
 */
export function finalChecks(state: State): Check[] {
  const { goal, tasks } = state;
  const complete = goal.tasks.every(({ status }, at) => isDone(tasks[at]) || status === 'skipped');
  return [
    ...activeGates(state).map((gate) =>
      complete && gate.mayFail === 'any' ? { ...gate, mayFail: undefined, shouldPass: true } : gate,
    ),
    ...doneTasks(state).flatMap((task) => earlierChecks(task)),
    ...(complete ? acceptanceChecks(goal) : []),
  ];
}

function command(kind: Check['kind'], run: string, inputs?: string[]): Check {
  const condition = { kind: 'command_passes', run, ...(inputs && { inputs }) };
  return { kind, key: run, name: run, condition, shouldPass: false };
}
