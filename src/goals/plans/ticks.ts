import { posix } from 'node:path';
import { type Goal, isAt, planPath } from '../../engine/goal.ts';
import { title as titleField } from '../../parsing/fields.ts';
import { decodeText, encodeLike } from '../../parsing/read-text.ts';
import { unfenced } from '../../parsing/unfence.ts';
import { differByTypos } from '../../text/typos.ts';
import { applyEdits, type PlanItem, type PlanSource } from './plan.ts';
import { numberOf } from './source.ts';
import { readerFor } from './table.ts';

type PlanGoal = Pick<Goal, 'format' | 'tag' | 'tasks'>;

/** A plan, or one file of a plan's folder. */
export interface PlanFile {
  bytes: Buffer;
  /** From `root`, the project's. */
  path: string;
  root?: string;
}

/** In a plan's folder, a file is named after its task. */
export function mayHold(path: string, ids: readonly string[]): boolean {
  return ids.map(numberOf).includes(numberOf(posix.basename(path)));
}

/** A plan's file with these tasks marked done, in the encoding that it had. One that cannot be read stays as it is. */
export const tickPlan = (file: PlanFile, goal: PlanGoal, ids: readonly string[]): Buffer => tickerOf(file, goal)(ids);

/** As `tickPlan`, for one set of tasks after another. It reads the file once, and each result also has the earlier ticks. */
export function tickerOf(file: PlanFile, goal: PlanGoal): (ids: readonly string[]) => Buffer {
  const { bytes } = file;
  const { text, plan } = readIfSound(file, goal) ?? {};
  const done = new Set<string>();
  return (ids) => {
    for (const { item } of stillTheSame(ids, goal, plan?.items ?? [])) done.add(item);
    const edits = plan?.tick(done) ?? [];
    return text && edits.length > 0 ? encodeLike(bytes, applyEdits(text, edits)) : bytes;
  };
}

/** The file in which a plan's tool lists its plans, from the project's root. It need not exist. */
export function indexOf({ format, path }: Pick<Goal, 'format' | 'path'>): string | undefined {
  const index = readerFor({ format })?.index;
  const file = index && path !== null ? posix.join(posix.dirname(path), index.path) : undefined;
  return file?.startsWith('../') ? undefined : file;
}

/** Whether the file at `path`, from the project's root, is one in which we mark tasks. */
export const holdsTicks = (goal: Goal, path: string): boolean => isAt(path, planPath(goal)) || path === indexOf(goal);

/** The index, with `plan` marked in it if that is finished. One that cannot be read stays as it is. */
export function tickIndex(index: PlanFile, plan: PlanFile, goal: PlanGoal): Buffer {
  try {
    const text = decodeText(index.bytes, index.path);
    const edits = readerFor(goal)?.index?.tick(sourceOf(index, text), sourceOf(plan)) ?? [];
    return edits.length > 0 ? encodeLike(index.bytes, applyEdits(text, edits)) : index.bytes;
  } catch {
    return index.bytes;
  }
}

function sourceOf({ bytes, path, root }: PlanFile, text = decodeText(bytes, path)): PlanSource {
  return { text: unfenced(text), path, name: path, root };
}

/** Those of these tasks that a plan's file has with this status. One that cannot be read has none. */
export function markedAs(status: PlanItem['status'], file: PlanFile, goal: PlanGoal, ids: readonly string[]): string[] {
  const items = readIfSound(file, goal)?.plan.items.filter((item) => item.status === status);
  return stillTheSame(ids, goal, items ?? []).map(({ task }) => task);
}

/** A broken plan must not stop work that has passed its checks from landing, so errors are dropped. */
function readIfSound(file: PlanFile, { format, tag }: PlanGoal) {
  const reader = readerFor({ format });
  if (!reader) return undefined;
  try {
    const text = decodeText(file.bytes, file.path);
    return { text, plan: reader.read({ ...sourceOf(file, text), tag }) };
  } catch {
    return undefined;
  }
}

/**
 * The committed file may be older or newer than the one that the goal was read from. It may have other work under the
 * same ids, or the same work with a typo in its title, and so under another id.
 */
function stillTheSame(
  ids: readonly string[],
  { tasks }: PlanGoal,
  items: PlanItem[],
): { task: string; item: string }[] {
  const titles = new Map(tasks.map(({ id, title }) => [id, title]));
  const byId = new Map(items.map((item) => [item.id, item]));
  const unknown = items.filter(({ id }) => !titles.has(id));
  return ids.flatMap((task) => {
    const own = byId.get(task);
    const wanted = titles.get(task) ?? '';
    const [item, rival] = (own ? [own] : unknown).filter(({ id, title }) => {
      const spelt = titleField.safeParse(title).data ?? id;
      return spelt === wanted ? id === task : differByTypos(spelt, wanted);
    });
    return item && !rival ? { task, item: item.id } : [];
  });
}
