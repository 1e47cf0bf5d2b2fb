// The canvas can import nothing of ours, so its words and positions are all worked out here. Every list has a bound.

import type { State } from '../../engine/state.ts';
import { currentStatus, isLive } from '../../journal/liveness.ts';
import { redacted } from '../../secrets/hide.ts';
import { plainText } from '../../text/plain-text.ts';
import { count, duration, oneLine, shorten, some } from '../../text/text.ts';
import { type ActivityItem, type ActivitySource, activityTotals, latestOf } from '../../views/activity.ts';
import { type GraphView, graphViewOf, linkedPart, nearTrouble } from '../../views/graph.ts';
import { BOX } from '../../views/graph-layout.ts';
import type { History } from '../../views/history.ts';
import { type Report, reportOf } from '../../views/report.ts';
import { timelinesOf } from '../../views/timeline.ts';
import * as words from '../../views/wording.ts';
import { layOut, readablePart } from '../report/lay-out.ts';
import { looks } from '../terminal/style.ts';

const MOST = { questions: 5, tasks: 12, focus: 14, lanes: 16, bars: 400 };
const ID_LENGTH = 40;
const URGENCY = ['blocked', 'review', 'running', 'checking', 'pending', 'done', 'skipped'] as const;

export async function goalData({ state, history }: { state: State; history: History }) {
  const report = reportOf(state, currentStatus(state), history);
  const { tasks, questions, rounds, started_at, ended_at } = report;
  const listed = URGENCY.flatMap((wanted) => tasks.filter((task) => task.state === wanted)).slice(0, MOST.tasks);
  return {
    title: shown(report.title || report.goal, 120),
    state: words.stateText(report),
    facts: ended_at ? `ended ${words.dayAndTime(ended_at)}` : started_at && `started ${words.dayAndTime(started_at)}`,
    detail: shown(report.detail ?? '', 300),
    done: `${tasks.filter((task) => task.state === 'done').length} of ${tasks.length}`,
    rounds: `${rounds.used} of ${rounds.limit}`,
    cost: words.costText(report) ?? 'unknown',
    shares: (['done', 'review', 'checking', 'running', 'blocked', 'pending', 'skipped'] as const)
      .map((state) => ({ state, count: tasks.filter((task) => task.state === state).length }))
      .filter((share) => share.count > 0),
    evidence: words.evidenceGroups(tasks).map(({ label, meaning }) => `${label}: ${meaning}.`),
    signs: Object.fromEntries(Object.entries(looks).map(([state, { sign }]) => [state, sign])),
    openQuestions: questions.length,
    questions: questions.slice(0, MOST.questions).map(({ id, task, text, options, ...stake }) => ({
      id,
      title: `${id} · ${shown(task, ID_LENGTH)} · ${words.stakeOf(stake)}`,
      text: shown(text, 400),
      options: shown(some(options), 200),
    })),
    tasks: listed.map((task) => ({
      id: shown(task.id, ID_LENGTH),
      title: shown(task.title, 100),
      state: task.state,
      note: shown(task.reason ?? '', 160),
      facts: words.facts(task.evidence && words.evidenceLabels[task.evidence], words.taskFacts(task)),
    })),
    moreTasks: tasks.length - listed.length,
    graphs: await Promise.all(partsToDraw(report).map((part) => graphData(part, tasks.length))),
    timeline: timelineData(report, isLive(state)),
  };
}

/** A small graph around what is stuck or busy and, if that is not all, a second that is as large as stays readable. */
function partsToDraw({ tasks }: Report): GraphView[] {
  const readable = readablePart(linkedPart(graphViewOf(tasks)));
  return [...new Set([nearTrouble(readable, MOST.focus), readable])].filter(({ nodes }) => nodes.length > 0);
}

async function graphData(part: GraphView, taskCount: number) {
  const { width, height, nodes, edges } = await layOut(part);
  return {
    width,
    height,
    box: BOX,
    nodes: nodes.map(({ id, title, state, x, y }) => ({
      name: shown(id, 18),
      title: shown(title, 24),
      tip: `${shown(id, ID_LENGTH)}: ${shown(title, 100)} (${state})`,
      state,
      x,
      y,
    })),
    edges: edges.map(({ path, kind, critical }) => ({ path, dashed: kind === 'after', critical })),
    note: words.facts(
      part.criticalPath.length > 1 &&
        `Critical path, in thick arrows: ${shown(part.criticalPath.slice(0, 60).join(' → '), 120)}`,
      edges.some(({ kind }) => kind === 'after') && 'A dashed arrow only orders two tasks',
      nodes.length < taskCount && `${nodes.length} of ${taskCount} tasks drawn`,
    ),
  };
}

/** Of the latest run in which an agent worked. */
function timelineData(report: Report, live: boolean) {
  const run = timelinesOf(report, { now: live ? Date.now() : undefined, mostBars: MOST.bars }).at(-1);
  if (!run) return null;
  return {
    note: words.facts(
      `${words.dayAndTime(run.from)}, for ${duration(run.ms)}`,
      run.omitted > 0 && `without the ${count(run.omitted, 'shortest step')}`,
      run.lanes.length > MOST.lanes && `${MOST.lanes} of ${run.lanes.length} workers`,
    ),
    // A canvas shares the window with an editor, and has room for few labels.
    ticks: run.ticks
      .filter((_, at) => run.ticks.length <= 5 || at % 2 === 0)
      .map(({ at, left }) => ({ left, label: words.tickLabel(at, run.tickMs) })),
    lanes: run.lanes.slice(0, MOST.lanes).map(({ worker, bars }) => ({
      worker,
      bars: bars.map(({ activity, failed, task, ms, left, width }) => ({
        look: failed ? 'failed' : activity,
        task: shown(task ?? '', ID_LENGTH),
        took: duration(ms),
        left,
        width,
      })),
    })),
  };
}

const MOST_ACTIVITY = { events: 15, failures: 15, files: 12, flagged: 3 };

export type ActivityData = ReturnType<typeof activityData>;

export function activityData({ type, id, title, at }: ActivitySource, items: readonly ActivityItem[]) {
  const totals = activityTotals(items, MOST_ACTIVITY);
  return {
    key: `${type} ${id.slice(0, 200)}`,
    label: `${type === 'goal' ? 'Goal' : 'Chat'}: ${shown(title, 32)}`,
    facts: words.facts(shown(title, 80), count(totals.total, 'event'), `last active ${words.dayAndTime(at)}`),
    discrepancies: totals.flagged
      .toReversed()
      .flatMap(({ discrepancies }) => discrepancies ?? [])
      .slice(-MOST_ACTIVITY.flagged)
      .map((text) => shown(text, 300)),
    counts: totals.counts,
    files: totals.files.map(({ path, edits, failed }) => ({ path: endOf(path), edits, failed })),
    moreFiles: totals.edited_files - totals.files.length,
    events: latestOf(items, MOST_ACTIVITY.events).map(row),
    failures: totals.failures.map(row),
    failureCount: totals.failed_calls,
  };
}

function row({ at, kind, tool, text, task, by, failed, output = '' }: ActivityItem) {
  return {
    time: words.clock(at),
    kind,
    who: shown(task ?? (by ? 'subagent' : ''), 24),
    text: shown(plainText(kind === 'tool' ? `${tool} ${text}` : text), 140),
    failed,
    output: failed ? shown(plainText(output), 140) : '',
  };
}

/** Shortens a path from the front, so that the file's name stays. */
function endOf(path: string): string {
  const letters = [...shown(path, 500)];
  return letters.length > 60 ? `…${letters.slice(-59).join('')}` : letters.join('');
}

/** Someone else's text, fit for a page that may be published: short, on one line, and without what looks like a secret. */
export function shown(text: string, length: number): string {
  return shorten(oneLine(redacted(text, 2000).replace(/\p{Bidi_Control}/gu, '')), length);
}
