import { waitingUntil } from '../engine/agent-choice.ts';
import { addBills, type Bill, type CostBasis, costOf, emptyBill } from '../engine/cost.ts';
import type { Asked, StopReason } from '../engine/events.ts';
import { workBranchOf } from '../engine/git-names.ts';
import { dependantsOf } from '../engine/graph.ts';
import type { ChangedTest, Evidence, Failing } from '../engine/results.ts';
import { unrepaired } from '../engine/results.ts';
import { readyTasks, roundLimit } from '../engine/schedule.ts';
import { holderOf, isAwaited, isOpen, type State, tasksInReview, turnOf, type Work } from '../engine/state.ts';
import type { TaskState } from '../engine/task-state.ts';
import { evidenceOf, isBlocked, isDone, isUnfinished } from '../engine/task-state.ts';
import { count, some } from '../text/text.ts';

/** What `status --json` prints. Fields and states may be added. */
export interface Status {
  schema: 1;
  goal: string;
  title: string;
  branch: string | null;
  state: 'not-started' | 'running' | 'waiting' | 'paused' | 'interrupted' | 'stopped' | 'blocked' | 'review' | 'done';
  reason: StopReason | null;
  /** Why the run ended with work left, or why it cannot go on, in words. */
  detail: string | null;
  /** When a usage limit is expected to lift. */
  waiting_until: string | null;
  rounds: { used: number; limit: number };
  /** Null when it is unknown. */
  cost_usd: number | null;
  cost_basis: CostBasis | null;
  tasks: TaskStatus[];
  questions: QuestionStatus[];
  warnings: string[];
}

export interface TaskStatus {
  id: string;
  title: string;
  state: 'pending' | 'running' | 'checking' | 'review' | 'done' | 'blocked' | 'skipped';
  attempts: number;
  commit: string | null;
  reason: string | null;
  evidence: Evidence | null;
  cost_usd: number | null;
  cost_basis: CostBasis | null;
  /** While it is not done: the tests and findings that failed last. */
  failing: Failing[];
  /** The branch that holds its work, while that has not landed. */
  work_branch: string | null;
}

export interface QuestionStatus {
  id: string;
  task: string;
  text: string;
  options: string[];
  recommended: string | null;
  /** How many unfinished tasks wait for it, its own included. */
  unblocks: number;
  diff: string | null;
  kind: Asked['kind'];
  /** For a protected edit: what became of each test that existed. */
  tests: ChangedTest[];
}

const MOST_FAILING = 30;

/** `alive` says whether the process that began the latest run still exists. */
export function statusOf(state: State, alive: boolean): Status {
  const { goal, run } = state;
  const live = alive && !run.ending;
  const works = new Map(live ? state.active.flatMap((work) => work.tasks.map((id) => [id, work] as const)) : []);
  const inReview = tasksInReview(state);
  const until = live ? waitingUntil(state) : undefined;
  const stalled = live ? run.stalled : undefined;
  const isIdle = state.active.length === 0;
  const awaitsAnswers = run.wait && isIdle && state.questions.some(isAwaited) && readyTasks(state).length === 0;

  // `preflight` records a goal's human gates before its first run.
  const atRest = run.startedAt === '' ? 'not-started' : 'interrupted';

  return {
    schema: 1,
    goal: goal.id,
    title: goal.title,
    branch: state.branch,
    state:
      run.ending?.state ??
      (!live ? atRest : state.paused ? 'paused' : until || awaitsAnswers || stalled ? 'waiting' : 'running'),
    reason: run.ending?.state === 'stopped' ? run.ending.reason : null,
    detail: run.ending && 'detail' in run.ending ? run.ending.detail : (stalled ?? null),
    waiting_until: until ? new Date(until).toISOString() : null,
    rounds: { used: run.rounds, limit: roundLimit(state) },
    ...costOf(billOfGoal(state)),
    tasks: state.tasks.map((task, at) =>
      taskStatus(state, task, goal.tasks[at]?.title ?? '', works.get(task.id), inReview.has(task.id)),
    ),
    questions: questionsOf(state),
    warnings: [...warningsOf(state), ...run.flaky.map((name) => `Flaky: ${name}`)],
  };
}

/** The warnings of the run and of what has landed, after one for any damage to the journal. */
export function warningsOf({ lostEvents, run, landings }: State): string[] {
  const landed = new Set(landings.flatMap(({ warnings = [] }) => warnings));
  return [...(lostEvents.length > 0 ? [describeLoss(lostEvents)] : []), ...run.warnings, ...landed];
}

function describeLoss(lost: State['lostEvents']): string {
  const numbers = lost.map(({ from, to }) => (from === to ? `${from}` : `${from} to ${to}`));
  const total = lost.reduce((sum, { from, to }) => sum + to - from + 1, 0);
  return `The journal is damaged, and has lost ${count(total, 'event')} (number ${some(numbers)}). The rest is kept, and a run reads what landed from the branch. \`tillgreen log\` shows where: if you gave an answer or a rejection there, give it again.`;
}

export function hasLanded({ state }: Pick<TaskStatus, 'state'>): boolean {
  return state === 'done' || state === 'review';
}

export function isUnderWay({ state }: Pick<Status, 'state'>): boolean {
  return state === 'running' || state === 'waiting' || state === 'paused';
}

function taskStatus(
  state: State,
  task: TaskState,
  title: string,
  work: Work | undefined,
  inReview: boolean,
): TaskStatus {
  // A task that has landed is done, also while its result waits for approval.
  const { standing, saved, spent, progress } = task;
  const feedback = isDone(task) ? null : progress.feedback;
  // It stays done to the engine, so that more retries go to its repair, and a check that is mended clears it.
  const traced =
    task.repairs > state.goal.maxRetries && state.final?.failures.find(({ culprit }) => culprit === task.id);
  const resting =
    traced || (isBlocked(task) && (!isDone(task) || saved))
      ? 'blocked'
      : inReview && isDone(task)
        ? 'review'
        : standing.status;
  return {
    id: task.id,
    title,
    state: !work ? resting : work.phase.name === 'queued' ? 'checking' : 'running',
    attempts: spent.attempts + (work && turnOf(work) && progress.steps.length === 0 ? 1 : 0),
    commit: holderOf(state, task),
    reason: reasonOf(task) ?? (traced ? unrepaired(traced.result, task.id) : null),
    evidence: resting === 'done' || resting === 'review' ? evidenceOf(task) : null,
    ...costOf(spent.bill),
    failing:
      feedback && 'failures' in feedback
        ? feedback.failures.flatMap(({ failing = [] }) => failing).slice(0, MOST_FAILING)
        : [],
    work_branch: state.branch && saved && saved.commit !== saved.base ? workBranchOf(state.goal.id, task.id) : null,
  };
}

function reasonOf({ question, standing, rejections, progress }: TaskState): string | null {
  if (question) return `waits for an answer to ${question}`;
  if (standing.status === 'blocked') return standing.reason;
  if (progress.request) return `you asked for a change: ${progress.request}`;
  const rejection = standing.status === 'pending' ? rejections.at(-1) : undefined;
  return rejection ? `you rejected it${rejection.reason ? `: ${rejection.reason}` : ''}` : null;
}

/** The open questions: those that unblock most come first, and otherwise the older. */
export function questionsOf(state: State): QuestionStatus[] {
  const undone = new Set(state.tasks.filter(isUnfinished).map((task) => task.id));
  return state.questions
    .filter(isOpen)
    .map(({ question, task, tasks, text, options, recommended, diff, kind, tests = [] }) => ({
      id: question,
      task,
      text,
      options,
      recommended,
      unblocks:
        kind === 'review' ? 0 : [...tasks, ...dependantsOf(state.goal, tasks)].filter((id) => undone.has(id)).length,
      diff: diff ?? null,
      kind,
      tests,
    }))
    .sort((a, b) => b.unblocks - a.unblocks);
}

function billOfGoal({ tasks, retired }: State): Bill {
  return [...tasks, ...retired.map((entry) => entry.state)].reduce(
    (sum, task) => addBills(sum, task.spent.bill),
    emptyBill,
  );
}
