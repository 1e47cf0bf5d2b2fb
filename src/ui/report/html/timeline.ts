import { count, duration } from '../../../text/text.ts';
import type { Report } from '../../../views/report.ts';
import { type Bar, type Timeline, timelinesOf } from '../../../views/timeline.ts';
import { clock, dayAndTime, tickLabel } from '../../../views/wording.ts';
import { anchorOf, type Content, html } from './markup.ts';

const MOST_RUNS = 3;
const MOST_BARS = 1500;

export function timeline(report: Report): Content {
  const runs = timelinesOf(report, { mostBars: MOST_BARS });
  if (runs.length === 0) return html`<p class="quiet">No agent has worked yet.</p>`;
  return html`${runs.slice(-MOST_RUNS).map(chart)}
<p class="quiet legend"><i class="span preparing"></i> preparing <i class="span working"></i> agent at work
<i class="span checking"></i> checks <i class="span checking failed"></i> checks that failed
${runs.length > MOST_RUNS && ` · not drawn: ${count(runs.length - MOST_RUNS, 'earlier run')}`}</p>`;
}

function chart({ from, ms, lanes, ticks, tickMs, omitted }: Timeline): Content {
  const rows = lanes.map(
    ({ worker, bars }) => html`<span>Worker ${worker}</span><div class="lane">${bars.map(bar)}</div>`,
  );
  const axis = ticks.map(({ at, left }) => html`<time style="left:${left}%">${tickLabel(at, tickMs)}</time>`);
  return html`<div class="panel scroll"><p class="quiet">${dayAndTime(from)}, for ${duration(ms)}${omitted > 0 && `; without the ${count(omitted, 'shortest step')}`}</p>
<div class="timeline">${rows}<span></span><div class="axis">${axis}</div></div></div>`;
}

/** Waiting gets no bar: the lane's line shows through. */
function bar({ task, activity, from, ms, failed, left, width }: Bar): Content {
  if (activity === 'waiting') return false;
  const hasRoom = activity === 'working' && width > 0.75 * (task?.length ?? 0) + 0.3;
  return html`<a class="span ${activity}${failed && ' failed'}" ${task !== null && html`href="#${anchorOf(task)}"`} tabindex="-1"
style="left:${left}%;width:${width}%"
title="${task ?? 'The branch'}: ${activity}${failed && ', failed'}, ${clock(from)}, ${duration(ms)}">${hasRoom && task}</a>`;
}
