import { Refusal } from '../../errors.ts';
import { maxPlanBytes } from '../../parsing/read-text.ts';
import type { PlanSource } from './plan.ts';

export const maxTasks = 10_000;
/** Waiting for a parent or a phase is waiting for each task in it, so a small file can hold a great many. */
const maxEdges = 300_000;

/** Refuses a plan that is, or would grow, past the limits. */
export function checkSize(
  { name }: Pick<PlanSource, 'name'>,
  { tasks = 0, edges = 0, characters = 0 }: { tasks?: number; edges?: number; characters?: number },
): void {
  const limit =
    (tasks > maxTasks && '10,000 tasks') ||
    (edges > maxEdges && '300,000 dependencies between tasks') ||
    (characters > maxPlanBytes && "16 MB, once each task has its parents' text");
  if (limit) throw new Refusal(`${name} is over the limit of ${limit}.`, 'Split it up.');
}
