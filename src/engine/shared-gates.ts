// Under `batch_gates`, the candidates at the start of the line form a group. The gates run on its last commit, each
// member is judged with their results, and the branch moves to that commit in one step.

import type { Event } from './events.ts';
import type { Place } from './line.ts';
import { type State, stateOf } from './state.ts';

export function sharesGates({ goal, branch }: State, places: readonly Place[]): boolean {
  return (
    ((goal.batchGates ?? 1) > 1 && goal.gates.length > 0 && branch !== null) || places.some(({ stack }) => stack.group)
  );
}

/** The first group, unless a member has dropped out or been changed since it was formed. */
export function groupIn(places: readonly Place[]): Place[] {
  const group = places[0]?.stack.group;
  const members = places.slice(0, places.findIndex(({ work }) => work.task === group?.tasks.at(-1)) + 1);
  const isWhole = members.every(({ stack }) => stack.group?.seq === group?.seq);
  return isWhole && (group?.tasks.length === 1 || members.at(-1)?.stack.candidate === group?.commit) ? members : [];
}

/** A group of all that waits. It is not formed while another member is only moments away. */
export function nextGroup(state: State, places: readonly Place[]): Event | undefined {
  const most = Math.min(state.goal.batchGates ?? 1, places[0]?.stack.mostShared ?? Number.POSITIVE_INFINITY);
  const end = places.findIndex(({ phase }, at) => at === most || !phase.passedConditions);
  const members = end < 0 ? places : places.slice(0, end);
  const last = members.at(-1);
  const isNear = state.active.some(
    ({ task, phase }) =>
      (phase.name === 'queued'
        ? !phase.stack || (end >= 0 && task === places[end]?.work.task)
        : phase.name !== 'working') && !stateOf(state, task).saved?.clashes,
  );
  if (!last || (members.length < most && isNear)) return undefined;
  return { type: 'gates-grouped', tasks: members.map(({ work }) => work.task), commit: last.stack.candidate };
}
