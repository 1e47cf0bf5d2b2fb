import { type Goal, uncheckedTasks } from '../engine/goal.ts';
import { graphOf } from '../engine/graph.ts';
import { some } from '../text/text.ts';
import { warn } from './terminal.ts';

export function warnOfUnchecked(goal: Goal): void {
  const unchecked = uncheckedTasks(goal).map(({ id }) => id);
  if (unchecked.length === 0) return;
  const advice = goal.format === 'goal' ? '' : ' Add --gate CMD, or `gates` to tillgreen.yaml.';
  warn(`There are no gates, and no conditions for ${some(unchecked)}, so \`run\` will refuse this goal.${advice}`);
}

/** Workers that were asked for and can never be used. */
export function warnOfSerialOrder(goal: Goal): void {
  if ((goal.jobs ?? 1) < 2) return;
  const open = graphOf(goal)
    .sorted.flatMap((at) => goal.tasks[at] ?? [])
    .filter(({ status }) => !status);
  // Tasks that follow each other in one batch share a worker.
  const turns: (typeof open)[] = [];
  for (const task of open) {
    const last = turns.at(-1);
    if (task.batch !== undefined && last?.[0]?.batch === task.batch) last.push(task);
    else turns.push([task]);
  }
  const edges = turns.slice(1).map((turn, at) => {
    const before = new Set(turns[at]?.map(({ id }) => id));
    const waits = (key: 'dependsOn' | 'after') => turn.some((task) => task[key].some((id) => before.has(id)));
    return waits('dependsOn') ? 'dependsOn' : waits('after') && 'after';
  });
  const isPosition = edges.includes('after');
  if (edges.length === 0 || edges.includes(false) || (!isPosition && goal.format === 'goal')) return;
  const advice = isPosition
    ? 'If its tasks need only their written dependencies, add --any-order.'
    : 'Each task depends on the one before it.';
  warn(`The plan's order allows no parallel work, so only one of the ${goal.jobs} jobs will be used. ${advice}`);
}
