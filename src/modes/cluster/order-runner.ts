// A worker's machine: its clone and its worktrees, in which orders are carried out by the runner's own steps.

import { existsSync, mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { chooseAgents } from '../../agents/choose.ts';
import type { Agent } from '../../engine/agent.ts';
import type { Event } from '../../engine/events.ts';
import { type State, stateOf, taskOf } from '../../engine/state.ts';
import type { StepOf } from '../../engine/steps.ts';
import { describeRefusal, Refusal } from '../../errors.ts';
import { Repository } from '../../git/repository.ts';
import { type SharedState, sharedChanges, sharedState } from '../../git/shared-state.ts';
import type { Env } from '../../process/environment.ts';
import { type Mask, maskFor } from '../../secrets/cluster.ts';
import { perform } from '../../steps/perform.ts';
import type { Context } from '../../workspace/context.ts';
import { Pool } from '../../workspace/pool.ts';
import type { WorkspaceRoot } from '../../workspace/root.ts';
import { Workspace } from '../../workspace/workspace.ts';
import type { Order, RemoteStep } from './order.ts';
import { OrderFolder } from './order-folder.ts';
import { withoutCredentials } from './settings.ts';

/** What the steps of one run share on this machine. */
interface RunResources {
  repo: Repository;
  pool: Pool;
  mask: Mask;
  /** As it was when a change was last looked for. */
  shared: SharedState;
}

/** A worktree, which stays set up for as long as it serves the same run. */
interface SlotUse {
  number: number;
  isBusy: boolean;
  run?: string;
  /** The task that it served last, and the pick of that task. */
  task?: string;
  picked?: number;
  /** The conversations that began here, by task. */
  sessions: Map<string, string | undefined>;
}

/** An order that has a worktree, until `release`. */
export interface TakenOrder {
  desk: OrderFolder;
  mask: Mask;
  /** Gives no event if it was cancelled and has nothing to report. */
  carryOut(signal: AbortSignal, onActivity: Context['onActivity']): Promise<Event[]>;
  release(): void;
}

export class OrderRunner {
  readonly #clone: Repository;
  readonly #home: WorkspaceRoot;
  readonly #env: Env;
  /** For agents and checks. */
  readonly #stepEnv: Env;
  readonly #benches: SlotUse[] = [];
  readonly #tenants = new Map<string, Promise<RunResources>>();

  constructor(clone: Repository, home: WorkspaceRoot, env: Env) {
    this.#clone = clone;
    this.#home = home;
    this.#env = env;
    this.#stepEnv = home.withOurPrograms(withoutCredentials(env));
  }

  /** The order's commits must have been fetched. */
  async take(order: Order): Promise<TakenOrder> {
    const bench = this.#benchFor(order);
    try {
      const tenant = await this.#tenantOf(order);
      const { repo, pool, mask } = tenant;
      if (bench.run !== order.run) pool.slot(bench.number).commit = undefined;
      this.#move(bench, order.run);
      const desk = await OrderFolder.open(join(this.#home.scratch, String(bench.number)), order);
      const env = this.#stepEnv;
      const shared = { repo, pool, env, journal: desk.journal, agents: new Map(), movesNoBranch: true } as const;
      return {
        desk,
        mask,
        async carryOut(signal, onActivity) {
          const events = await carryOut({ ...shared, onActivity }, order.step, bench, signal);
          if (order.step.name === 'turn' || order.step.name === 'final-check')
            desk.warnings.push(...(await warningsOnClone(tenant)));
          return events;
        },
        release() {
          bench.isBusy = false;
          desk.close();
        },
      };
    } catch (error) {
      bench.isBusy = false;
      throw error;
    }
  }

  /** Also those of a worker that was killed. Their steps have been given to others. */
  async removeWorktrees(): Promise<void> {
    const pool = new Pool(this.#clone, this.#home);
    await Promise.all(pool.workersOnDisk().map((number) => pool.slot(number).worktree.remove()));
  }

  /** The warmest that is free. There are never more than the orders that were under way at once. */
  #benchFor({ run, step }: Order): SlotUse {
    const task = 'work' in step ? step.work.task : '';
    const free = this.#benches.filter(({ isBusy }) => !isBusy);
    const warm = free.filter((bench) => bench.run === run);
    let bench = warm.find((other) => other.sessions.has(task)) ?? warm.find((other) => other.task === task);
    bench ??= warm[0] ?? free[0];
    if (!bench) {
      bench = { number: this.#benches.length + 1, isBusy: false, sessions: new Map() };
      this.#benches.push(bench);
    }
    bench.isBusy = true;
    return bench;
  }

  #move(bench: SlotUse, run: string): void {
    const before = bench.run;
    if (before === run) return;
    Object.assign(bench, { run, task: undefined, picked: undefined, sessions: new Map() });
    if (before && !this.#benches.some((other) => other.run === before)) this.#tenants.delete(before);
  }

  #tenantOf({ run, prefix, state: { goal } }: Order): Promise<RunResources> {
    const open = async () => {
      const root = join(this.#clone.top, prefix);
      if (goal.copy.length > 0 && !existsSync(root))
        throw new Refusal(`${root} does not exist, and the goal has \`copy\` files there.`, 'Update that clone.');
      mkdirSync(root, { recursive: true });
      const repo = await Repository.open(root, this.#clone.env);
      // The coordinator keeps to `check_jobs`, for all machines together.
      const pool = await Pool.open(repo, this.#home, { ...goal, checkJobs: undefined });
      return { repo, pool, mask: maskFor(goal, this.#env, repo.top, pool.copies), shared: await sharedState(repo) };
    };
    const tenant = this.#tenants.get(run) ?? open();
    this.#tenants.set(run, tenant);
    tenant.catch(() => this.#tenants.delete(run));
    return tenant;
  }
}

/** The worktrees share their config, stash and branches with the worker's clone. */
async function warningsOnClone(tenant: RunResources): Promise<string[]> {
  const now = await sharedState(tenant.repo);
  const changes = sharedChanges(tenant.shared, now);
  tenant.shared = now;
  return changes.length > 0
    ? [`Changed in the clone of the worker ${hostname()}, by an agent, set-up or its owner: ${changes.join('; ')}.`]
    : [];
}

async function carryOut(context: Context, given: RemoteStep, bench: SlotUse, signal: AbortSignal): Promise<Event[]> {
  const step =
    'work' in given ? { ...given, work: { ...given.work, worker: bench.number } } : { ...given, worker: bench.number };
  const { task, picked } = 'work' in step ? step.work : {};
  const isPrepared = bench.picked === picked;
  Object.assign(bench, { task, picked });
  if (step.name !== 'turn') return [(await perform(context, step, signal)) ?? []].flat();

  // The step before may have been another machine's. What set-up fails at is the agent's to mend, as ever.
  const place = new Workspace(context, step.work, signal);
  if (step.work.repair && !isPrepared) await place.renew();
  await place.show(step.turn.commit);

  const { state } = context.journal;
  // A conversation can be gone on with only where it began. Anywhere else the agent gets the whole prompt.
  const session = stateOf(state, step.work.task).session?.id;
  const turn =
    session && bench.sessions.get(step.work.task) === session ? step.turn : { ...step.turn, resume: undefined };
  const ended = await perform({ ...context, agents: agentsFor(step, state, context) }, { ...step, turn }, signal);
  if (ended?.type !== 'turn-ended') return ended ? [ended] : [];
  if (ended.session) bench.sessions.set(step.work.task, ended.session);
  if (ended.outcome === 'unusable') ended.message = `On the worker ${hostname()}: ${ended.message ?? ''}`;
  const captured = await perform(context, { name: 'capture', key: step.key, work: step.work, turn }, signal);
  return captured ? [ended, captured] : [ended];
}

/** An agent that this machine lacks cannot work, so the run goes on to the next in its list, or stops and says why. */
function agentsFor({ work, turn }: StepOf<'turn'>, state: State, { repo, env }: Context): Map<string, Agent> {
  try {
    const goal = { ...state.goal, tasks: [taskOf(state, work.task)] };
    return chooseAgents(goal, { root: join(repo.top, repo.prefix) }, env).agents;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = describeRefusal(error);
    return new Map([[turn.agent, { name: turn.agent, run: async () => ({ outcome: 'unusable', message }) }]]);
  }
}
