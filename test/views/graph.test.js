import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut, readablePart } from '../../src/ui/report/lay-out.ts';
import { graphViewOf } from '../../src/views/graph.ts';
import { BOX, plainLayout } from '../../src/views/graph-layout.ts';

const task = (id, more) => ({
  id,
  title: id,
  state: 'pending',
  depends_on: [],
  after: [],
  ms: 0,
  estimate_ms: null,
  ...more,
});

test('the critical path is the longest way still to go, and afterwards the one that took longest', () => {
  const tasks = [
    task('A', { state: 'done', ms: 5 }),
    task('B', { depends_on: ['A'], estimate_ms: 10 }),
    task('C', { depends_on: ['A'], estimate_ms: 60 }),
    task('D', { depends_on: ['B'], after: ['C', 'gone'] }),
  ];
  const view = graphViewOf(tasks);
  expect(view.criticalPath).toEqual(['C', 'D']);
  expect(view.edges.filter(({ critical }) => critical)).toEqual([
    { from: 'C', to: 'D', kind: 'after', critical: true },
  ]);
  const over = tasks.map((each) => ({ ...each, state: 'done', ms: each.id === 'B' ? 90 : 5 }));
  expect(graphViewOf(over).criticalPath).toEqual(['A', 'B', 'D']);
});

test('in either layout no boxes overlap, and every arrow points right', async () => {
  const graphs = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { maxLength: 14 });
  const name = (at) => ['constructor', '__proto__'][at] ?? `T${at}`;
  const holds = async (links) => {
    const view = graphViewOf(
      links.map((to, at) => task(name(at), { depends_on: at ? to.map((n) => name(n % at)) : [] })),
    );
    for (const { nodes, edges, width, height } of [plainLayout(view), await layOut(view)]) {
      const x = new Map(nodes.map((node) => [node.id, node.x]));
      for (const { from, to } of edges) expect(x.get(to)).toBeGreaterThan(x.get(from) + BOX.width);
      for (const a of nodes) {
        expect(a.x + BOX.width <= width && a.y + BOX.height <= height).toBe(true);
        expect(nodes.filter((b) => Math.abs(a.x - b.x) < BOX.width && Math.abs(a.y - b.y) < BOX.height)).toEqual([a]);
      }
    }
  };
  await fc.assert(fc.asyncProperty(graphs, holds), { seed: 1, numRuns: 25 });
});

test('a chain of 10,000 tasks is laid out whole, and its readable part holds what is blocked', async () => {
  const chain = Array.from({ length: 10_000 }, (_, at) => task(`T${at}`, { depends_on: at ? [`T${at - 1}`] : [] }));
  chain[5000].state = 'blocked';
  const view = graphViewOf(chain);
  expect(view.criticalPath).toHaveLength(10_000);
  expect((await layOut(view)).nodes).toHaveLength(10_000);
  expect(readablePart(view).nodes.map(({ id }) => id)).toContain('T5000');
});
