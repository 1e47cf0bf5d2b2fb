import type { Goal } from '../engine/goal.ts';
import { evaluateComplexity } from '../reasoning/complexity.ts';

/** Marks the tasks that begin on `models.deep`. The journal keeps the marks, so a later scorer cannot change a replay. */
export function routed(goal: Goal): Goal {
  if (!goal.models?.fast || !goal.models.deep || goal.model) return goal;
  const tasks = goal.tasks.map((task) =>
    evaluateComplexity(`${task.title}\n${task.description ?? ''}`).mode === 'system2'
      ? { ...task, hard: true as const }
      : task,
  );
  return { ...goal, tasks };
}
