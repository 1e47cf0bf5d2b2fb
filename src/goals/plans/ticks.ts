import type { Goal } from '../../engine/goal.ts';
import { title as titleField } from '../../parsing/fields.ts';
import { decodeText, encodeLike } from '../../parsing/read-text.ts';
import type { PlanItem, PlanReader, PlanSource } from './plan.ts';
import { planReaders } from './table.ts';

type PlanGoal = Pick<Goal, 'format' | 'path' | 'tag' | 'tasks'>;

/** A plan's file with these tasks marked done, in the encoding that it had. One that cannot be read stays as it is. */
export function tickPlan(bytes: Buffer, goal: PlanGoal, ids: readonly string[]): Buffer {
  const ticked = ifReadable(bytes, goal, (reader, source) => {
    const text = reader.tick(source, stillTheSame(ids, goal, reader.read(source).items));
    return text === source.text ? bytes : encodeLike(bytes, text);
  });
  return ticked ?? bytes;
}

/** Those of these tasks that a plan's file has with this status. One that cannot be read has none. */
export function markedAs(status: PlanItem['status'], bytes: Buffer, goal: PlanGoal, ids: readonly string[]): string[] {
  const items = ifReadable(bytes, goal, (reader, source) =>
    reader.read(source).items.filter((item) => item.status === status),
  );
  return stillTheSame(ids, goal, items ?? []);
}

/** A broken plan must not stop work that has passed its checks from landing, so errors are dropped. */
function ifReadable<T>(
  bytes: Buffer,
  { format, path, tag }: PlanGoal,
  use: (reader: PlanReader, source: PlanSource) => T,
) {
  const reader = planReaders.find((each) => each.format === format);
  if (!reader || path === null) return undefined;
  try {
    return use(reader, { text: decodeText(bytes, path), path, name: path, tag });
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
