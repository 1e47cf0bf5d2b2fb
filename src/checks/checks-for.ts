import { typeOf } from '../conditions/table.ts';
import { type Condition, isLasting } from '../engine/goal.ts';
import { isSameCheck, type ProtectedEdit } from '../engine/results.ts';
import { type State, taskOf, type Work } from '../engine/state.ts';
import { isDone } from '../engine/task-state.ts';
import { matches } from '../files/globs.ts';
import {
  activeGates,
  type Check,
  checkOf,
  earlierChecks,
  finalChecks,
  gateChecks,
  once,
  ownChecks,
  withPreludes,
} from './check.ts';

/** What a candidate must pass. */
export interface Checks {
  /** What the work is there to make pass. */
  own: Check[];
  /** What it must not break. */
  others: Check[];
}

/** The checks for work that changes `paths`, some of them by protected `edits`, with the tasks `ahead` queued beneath it. */
export function checksFor(
  state: State,
  work: Work,
  ahead: readonly string[],
  paths: readonly string[],
  edits: readonly ProtectedEdit[] = [],
): Checks {
  const gates = gatesFor(state, work, paths, edits);
  const isTouched = (condition: Condition) => paths.some((path) => typeOf(condition).isTouchedBy(condition, path));
  const touched = state.goal.tasks
    .filter(({ id }, at) => (isDone(state.tasks[at]) || ahead.includes(id)) && !work.tasks.includes(id))
    .flatMap((task) => (task.conditions.some(isTouched) ? earlierChecks(task) : []))
    .filter(({ condition }) => isTouched(condition));
  const own = work.tasks.flatMap((id) =>
    withPreludes(ownChecks(taskOf(state, id), work.repair ? isLasting : undefined)),
  );
  if (!work.repair) return { own, others: [...gates, ...touched] };

  // A repair must mend what was traced to its task. What was traced to another is left to that one's repair, but for
  // the gates, which hold for every landing.
  const failures = state.final?.failures ?? [];
  const isSound = (check: Check) => !failures.some(({ result }) => isSameCheck(check, result));
  const final = finalChecks(state);
  const broken = failures
    .flatMap(({ result, culprit }) => (culprit === work.task && checkOf(result, final)) || [])
    .map(once);
  // As in the final check, a gate goes before any condition can have left it a file.
  const [brokenGates, rest] = [
    broken.filter(({ kind }) => kind === 'gate'),
    broken.filter(({ kind }) => kind !== 'gate'),
  ];
  return { own: [...brokenGates, ...own.filter(isSound), ...rest], others: [...gates, ...touched.filter(isSound)] };
}

/** A gate with `inputs` is left out where none of them changes, unless that would leave a task or an edit unjudged. */
function gatesFor(state: State, work: Work, paths: readonly string[], edits: readonly ProtectedEdit[]): Check[] {
  const gates = gateChecks(state);
  if (!state.goal.gateInputs) return gates;
  const reads = ({ condition: { inputs = [] } }: Check, path: string) => matches(path, inputs);
  const isInput = (path: string) => gates.some((gate) => reads(gate, path));
  const isBare = work.tasks.some((id) => taskOf(state, id).conditions.length === 0);
  const needsAll = (isBare && !paths.some(isInput)) || edits.some(({ path, approved }) => !approved && !isInput(path));
  const active = activeGates(state);
  const wanted = !needsAll ? [] : active.length > 0 ? active : gates;
  return gates.filter(
    (gate) => !gate.condition.inputs || checkOf(gate, wanted) || paths.some((path) => reads(gate, path)),
  );
}

/** `checks` less those that, on a closer look at the files in `folder`, a change to `paths` cannot have undone. */
export async function withinReach(
  checks: readonly Check[],
  paths: readonly string[],
  folder: string,
): Promise<Check[]> {
  const kept: Check[] = [];
  for (const check of checks) {
    const { condition } = check;
    if ((await typeOf(condition).isReachedBy?.(condition, paths, folder)) ?? true) kept.push(check);
  }
  return kept;
}
