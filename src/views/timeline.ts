// What each worker did when, as every screen draws it. Times are in milliseconds since 1970.
import type { RunTimeline, Span } from './history.ts';
import type { Status } from './status.ts';

export interface Bar {
  /** A worker is `waiting` while it holds no task. */
  activity: Span['activity'] | 'waiting';
  /** Null while waiting, and for a check of the whole branch. */
  task: string | null;
  failed: boolean;
  from: number;
  ms: number;
  /** In per cent of the run's length. */
  left: number;
  width: number;
}

export interface Lane {
  worker: number;
  bars: Bar[];
  /** The time in each activity, bars that were left out included. */
  totals: Record<Bar['activity'], number>;
}

export interface Timeline {
  from: number;
  ms: number;
  lanes: Lane[];
  /** Round times for the axis, `tickMs` apart. */
  ticks: { at: number; left: number }[];
  tickMs: number;
  /** How many of the shortest bars were left out. */
  omitted: number;
}

export interface TimelineOptions {
  /** Given while the run goes on: it then reaches to this time, and so does the work that is under way. */
  now?: number;
  mostBars?: number;
  /** A task whose bars are never among those left out. */
  keep?: string;
}

const DAY_SECONDS = 86_400;
const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200, DAY_SECONDS];

/** One for each run in which an agent worked, oldest first, so that the day between two nights takes no room. */
export function timelinesOf(
  { runs, tasks }: { runs: readonly RunTimeline[]; tasks: readonly Pick<Status['tasks'][number], 'id' | 'state'>[] },
  { now, mostBars = Number.POSITIVE_INFINITY, keep }: TimelineOptions = {},
): Timeline[] {
  const busy = new Set(tasks.flatMap(({ id, state }) => (state === 'running' || state === 'checking' ? [id] : [])));
  return runs
    .filter(({ spans }) => spans.some(({ activity }) => activity === 'working'))
    .map((run) => timelineOf(run, run === runs.at(-1) ? now : undefined, busy, mostBars, keep));
}

function timelineOf(
  run: RunTimeline,
  now: number | undefined,
  busy: ReadonlySet<string>,
  mostBars: number,
  keep: string | undefined,
): Timeline {
  const start = Date.parse(run.started_at);
  const end = Math.max(start + 1, Date.parse(run.until), now ?? 0);
  const ms = end - start;
  const percent = (part: number) => Math.round((100_000 * part) / ms) / 1000;

  const lanes = [...new Set(run.spans.map(({ worker }) => worker))]
    .sort((a, b) => a - b)
    .map((worker) => {
      const lane: Lane = { worker, bars: [], totals: { preparing: 0, working: 0, checking: 0, waiting: 0 } };
      let reached = start;
      const add = ({ activity, task, failed }: Pick<Bar, 'activity' | 'task' | 'failed'>, from: number, to: number) => {
        const place = { left: percent(from - start), width: percent(to - from) };
        lane.bars.push({ activity, task, failed, from, ms: to - from, ...place });
        lane.totals[activity] += to - from;
        reached = Math.max(reached, to);
      };
      const waitUntil = (time: number) =>
        time > reached && add({ activity: 'waiting', task: null, failed: false }, reached, time);
      const spans = run.spans.filter((span) => span.worker === worker);
      const latest = spans.findLast(({ task }) => task !== null);
      for (const span of spans) {
        const goesOn = now !== undefined && span === latest && span.to === run.until && busy.has(span.task ?? '');
        waitUntil(Date.parse(span.from));
        add(span, Date.parse(span.from), goesOn ? end : Date.parse(span.to));
      }
      waitUntil(end);
      return lane;
    });

  const bars = lanes.flatMap((lane) => lane.bars);
  const shortest = bars.length > mostBars ? bars.sort((a, b) => b.ms - a.ms).slice(mostBars) : [];
  const omitted = new Set(shortest.filter(({ task }) => task !== keep));
  for (const lane of lanes) lane.bars = lane.bars.filter((bar) => !omitted.has(bar));

  const days = Math.ceil(ms / 8000 / DAY_SECONDS);
  const tickMs = 1000 * (TICK_SECONDS.find((seconds) => ms / seconds < 9000) ?? days * DAY_SECONDS);
  const ticks: Timeline['ticks'] = [];
  for (let at = Math.ceil(start / tickMs) * tickMs; at < start + ms * 0.95; at += tickMs)
    ticks.push({ at, left: percent(at - start) });
  return { from: start, ms, lanes, ticks, tickMs, omitted: omitted.size };
}
