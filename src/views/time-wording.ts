import { count, duration, some } from '../text/text.ts';
import type { SharedGates } from './report.ts';
import type { Part, TimeSpent } from './time-spent.ts';
import { dayAndTime } from './wording.ts';

const labels: Record<Part, [long: string, short: string]> = {
  agents: ['Agents', 'agents'],
  first: ['The first check', 'first check'],
  final: ['The final check', 'final check'],
  gates: ['Gates', 'gates'],
  conditions: ['Conditions', 'conditions'],
  reruns: ['Reruns for proof, protection and second tries', 'reruns'],
  setup: ['Worktrees and set-up', 'set-up'],
  discarded: ['Checks thrown away, as when a candidate ahead failed', 'checks thrown away'],
  waiting: ['Waiting: a usage limit, a pause or an answer', 'waiting'],
  other: ['The rest: git, and tillgreen itself', 'the rest'],
};

const MOST_IN_LINE = 4;

/** The run that a report accounts for: the latest in which an agent worked. */
export function timeToTell(times: readonly TimeSpent[]): TimeSpent | undefined {
  return times.findLast(({ parts }) => parts.agents.total_ms > 0);
}

export function timeRows({ parts, wall_ms: wall }: TimeSpent) {
  return (Object.keys(labels) as Part[])
    .filter((part) => parts[part].total_ms > 0)
    .map((part) => {
      const { wall_ms, total_ms } = parts[part];
      const [label, short] = labels[part];
      const percent = Math.round((100 * wall_ms) / wall);
      return { part, label, short, ms: wall_ms, percent, wall: duration(wall_ms), total: duration(total_ms) };
    });
}

const againstAgents = ({ wall_ms, agents_alone_ms: alone }: TimeSpent) =>
  alone > 0 && `${(wall_ms / alone).toFixed(wall_ms < 10 * alone ? 2 : 0)} times the agents' own ${duration(alone)}`;

const forEachCommit = ({ gate_runs, commits }: TimeSpent) => Number((gate_runs / commits).toFixed(1));

export function timeHeadline(time: TimeSpent): string {
  const against = againstAgents(time);
  return `The run of ${dayAndTime(time.started_at)} took ${duration(time.wall_ms)}${against ? `: ${against}, which is what their turns would take on the same workers with no checks` : ''}.`;
}

export function timeNotes(time: TimeSpent): string[] {
  const { gate_runs, commits, complete } = time;
  const repeated = Object.entries(time.gate_runs_by_task)
    .filter(([, runs]) => runs >= 2)
    .sort(([, a], [, b]) => b - a)
    .map(([task, runs]) => `${task} (${runs})`);
  return [
    'A moment at which several things went on counts for the first of them here. "In all" adds up what ran side by side.',
    gate_runs > 0 &&
      `The gates ran ${count(gate_runs, 'time')}${commits > 0 ? ` for ${count(commits, 'commit')}, ${forEachCommit(time)} a commit` : ''}, the first and the final check included.${repeated.length > 0 ? ` Most often for ${some(repeated, 5)}.` : ''}`,
    !complete && 'This run recorded only results, so set-up, reruns and cancelled checks are in the rest.',
  ].filter((note) => note !== false);
}

/** For the summary at the end of a run. */
export function timeLine(time: TimeSpent): string {
  const largest = timeRows(time)
    .filter(({ percent }) => percent > 0)
    .sort((a, b) => b.ms - a.ms)
    .slice(0, MOST_IN_LINE)
    .map(({ short, percent }) => `${short} ${percent}%`);
  const runs = time.gate_runs > 0 && time.commits > 0 && `${count(forEachCommit(time), 'gate run')} a commit`;
  return `Time: ${[againstAgents(time), largest.join(', '), runs].filter(Boolean).join(' · ')}`;
}

export const SHARED_GATES = 'The gates ran once for each of these groups, on its last commit, and not on the others.';

export const gatesPlace = ({ commit }: SharedGates) => `checked on ${commit.slice(0, 8)}`;
