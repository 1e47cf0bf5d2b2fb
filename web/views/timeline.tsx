import { useEffect, useMemo } from 'react';
import { count, duration } from '../../src/text/text.ts';
import type { GoalView } from '../../src/views/dashboard.ts';
import type { RunTimeline } from '../../src/views/history.ts';
import { isUnderWay } from '../../src/views/status.ts';
import { type Bar, type Lane, timelinesOf } from '../../src/views/timeline.ts';
import { clock, dayAndTime, tickLabel } from '../../src/views/wording.ts';
import { type Address, adjust, href } from '../address.ts';
import { pathOf, useFetched } from '../api.ts';
import { useNow } from '../live.ts';
import { Card, Chip, Empty, Loading } from '../parts/basics.tsx';
import { Finder, markOf, useFound } from '../parts/finder.tsx';
import { useSession } from '../session.ts';

const MOST_BARS = 1500;
const ZOOMS = [1, 4, 16];

const labels: Record<Bar['activity'], string> = {
  preparing: 'Preparing',
  working: 'Working',
  checking: 'Checking',
  waiting: 'Waiting',
};
const activities = Object.keys(labels) as Bar['activity'][];

export function Timeline({ goal, params }: { goal: GoalView; params: Address['params'] }) {
  const { isLive } = useSession();
  const { data: runs, error } = useFetched<RunTimeline[]>(
    pathOf('timeline', { goal: goal.goal }),
    `${isLive}${goal.seq}`,
  );
  const time = useNow(isLive && isUnderWay(goal));
  const now = isUnderWay(goal) ? time : undefined;
  const found = useFound(goal.tasks, params);
  const sought = found.current?.id;
  const timelines = useMemo(
    () => runs && timelinesOf({ runs, tasks: goal.tasks }, { now, mostBars: MOST_BARS, keep: sought }),
    [runs, goal.tasks, now, sought],
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: each of these moves the bar that was found.
  useEffect(() => {
    document.querySelector('.bar.found')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [sought, params.zoom, params.run, runs === undefined]);
  if (!timelines) return <Loading error={error} />;
  const withSought = timelines.findLast(({ lanes }) =>
    lanes.some(({ bars }) => bars.some(({ task }) => task === sought)),
  );
  const shown = timelines[Number(params.run) - 1] ?? withSought ?? timelines.at(-1);
  if (!shown) {
    return (
      <Empty icon="timeline" title="No agent has worked yet">
        <p>Each worker gets a lane here with its first turn.</p>
      </Empty>
    );
  }
  const { from, ms, lanes, ticks, tickMs, omitted } = shown;
  const zoom = ZOOMS.find((factor) => `${factor}` === params.zoom) ?? 1;
  return (
    <>
      <div className="card">
        <Finder found={found} note={!withSought && 'not begun'} />
        <div className="toolbar">
          {timelines.length > 1 && (
            <select
              aria-label="Run"
              value={timelines.indexOf(shown) + 1}
              onChange={(event) => adjust({ run: event.target.value })}
            >
              {timelines.map((run, at) => (
                <option key={run.from} value={at + 1}>
                  Run {at + 1}
                </option>
              ))}
            </select>
          )}
          <p className="grow quiet">
            <b>{dayAndTime(from)}</b> for {duration(ms)}
            {omitted > 0 && `, without the ${count(omitted, 'shortest step')}`}
          </p>
          {ZOOMS.map((factor) => (
            <Chip
              key={factor}
              isOn={factor === zoom}
              onToggle={() => adjust({ zoom: factor > 1 ? factor : undefined })}
            >
              {factor === 1 ? 'Whole run' : `${factor}×`}
            </Chip>
          ))}
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus. */}
        <section className="timeline" aria-label="Each worker's steps" tabIndex={0}>
          <div style={{ width: `${100 * zoom}%` }}>
            {lanes.map(({ worker, bars }) => (
              <div key={worker} className="lane">
                <span>Worker {worker}</span>
                <div>
                  {ticks.map(({ at, left }) => (
                    <i key={at} style={{ left: `${left}%` }} />
                  ))}
                  {bars.map((bar) => (
                    <Step key={`${bar.from} ${bar.activity} ${bar.task}`} bar={bar} mark={markOf(found, bar.task)} />
                  ))}
                </div>
              </div>
            ))}
            <div className="lane axis">
              <span />
              <div>
                {ticks.map(({ at, left }) => (
                  <time key={at} style={{ left: `${left}%` }}>
                    {tickLabel(at, tickMs)}
                  </time>
                ))}
              </div>
            </div>
          </div>
        </section>
        <p className="legend foot">
          {activities.map((activity) => (
            <span key={activity}>
              <i className={`bar is-${activity}`} /> {labels[activity]}
            </span>
          ))}
          <span>
            <i className="bar is-checking failed" /> Checks failed
          </span>
        </p>
      </div>
      <Totals lanes={lanes} ms={ms} />
    </>
  );
}

function Step({ bar: { activity, task, failed, from, ms, left, width }, mark }: { bar: Bar; mark: string }) {
  const what = `${labels[activity].toLowerCase()}${failed ? ', failed' : ''}, from ${clock(from)} for ${duration(ms)}`;
  const title = activity === 'waiting' ? what : `${task ?? 'The whole branch'}: ${what}`;
  const look = {
    className: `bar is-${activity} ${failed ? 'failed' : ''} ${mark}`,
    title,
    style: { left: `${left}%`, width: `${width}%` },
  };
  if (task === null) return <span {...look} />;
  const isTurn = activity === 'working';
  // Only a turn's working bar is a stop for Tab; its other bars lead to the same page.
  return (
    <a {...look} href={href('task', { id: task })} aria-label={title} tabIndex={isTurn ? undefined : -1}>
      {isTurn && <span>{task}</span>}
    </a>
  );
}

function Totals({ lanes, ms }: { lanes: Lane[]; ms: number }) {
  return (
    <Card title="Where the time went">
      <table>
        <thead>
          <tr>
            <th scope="col">Worker</th>
            {activities.map((activity) => (
              <th key={activity} scope="col">
                {labels[activity]}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {lanes.map(({ worker, totals }) => (
            <tr key={worker}>
              <th scope="row">{worker}</th>
              {activities.map((activity) => (
                <td key={activity}>
                  {duration(totals[activity])}{' '}
                  <span className="quiet roomy share">{Math.round((100 * totals[activity]) / ms)}%</span>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
