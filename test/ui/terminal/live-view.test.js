import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { LiveView } from '../../../src/ui/terminal/live-view.ts';
import { unstyled } from '../../../src/ui/terminal/style.ts';
import { goalOf, Simulation } from '../../engine/simulation.js';

test('the live view shows a bar, the cost, and each worker with its latest action, within the width', () => {
  const tasks = [{ id: 'A' }, { id: 'B', dependsOn: ['A'] }, { id: 'C', dependsOn: ['A'] }];
  const simulation = new Simulation(goalOf({ tasks, jobs: 2 }), 1);
  simulation.run();
  const { before: state } = simulation.history.find(({ before }) => before.active.length === 2);

  let written = '';
  const write = (text) => {
    written += text;
  };
  const view = new LiveView({ isTTY: true, columns: 80, rows: 24, write }, unstyled);
  view.show({
    ...state,
    tasks: state.tasks.map((task) => ({
      ...task,
      spent: { ...task.spent, bill: { usd: 0.5, reported: 1, estimated: 0, unknown: 0 } },
    })),
  });
  view.note({ type: 'tool-call', worker: 1, name: 'Edit', detail: 'src/b.js' });
  view.note({ type: 'output', worker: 2, text: `older\n\x1b]0;title\x07${'wide '.repeat(50)}` });
  view.print('A landed');
  view.close();

  expect(written).not.toContain('title');
  const [news, bar, first, second] = stripVTControlCharacters(written).split('\n').filter(Boolean);
  expect(news).toBe('A landed');
  expect(bar).toMatch(/^█{8}░{16} 1\/3 done · 1 round · .+ · \$1\.50$/);
  expect(first).toMatch(/B Do B {2}preparing .* Edit src\/b\.js$/);
  expect(second).toMatch(/C Do C .* wide wide .*…$/);
  expect(second.length).toBeLessThan(80);

  written = '';
  const narrow = new LiveView({ isTTY: true, columns: 30, rows: 24, write }, unstyled);
  narrow.show(state);
  narrow.print('');
  narrow.close();
  expect(stripVTControlCharacters(written)).toMatch(/^█░{3} 1\/3 done · 1 round/m);
});
