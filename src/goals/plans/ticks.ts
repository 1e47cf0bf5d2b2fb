import type { Goal } from '../../engine/goal.ts';
import { title as titleField } from '../../parsing/fields.ts';
import { decodeText, encodeLike } from '../../parsing/read-text.ts';
import type { PlanItem } from './plan.ts';
import { applyEdits } from './plan.ts';
import { planReaders } from './table.ts';

type PlanGoal = Pick<Goal, 'format' | 'path' | 'tag' | 'tasks'>;

/** A plan's file with these tasks marked done, in the encoding that it had. One that cannot be read stays as it is. */
export function tickPlan(bytes: Buffer, goal: PlanGoal, ids: readonly string[]): Buffer {
  const { text, plan } = readIfSound(bytes, goal) ?? {};
  const edits = plan?.tick(new Set(stillTheSame(ids, goal, plan.items))) ?? [];
  return text && edits.length > 0 ? encodeLike(bytes, applyEdits(text, edits)) : bytes;
}

/** Those of these tasks that a plan's file has with this status. One that cannot be read has none. */
export function markedAs(status: PlanItem['status'], bytes: Buffer, goal: PlanGoal, ids: readonly string[]): string[] {
  const items = readIfSound(bytes, goal)?.plan.items.filter((item) => item.status === status);
  return stillTheSame(ids, goal, items ?? []);
}

/** A broken plan must not stop work that has passed its checks from landing, so errors are dropped. */
function readIfSound(bytes: Buffer, { format, path, tag }: PlanGoal) {
  const reader = planReaders.find((each) => each.format === format);
  if (!reader || path === null) return undefined;
  try {
    const text = decodeText(bytes, path);
    return { text, plan: reader.read({ text, path, name: path, tag }) };
  } catch {
    return undefined;
  }
}

/** The committed file may be older than the one that the goal was read from, and have other work under the same ids. */
function stillTheSame(ids: readonly string[], { tasks }: PlanGoal, items: PlanItem[]): string[] {
  const wanted = new Set(ids);
  const titles = new Map(tasks.map(({ id, title }) => [id, title]));
  return items.flatMap(({ id, title }) =>
    wanted.has(id) && titles.get(id) === (titleField.safeParse(title).data ?? id) ? id : [],
  );
}
