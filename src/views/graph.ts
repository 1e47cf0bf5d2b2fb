// The task graph as every screen draws it.

import { inOrder, meanOf } from '../engine/graph.ts';
import type { TaskReport } from './report.ts';
import { hasLanded } from './status.ts';

export type GraphTask = Pick<TaskReport, 'id' | 'title' | 'state' | 'depends_on' | 'after' | 'ms' | 'estimate_ms'>;

export interface GraphNode extends Pick<TaskReport, 'id' | 'title' | 'state'> {
  critical: boolean;
}

export interface GraphEdge {
  from: string;
  to: string;
  /** `after` only orders two tasks. */
  kind: 'depends' | 'after';
  critical: boolean;
}

export interface GraphView {
  /** In the goal's order. */
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** The longest chain of unfinished tasks or, once there are none, the chain that took longest. First task first. */
  criticalPath: string[];
}

export function graphViewOf(tasks: readonly GraphTask[]): GraphView {
  const known = new Set(tasks.map(({ id }) => id));
  const links = tasks.flatMap(({ id: to, depends_on, after }) =>
    [...new Set([...depends_on, ...after])]
      .filter((from) => known.has(from))
      .map((from) => ({ from, to, kind: depends_on.includes(from) ? ('depends' as const) : ('after' as const) })),
  );
  const criticalPath = longestChain(tasks, links);
  const next = new Map(criticalPath.map((id, at) => [id, criticalPath[at + 1]]));
  return {
    nodes: tasks.map(({ id, title, state }) => ({ id, title, state, critical: next.has(id) })),
    edges: links.map((link) => ({ ...link, critical: next.get(link.from) === link.to })),
    criticalPath,
  };
}

type Link = Pick<GraphEdge, 'from' | 'to'>;

/** By position: what each node waits for, and an order in which each comes after those. */
export function orderOf(nodes: readonly { id: string }[], edges: readonly Link[]) {
  const index = new Map(nodes.map(({ id }, at) => [id, at]));
  const earlier = nodes.map((): number[] => []);
  for (const { from, to } of edges) earlier[index.get(to) ?? -1]?.push(index.get(from) ?? -1);
  return { earlier, sorted: inOrder(earlier).sorted };
}

const isFinished = (task: Pick<GraphNode, 'state'>) => hasLanded(task) || task.state === 'skipped';

function longestChain(tasks: readonly GraphTask[], links: readonly Link[]): string[] {
  const isOver = tasks.every(isFinished);
  const lengths = tasks.flatMap((task) => task.estimate_ms ?? (hasLanded(task) && task.ms > 0 ? task.ms : []));
  const usual = meanOf(lengths) ?? 1;
  const { earlier, sorted } = orderOf(tasks, links);
  type Chain = { id: string; ms: number; before: Chain | undefined };
  const longer = (a: Chain | undefined, b: Chain | undefined) => (b && b.ms > (a?.ms ?? 0) ? b : a);
  const chains: (Chain | undefined)[] = tasks.map(() => undefined);
  for (const at of sorted) {
    const task = tasks[at];
    if (!task || (!isOver && isFinished(task))) continue;
    const before = earlier[at]?.map((other) => chains[other]).reduce(longer, undefined);
    chains[at] = { id: task.id, ms: (before?.ms ?? 0) + (isOver ? task.ms : (task.estimate_ms ?? usual)), before };
  }
  const path: string[] = [];
  for (let chain = chains.reduce(longer, undefined); chain; chain = chain.before) path.push(chain.id);
  return path.reverse();
}

/** Without the tasks that have no edge. */
export function linkedPart(view: GraphView): GraphView {
  return partOf(view, new Set(view.edges.flatMap(({ from, to }) => [from, to])));
}

/** At most `most` tasks, spreading along the edges from blocked and busy ones, then unfinished ones, then the last. */
export function nearTrouble(view: GraphView, most: number): GraphView {
  const { nodes, edges } = view;
  if (nodes.length <= most) return view;
  const neighbours = new Map(nodes.map(({ id }): [string, string[]] => [id, []]));
  for (const { from, to } of edges) neighbours.get(to)?.push(from);
  for (const { from, to } of edges) neighbours.get(from)?.push(to);
  const inState = (...states: GraphNode['state'][]) => nodes.filter(({ state }) => states.includes(state));
  const seeds = [[...inState('blocked'), ...inState('running', 'checking')], nodes.filter((node) => !isFinished(node))];
  const chosen = new Set<string>();
  for (const group of [...seeds, ...nodes.toReversed().map((node) => [node])]) {
    const queue = group.slice(0, Math.ceil(most / 2)).map(({ id }) => id);
    for (const id of queue) {
      if (chosen.size >= most) break;
      if (chosen.has(id)) continue;
      chosen.add(id);
      queue.push(...(neighbours.get(id) ?? []));
    }
  }
  return partOf(view, chosen);
}

function partOf({ nodes, edges, criticalPath }: GraphView, ids: ReadonlySet<string>): GraphView {
  return {
    nodes: nodes.filter(({ id }) => ids.has(id)),
    edges: edges.filter(({ from, to }) => ids.has(from) && ids.has(to)),
    criticalPath,
  };
}
