import fc from 'fast-check';
import { expect, test } from 'vitest';
import { turnActivity } from '../../src/activity/turn-activity.ts';
import { layOut, readablePart } from '../../src/ui/report/lay-out.ts';
import { countsByKind, editsPerFile, failedCalls, filterActivity } from '../../src/views/activity.ts';
import { graphViewOf } from '../../src/views/graph.ts';
import { BOX, plainLayout } from '../../src/views/graph-layout.ts';
import { timelinesOf } from '../../src/views/timeline.ts';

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

test("a turn's calls meet their results, whatever the agent calls its tools", () => {
  const items = turnActivity(
    [
      { type: 'tool-call', id: '1', name: 'MultiEdit', detail: 'a.js' },
      { type: 'tool-call', id: '2', name: 'command_execution', detail: 'npm test (unit)', at: 'later' },
      { type: 'tool-result', id: '2', ok: false, output: 'Two FAILING' },
      { type: 'tool-result', id: '1', ok: true },
      { type: 'tool-call', name: 'file_change', detail: 'a.js, b.js' },
      { type: 'tool-call', name: 'write_file', detail: 'c.js' },
      { type: 'tool-result', ok: false },
      { type: 'tool-call', name: 'TodoWrite' },
      { type: 'usage', usage: {} },
      { type: 'end', outcome: 'timeout' },
    ],
    { task: 'T', attempt: 1, at: 'start' },
  );
  expect(countsByKind(items)).toEqual([
    { kind: 'edit', count: 3, failed: 1 },
    { kind: 'shell', count: 1, failed: 1 },
    { kind: 'tool', count: 1, failed: 0 },
    { kind: 'stop', count: 1, failed: 1 },
  ]);
  expect(failedCalls(items)).toMatchObject([
    { at: 'later', output: 'Two FAILING' },
    { at: 'start', text: 'c.js' },
  ]);
  expect(editsPerFile(items)).toEqual([
    { path: 'a.js', edits: 2, failed: 0, heat: 1 },
    { path: 'b.js', edits: 1, failed: 0, heat: 0.5 },
    { path: 'c.js', edits: 0, failed: 1, heat: 0 },
  ]);
  const found = (filter) => filterActivity(items, filter).map(({ text }) => text);
  expect(found({ text: 'failing (UNIT' })).toEqual(['npm test (unit)']);
  expect(found({ file: 'b.js', task: 'T' })).toEqual(['a.js, b.js']);
  expect(found({ kinds: ['edit'], failed: false, task: 'U' })).toEqual([]);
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

test('a lane accounts for all of its time, and only work that is under way reaches to now', () => {
  const at = (seconds) => new Date(seconds * 1000).toISOString();
  const span = (worker, id, activity, from, to) => ({
    worker,
    task: id,
    activity,
    from: at(from),
    to: at(to),
    failed: false,
  });
  const spans = [span(1, 'A', 'working', 1, 4), span(2, 'B', 'working', 2, 6), span(1, 'A', 'checking', 4, 6)];
  const report = {
    runs: [{ started_at: at(0), until: at(6), spans }],
    tasks: [task('A', { state: 'done' }), task('B', { state: 'running' })],
  };
  const [{ lanes }] = timelinesOf(report, { now: 10_000 });
  expect(lanes.map(({ bars }) => bars.map(({ activity, left, width }) => `${activity} ${left}+${width}`))).toEqual([
    ['waiting 0+10', 'working 10+30', 'checking 40+20', 'waiting 60+40'],
    ['waiting 0+20', 'working 20+80'],
  ]);
  const [cut] = timelinesOf(report, { mostBars: 2 });
  expect(cut).toMatchObject({ ms: 6000, omitted: 3 });
  expect(cut.lanes[0].totals).toEqual({ preparing: 0, working: 3000, checking: 2000, waiting: 1000 });
});
