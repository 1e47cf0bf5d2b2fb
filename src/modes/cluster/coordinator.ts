// The executor of `run --temporal`: steps that need a worktree become orders, and their results become events.
import { followBranch, startingPoint } from '../../branch/run-branch.ts';
import { heldBy, saveWork } from '../../branch/work-branch.ts';
import type { Cluster, Event } from '../../engine/events.ts';
import { branchOf } from '../../engine/git-names.ts';
import type { Goal } from '../../engine/goal.ts';
import { isPastDeadline } from '../../engine/limits.ts';
import { candidateOf, stateOf, turnOf, type Work, workOf } from '../../engine/state.ts';
import { isCurrentGoal } from '../../engine/steering.ts';
import { checkKey, prepareKey, type Step, type StepOf, turnKey } from '../../engine/steps.ts';
import { tipOf } from '../../git/branches.ts';
import { Repository } from '../../git/repository.ts';
import { journalId } from '../../journal/journal.ts';
import { Memory } from '../../memory/memory.ts';
import { ownManifest } from '../../packages/manifest.ts';
import type { Env } from '../../process/environment.ts';
import { sleptThrough } from '../../process/signals.ts';
import type { Executor, HeldGoal } from '../../run/executor.ts';
import { contextOf } from '../../run/executor.ts';
import { holdLeftOut } from '../../steps/capture.ts';
import { perform } from '../../steps/perform.ts';
import { store } from '../../workspace/note-delivery.ts';
import { OpenOrders, workflowOf } from './open-orders.ts';
import type { RemoteStep } from './order.ts';
import type { PushedCommit } from './protocol.ts';
import { type Result, takeResult } from './result.ts';
import { loadClientSdk } from './sdk.ts';
import { causeOf, readSettings } from './settings.ts';
import { GitTransport, withoutPassword } from './transport.ts';
import { blockIfLeaky } from './withheld.ts';
import { KnownWorkers } from './workers.ts';
import { type End, Workflows } from './workflows.ts';

/** Between the offers of a step that workers hand back, while those that could take it are busy. */
const FIRST_OFFER_MS = 100;
const SLOWEST_OFFER_MS = 3000;

export interface ClusterOptions extends Cluster {
  /** How long a worker may be silent before its step goes to another. */
  heartbeatMs: number;
  /** The project's root. */
  root: string;
  cwd: string;
  env: Env;
}

type Settled = Exclude<End, { how: 'declined' }>;

export class Coordinator implements Executor {
  readonly cluster: Cluster;
  readonly #transport: GitTransport;
  readonly #workflows: Workflows;
  readonly #workers: KnownWorkers;
  readonly #heartbeatMs: number;
  readonly #version = ownManifest().version;
  /** What a turn's result holds for its capture, by the turn's key. */
  readonly #captures = new Map<string, { event?: Event; result?: PushedCommit }>();
  #openOrders: OpenOrders | undefined;
  #journalId = '';

  private constructor(transport: GitTransport, workflows: Workflows, { address, remote, heartbeatMs }: ClusterOptions) {
    this.cluster = { address, remote: withoutPassword(remote) };
    this.#transport = transport;
    this.#workflows = workflows;
    this.#workers = new KnownWorkers(() => workflows.polling());
    this.#heartbeatMs = heartbeatMs;
  }

  /** Refuses an address or a remote that cannot serve, before anything is recorded. */
  static async connect(options: ClusterOptions): Promise<Coordinator> {
    const { address, remote, root, cwd, env } = options;
    const [settings, sdk] = [readSettings(address, env), loadClientSdk(root)];
    const transport = await GitTransport.open(await Repository.open(root, env), remote, cwd);
    return new Coordinator(transport, await Workflows.connect(sdk, settings), options);
  }

  /** Stops what a killed run left on `cluster`, and keeps its work. A cluster that is gone must not hold the goal up. */
  static async recall(held: HeldGoal, cluster: Cluster): Promise<void> {
    const { root } = held.project;
    let coordinator: Coordinator | undefined;
    try {
      // It places no order, so no heartbeat is waited for.
      coordinator = await Coordinator.connect({ ...cluster, heartbeatMs: 0, root, cwd: root, env: held.env });
      await coordinator.#takeOver(held, held.journal.state.goal.id, async () => false);
      await coordinator.#orders.deleteAll();
    } catch (error) {
      const text = `The last run's steps could not be called back from its workers, so they run to their end unused, and their refs stay on the remote. ${causeOf(error)}`;
      held.journal.append({ type: 'warned', text });
    } finally {
      await coordinator?.close();
    }
  }

  close(): Promise<void> {
    return this.#workflows.close();
  }

  attach(held: HeldGoal, goal: Goal, head: string): Promise<string[]> {
    this.#workflows.onStall = (why) => noteStall(held, why);
    this.#workers.onNews = (text) => held.journal.append({ type: 'warned', text });
    return this.#takeOver(held, goal.id, () => isAsLeft(held, goal, head));
  }

  /** Gives the tasks that go on. Unless the steps that are out are still wanted, they are all called back. */
  async #takeOver(held: HeldGoal, goal: string, areWanted: () => Promise<boolean>): Promise<string[]> {
    const { repo, journal } = held;
    this.#journalId = journalId(journal.folder);
    this.#openOrders = new OpenOrders(repo, this.#transport, goal, this.#journalId);

    const left = await this.#orders.list();
    const mayGoOn = left.length > 0 && (await areWanted());
    const wanted = new Set(
      journal.state.active.flatMap((work) => (mayGoOn || turnOf(work) ? (keyOf(work) ?? []) : [])),
    );
    for (const { key, pushed } of left) if (wanted.has(key)) this.#orders.adopt(key, pushed);
    await this.#cancel(left.flatMap(({ key, pushed }) => (this.#orders.find(key) === pushed ? [] : pushed)));

    const isOut = (work: Work) => this.#orders.find(keyOf(work) ?? '') !== undefined;
    if (mayGoOn) return journal.state.active.flatMap((work) => (isOut(work) || !turnOf(work) ? work.task : []));
    await Promise.all(journal.state.active.filter(isOut).map((work) => this.#callBack(held, work)));
    return [];
  }

  async perform(held: HeldGoal, step: Step, signal: AbortSignal): Promise<Event | undefined> {
    switch (step.name) {
      case 'stack':
      case 'land':
        return perform(contextOf(held), step, signal);
      case 'turn':
        return this.#turn(held, step, signal);
      case 'capture':
        return this.#capture(held, step);
      default:
        // A step runs one command at a time, so this keeps `check_jobs` for all machines together.
        return held.pool.checking.elsewhere(signal, () => this.#checks(held, step, signal));
    }
  }

  async tidy({ journal }: HeldGoal): Promise<void> {
    try {
      await this.#cancel(this.#orders.open());
      await this.#orders.deleteAll();
    } catch (error) {
      const text = `The run's refs are still on the remote, and its next run will delete them: ${causeOf(error)}`;
      journal.append({ type: 'warned', text });
    }
  }

  get #orders(): OpenOrders {
    if (!this.#openOrders) throw new Error('The coordinator has not attached to a journal');
    return this.#openOrders;
  }

  async #cancel(orders: readonly PushedCommit[]): Promise<void> {
    await Promise.all(orders.map((order) => this.#workflows.cancel(workflowOf(order))));
  }

  /** Stops a turn that an earlier run left, and keeps its work. */
  async #callBack(held: HeldGoal, work: Work): Promise<void> {
    const { journal } = held;
    const turn = turnOf(work);
    if (!turn) return;
    const step = { key: turnKey(turn), work, turn };
    if (work.phase.name === 'working')
      journal.append(await this.#turn(held, { ...step, name: 'turn', cancelled: true }, AbortSignal.abort()));
    if (workOf(journal.state, work.task)?.phase.name === 'capturing')
      journal.append(await this.#capture(held, { ...step, name: 'capture' }));
  }

  /** The order stays open until its capture is recorded too. */
  async #turn(held: HeldGoal, step: StepOf<'turn'>, signal: AbortSignal): Promise<Event> {
    const { events, result } = await this.#send(held, step, signal);
    const [ended = { type: 'turn-ended', task: step.work.task, outcome: 'interrupted', ms: 0 }, event] = events;
    if (ended.type === 'turn-ended') this.#captures.set(step.key, { event, result });
    else this.#orders.close(step.key, result);
    return ended;
  }

  async #capture(held: HeldGoal, { work, turn }: StepOf<'capture'>): Promise<Event> {
    const key = turnKey(turn);
    // After a kill between the two events, the result is fetched again.
    if (!this.#captures.has(key))
      await this.#turn(held, { name: 'turn', key, work, turn, cancelled: true }, AbortSignal.abort());
    const { event, result } = this.#captures.get(key) ?? {};
    if (event?.type === 'captured' && turn.role !== 'reviewer')
      await holdLeftOut(held.repo, held.journal.state, work.task, event.leftOut);
    if (event?.type === 'captured' && event.changed)
      await saveWork(held.repo, { goal: held.journal.state.goal.id, task: work.task }, heldBy(turn), event.commit);
    this.#captures.delete(key);
    this.#orders.close(key, result);
    return event ?? { type: 'captured', task: work.task, commit: turn.commit, changed: false };
  }

  /** A step that only runs checks and set-up, and so has nothing to report once it is cancelled. */
  async #checks(held: HeldGoal, step: RemoteStep, signal: AbortSignal): Promise<Event | undefined> {
    const { repo, journal } = held;
    const blocked = step.name === 'prepare' && (await blockIfLeaky(repo, journal.state, step.work.task));
    if (blocked) return blocked;
    const { events, result } = await this.#send(held, step, signal);
    let event = signal.aborted ? undefined : events[0];
    if (event?.type === 'prepared') {
      const saved = heldBy(stateOf(journal.state, event.task).saved);
      if (saved && saved !== event.commit)
        await saveWork(repo, { goal: journal.state.goal.id, task: event.task }, saved, event.commit);
    }
    if (event?.type === 'final-checked') event = (await followBranch(repo, journal.state)) ?? event;
    this.#orders.close(step.key, result);
    return event;
  }

  async #send(
    held: HeldGoal,
    step: RemoteStep,
    signal: AbortSignal,
  ): Promise<{ events: Event[]; result?: PushedCommit }> {
    const { repo, journal } = held;
    const { state } = journal;
    const work = 'work' in step ? step.work : undefined;
    const memory = new Memory(held.project, {
      goal: state.goal.id,
      tasks: work?.tasks ?? [],
    });
    let order = this.#orders.find(step.key);
    if (!order && signal.aborted) return { events: [] };
    order ??= await this.#orders.place({
      step,
      state,
      run: `${this.#journalId} ${state.run.startedAt}`,
      prefix: repo.prefix,
      notes: step.name === 'turn' ? notesOf(memory) : [],
    });

    const end = await this.#offer(held, step, order, signal);
    if (end.how !== 'done') return { events: eventsOf(end, work) };

    const { events, warnings, notes, worker } = await this.#receive(held, end.result);
    for (const note of notes) {
      await store(memory, note).catch((error: unknown) =>
        warnings.push(`A note of ${work?.task} could not be stored. ${causeOf(error)}`),
      );
    }
    for (const text of warnings) journal.append({ type: 'warned', text });
    const judged = step.name === 'turn' ? await this.#workers.judge(worker, step.turn, events) : events;
    return { events: judged, result: end.result };
  }

  /** Runs an order's workflow, and again for as long as it falls to workers that cannot serve it while others may. */
  async #offer(held: HeldGoal, step: RemoteStep, order: PushedCommit, signal: AbortSignal): Promise<Settled> {
    const agent = step.name === 'turn' ? step.turn.agent : undefined;
    const onProgress = async (pushed: PushedCommit) => {
      const { activity } = await this.#receive(held, pushed);
      if (activity) held.onActivity({ ...activity, worker: 'work' in step ? step.work.worker : step.worker });
    };
    for (let offers = 0; ; offers++) {
      const passedOver = await this.#workers.passedOver(agent);
      const input = { version: this.#version, order, heartbeatMs: this.#heartbeatMs, passedOver };
      const end = await this.#workflows.run({ id: workflowOf(order), input, again: offers > 0 }, signal, onProgress);
      const isForOthers = end.how === 'refused' && (await this.#workers.ruleOut(end.worker, end.why));
      if (end.how !== 'declined' && !isForOthers) return end;
      await sleptThrough(Math.min(FIRST_OFFER_MS * 2 ** offers, SLOWEST_OFFER_MS), signal);
    }
  }

  async #receive({ journal }: HeldGoal, { ref, commit }: PushedCommit): Promise<Result> {
    // Where the ref has gone, the run before this one had fetched it.
    await this.#transport.fetch(ref);
    return takeResult(await this.#transport.unpack(commit), journal.folder);
  }
}

/** Whether the new run has the goal and the branch that the work under way was meant for. */
async function isAsLeft({ repo, journal: { state } }: HeldGoal, goal: Goal, head: string): Promise<boolean> {
  if (!isCurrentGoal(state, goal) || state.rewinding) return false;
  const tip = await tipOf(repo, branchOf(goal.id));
  // The kill may have come between a landing and its event.
  const isOurs = (commit: string) =>
    commit === state.tip || state.active.some((work) => candidateOf(work)?.candidate === commit);
  if (tip === undefined || !isOurs(tip)) return false;
  // With nothing landed, the branch may begin again at a newer HEAD, and the work is simply restacked.
  return tip === state.base || (await startingPoint(repo, state, head)) === tip;
}

/** The key of the step that a worker may have for this work. */
function keyOf(work: Work): string | undefined {
  if (work.phase.name === 'preparing') return prepareKey(work);
  const [turn, candidate] = [turnOf(work), candidateOf(work)];
  return turn ? turnKey(turn) : candidate && checkKey(candidate);
}

/** A memory that cannot be read gives nothing, as it does to a prompt. */
function notesOf(memory: Memory) {
  try {
    return memory.notes().sort((a, b) => a.writtenAt - b.writtenAt);
  } catch {
    return [];
  }
}

function eventsOf(end: Exclude<Settled, { how: 'done' }>, work: Work | undefined): Event[] {
  if (end.how === 'cancelled') return [];
  const why = end.how === 'lost' ? 'Worker after worker went silent on one step.' : end.why;
  if (end.how === 'lost' && work)
    return [{ type: 'task-blocked', task: work.task, reason: 'worker after worker went silent on it' }];
  return [{ type: 'run-stopping', ending: { state: 'stopped', reason: 'setup', detail: why } }];
}

/** A run that waits for its cluster still ends by the time of --until. */
function noteStall({ journal }: HeldGoal, why: string | null): void {
  journal.decide(({ run }) => ((run.stalled ?? null) === why ? undefined : { type: 'stalled', why }));
  journal.decide((state) =>
    why && isPastDeadline(state, Date.now()) && !state.run.stopping
      ? { type: 'run-stopping', ending: { state: 'stopped', reason: 'deadline', detail: why } }
      : undefined,
  );
}
