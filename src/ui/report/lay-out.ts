import { type GraphView, nearTrouble } from '../../views/graph.ts';
import { arrow, BOX, columnsOf, GAP, type GraphLayout, type Point, plainLayout } from '../../views/graph-layout.ts';

const MOST_NODES = 100;
/** Dagre's cost grows steeply with the number of columns that edges cross. */
const MOST_CROSSED = 400;

/** Places every task: with dagre while that is quick, and otherwise in plain columns. */
export async function layOut(view: GraphView): Promise<GraphLayout> {
  return view.edges.length > 0 && isReadable(view) ? withDagre(view) : plainLayout(view);
}

/** Of a graph too large for a page that cannot zoom, the part around what is stuck or unfinished. */
export function readablePart(view: GraphView): GraphView {
  let part = view;
  for (let most = MOST_NODES >> 1; !isReadable(part); most >>= 1) part = nearTrouble(view, most);
  return part;
}

function isReadable(view: GraphView): boolean {
  if (view.nodes.length > MOST_NODES) return false;
  const columns = columnsOf(view);
  const crossed = view.edges.reduce((sum, { from, to }) => sum + (columns.get(to) ?? 0) - (columns.get(from) ?? 0), 0);
  return crossed <= MOST_CROSSED;
}

async function withDagre({ nodes, edges }: GraphView): Promise<GraphLayout> {
  const { Graph, layout } = await import('@dagrejs/dagre');
  const spacing = { nodesep: GAP.row, edgesep: 8, ranksep: GAP.column, marginx: GAP.margin, marginy: GAP.margin };
  const dag = new Graph().setGraph({ rankdir: 'LR', ...spacing });
  // Dagre keeps nodes in plain objects, where a task named `constructor` would clash with the prototype.
  const key = (id: string) => `task ${id}`;
  for (const { id } of nodes) dag.setNode(key(id), { ...BOX });
  // Of two tasks that are otherwise alike, the one whose edge was added last comes out on top.
  for (const { from, to } of edges.toReversed()) dag.setEdge(key(from), key(to), {});
  layout(dag);

  const corner = ({ x, y }: Point) => ({ x: Math.round(x - BOX.width / 2), y: Math.round(y - BOX.height / 2) });
  const { width = 0, height = 0 } = dag.graph();
  return {
    width,
    height,
    nodes: nodes.map((node) => ({ ...node, ...corner(dag.node(key(node.id))) })),
    edges: edges.map((edge) => {
      const [from, to] = [key(edge.from), key(edge.to)];
      // Every other point is where the layout left room in a column, so the arrow passes behind no box.
      const room = (dag.edge(from, to).points as Point[]).slice(1, -1).filter((_, at) => at % 2 === 1);
      return { ...edge, path: arrow([dag.node(from), ...room, dag.node(to)].map(corner)) };
    }),
  };
}
