// From the edges that a plan has to a graph that the engine can follow.
import { checkSize, type PlanItem, type PlanSource } from './plan.ts';

/** A plan's item on its way to becoming a goal's task. */
export interface PlanTask {
  item: PlanItem;
  /** Set for one that is not to be worked on. The engine counts it as settled from the start. */
  status?: 'done' | 'skipped';
  nature: PlanItem['nature'];
  batch?: string;
  parallelGroup?: string;
  waits: Map<PlanTask, Edge>;
}

export interface Edge {
  kind: 'depends_on' | 'after';
  /** The plan states this dependency. Any other edge is dropped where it would make a cycle. */
  isWritten: boolean;
}

/** Of two edges to one task, the stronger counts. */
export function addEdge(from: PlanTask, to: PlanTask, { kind, isWritten }: Edge): void {
  const old = from.waits.get(to);
  if (from !== to)
    from.waits.set(to, {
      kind: old?.kind === 'depends_on' ? old.kind : kind,
      isWritten: isWritten || !!old?.isWritten,
    });
}

/**
 * Makes the graph acyclic, and keeps the order of open tasks that have only settled ones between them. Gives the open
 * tasks, each after all that it waits for. Their written edges must have no cycle.
 */
export function putInOrder(tasks: PlanTask[], source: PlanSource): PlanTask[] {
  const open = tasks.filter(({ status }) => !status);
  bypassSettled(tasks, source);
  const sorted = breakCycles(open, (from, to) => !from.waits.get(to)?.isWritten, source);
  // The edges of settled tasks no longer order anything, but a goal may hold no cycle.
  breakCycles(tasks, (from, to) => !!(from.status ?? to.status));
  return sorted;
}

/** A sign-off is asked for once the work before it is done, and all work after it waits for the answer. */
export function holdAtSignOffs(sorted: PlanTask[], signOffs: ReadonlySet<PlanTask>, source: PlanSource): void {
  const heldBy = new Map<PlanTask, PlanTask[]>();
  let edges = 0;
  for (const task of signOffs.size > 0 ? sorted : []) {
    const needed = new Set([...task.waits.keys()].flatMap((to) => heldBy.get(to) ?? []));
    heldBy.set(task, signOffs.has(task) ? [task] : [...needed]);
    const earlier = new Set(signOffs.has(task) ? task.waits.keys() : []);
    for (const to of earlier) {
      if (!to.status) needed.add(to);
      if (!to.status && !signOffs.has(to)) for (const next of to.waits.keys()) earlier.add(next);
    }
    for (const to of needed) addEdge(task, to, { kind: 'depends_on', isWritten: false });
    edges += needed.size;
    checkSize(source, { edges });
  }
}

/** Drops `after`. A checkpoint or manual task is about the work before it, so it alone still waits for all of that. */
export function dropPosition(tasks: PlanTask[], source: PlanSource): void {
  const looksBack = ({ nature, status }: PlanTask) => !status && nature !== undefined && nature !== 'test-first';
  let edges = 0;
  const kept = tasks.filter(looksBack).map((task) => {
    const earlier = new Set(task.waits.keys());
    for (const other of earlier)
      if (!other.status && !looksBack(other)) for (const to of other.waits.keys()) earlier.add(to);
    edges += earlier.size;
    checkSize(source, { edges });
    return { task, earlier };
  });
  for (const { waits } of tasks) for (const [to, { kind }] of waits) if (kind === 'after') waits.delete(to);
  for (const { task, earlier } of kept)
    for (const to of earlier) if (!to.status) addEdge(task, to, { kind: 'after', isWritten: false });
}

/** Gives each open task direct edges to the open tasks that it reaches only through settled ones. */
function bypassSettled(tasks: PlanTask[], source: PlanSource): void {
  // Most settled tasks have nothing open before them, and need not be walked through.
  const followers = new Map(tasks.map((task): [PlanTask, PlanTask[]] => [task, []]));
  for (const task of tasks) if (task.status) for (const to of task.waits.keys()) followers.get(to)?.push(task);
  const leadsToOpen = new Set(tasks.filter(({ status }) => !status));
  for (const task of leadsToOpen) for (const follower of followers.get(task) ?? []) leadsToOpen.add(follower);

  let edges = 0;
  for (const task of tasks.filter(({ status }) => !status)) {
    const trail = [...task.waits].filter(([to]) => to.status).map(([to, { kind }]) => ({ via: to, kind }));
    const seen = new Map(trail.map(({ via, kind }) => [via, kind]));
    for (const { via, kind: soFar } of trail) {
      for (const [to, edge] of leadsToOpen.has(via) ? via.waits : []) {
        // A dependency passes through a skipped task. Through a done one, only the order does.
        const kind = via.status === 'skipped' && soFar === 'depends_on' ? edge.kind : 'after';
        if (!to.status) addEdge(task, to, { kind, isWritten: false });
        else if (seen.get(to) !== kind && seen.get(to) !== 'depends_on') {
          seen.set(to, kind);
          trail.push({ via: to, kind });
        }
      }
    }
    edges += task.waits.size;
    checkSize(source, { edges });
  }
}

/**
 * Takes one edge that `mayDrop` allows out of each cycle among `tasks`, and sorts them. With `relinkIn`, a task that
 * loses an edge takes over the droppable edges of its target. Depth first with its own stack, since chains are long.
 */
function breakCycles(
  tasks: PlanTask[],
  mayDrop: (from: PlanTask, to: PlanTask) => boolean,
  relinkIn?: PlanSource,
): PlanTask[] {
  const included = new Set(tasks);
  const sorted = new Set<PlanTask>();
  const dropped = new Map<PlanTask, Set<PlanTask>>();
  let edges = 0;
  function drop(from: PlanTask, to: PlanTask): void {
    from.waits.delete(to);
    if (!relinkIn) return;
    const gone = dropped.get(from) ?? new Set();
    dropped.set(from, gone.add(to));
    edges += to.waits.size;
    checkSize(relinkIn, { edges });
    for (const earlier of to.waits.keys()) {
      if (mayDrop(to, earlier) && included.has(earlier) && !gone.has(earlier))
        addEdge(from, earlier, { kind: 'after', isWritten: false });
    }
  }

  for (const start of tasks) {
    // A Map's iterator also yields the keys that are added while it is under way.
    const trail = sorted.has(start) ? [] : [{ task: start, rest: start.waits.keys() }];
    const onTrail = new Set([start]);
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      let to = top.rest.next().value;
      if (!to) {
        sorted.add(top.task);
        onTrail.delete(top.task);
        trail.pop();
      } else if (onTrail.has(to)) {
        for (let last = trail.at(-1); last; last = trail.at(-1)) {
          if (mayDrop(last.task, to)) {
            drop(last.task, to);
            break;
          }
          to = last.task;
          onTrail.delete(to);
          trail.pop();
        }
      } else if (included.has(to) && !sorted.has(to)) {
        onTrail.add(to);
        trail.push({ task: to, rest: to.waits.keys() });
      }
    }
  }
  return [...sorted];
}
