import type { Goal } from '../../engine/goal.ts';
import { title as titleField } from '../../parsing/fields.ts';
import { decodeText, encodeLike } from '../../parsing/read-text.ts';
import type { Plan, PlanItem, PlanSource } from './plan.ts';
import { planReaders } from './table.ts';

/** A plan's file with these tasks marked done, in the encoding that it had. One that cannot be read stays as it is. */
export function tickPlan(
  bytes: Buffer,
  goal: Pick<Goal, 'format' | 'path' | 'tag' | 'tasks'>,
  ids: readonly string[],
): Buffer {
  const reader = planReaders.find(({ format }) => format === goal.format);
  if (!reader || goal.path === null) return bytes;
  try {
    const source = sourceOf(bytes, goal.path, goal.tag);
    const ticked = reader.tick(source, stillTheSame(ids, goal, reader.read(source)));
    return ticked === source.text ? bytes : encodeLike(bytes, ticked);
  } catch {
    // The work has passed its checks, and lands without its tick.
    return bytes;
  }
}

/** Those of these tasks that a plan's file has with this status. One that cannot be read has none. */
export function markedAs(
  status: PlanItem['status'],
  bytes: Buffer,
  goal: Pick<Goal, 'format' | 'path' | 'tag' | 'tasks'>,
  ids: readonly string[],
): string[] {
  const reader = planReaders.find(({ format }) => format === goal.format);
  if (!reader || goal.path === null) return [];
  try {
    const { items } = reader.read(sourceOf(bytes, goal.path, goal.tag));
    return stillTheSame(ids, goal, { items: items.filter((item) => item.status === status) });
  } catch {
    return [];
  }
}

function sourceOf(bytes: Buffer, path: string, tag: string | undefined): PlanSource {
  return { text: decodeText(bytes, path), path, name: path, tag };
}

/** The committed file may be older than the one that the goal was read from, and have other work under the same ids. */
function stillTheSame(ids: readonly string[], { tasks }: Pick<Goal, 'tasks'>, { items }: Plan): string[] {
  const wanted = new Set(ids);
  const titles = new Map(tasks.map(({ id, title }) => [id, title]));
  return items.flatMap(({ id, title }) =>
    wanted.has(id) && titles.get(id) === (titleField.safeParse(title).data ?? id) ? id : [],
  );
}
