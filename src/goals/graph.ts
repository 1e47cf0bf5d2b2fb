import { type Fault, maxFaults, nearest, type Place, quote } from '../parsing/faults.ts';

/** A task's id, or a reference to one, and where it is written. */
interface Mention {
  id: string;
  place: Place;
}

export interface GraphTask extends Mention {
  /** Everything it waits for, by `depends_on` or `after`. */
  waitsFor: Mention[];
}

/** Bounds the search for nearest ids in a large goal with many wrong references. */
const maxComparisons = 30_000;

/** Duplicate ids, references to nothing, and cycles. */
export function checkGraph(tasks: GraphTask[]): Fault[] {
  const faults: Fault[] = [];
  const byId = new Map<string, GraphTask>();
  const spellings = new Map<string, string>();
  for (const task of tasks) {
    const folded = task.id.normalize().toLowerCase();
    const earlier = spellings.get(folded);
    if (earlier === task.id) faults.push({ place: task.place, message: `duplicate task id ${quote(task.id)}` });
    else if (earlier !== undefined) {
      const message = `ids ${quote(earlier)} and ${quote(task.id)} differ only in case or Unicode form, so they collide on some file systems`;
      faults.push({ place: task.place, message });
    } else spellings.set(folded, task.id);
    if (!byId.has(task.id)) byId.set(task.id, task);
  }
  for (const task of tasks) {
    for (const { id, place } of task.waitsFor) {
      if (faults.length > maxFaults) return faults;
      if (id === task.id) faults.push({ place, message: `task ${quote(id)} waits for itself, which is a cycle` });
      else if (!byId.has(id)) {
        const isAffordable = faults.length * byId.size < maxComparisons;
        const others = isAffordable ? [...byId.keys()].filter((other) => other !== task.id) : [];
        const advice = others.length > 0 ? `; the nearest id is ${quote(nearest(id, others))}` : '';
        faults.push({ place, message: `unknown task ${quote(id)}${advice}` });
      }
    }
  }
  return [...faults, ...findCycles(byId)];
}

/** Depth first with its own stack, since a chain may be deeper than the call stack. */
function findCycles(byId: Map<string, GraphTask>): Fault[] {
  const faults: Fault[] = [];
  const depths = new Map<string, number | 'left'>();
  for (const start of byId.values()) {
    if (depths.has(start.id)) continue;
    const trail = [{ task: start, next: 0 }];
    depths.set(start.id, 0);
    for (let top = trail.at(-1); top && faults.length <= maxFaults; top = trail.at(-1)) {
      const edge = top.task.waitsFor[top.next++];
      if (!edge) {
        depths.set(top.task.id, 'left');
        trail.pop();
        continue;
      }
      const task = byId.get(edge.id);
      const depth = depths.get(edge.id);
      if (!task || task === top.task || depth === 'left') continue;
      if (depth === undefined) {
        depths.set(task.id, trail.length);
        trail.push({ task, next: 0 });
        continue;
      }
      const ids = [...trail.slice(depth).map((step) => step.task.id), task.id];
      if (ids.length > 30) ids.splice(10, ids.length - 20, `(${ids.length - 20} more)`);
      faults.push({ place: edge.place, message: `these tasks wait for each other in a cycle: ${ids.join(' -> ')}` });
    }
  }
  return faults;
}
