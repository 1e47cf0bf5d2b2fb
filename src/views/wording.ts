// What the reports and the dashboard say alike. All of it is plain text, for each to escape in its own way.

import type { CostBasis } from '../engine/cost.ts';
import type { Landing } from '../engine/events.ts';
import type { Evidence } from '../engine/results.ts';
import { describeChangedTests } from '../engine/reviews.ts';
import { count, duration, oneLine, shorten, some } from '../text/text.ts';
import type { Concern } from './concerns.ts';
import type { TurnSummary } from './history.ts';
import type { Change, ChangedFile, CheckReport, Report, TaskReport } from './report.ts';
import type { QuestionStatus, Status, TaskStatus } from './status.ts';
import { hasLanded } from './status.ts';

export const concernLabels: Record<Concern['kind'], string> = {
  snapshot: 'Snapshot update',
  'flagged-edit': 'Flagged edit',
  'protected-edit': 'Protected edit',
  suppression: 'New suppression',
  unproven: 'Edited checks',
  weak: 'Not proven',
  flaky: 'Flaky check',
  warning: 'Warning',
};

export const evidenceLabels: Record<Evidence, string> = {
  proven: 'proven',
  checked: 'not proven',
  unproven: 'edited its checks',
  imported: 'marked done',
};

export const evidenceMeanings: Record<Evidence, string> = {
  proven: 'a check failed without the work, and passes with it',
  checked: 'the checks pass, but none of them shows that the work does what was asked',
  unproven: 'the checks pass only because the work changed them, and nobody has approved that',
  imported: 'the plan already said so, and no agent worked on it',
};

/** The finished tasks, by what shows that they are. */
export function evidenceGroups(tasks: readonly Pick<TaskStatus, 'id' | 'evidence'>[]) {
  return (['proven', 'checked', 'unproven', 'imported'] as const).flatMap((evidence) => {
    const ids = tasks.flatMap((task) => (task.evidence === evidence ? task.id : []));
    const label = `${ids.length} ${evidenceLabels[evidence]}`;
    return ids.length > 0 ? { evidence, ids, label, meaning: evidenceMeanings[evidence] } : [];
  });
}

export const changeLabels: Record<Change['kind'], string> = {
  landed: 'Changed',
  repair: 'Repair',
  unlanded: 'Not landed',
};

export const turnEnds: Record<NonNullable<TurnSummary['result'] | TurnSummary['outcome']>, string> = {
  landed: 'passed',
  passed: 'passed',
  failed: 'failed',
  'needs-approval': 'passed only with a protected edit',
  obstructed: 'met a failure that no agent can mend',
  'gate-broken': 'met a gate that was broken already',
  conflict: 'conflicted with other work',
  asked: 'asked a question',
  'sent-back': 'was sent back by the reviewer',
  rejected: 'passed, and you rejected it',
  finished: 'finished',
  limited: 'hit a usage limit',
  outage: 'could not reach its service',
  unusable: 'could not work',
  timeout: 'timed out',
  idle: 'timed out in silence',
  interrupted: 'was interrupted',
};

export const facts = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(' · ');

export function costText({ cost_usd, cost_basis }: Pick<Status, 'cost_usd' | 'cost_basis'>): string | null {
  return cost_usd === null ? null : money(cost_usd, cost_basis);
}

export function progress({ tasks }: Pick<Status, 'tasks'>): string {
  const [done, inReview] = ['done', 'review'].map((wanted) => tasks.filter(({ state }) => state === wanted).length);
  return `${done} of ${count(tasks.length, 'task')} done${inReview ? `, ${inReview} in review` : ''}`;
}

/** What is at stake in a question. */
export function stakeOf({ kind, unblocks }: Pick<QuestionStatus, 'kind' | 'unblocks'>): string {
  return kind === 'review' ? 'landed, and in review' : `unblocks ${count(unblocks, 'task')}`;
}

/** A question's options, each as `spell` writes it, with the recommended one marked. */
export function optionsOf(
  { options, recommended }: Pick<QuestionStatus, 'options' | 'recommended'>,
  spell = oneLine,
): string[] {
  return options.map((option) => `${spell(option)}${option === recommended ? ' (recommended)' : ''}`);
}

/** A question's text, split around its list of changed tests, which is code and wants a fixed width. */
export function questionParts({ text, tests }: Pick<QuestionStatus, 'text' | 'tests'>): [string, string, string] {
  const listed = describeChangedTests(tests);
  const at = listed ? text.indexOf(listed) : -1;
  return at < 0 ? [text, '', ''] : [text.slice(0, at).trim(), listed, text.slice(at + listed.length).trim()];
}

const MOST_FAILING = 3;

/** A line for each of a task's first failing tests, with its message but not its stack. */
export function failingLines({ failing }: Pick<TaskStatus, 'failing'>): string[] {
  const lines = failing.slice(0, MOST_FAILING).map(({ id, message = '' }) => {
    const said = shorten(oneLine(message.replace(/^\s+at .*$/gm, '')), 160);
    return `✗ ${shorten(oneLine(id), 160)}${said && `: ${said}`}`;
  });
  return failing.length > MOST_FAILING ? [...lines, '… and more'] : lines;
}

export function suppressionsIn(landings: readonly Landing[]): string | null {
  const places = landings.flatMap(({ suppressions }) => suppressions.map(({ path, line }) => `${path}:${line}`));
  return places.length > 0 ? `New skips and suppressions: ${some(places, 10)}` : null;
}

export function stateText({ state, reason }: Pick<Status, 'state' | 'reason'>): string {
  return reason ? `${state} (${reason})` : state;
}

export function runFacts(report: Report): string {
  const { started_at: start, ended_at: end } = report;
  return facts(
    count(report.rounds.used, 'round'),
    end && duration(Date.parse(end) - Date.parse(start)),
    costText(report) ?? 'cost unknown',
    end ? `ended ${dayAndTime(end)}` : start && `started ${dayAndTime(start)}`,
  );
}

export function taskFacts(task: TaskStatus & Pick<TaskReport, 'ms'>): string {
  return facts(task.attempts > 0 && count(task.attempts, 'attempt'), task.ms > 0 && duration(task.ms), costText(task));
}

/** The name of the one of `turns` that is `at` that place. An attempt goes on in a new turn after a question, for one. */
export function turnName(turns: readonly TurnSummary[], at: number): string {
  const names = turns
    .slice(0, at + 1)
    .map(({ role, attempt }) =>
      role === 'reviewer' ? 'Review' : `Attempt ${attempt}${role === 'worker' ? '' : ` (${role})`}`,
    );
  const times = names.filter((name) => name === names[at]).length;
  return `${names[at]}${times > 1 ? `, turn ${times}` : ''}`;
}

export function turnFacts(turn: TurnSummary): string {
  const { agent, model, ms } = turn;
  return facts(shorten(oneLine(agent), 60), model, ms !== null && duration(ms), costText(turn));
}

export function turnEnd({ outcome, result, failed }: TurnSummary): string {
  if (outcome === null) return 'has not ended';
  if (result === null) return turnEnds[outcome];
  const cutShort = outcome === 'timeout' || outcome === 'idle' ? `${turnEnds[outcome]}, and ` : '';
  const names = result === 'failed' ? shorten(failed.join(', '), 200) : '';
  return `${cutShort}${turnEnds[result]}${names && ` on ${names}`}`;
}

export const ranOnNote = (commit: string | null) =>
  commit && `ran on the later commit ${commit.slice(0, 8)}, not on this one`;

export function checkNotes({ ok, failed_before, flaky, ran_on, ms }: CheckReport): string {
  return facts(
    !ok && 'red from the start',
    failed_before && 'failed before the work',
    flaky && 'flaky',
    ranOnNote(ran_on),
    ms >= 1000 && duration(ms),
  );
}

export function fileName({ path, renamed_from }: ChangedFile): string {
  return oneLine(renamed_from ? `${renamed_from} → ${path}` : path);
}

export function fileSize({ added, removed }: ChangedFile): string {
  return added === null ? 'binary' : `+${added} −${removed}`;
}

export function placeOf({ path, line }: Concern): string | null {
  return path && oneLine(line === null ? path : `${path}:${line}`);
}

/** Tasks with a story to tell, those that need a person first; and the rest, each with what it waits for. */
export function sortTasks({ tasks }: Report): { told: TaskReport[]; waiting: [TaskReport, string[]][] } {
  const done = new Set(tasks.flatMap((task) => (hasLanded(task) ? task.id : [])));
  const isWaiting = ({ state, turns }: TaskReport) => state === 'pending' && turns.length === 0;
  const rank = ({ state }: TaskReport) => (state === 'blocked' || state === 'review' ? 0 : state === 'done' ? 2 : 1);
  return {
    told: tasks.filter((task) => !isWaiting(task)).sort((a, b) => rank(a) - rank(b)),
    waiting: tasks.filter(isWaiting).map((task) => [task, task.depends_on.filter((id) => !done.has(id))]),
  };
}

export function dayAndTime(time: string | number): string {
  const date = new Date(time);
  return `${date.toDateString().slice(0, 10)} ${date.toTimeString().slice(0, 5)}`;
}

export function money(usd: number, basis: CostBasis | null = null): string {
  const qualifier = basis === 'partial' ? 'at least ' : basis === 'estimated' ? 'about ' : '';
  return `${qualifier}$${usd > 0 && usd < 0.001 ? usd.toFixed(6).replace(/0+$/, '') : usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
}

export function clock(time: string | number): string {
  return new Date(time).toTimeString().slice(0, 8);
}

/** A time on an axis whose marks are `apartMs` apart. */
export function tickLabel(at: number, apartMs: number): string {
  return apartMs >= 43_200_000 ? dayAndTime(at) : clock(at).slice(0, apartMs < 60_000 ? 8 : 5);
}
