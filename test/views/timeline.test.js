import { expect, test } from 'vitest';
import { timelinesOf } from '../../src/views/timeline.ts';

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
    tasks: [
      { id: 'A', state: 'done' },
      { id: 'B', state: 'running' },
    ],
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
