import type { Edit, Plan, PlanItem } from '../plan.ts';
import { type Entry, isBox } from './outline.ts';
import type { BoxTask } from './tasks.ts';
import { phaseHeading, saysParallel, taskHeading } from './words.ts';

/** The most members of a group or phase. What follows one has an edge to each member, so huge plans need a bound. */
const widthFor = (tasks: number) => Math.max(10, Math.floor(100_000 / tasks));
/** The most steps that one turn is given. */
const maxBatch = 8;
/** A child with more notes than this is a task in its own right. */
const maxStepNotes = 12;

/** Neighbours with the same key stay together, in even parts of at most `size`. One with no key stands alone. */
function runsOf<T>(values: T[], keyOf: (value: T) => unknown, size = values.length): T[][] {
  const runs: T[][] = [];
  let last: unknown;
  for (const value of values) {
    const key = keyOf(value);
    if (key === undefined || key !== last || !runs.at(-1)?.push(value)) runs.push([value]);
    last = key;
  }
  return runs.flatMap((run) => {
    const parts = Math.ceil(run.length / size);
    const cut = (part: number) => Math.ceil((part * run.length) / parts);
    return Array.from({ length: parts }, (_, part) => run.slice(cut(part), cut(part + 1)));
  });
}

/** What ordering needs of a task. */
type Placed = Pick<BoxTask, 'item' | 'aside'>;

const lineOf = (task: Placed | undefined) => task?.item.line ?? 0;
const idsOf = (tasks: Placed[]) => tasks.map(({ item }) => item.id);
const required = <T extends Placed>(tasks: T[]) => tasks.filter((task) => !task.aside);

/** A key that is equal for tasks that are marked to run side by side, and undefined for others. */
export function markedGroup({ parallel, box: { parent } }: BoxTask): unknown {
  if (parallel) return parent ?? 'plan';
  return parent && !isBox(parent) && saysParallel(parent.text.slice(0, 200)) ? parent : undefined;
}

/** Each task, or group of tasks, comes after the one before; small steps become batches. */
export function orderByPosition(tasks: BoxTask[], groupOf: (task: BoxTask) => unknown): void {
  // A skipped task counts as settled at once, so the order must also hold without it.
  let [lastRequired, lastAside]: [BoxTask[], BoxTask[]] = [[], []];
  for (const group of runsOf(tasks, groupOf, widthFor(tasks.length))) {
    for (const { item } of group) {
      item.after = idsOf([...lastRequired, ...lastAside]);
      if (group.length > 1) item.parallelGroup = group[0]?.item.id;
    }
    if (required(group).length > 0) lastRequired = required(group);
    lastAside = group.filter((task) => task.aside);
  }
  for (const steps of runsOf(tasks, batchOf, maxBatch)) {
    if (steps.length > 1) for (const { item } of steps) item.batch = steps[0]?.item.id;
  }
}

/** The parent or heading whose work this box is only a small step of. Such steps are batched. */
function batchOf({ box, above, key, item }: BoxTask): Entry | undefined {
  if (item.parallelGroup !== undefined) return undefined;
  if (key !== undefined && (key.split('.').length < 3 || item.details !== undefined)) return undefined;
  if (box.parent?.kind === 'box' || box.parent?.kind === 'bullet') {
    return box.notes.length <= maxStepNotes || (isBox(box.parent) && box.parent.isHeading) ? box.parent : undefined;
  }
  return above.findLast((entry) => taskHeading.test(entry.text));
}

export const namedPhase = ({ above }: BoxTask): Entry | undefined =>
  above.findLast((entry) => !isBox(entry) && phaseHeading.test(entry.text));

/** Each task depends on what the plan wrote, and on the phase before its own. Tasks are in the order of the file. */
export function orderByDependency<T extends Placed>(written: Map<T, Set<T>>, phaseOf: (task: T) => unknown): void {
  for (const [task, others] of written) task.item.dependsOn = idsOf([...others]);
  let before: T[] = [];
  for (const phase of phasesOf(written, phaseOf)) {
    if (before.length > widthFor(written.size)) before = funnel(before, written);
    const boundary = idsOf(before);
    for (const { item } of phase) dependOn(item, boundary);
    if (required(phase).length > 0) before = required(phase);
  }
}

function dependOn(item: PlanItem, ids: string[]): void {
  item.dependsOn = [...new Set([...item.dependsOn, ...ids])];
}

/** Where a task depends on one in a later phase, the phases between them are merged. */
function phasesOf<T extends Placed>(written: Map<T, Set<T>>, phaseOf: (task: T) => unknown): T[][] {
  const phases: T[][] = [];
  let reach = 0;
  for (const run of runsOf([...written.keys()], (task) => phaseOf(task) ?? 'none')) {
    const [first] = run;
    // What stands under no phase is ordered by position alone.
    const isPhase = first !== undefined && phaseOf(first) !== undefined;
    if (isPhase && (lineOf(first) > reach || phases.length === 0)) phases.push([]);
    for (const task of run) {
      if (isPhase) phases.at(-1)?.push(task);
      for (const other of written.get(task) ?? []) reach = Math.max(reach, lineOf(other));
    }
  }
  return phases;
}

/** Makes one task of a large phase wait for the rest of it, so that the next phase needs an edge to that one only. */
function funnel<T extends Placed>(phase: T[], written: Map<T, Set<T>>): T[] {
  const needed = new Set(phase.flatMap((task) => [...(written.get(task) ?? [])]));
  const start = lineOf(phase[0]);
  for (const task of needed) if (lineOf(task) > start) for (const other of written.get(task) ?? []) needed.add(other);
  const last = phase.findLast((task) => !needed.has(task));
  if (!last) return phase.slice(-1);
  dependOn(last.item, idsOf(phase.filter((task) => task !== last)));
  return [last];
}

/** A todo, or a row of a queue. `needs` holds the names that it gives as its dependencies. */
type Listed = Pick<PlanItem, 'id' | 'title' | 'line' | 'status'> & {
  key: string;
  details: string;
  needs: string[];
  tick?: Edit;
};

/** For lists with a field for dependencies: an item that names none comes after those above it. */
export function planOfList(list: Listed[]): Plan {
  // Of several with one key, the last stands for them all.
  const idByKey = new Map(list.map(({ key, id }) => [key.toLowerCase(), id]));
  const ends: string[] = [];
  const items = list.map(({ id, title, details, line, status, needs }) => {
    const dependsOn = [...new Set(needs.map((name) => idByKey.get(name.toLowerCase()) ?? name))];
    const after = needs.length === 0 ? ends.splice(0) : [];
    ends.push(id);
    return { id, title, details: details || undefined, headings: [], line, status, dependsOn, after };
  });
  return {
    items,
    tick: (ids) => list.flatMap(({ id, status, tick }) => (ids.has(id) && status !== 'done' && tick) || []),
  };
}
