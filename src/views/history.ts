import type { Role } from '../engine/agent.ts';
import { billOf, type CostBasis, costOf } from '../engine/cost.ts';
import type { EventOf, Recorded, TurnEnd } from '../engine/events.ts';
import { type BranchCheck, checksBranch } from '../engine/events.ts';
import { readReview } from '../engine/extra-turns.ts';
import { addTo } from '../engine/graph.ts';
import { objectionsIn } from '../engine/reduce/rejection.ts';
import { type CheckResult, describeCheck, failuresOf, type Verdict } from '../engine/results.ts';

/** What screens need of the past, and the state forgets. Reports, traces, activity and the dashboard all read it here. */
export interface History {
  tasks: Map<string, TaskHistory>;
  /** Every turn, in the order in which they began. */
  turns: TurnRecord[];
  /** Every check of a candidate, with the attempt that was the task's latest. */
  verdicts: { at: string; task: string; attempt: number | undefined; verdict: Verdict }[];
  /** The times during which each chat owned the goal. */
  owners: { chat: string; from: string; to?: string }[];
  /** The tasks that landed each protected edit, by its digest. */
  editors: Map<string, string[]>;
  /** What each landed commit or snapshot was built on, by `baseKey`. */
  bases: Map<string, string>;
  runs: RunTimeline[];
}

export interface TaskHistory {
  turns: TurnSummary[];
  /** The same turns, in full. */
  records: TurnRecord[];
  /** The checks on which it last landed. */
  passed: CheckResult[];
  /** The keys of its conditions that failed before any work. */
  failedFirst: Set<string>;
  lastFailure: CheckResult[];
}

/** One call of an agent, as `report --format json` prints it. The tasks of a batch share theirs. */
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

/** All that the journal holds about one turn. Only `summary` is public. */
export interface TurnRecord {
  summary: TurnSummary;
  /** The first task of its batch, in whose folder its logs lie. */
  task: string;
  /** The number of its `turn-started` event, and that of the task's next one. */
  seq: number;
  nextSeq?: number;
  inChat: boolean;
  /** Under `rea_ct`: which of its attempt's steps it is. */
  step: number | undefined;
  /** The commit that the task's work is built on, and the one at which this turn began. */
  base: string | undefined;
  from: string | undefined;
  /** The results of the task's conditions before any work. Empty for later turns. */
  firstLook: CheckResult[];
  /** `message` is the agent's last words: a claim, never evidence. */
  ended?: Pick<EventOf<'turn-ended'>, 'at' | 'message' | 'log'>;
  /** The commit that holds its work. */
  captured?: { at: string; commit: string };
  /** Of the latest check of its work. */
  verdict?: Verdict;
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

/** What a worker has in hand, from `task-picked` until it lands or is released. */
interface OpenWork {
  tasks: string[];
  span: Span;
  base?: string;
  prepared?: EventOf<'prepared'>;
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
  readonly history: History = {
    tasks: new Map(),
    turns: [],
    verdicts: [],
    owners: [],
    editors: new Map(),
    bases: new Map(),
    runs: [],
  };
  readonly #work = new Map<string, OpenWork>();
  #inChat = false;

  take(event: Recorded): void {
    if (event.type === 'run-started') {
      this.#inChat = event.chat === true;
      // A span that a killed run left open must not stretch to this one. Later events change a copy that no run lists.
      for (const work of this.#work.values()) work.span = { ...work.span };
      this.history.runs.push({ started_at: event.at, until: event.at, spans: [] });
    }
    const run = this.history.runs.at(-1);
    if (!run) return;
    const owner = this.history.owners.at(-1);
    if (owner && (event.type === 'chat-owned' || event.type === 'run-ended')) owner.to ??= event.at;
    const work = 'task' in event ? this.#work.get(event.task) : undefined;
    if (work) this.#advance(work, event);

    if (event.type === 'task-picked') {
      this.#work.set(event.task, { tasks: event.tasks, span: this.#openSpan(event, event.task, 'preparing') });
    } else if (event.type === 'rejected') {
      const turns = objectionsIn(event).flatMap(({ task, amend }) => (amend ? [] : this.#task(task).turns));
      for (const turn of turns) if (turn.result === 'landed') turn.result = 'rejected';
    } else if (event.type === 'goal-loaded' && event.corrected) {
      this.#rename(new Map(event.corrected));
    } else if (event.type === 'chat-owned') {
      this.history.owners.push({ chat: event.chat, from: event.at });
    } else if (event.type === 'chat-spoke') {
      for (const { task, base } of event.bases) Object.assign(this.#work.get(task) ?? {}, { base });
    } else if (checksBranch(event)) {
      this.#branchChecked(event);
    }
    // Only work lengthens a run. An answer or a rejection may come hours after it ended.
    if (work || checksBranch(event) || event.type === 'task-picked' || event.type === 'run-ended') {
      run.until = event.at;
      for (const { span } of this.#work.values()) if (span.from >= run.started_at) span.to = event.at;
    }
  }

  #advance(work: OpenWork, event: Recorded): void {
    const tasks = work.tasks.map((id) => this.#task(id));
    const latest = tasks[0]?.records.at(-1);
    // A reviewer changes nothing, so what follows its turn is about the turn before.
    const author = tasks[0]?.records.findLast(({ summary }) => summary.role !== 'reviewer');
    const judge = (result: TurnSummary['result'], failed: string[] = []) => {
      const turn = author?.summary;
      if (turn && turn.result !== 'landed' && turn.result !== 'rejected') Object.assign(turn, { result, failed });
    };
    const close = () => {
      work.span.to = event.at;
    };
    const begin = (activity: Span['activity']) => {
      if (work.span.activity === activity) return;
      close();
      work.span = this.#openSpan({ worker: work.span.worker, at: event.at }, work.span.task, activity);
    };

    switch (event.type) {
      case 'prepared':
        work.base = event.base;
        work.prepared = event;
        for (const { task, key } of failuresOf(event.results ?? [])) if (task) this.#task(task).failedFirst.add(key);
        return;
      case 'turn-started': {
        const record = newTurn(event, work.prepared, this.#inChat);
        if (latest) latest.nextSeq ??= event.seq;
        this.history.turns.push(record);
        for (const task of tasks) {
          task.turns.push(record.summary);
          task.records.push(record);
        }
        begin('working');
        return;
      }
      case 'turn-ended':
        if (latest && !latest.ended) {
          const model = event.usage?.model ?? latest.summary.model;
          Object.assign(latest.summary, { ms: event.ms, outcome: event.outcome, model }, costOf(billOf(event)));
          latest.ended = event;
        }
        if (event.questions?.length) judge('asked');
        else if (latest !== author && readReview(event).remarks) judge('sent-back');
        return;
      case 'captured':
        if (latest && latest === author) latest.captured = event;
        return;
      case 'stacked':
        begin('checking');
        return;
      case 'conflicted':
        judge('conflict');
        return;
      case 'checked': {
        const { at, task, verdict } = event;
        const failures = failuresOf(verdict.results);
        this.history.verdicts.push({ at, task, attempt: latest?.summary.attempt, verdict });
        if (author) author.verdict = verdict;
        work.verdict = verdict;
        work.span.failed = verdict.outcome !== 'passed';
        judge(verdict.outcome, [...new Set(failures.map((failure) => describeCheck(failure, work.tasks)))]);
        for (const each of tasks) each.lastFailure = failures;
        return;
      }
      case 'landed':
        judge('landed');
        for (const task of tasks) task.passed = work.verdict?.results ?? [];
        for (const { digest } of work.verdict?.edits ?? []) this.history.editors.set(digest, work.tasks);
        if (work.base) this.history.bases.set(baseKey(event.task, event.commit), work.base);
        break;
      case 'task-released':
      case 'task-blocked':
      case 'question-asked':
        break;
      default:
        return;
    }
    close();
    this.#work.delete(event.task);
  }

  /** A turn's record keeps the old id, under which its logs lie. */
  #rename(ids: ReadonlyMap<string, string>): void {
    const { history } = this;
    const renamed = (id: string) => ids.get(id) ?? id;
    history.tasks = new Map([...history.tasks].map(([id, past]) => [renamed(id), past]));
    for (const [digest, tasks] of history.editors) history.editors.set(digest, tasks.map(renamed));
    history.bases = new Map([...history.bases].map(([key, base]) => [key.replace(/(?<= ).*/, renamed), base]));
    for (const span of history.runs.flatMap(({ spans }) => spans)) span.task &&= renamed(span.task);
  }

  #branchChecked(event: BranchCheck): void {
    const { until = event.at, spans = [] } = this.history.runs.at(-1) ?? {};
    const end = Date.parse(event.at);
    const began = event.spent
      ? end - event.spent.reduce((most, { ago }) => Math.max(most, ago), 0)
      : Math.max(end - event.results.reduce((sum, { ms }) => sum + ms, 0), Date.parse(until));
    const at = new Date(began).toISOString();
    // Its event names no worker. It had the first that no task held meanwhile.
    const inHand = new Set([...this.#work.values()].map(({ span }) => span));
    const busy = new Set(spans.flatMap((span) => (span.to > at || inHand.has(span) ? span.worker : [])));
    let worker = 1;
    while (busy.has(worker)) worker++;
    const span = this.#openSpan({ worker, at }, null, 'checking');
    Object.assign(span, { to: event.at, failed: failuresOf(event.results).length > 0 });
    if (event.type !== 'final-checked') return;
    const blamed = new Map<string, CheckResult[]>();
    for (const { result, culprit } of event.failures)
      for (const id of new Set([result.task, culprit])) if (id) addTo(blamed, id, result);
    for (const [id, failures] of blamed) this.#task(id).lastFailure = failures;
  }

  #openSpan({ worker, at }: { worker: number; at: string }, task: string | null, activity: Span['activity']): Span {
    const span: Span = { worker, task, activity, from: at, to: at, failed: false };
    this.history.runs.at(-1)?.spans.push(span);
    return span;
  }

  #task(id: string): TaskHistory {
    const task = this.history.tasks.get(id) ?? {
      turns: [],
      records: [],
      passed: [],
      failedFirst: new Set(),
      lastFailure: [],
    };
    this.history.tasks.set(id, task);
    return task;
  }
}

function newTurn(
  { task, seq, step, attempt, role, agent, model, at }: EventOf<'turn-started'>,
  prepared: EventOf<'prepared'> | undefined,
  inChat: boolean,
): TurnRecord {
  const summary: TurnSummary = {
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
  const { base, commit: from, results: firstLook = [] } = prepared ?? {};
  return { summary, task, seq, inChat, step, base, from, firstLook };
}
