import { type CostBasis, costOf } from '../engine/cost.ts';
import { dependantsOf, graphOf, longestChains } from '../engine/graph.ts';
import { worksAhead } from '../engine/line.ts';
import { isOpen, type Phase, type State, tasksLeft } from '../engine/state.ts';
import { isBlocked, isDone } from '../engine/task-state.ts';
import { type Concern, concernsOf } from './concerns.ts';
import { widthOf } from './forecast.ts';
import type { History, Span } from './history.ts';
import { isUnderWay, type Status, type TaskStatus } from './status.ts';

/** A goal at a glance. It is small enough to be sent whole at every change. */
export interface Overview extends Omit<Status, 'tasks'> {
  seq: number;
  /** Of the latest run, as are `spent`, `budget_usd` and `deadline`. */
  started_at: string;
  ended_at: string | null;
  spent: { cost_usd: number | null; cost_basis: CostBasis | null };
  budget_usd: number | null;
  deadline: number | null;
  /** How long the tasks that are not stuck should take. Null until there is something to go by. */
  ms_left: number | null;
  tasks: TaskRow[];
  workers: { worker: number; task: string; phase: Phase['name']; since: string }[];
  concerns: Concern[];
}

export interface TaskRow extends TaskStatus {
  depends_on: string[];
  after: string[];
  estimate_ms: number | null;
  /** The open question that it waits for. */
  question: string | null;
  /** The open review of its work, which it does not wait for. */
  review: string | null;
  /** It has run out of retries. */
  exhausted: boolean;
  /** The time that its agents took. */
  ms: number;
}

export function overviewOf(state: State, status: Status, history: History): Overview {
  const { run, goal } = state;
  const reviews = state.questions.filter((asked) => isOpen(asked) && asked.kind === 'review');
  return {
    ...status,
    seq: state.seq,
    started_at: run.startedAt,
    ended_at: run.endedAt,
    spent: costOf(run.bill),
    budget_usd: run.budgetUsd ?? null,
    deadline: run.deadline ?? null,
    ms_left: timeLeft(state, history),
    tasks: status.tasks.map((task, at) => ({
      ...task,
      depends_on: goal.tasks[at]?.dependsOn ?? [],
      after: goal.tasks[at]?.after ?? [],
      estimate_ms: goal.tasks[at]?.estimateMs ?? null,
      question: state.tasks[at]?.question ?? null,
      review: reviews.find(({ tasks }) => tasks.includes(task.id))?.question ?? null,
      exhausted: state.tasks[at]?.standing.status === 'blocked',
      ms: state.tasks[at]?.spent.ms ?? 0,
    })),
    workers: (isUnderWay(status) ? state.active : [])
      .map(({ worker, task, phase, since }) => ({ worker, task, phase: phase.name, since }))
      .sort((a, b) => a.worker - b.worker),
    concerns: concernsOf(state, status, history),
  };
}

/** The longest chain, or all the work shared among the workers, whichever takes longer. */
function timeLeft(state: State, history: History): number | null {
  const blocked = state.tasks.filter(isBlocked).map(({ id }) => id);
  const stuck = new Set([...blocked, ...dependantsOf(state.goal, blocked)]);
  const left = tasksLeft(state).filter(({ id }) => !stuck.has(id));
  // With work ahead, the next task does not wait for a task's checks, which go on in a workspace of their own.
  const isAhead = worksAhead(state);
  const usual = usualTime(state, history, ({ activity }) => !isAhead || activity !== 'checking');
  if (usual === null && left.some(({ estimateMs }) => estimateMs === undefined)) return null;

  const graph = graphOf(state.goal);
  const lengths = new Map(left.map(({ id, estimateMs }) => [graph.index.get(id), estimateMs ?? usual ?? 0]));
  const ends = longestChains(graph, (at) => lengths.get(at) ?? 0);
  const shared = [...lengths.values()].reduce((a, b) => a + b, 0) / Math.max(1, widthOf(state.goal, left).allowed);
  const held = isAhead ? (usualTime(state, history, () => true) ?? 0) : 0;
  const workspaces = Math.max(1, state.run.workers, state.goal.jobs ?? 1);
  return ends.reduce((a, b) => Math.max(a, b), Math.max(shared, (held * left.length) / workspaces));
}

/** How long a task that is done has spent in the spans that count, on average, with its retries. */
function usualTime({ tasks }: State, { runs }: History, counts: (span: Span) => boolean): number | null {
  const done = new Set<string | null>(tasks.filter(isDone).map(({ id }) => id));
  const spans = runs.flatMap((run) => run.spans).filter((span) => done.has(span.task) && counts(span));
  const total = spans.reduce((sum, { from, to }) => sum + Date.parse(to) - Date.parse(from), 0);
  return spans.length > 0 ? total / new Set(spans.map(({ task }) => task)).size : null;
}
