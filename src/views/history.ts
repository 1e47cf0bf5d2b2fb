import type { Role } from '../engine/agent.ts';
import { billOf, type CostBasis, costOf } from '../engine/cost.ts';
import type { EventOf, Recorded, TurnEnd } from '../engine/events.ts';
import { addTo } from '../engine/graph.ts';
import { type CheckResult, describeCheck, failuresOf, type Verdict } from '../engine/results.ts';

/** What a report needs of the past, and the state forgets. */
export interface History {
  tasks: Map<string, TaskHistory>;
  /** The tasks that landed each protected edit, by its digest. */
  editors: Map<string, string[]>;
  /** What each landed commit or snapshot was built on. */
  bases: Map<string, string>;
  runs: RunTimeline[];
}

export interface TaskHistory {
  turns: TurnSummary[];
  /** The checks on which it last landed. */
  passed: CheckResult[];
  /** The names of its conditions that failed before any work. */
  failedFirst: Set<string>;
  lastFailure: CheckResult[];
}

/** One call of an agent. The tasks of a batch share theirs. */
export interface TurnSummary {
  attempt: number;
  role: Role;
  agent: string;
  model: string | null;
  started_at: string;
  /** Null, like `outcome`, until it has ended. */
  ms: number | null;
  outcome: TurnEnd['outcome'] | null;
  /** What became of its work. */
  result: Verdict['outcome'] | 'landed' | 'conflict' | 'asked' | 'sent-back' | 'rejected' | null;
  failed: string[];
  cost_usd: number | null;
  cost_basis: CostBasis | null;
}

export interface RunTimeline {
  started_at: string;
  /** The time of its latest event. */
  until: string;
  spans: Span[];
}

export interface Span {
  worker: number;
  /** Null for a check of the whole branch. */
  task: string | null;
  activity: 'preparing' | 'working' | 'checking';
  from: string;
  to: string;
  failed: boolean;
}

/** Work between its pick and its release. */
interface Pick {
  tasks: string[];
  span: Span;
  base?: string;
  verdict?: Verdict;
}

/** One pass that copies nothing, so that a long journal costs no more than reading it. */
export function historyOf(events: Iterable<Recorded>): History {
  const fold = new Fold();
  for (const event of events) fold.take(event);
  return fold.history;
}

export const baseKey = (task: string, commit: string) => `${commit} ${task}`;

class Fold {
  readonly history: History = { tasks: new Map(), editors: new Map(), bases: new Map(), runs: [] };
  readonly #picks = new Map<string, Pick>();

  take(event: Recorded): void {
    if (event.type === 'run-started') {
      // What a killed run left open ended with that run, not when this one began.
      for (const pick of this.#picks.values()) pick.span = { ...pick.span };
      this.history.runs.push({ started_at: event.at, until: event.at, spans: [] });
    }
    const run = this.history.runs.at(-1);
    if (!run) return;
    const pick = 'task' in event ? this.#picks.get(event.task) : undefined;
    if (pick) this.#advance(pick, event);

    if (event.type === 'task-picked') {
      this.#picks.set(event.task, { tasks: event.tasks, span: this.#open(event, event.task, 'preparing') });
    } else if (event.type === 'rejected') {
      for (const turn of this.#task(event.task).turns) if (turn.result === 'landed') turn.result = 'rejected';
    } else if (event.type === 'chat-spoke') {
      for (const { task, base } of event.bases) Object.assign(this.#picks.get(task) ?? {}, { base });
    } else if (event.type === 'tip-checked' || event.type === 'final-checked') {
      this.#branchChecked(event);
    }
    // A person's answer in the morning is no part of the night.
    if (pick || ['task-picked', 'tip-checked', 'final-checked', 'run-ended'].includes(event.type)) {
      run.until = event.at;
      for (const { span } of this.#picks.values()) if (span.from >= run.started_at) span.to = event.at;
    }
  }

  #advance(pick: Pick, event: Recorded): void {
    const tasks = pick.tasks.map((id) => this.#task(id));
    const turns = tasks[0]?.turns ?? [];
    const judge = (result: TurnSummary['result'], failed: string[] = []) => {
      const turn = turns.findLast(({ role }) => role !== 'reviewer');
      if (turn && turn.result !== 'landed' && turn.result !== 'rejected') Object.assign(turn, { result, failed });
    };
    const close = () => {
      pick.span.to = event.at;
    };
    const begin = (activity: Span['activity']) => {
      if (pick.span.activity === activity) return;
      close();
      pick.span = this.#open({ worker: pick.span.worker, at: event.at }, pick.span.task, activity);
    };

    switch (event.type) {
      case 'prepared':
        pick.base = event.base;
        for (const { task, name } of failuresOf(event.results ?? [])) if (task) this.#task(task).failedFirst.add(name);
        return;
      case 'turn-started': {
        const turn = newTurn(event);
        for (const task of tasks) task.turns.push(turn);
        begin('working');
        return;
      }
      case 'turn-ended': {
        const turn = turns.at(-1);
        if (turn?.outcome === null) {
          const model = event.usage?.model ?? turn.model;
          Object.assign(turn, { ms: event.ms, outcome: event.outcome, model }, costOf(billOf(event)));
        }
        if (event.questions?.length) judge('asked');
        return;
      }
      case 'stacked':
        begin('checking');
        return;
      case 'conflicted':
        judge('conflict');
        return;
      case 'checked': {
        const failures = failuresOf(event.verdict.results);
        pick.verdict = event.verdict;
        pick.span.failed = event.verdict.outcome !== 'passed';
        judge(event.verdict.outcome, [...new Set(failures.map((failure) => describeCheck(failure, pick.tasks)))]);
        for (const task of tasks) task.lastFailure = failures;
        return;
      }
      case 'landed':
        judge('landed');
        for (const task of tasks) task.passed = pick.verdict?.results ?? [];
        for (const { digest } of pick.verdict?.edits ?? []) this.history.editors.set(digest, pick.tasks);
        if (pick.base) this.history.bases.set(baseKey(event.task, event.commit), pick.base);
        break;
      case 'task-released':
        if (event.why === 'review') judge('sent-back');
        break;
      case 'task-blocked':
      case 'question-asked':
        break;
      default:
        return;
    }
    close();
    this.#picks.delete(event.task);
  }

  #branchChecked(event: EventOf<'tip-checked' | 'final-checked'>): void {
    const ms = event.results.reduce((sum, result) => sum + result.ms, 0);
    const began = Math.max(Date.parse(event.at) - ms, Date.parse(this.history.runs.at(-1)?.until ?? event.at));
    const span = this.#open({ worker: 1, at: new Date(began).toISOString() }, null, 'checking');
    Object.assign(span, { to: event.at, failed: failuresOf(event.results).length > 0 });
    if (event.type !== 'final-checked') return;
    const blamed = new Map<string, CheckResult[]>();
    for (const { result, culprit } of event.failures)
      for (const id of new Set([result.task, culprit])) if (id) addTo(blamed, id, result);
    for (const [id, failures] of blamed) this.#task(id).lastFailure = failures;
  }

  #open({ worker, at }: { worker: number; at: string }, task: string | null, activity: Span['activity']): Span {
    const span: Span = { worker, task, activity, from: at, to: at, failed: false };
    this.history.runs.at(-1)?.spans.push(span);
    return span;
  }

  #task(id: string): TaskHistory {
    const task = this.history.tasks.get(id) ?? { turns: [], passed: [], failedFirst: new Set(), lastFailure: [] };
    this.history.tasks.set(id, task);
    return task;
  }
}

function newTurn({ attempt, role, agent, model, at }: EventOf<'turn-started'>): TurnSummary {
  return {
    attempt,
    role,
    agent,
    model: model ?? null,
    started_at: at,
    ms: null,
    outcome: null,
    result: null,
    failed: [],
    cost_usd: null,
    cost_basis: null,
  };
}
