import type { Goal, Task } from '../engine/goal.ts';
import { graphOf, inOrder } from '../engine/graph.ts';

/** What each part of a night takes, in milliseconds. */
export interface Lengths {
  /** For tasks that share a turn: from their pick until their own conditions have passed. */
  work(tasks: readonly Task[]): number;
  /** Of a workspace, on its first use. With work ahead, the first tasks have theirs made beside the first check. */
  setup: number;
  gates: number;
  gatesAtOnce: number;
  /** The final check, but for its set-up. */
  final: number;
}

interface Work {
  tasks: number[];
  stage: 'working' | 'waiting' | 'gates' | 'passed';
  /** When its stage ends. */
  until: number;
}

/** Plays `tasks` through in the scheduler's order, each landing at its first attempt. Gives the time until the end. */
export function playNight(goal: Goal, tasks: readonly Task[], lengths: Lengths): number {
  const plan = new Plan(goal, tasks);
  const worksAhead = goal.workAhead !== false;
  const groupSize = goal.batchGates ?? 1;
  const mostAhead = Math.max(goal.jobs ?? 1, 2 * groupSize);
  const working = new Set<Work>();
  /** In the order of landing. */
  const queue: Work[] = [];
  const window = Math.max(2, goal.jobs ?? goal.tasks.length);
  let [now, workspaces, lastConditions] = [0, 1, 0];

  const nextTasks = () => {
    const holders = worksAhead ? [...working] : [...working, ...queue];
    const group = holders[0] && plan.task(holders[0].tasks[0])?.parallelGroup;
    const workers = goal.jobs ?? (group === undefined ? 1 : Number.POSITIVE_INFINITY);
    if (holders.length >= workers || (worksAhead && queue.length > mostAhead)) return [];
    return plan.take(({ parallelGroup }) => goal.jobs !== undefined || !holders[0] || parallelGroup === group);
  };

  for (;;) {
    for (const work of working) {
      if (work.until > now) continue;
      working.delete(work);
      lastConditions = now;
      queue.push(Object.assign(work, { stage: 'waiting' }));
      if (worksAhead) plan.release(work.tasks, 'ahead');
    }
    for (const work of queue) if (work.stage === 'gates' && work.until <= now) work.stage = 'passed';
    while (queue[0]?.stage === 'passed') plan.release(queue.shift()?.tasks ?? [], 'landed');

    // Only one group has its gates running at a time.
    const running = queue.filter(({ stage }) => stage === 'gates').length;
    const room = groupSize === 1 ? lengths.gatesAtOnce - running : running > 0 ? 0 : groupSize;
    const waiting = queue.slice(0, Math.max(window, groupSize)).filter(({ stage }) => stage === 'waiting');
    for (const work of waiting.slice(0, room)) Object.assign(work, { stage: 'gates', until: now + lengths.gates });

    for (let picked = nextTasks(); picked.length > 0; picked = nextTasks()) {
      const isNew = working.size + queue.length >= workspaces;
      if (isNew) workspaces++;
      const ms =
        lengths.work(picked.flatMap((at) => plan.task(at) ?? [])) +
        (isNew && !(worksAhead && now === 0) ? lengths.setup : 0);
      working.add({ tasks: picked, stage: 'working', until: now + ms });
    }

    const underWay = [...working, ...queue.filter(({ stage }) => stage === 'gates')];
    if (underWay.length === 0) break;
    now = underWay.reduce((soonest, { until }) => Math.min(soonest, until), Number.POSITIVE_INFINITY);
  }
  // The final check begins beside the last gates, if the machine has room for both.
  const begins = worksAhead && lengths.gatesAtOnce > 1 ? lastConditions : now;
  return Math.max(now, begins + lengths.setup + lengths.final);
}

/** Which tasks may begin. They are named by their position in the goal. */
class Plan {
  readonly #goal: Goal;
  readonly #followers: number[][];
  readonly #awaited: number[];
  readonly #rank: number[] = [];
  readonly #released = new Set<number>();
  /** First to be picked first. */
  #ready: number[];

  constructor(goal: Goal, tasks: readonly Task[]) {
    const { index, earlier, priority } = graphOf(goal);
    const wanted = new Set(tasks.map(({ id }) => index.get(id)));
    const needs = earlier.map((others, at) =>
      wanted.has(at) ? [...new Set(others)].filter((one) => wanted.has(one)) : [],
    );
    this.#goal = goal;
    this.#followers = inOrder(needs).followers;
    this.#awaited = needs.map(({ length }) => length);
    for (const [rank, at] of priority.entries()) this.#rank[at] = rank;
    this.#ready = priority.filter((at) => wanted.has(at) && this.#awaited[at] === 0);
  }

  task(at = -1): Task | undefined {
    return this.#goal.tasks[at];
  }

  /** The first ready task that fits, with the ready ones of its batch. */
  take(fits: (task: Task) => boolean): number[] {
    const place = this.#ready.findIndex((at) => {
      const task = this.task(at);
      return task && fits(task);
    });
    if (place < 0) return [];
    const { batch } = this.task(this.#ready[place]) ?? {};
    if (batch === undefined) return this.#ready.splice(place, 1);
    const members = new Set(this.#ready.filter((at) => this.task(at)?.batch === batch));
    this.#ready = this.#ready.filter((at) => !members.has(at));
    return [...members];
  }

  /** Nothing starts `ahead` of a human gate. */
  release(tasks: readonly number[], how: 'ahead' | 'landed'): void {
    for (const at of tasks) {
      const isGated = this.#goal.humanGates?.some(({ task, when }) => when === 'after' && task === this.task(at)?.id);
      if (this.#released.has(at) || (how === 'ahead' && isGated)) continue;
      this.#released.add(at);
      for (const follower of this.#followers[at] ?? []) {
        this.#awaited[follower] = (this.#awaited[follower] ?? 0) - 1;
        if (this.#awaited[follower] > 0) continue;
        const place = this.#ready.findIndex((other) => (this.#rank[other] ?? 0) > (this.#rank[follower] ?? 0));
        this.#ready.splice(place < 0 ? this.#ready.length : place, 0, follower);
      }
    }
  }
}

/** How long the turns alone would take on the goal's graph and workers, with nothing to set up or check. */
export function agentsAlone(goal: Goal, tasks: readonly Task[], work: Lengths['work']): number {
  return playNight(goal, tasks, { work, setup: 0, gates: 0, final: 0, gatesAtOnce: Number.POSITIVE_INFINITY });
}
