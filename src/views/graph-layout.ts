// Where the task graph's boxes and arrows go. Time runs from left to right.

import { longestChains } from '../engine/graph.ts';
import { type GraphEdge, type GraphNode, type GraphView, orderOf } from './graph.ts';

export const BOX = { width: 172, height: 42 } as const;
export const GAP = { column: 36, row: 12, margin: 4 } as const;

/** A box's top left corner. */
export interface Point {
  x: number;
  y: number;
}

export interface GraphLayout {
  width: number;
  height: number;
  nodes: (GraphNode & Point)[];
  /** `path` is the `d` of an SVG path. */
  edges: (GraphEdge & { path: string })[];
}

/** Each node's column: the first after all that it waits for. */
export function columnsOf({ nodes, edges }: GraphView): Map<string, number> {
  const chains = longestChains(orderOf(nodes, edges), () => 1);
  return new Map(nodes.map(({ id }, at) => [id, (chains[at] ?? 1) - 1]));
}

/**
 * Quick for a graph of any size, at the price that a long arrow may pass behind a box. Each column is ordered by where
 * its arrows come from, which spares most crossings.
 */
export function plainLayout(view: GraphView): GraphLayout {
  const { earlier } = orderOf(view.nodes, view.edges);
  const columns: number[][] = [];
  for (const [at, column] of [...columnsOf(view).values()].entries()) {
    columns[column] ??= [];
    columns[column].push(at);
  }
  const nodes = view.nodes.map((node) => ({ ...node, x: 0, y: 0 }));
  const pull = (at: number) => {
    const others = earlier[at] ?? [];
    return others.reduce((sum, other) => sum + (nodes[other]?.y ?? 0), 0) / (others.length || 1);
  };
  columns.forEach((members, column) => {
    const ordered = members.map((at) => ({ at, pull: pull(at) })).sort((a, b) => a.pull - b.pull);
    for (const [row, { at }] of ordered.entries()) {
      const x = GAP.margin + column * (BOX.width + GAP.column);
      Object.assign(nodes[at] ?? {}, { x, y: GAP.margin + row * (BOX.height + GAP.row) });
    }
  });
  const byId = new Map(nodes.map((node) => [node.id, node]));
  return {
    width: nodes.reduce((most, { x }) => Math.max(most, x + BOX.width + GAP.margin), 0),
    height: nodes.reduce((most, { y }) => Math.max(most, y + BOX.height + GAP.margin), 0),
    nodes,
    edges: view.edges.map((edge) => ({
      ...edge,
      path: arrow([edge.from, edge.to].flatMap((id) => byId.get(id) ?? [])),
    })),
  };
}

/** From the first box to the last, running level through the empty places between them. */
export function arrow([start, ...stops]: readonly Point[]): string {
  if (!start) return '';
  const level = ({ y }: Point) => y + BOX.height / 2;
  let from = start;
  let path = `M${start.x + BOX.width} ${level(start)}`;
  for (const to of stops) {
    const middle = (from.x + BOX.width + to.x) / 2;
    const end = to === stops.at(-1) ? to.x : to.x + BOX.width;
    path += `C${middle} ${level(from)} ${middle} ${level(to)} ${to.x - 7} ${level(to)}H${end}`;
    from = to;
  }
  return path;
}
