// A worker's machine: its clone and its worktrees, in which orders are carried out by the runner's own steps.

import { existsSync, mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { chooseAgents } from '../../agents/choose.ts';
import type { Agent } from '../../engine/agent.ts';
import type { Event } from '../../engine/events.ts';
import { agentListsOf, agentName, withoutAgents } from '../../engine/goal.ts';
import { stateOf, taskOf } from '../../engine/state.ts';
import type { StepOf } from '../../engine/steps.ts';
import { describeRefusal, Refusal } from '../../errors.ts';
import { Repository } from '../../git/repository.ts';
import { confine } from '../../process/confinement.ts';
import type { Env } from '../../process/environment.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { learnSecrets } from '../../secrets/known.ts';
import { perform } from '../../steps/perform.ts';
import type { Context } from '../../workspace/context.ts';
import { Pool } from '../../workspace/pool.ts';
import type { WorkspaceRoot } from '../../workspace/root.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { forgetKilledTurn, type KeptTurn, keepOpenTurns, startOf } from './killed-turns.ts';
import type { Order, RemoteStep } from './order.ts';
import { OrderFolder } from './order-folder.ts';
import { withoutCredentials } from './settings.ts';
import { checkWithWithheld, restoreWithheld, withoutLeaks } from './withheld.ts';

/** What the steps of one run share on this machine. */
interface RunResources {
  repo: Repository;
  pool: Pool;
  sandbox: Sandbox;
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
  folder: OrderFolder;
  /** Gives no event if it was cancelled and has nothing to report. */
  carryOut(signal: AbortSignal, onActivity: Context['onActivity']): Promise<Event[]>;
  release(): void;
}

export class OrderRunner {
  readonly #clone: Repository;
  readonly #root: WorkspaceRoot;
  readonly #env: Env;
  /** For agents and checks. */
  readonly #stepEnv: Env;
  readonly #slots: SlotUse[] = [];
  readonly #sandboxes: Sandbox[] = [];
  readonly #resources = new Map<string, Promise<RunResources>>();

  constructor(clone: Repository, root: WorkspaceRoot, env: Env) {
    this.#clone = clone;
    this.#root = root;
    this.#env = env;
    this.#stepEnv = root.withOurPrograms(withoutCredentials(env));
  }

  /** The order's commits must have been fetched. */
  async take(order: Order): Promise<TakenOrder> {
    const slot = this.#slotFor(order);
    try {
      const resources = await this.#resourcesOf(order);
      const { repo, pool, sandbox } = resources;
      const lack = await sandbox.admit();
      if (slot.run !== order.run) pool.slot(slot.number).commit = undefined;
      this.#move(slot, order.run);
      const folder = await OrderFolder.open(join(this.#root.scratch, String(slot.number)), order);
      const shared = { repo, pool, sandbox, env: this.#stepEnv, ...folder.context };
      const unconfine = confine(pool.slot(slot.number).worktree.folder, sandbox);
      sandbox.warn = (text) => folder.warnings.push(`On the worker ${hostname()}: ${text}`);
      if (lack) sandbox.warn(lack);
      return {
        folder,
        carryOut: (signal, onActivity) => carryOut({ ...shared, onActivity }, order.step, slot, signal),
        release() {
          unconfine();
          slot.isBusy = false;
          folder.close();
        },
      };
    } catch (error) {
      slot.isBusy = false;
      throw error;
    }
  }

  /** Also those of a worker that was killed. Gives where the edits of its open turns are kept. */
  async removeWorktrees(): Promise<KeptTurn[]> {
    const pool = new Pool(this.#clone, this.#root);
    const kept = await keepOpenTurns(this.#clone, pool);
    await Promise.all(pool.workersOnDisk().map((number) => pool.slot(number).worktree.remove()));
    for (const sandbox of this.#sandboxes) sandbox.tidy();
    return kept;
  }

  /** A free slot, by preference one that is set up for this task or run. There are never more than the orders that were under way at once. */
  #slotFor({ run, step }: Order): SlotUse {
    const task = 'work' in step ? step.work.task : '';
    const free = this.#slots.filter(({ isBusy }) => !isBusy);
    const warm = free.filter((slot) => slot.run === run);
    let slot = warm.find((other) => other.sessions.has(task)) ?? warm.find((other) => other.task === task);
    slot ??= warm[0] ?? free[0];
    if (!slot) {
      slot = { number: this.#slots.length + 1, isBusy: false, sessions: new Map() };
      this.#slots.push(slot);
    }
    slot.isBusy = true;
    return slot;
  }

  #move(slot: SlotUse, run: string): void {
    const before = slot.run;
    if (before === run) return;
    Object.assign(slot, { run, task: undefined, picked: undefined, sessions: new Map() });
    if (before && !this.#slots.some((other) => other.run === before)) this.#resources.delete(before);
  }

  #resourcesOf({ run, prefix, state: { goal, base } }: Order): Promise<RunResources> {
    const open = async () => {
      const root = join(this.#clone.top, prefix);
      if (goal.copy.length > 0 && !existsSync(root))
        throw new Refusal(`${root} does not exist, and the goal has \`copy\` files there.`, 'Update that clone.');
      mkdirSync(root, { recursive: true });
      const repo = await Repository.open(root, this.#clone.env);
      // This clone's HEAD may be anything.
      learnSecrets({ root, env: this.#env, goal, commit: base });
      // The coordinator keeps to `check_jobs`, for all machines together.
      const pool = await Pool.open(repo, this.#root, { ...goal, checkJobs: undefined });
      const sandbox = new Sandbox(goal, repo, this.#root, this.#env);
      this.#sandboxes.push(sandbox);
      return { repo, pool, sandbox };
    };
    const resources = this.#resources.get(run) ?? open();
    this.#resources.set(run, resources);
    resources.catch(() => this.#resources.delete(run));
    return resources;
  }
}

async function carryOut(context: Context, given: RemoteStep, slot: SlotUse, signal: AbortSignal): Promise<Event[]> {
  const step =
    'work' in given ? { ...given, work: { ...given.work, worker: slot.number } } : { ...given, worker: slot.number };
  const { task, picked } = 'work' in step ? step.work : {};
  const isPrepared = slot.picked === picked;
  Object.assign(slot, { task, picked });
  if (step.name === 'check') return [(await checkWithWithheld(context, step, signal)) ?? []].flat();
  if (step.name !== 'turn') return [(await perform(context, step, signal)) ?? []].flat();

  // The step before may have been another machine's. If set-up fails, that is the agent's to mend.
  const workspace = new Workspace(context, step.work, signal);
  if (step.work.repair && !isPrepared) await workspace.renew();
  const start = await startOf(context.repo, step.work.task, step.turn);
  await workspace.show(start);
  if (start === step.turn.commit) await restoreWithheld(context, step, workspace);

  const { state } = context;
  // A conversation can be gone on with only where it began. Anywhere else the agent gets the whole prompt.
  const session = stateOf(state, step.work.task).progress.session?.id;
  const turn =
    session && slot.sessions.get(step.work.task) === session ? step.turn : { ...step.turn, resume: undefined };
  const ended = await perform(context, { ...step, turn }, signal, agentsFor(step, context));
  if (ended?.type !== 'turn-ended') return ended ? [ended] : [];
  if (ended.session) slot.sessions.set(step.work.task, ended.session);
  if (ended.outcome === 'unusable') ended.message = `On the worker ${hostname()}: ${ended.message ?? ''}`;
  const captured = await perform(context, { name: 'capture', key: step.key, work: step.work, turn }, signal);
  if (captured && start !== turn.commit) await forgetKilledTurn(context.repo, step.work.task, turn);
  if (captured?.type === 'captured' && turn.role !== 'reviewer')
    return [ended, await withoutLeaks(context, step, captured)];
  return captured ? [ended, captured] : [ended];
}

/** An agent that this machine lacks cannot work, so the run goes on to the next in its list, or stops and says why. */
function agentsFor({ work, turn }: StepOf<'turn'>, { state, repo, env }: Context): Map<string, Agent> {
  try {
    // Only this turn's agent is needed: a machine that lacks the reviewer can still do the work.
    const agents = agentListsOf(state.goal)
      .flat()
      .filter((spec) => agentName(spec) === turn.agent)
      .slice(0, 1);
    const tasks = [withoutAgents(taskOf(state, work.task))];
    const goal = { ...state.goal, agents, model: turn.model, models: undefined, tasks };
    return chooseAgents(goal, { root: join(repo.top, repo.prefix) }, env).agents;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = describeRefusal(error);
    return new Map([[turn.agent, { name: turn.agent, run: async () => ({ outcome: 'unusable', message }) }]]);
  }
}
