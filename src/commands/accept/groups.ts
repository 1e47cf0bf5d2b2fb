// Which landed tasks must share a pull request.

import { hasTask, type State, stateOf, taskOf } from '../../engine/state.ts';

/** `sets`, with those that share a task made one. Tasks and groups keep the `order`, and any other task is dropped. */
export function joined(sets: readonly (readonly string[])[], order: readonly string[]): string[][] {
  const groups = new Map(order.map((id) => [id, new Set([id])]));
  for (const set of sets) {
    const all = new Set(set.flatMap((id) => [...(groups.get(id) ?? [])]));
    for (const id of all) groups.set(id, all);
  }
  return [...new Set(groups.values())].map((group) => order.filter((id) => group.has(id)));
}

/** The `tasks`, in groups that a batch, a dependency or an earlier pull request connects. */
export function connectedGroups(state: State, tasks: readonly string[]): string[][] {
  const needs = tasks.map((id) =>
    hasTask(state, id) ? [id, ...taskOf(state, id).dependsOn, ...stateOf(state, id).needs] : [],
  );
  return joined([...needs, ...[...state.landings, ...state.offers].map((one) => one.tasks)], tasks);
}
