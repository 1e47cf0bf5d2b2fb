import { type EventOf, type Recorded, resultsIn, type Stretch, type Use } from '../engine/events.ts';
import type { Goal } from '../engine/goal.ts';
import type { CheckResult } from '../engine/results.ts';
import { agentsAlone } from './play-night.ts';

/** A moment at which several of these went on belongs to the first of them. */
const PARTS = [
  'agents',
  'first',
  'final',
  'gates',
  'conditions',
  'reruns',
  'setup',
  'discarded',
  'waiting',
  'other',
] as const;

export type Part = (typeof PARTS)[number];

/** Where one run's time went, as `report --format json` prints it. */
export interface TimeSpent {
  started_at: string;
  wall_ms: number;
  /** `wall_ms` counts each moment once, so those add up to the run's. `total_ms` adds up what ran side by side. */
  parts: Record<Part, { wall_ms: number; total_ms: number }>;
  /** How long the same turns would have taken on the same workers, with nothing to set up or check. */
  agents_alone_ms: number;
  commits: number;
  /** In whole runs of all the gates, whatever they ran for. */
  gate_runs: number;
  /** Of those, the runs for each task's own candidates. */
  gate_runs_by_task: Record<string, number>;
  /** False where the journal has only results, which leave out set-up, reruns and cancelled checks. */
  complete: boolean;
}

interface Interval {
  part: Part;
  from: number;
  to: number;
}

/** For each run, oldest first. */
export function timesSpent(events: Iterable<Recorded>, latest: Goal): TimeSpent[] {
  const times: TimeSpent[] = [];
  let goal = latest;
  let run: RunTime | undefined;
  for (const event of events) {
    if (event.type === 'run-started') {
      if (run) times.push(run.spent());
      run = new RunTime(event.at, goal);
    }
    if (event.type === 'goal-loaded') goal = event.goal;
    run?.take(event, goal);
  }
  return run ? [...times, run.spent()] : [];
}

/** These can come hours after a run was killed, or after its chat last stopped. */
const FROM_OUTSIDE = new Set<Recorded['type']>([
  'goal-loaded',
  'task-added',
  'task-skipped',
  'task-unskipped',
  'task-told',
  'retries-granted',
  'paused',
  'resumed',
  'question-answered',
  'warned',
  'events-lost',
  'chat-spoke',
  'chat-looked',
]);

/** Follows one run, event by event. */
export class RunTime {
  readonly #startedAt: string;
  readonly #intervals: Interval[] = [];
  /** By task, the checks of its candidate. They were for nothing if the same work is stacked again. */
  readonly #atStake = new Map<string, Interval[]>();
  /** By task, when its agent began. */
  readonly #turns = new Map<string, number>();
  readonly #turnMs = new Map<string, number>();
  readonly #gateRuns = new Map<string | undefined, number>();
  readonly #inHand = new Set<string>();
  readonly #holdUps = new Set<'pause' | 'cluster' | 'chat' | 'agent' | 'answer'>();
  #goal: Goal;
  #last: number;
  #end: number;
  #commits = 0;
  #isMetered = false;
  #isOver = false;

  constructor(startedAt: string, goal: Goal) {
    this.#startedAt = startedAt;
    this.#goal = goal;
    this.#last = Date.parse(startedAt);
    this.#end = this.#last;
  }

  take(event: Recorded, goal: Goal): void {
    // A command such as `accept` may check the branch, which is no part of the run.
    if (event.type === 'goal-held') this.#isOver = true;
    if (this.#isOver) return;
    const at = Date.parse(event.at);
    if (this.#hasWaitedFor(event)) this.#intervals.push({ part: 'waiting', from: this.#last, to: at });
    this.#noteStretches(event, at);
    this.#follow(event, at);
    this.#last = at;
    if (FROM_OUTSIDE.has(event.type)) return;
    this.#goal = goal;
    this.#end = Math.max(this.#end, at);
  }

  spent(): TimeSpent {
    const start = Date.parse(this.#startedAt);
    const open = [...this.#turns.values()].map((from): Interval => ({ part: 'agents', from, to: this.#end }));
    const parts = divide([...this.#intervals, ...open], start, this.#end);
    const worked = this.#goal.tasks.filter(({ id }) => this.#turnMs.has(id));
    const alone = agentsAlone(this.#goal, worked, (tasks) => sum(tasks.map(({ id }) => this.#turnMs.get(id) ?? 0)));
    const rounded = (runs: number) => Math.round(runs * 10) / 10;
    return {
      started_at: this.#startedAt,
      wall_ms: this.#end - start,
      parts,
      // The order that the run took may have been a luckier one.
      agents_alone_ms: Math.min(alone, parts.agents.wall_ms),
      commits: this.#commits,
      gate_runs: rounded(sum([...this.#gateRuns.values()])),
      gate_runs_by_task: Object.fromEntries(
        [...this.#gateRuns].flatMap(([task, runs]) => (task === undefined ? [] : [[task, rounded(runs)]])),
      ),
      complete: this.#isMetered,
    };
  }

  #hasWaitedFor(event: Recorded): boolean {
    const holdUps = this.#holdUps;
    if (holdUps.has('pause') || holdUps.has('cluster') || holdUps.has('chat')) return true;
    if (this.#inHand.size > 0 || resultsIn(event).length > 0) return false;
    return holdUps.has('agent') || (holdUps.has('answer') && ['question-answered', 'run-ended'].includes(event.type));
  }

  #noteStretches(event: Recorded, at: number): void {
    this.#isMetered ||= event.spent !== undefined;
    const task = 'task' in event ? event.task : undefined;
    for (const { use, ago, ms, gates } of event.spent ?? (this.#isMetered ? [] : fromResults(event))) {
      const part = event.type === 'step-cancelled' && use !== 'setup' ? 'discarded' : use;
      const interval: Interval = { part, from: at - ago, to: at - ago + ms };
      this.#intervals.push(interval);
      if (task !== undefined && use !== 'setup') this.#atStake.get(task)?.push(interval);
      if (gates) add(this.#gateRuns, task, gates / Math.max(1, this.#goal.gates.length));
    }
  }

  #follow(event: Recorded, at: number): void {
    const hold = (why: 'pause' | 'cluster' | 'chat' | 'agent' | 'answer', isHeld: boolean) =>
      isHeld ? this.#holdUps.add(why) : this.#holdUps.delete(why);
    switch (event.type) {
      case 'run-started':
        hold('answer', event.limits?.wait === true);
        break;
      case 'paused':
      case 'resumed':
        hold('pause', event.type === 'paused');
        break;
      case 'stalled':
        hold('cluster', event.why !== null);
        break;
      case 'chat-left':
      case 'chat-entered':
        hold('chat', event.type === 'chat-left');
        break;
      case 'task-picked':
        this.#inHand.add(event.task);
        break;
      case 'turn-started':
        this.#turns.set(event.task, at);
        this.#atStake.delete(event.task);
        break;
      case 'turn-ended':
        this.#turnEnded(event, at);
        hold('agent', ['limited', 'outage', 'failed'].includes(event.outcome));
        break;
      case 'stacked':
      case 'conflicted':
        for (const interval of this.#atStake.get(event.task) ?? []) interval.part = 'discarded';
        this.#atStake.set(event.task, []);
        break;
      case 'task-released':
        this.#inHand.delete(event.task);
        break;
      case 'landed':
      case 'task-blocked':
      case 'question-asked':
        if (event.type === 'landed') this.#commits++;
        this.#inHand.delete(event.task);
        this.#atStake.delete(event.task);
        break;
      case 'run-ended':
        this.#isOver = true;
    }
  }

  #turnEnded({ task, ms }: EventOf<'turn-ended'>, at: number): void {
    // The turn of a killed run is ended by the next.
    if (!this.#turns.delete(task)) return;
    this.#intervals.push({ part: 'agents', from: at - ms, to: at });
    add(this.#turnMs, task, ms);
  }
}

const sum = (numbers: readonly number[]) => numbers.reduce((total, number) => total + number, 0);

function add<Key>(totals: Map<Key, number>, key: Key, amount: number): void {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

/** As if the checks had run one after the other, up to the event. */
function fromResults(event: Recorded): Stretch[] {
  const results = event.type === 'final-checked' ? event.results : resultsIn(event);
  const useOf = (result: CheckResult): Use => {
    if (result.kind === 'setup') return 'setup';
    if (event.type === 'tip-checked') return 'first';
    if (event.type === 'final-checked') return 'final';
    if (event.type === 'checked' && result === event.verdict.proof) return 'reruns';
    return result.kind === 'condition' ? 'conditions' : 'gates';
  };
  let ago = 0;
  return results.toReversed().map((result) => {
    ago += result.ms;
    return { use: useOf(result), ago, ms: result.ms, gates: Number(result.kind === 'gate') };
  });
}

function divide(intervals: readonly Interval[], start: number, end: number): TimeSpent['parts'] {
  const parts = Object.fromEntries(PARTS.map((part) => [part, { wall_ms: 0, total_ms: 0 }])) as TimeSpent['parts'];
  const edges: { at: number; part: Part; change: number }[] = [{ at: end, part: 'other', change: 0 }];
  for (const { part, ...times } of intervals) {
    const [from, to] = [Math.max(start, times.from), Math.min(end, times.to)];
    if (to <= from) continue;
    parts[part].total_ms += to - from;
    edges.push({ at: from, part, change: 1 }, { at: to, part, change: -1 });
  }
  const underWay = new Map<Part, number>();
  let reached = start;
  for (const { at, part, change } of edges.sort((a, b) => a.at - b.at)) {
    parts[PARTS.find((one) => underWay.get(one)) ?? 'other'].wall_ms += at - reached;
    add(underWay, part, change);
    reached = at;
  }
  // A pause is no wait while a turn or a check goes on.
  for (const part of [parts.waiting, parts.other]) part.total_ms = part.wall_ms;
  return parts;
}
