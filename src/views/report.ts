import type { Landing } from '../engine/events.ts';
import { addTo } from '../engine/graph.ts';
import { type CheckResult, describeCheck } from '../engine/results.ts';
import { type State, stateOf, taskOf } from '../engine/state.ts';
import { type Concern, concernsOf } from './concerns.ts';
import { baseKey, type History, type RunTimeline, type TurnSummary } from './history.ts';
import type { Status, TaskStatus } from './status.ts';
import { hasLanded } from './status.ts';

/** What `report --format json` prints: all of `status --json`, and how it came about. Fields may be added. */
export interface Report extends Omit<Status, 'tasks'> {
  /** Of the latest run. */
  started_at: string;
  ended_at: string | null;
  concerns: Concern[];
  tasks: TaskReport[];
  /** Oldest first. */
  runs: RunTimeline[];
  shared_gates: SharedGates[];
}

/** Landings for which the gates ran once, on `commit`. */
export interface SharedGates {
  commit: string;
  tasks: string[];
}

export interface TaskReport extends TaskStatus {
  depends_on: string[];
  after: string[];
  estimate_ms: number | null;
  /** The agent's own words: a claim, never evidence. */
  account: string | null;
  /** The checks on which it landed. */
  checks: CheckReport[];
  /** What failed last, while it is not done. */
  failures: CheckReport[];
  changes: Change[];
  turns: TurnSummary[];
  /** The time that its agents took. */
  ms: number;
  answers: { id: string; text: string; answer: string }[];
}

export interface CheckReport {
  name: string;
  ok: boolean;
  ms: number;
  failed_before: boolean;
  flaky: boolean;
  /** For a gate that did not run on this task's own commit: the later one on which it did. */
  ran_on: string | null;
  output: string | null;
  /** A PNG, relative to the goal's state folder. A page that passed has one only under its own task. */
  screenshot: string | null;
}

/** The tasks of a batch share theirs. In a chat, `from` and `to` are snapshots that only tillgreen can read. */
export interface Change {
  kind: 'landed' | 'repair' | 'unlanded';
  /** Null: the parent of `to`. */
  from: string | null;
  to: string;
  /** Git knows these, so they are null in the pure view, and wherever git no longer has the commit. */
  files: ChangedFile[] | null;
}

export interface ChangedFile {
  path: string;
  renamed_from: string | null;
  /** Null for a binary file. */
  added: number | null;
  removed: number | null;
  diff?: string;
}

export function reportOf(state: State, status: Status, history: History): Report {
  const changes = changesOf(state, history);
  const answers = answersOf(state);
  const latestLandings = new Map(state.landings.flatMap((landing) => landing.tasks.map((id) => [id, landing])));

  const tasks = status.tasks.map((task): TaskReport => {
    const { account, spent } = stateOf(state, task.id);
    const { dependsOn, after, estimateMs } = taskOf(state, task.id);
    const past = history.tasks.get(task.id);
    const describe = (result: CheckResult): CheckReport => ({
      name: describeCheck(result, [task.id]),
      ok: result.ok,
      ms: result.ms,
      failed_before: result.task === task.id && (past?.failedFirst.has(result.key) ?? false),
      flaky: result.flaky ?? false,
      ran_on: hasLanded(task) ? ranElsewhere(result, latestLandings.get(task.id)) : null,
      output: result.ok ? null : (result.output ?? null),
      screenshot: ((!result.ok || result.task === task.id) && result.screenshot) || null,
    });
    return {
      ...task,
      depends_on: dependsOn,
      after,
      estimate_ms: estimateMs ?? null,
      account,
      checks: hasLanded(task) ? (past?.passed.map(describe) ?? []) : [],
      failures: hasLanded(task) ? [] : (past?.lastFailure.map(describe) ?? []),
      changes: changes.get(task.id) ?? [],
      turns: past?.turns ?? [],
      ms: spent.ms,
      answers: answers.get(task.id) ?? [],
    };
  });
  return {
    ...status,
    started_at: state.run.startedAt,
    ended_at: state.run.endedAt,
    concerns: concernsOf(state, status, history),
    tasks,
    runs: history.runs,
    shared_gates: sharedGatesOf(state),
  };
}

/** For one of the checks on which work landed: the commit on which it ran, if that is not the work's own. */
export function ranElsewhere({ kind }: CheckResult, landing: Landing | undefined): string | null {
  return (kind === 'gate' && landing?.gatesOn !== landing?.tip && landing?.gatesOn) || null;
}

function sharedGatesOf({ landings }: State): SharedGates[] {
  const groups = new Map<string, Landing[]>();
  for (const landing of landings) if (landing.gatesOn) addTo(groups, landing.gatesOn, landing);
  return [...groups]
    .filter(([commit, group]) => group.some(({ tip }) => tip !== commit))
    .map(([commit, group]) => ({ commit, tasks: group.flatMap(({ tasks }) => tasks) }));
}

/** By task. Each task of a batch waited for the batch's questions, and its prompt had their answers. */
export function answersOf({ questions }: State): Map<string, TaskReport['answers']> {
  const answers = new Map<string, TaskReport['answers']>();
  for (const { question: id, tasks, text, answer } of questions)
    if (answer !== null) for (const task of tasks) addTo(answers, task, { id, text, answer });
  return answers;
}

/** By task, oldest first. */
export function changesOf(state: State, { bases }: History): Map<string, Change[]> {
  const changes = new Map<string, Change[]>();
  const add = (tasks: readonly string[], kind: Change['kind'], from: string | null, to: string) => {
    const change = { kind, from, to, files: null };
    for (const id of tasks) addTo(changes, id, change);
  };
  for (const { tasks, commit, tip, repair } of state.landings) {
    const kind = repair ? 'repair' : 'landed';
    const base = bases.get(baseKey(tasks[0] ?? '', tip));
    if (state.branch ? commit : base) add(tasks, kind, state.branch ? null : (base ?? null), tip);
  }
  const taken = state.taken.flatMap(({ landings }) => landings);
  for (const { id, commit, saved } of state.tasks) {
    // A commit of an earlier night, which the user has taken since.
    if (commit && !changes.has(id)) {
      add([id], 'landed', null, commit);
      const own = taken.filter(({ tasks }) => tasks.includes(id));
      const since = own.slice(own.findLastIndex(({ repair }) => !repair) + 1);
      for (const { tip } of since) add([id], 'repair', null, tip);
    }
    if (saved && saved.commit !== saved.base) add(saved.tasks, 'unlanded', saved.base, saved.commit);
  }
  return changes;
}
