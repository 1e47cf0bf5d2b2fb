// The coordinator's side of Temporal: one workflow a step, which can be started, attached to, watched and cancelled.

import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, WorkflowHandle } from '@temporalio/client';
import { sleptThrough } from '../../process/signals.ts';
import { DECLINED, PING, type PushedCommit, REFUSED, WORKFLOW, type WorkflowInput } from './protocol.ts';
import type { ClientSdk } from './sdk.ts';
import { causeOf, opened, type Settings, unreachable } from './settings.ts';

const CONNECT_MS = 5000;
const CALL_MS = 10_000;
const LOOK_MS = 2000;
const PING_MS = 5000;
/** A busy cluster may miss a ping, so it also takes this long without any sign of a worker. */
const SILENCE_MS = 10_000;
const CANCEL_LOOK_MS = 200;
/** `STARTED` and `CANCEL_REQUESTED` among the states of a pending activity. */
const HELD = [2, 3];
/** A live worker asks anew at least once a minute. */
const POLLED_WITHIN_SECONDS = 120;
/** Among the kinds of task queue. A worker polls this one however busy it is. */
const WORKFLOW_TASKS = 1;

export type End =
  | { how: 'done'; result: PushedCommit }
  | { how: 'cancelled' }
  | { how: 'declined' }
  | { how: 'refused'; why: string; worker: string }
  /** `lost`: worker after worker went silent on it. */
  | { how: 'failed' | 'lost'; why: string };

interface Start {
  id: string;
  input: WorkflowInput;
  again: boolean;
}

type Stall = 'no-worker' | 'outage' | null;

export class Workflows {
  /** Told why no step can go on, again and again while that lasts, and null when it is over. */
  onStall: (why: string | null) => void = () => {};
  readonly #sdk: ClientSdk;
  readonly #client: Client;
  readonly #settings: Settings;
  #isPinging = false;
  #heardAt = performance.now();
  #stall: Stall = null;
  /** An outage is told in the words of its first error, so that it is one event and not many. */
  #why = '';
  #waiting = 0;

  private constructor(sdk: ClientSdk, client: Client, settings: Settings) {
    this.#sdk = sdk;
    this.#client = client;
    this.#settings = settings;
  }

  static async connect(sdk: ClientSdk, settings: Settings): Promise<Workflows> {
    const connecting = sdk.Connection.connect({ ...settings.connection, connectTimeout: CONNECT_MS });
    const client = new sdk.Client({ connection: await opened(settings, connecting), namespace: settings.namespace });
    return new Workflows(sdk, client, settings);
  }

  /**
   * Starts the workflow `id`, unless that has been done before, and waits for its end. An outage is waited out. With
   * `again`, one that has failed is started anew.
   */
  async run(start: Start, signal: AbortSignal, onProgress: (pushed: PushedCommit) => Promise<void>): Promise<End> {
    const over = new AbortController();
    const either = AbortSignal.any([signal, over.signal]);
    // The SDK leaves a listener behind for each call, until the step has ended.
    setMaxListeners(0, either);
    const watching = this.#watch(start.id, either, onProgress);
    this.#waiting++;
    try {
      while (!signal.aborted) {
        try {
          const end = await this.#client.withAbortSignal(either, () => this.#startAndWait(start));
          if (end.how === 'done') this.#noteWorker();
          return end;
        } catch (error) {
          if (!signal.aborted) this.#noteOutage(error);
          await sleptThrough(LOOK_MS, signal);
        }
      }
      return await this.cancel(start.id);
    } finally {
      over.abort();
      await watching;
      if (--this.#waiting === 0) this.#noteStall(null);
    }
  }

  /** Waits for as long as a worker holds the step, since a turn hands in its work so far. Throws if Temporal is away. */
  async cancel(id: string): Promise<End> {
    const handle = this.#client.workflow.getHandle(id);
    const unlessEnded = (error: unknown) => {
      if (!(error instanceof this.#sdk.WorkflowNotFoundError)) throw error;
    };
    try {
      await this.#briefly(() => handle.cancel()).catch(unlessEnded);
      while ((await this.#look(handle)).isHeld) await sleep(CANCEL_LOOK_MS);
      // Only a worker can take a workflow to its end, and there may be none left. A result is in the history anyway.
      await this.#briefly(() => handle.terminate('The run no longer wants this step.')).catch(unlessEnded);
      const { events } = await this.#briefly(() => handle.fetchHistory());
      const [payload] =
        events?.flatMap((event) => event.activityTaskCompletedEventAttributes?.result?.payloads ?? []) ?? [];
      return payload
        ? { how: 'done', result: this.#sdk.defaultPayloadConverter.fromPayload(payload) }
        : { how: 'cancelled' };
    } catch (error) {
      if (error instanceof this.#sdk.WorkflowNotFoundError) return { how: 'cancelled' };
      throw unreachable(this.#settings, error);
    }
  }

  /** The identities of the workers that have polled lately, by the server's clock. None if Temporal does not say. */
  async polling(): Promise<string[]> {
    const { namespace, taskQueue: name } = this.#settings;
    const request = { namespace, taskQueue: { name }, taskQueueType: WORKFLOW_TASKS };
    const asked = this.#briefly(() => this.#client.workflowService.describeTaskQueue(request));
    const { pollers } = await asked.catch(() => ({ pollers: [] }));
    const times = pollers.map(({ lastAccessTime }) => Number(lastAccessTime?.seconds ?? 0));
    const since = Math.max(...times) - POLLED_WITHIN_SECONDS;
    return pollers.flatMap(({ identity }, at) => (identity && (times[at] ?? 0) >= since ? identity : []));
  }

  close(): Promise<void> {
    return this.#client.connection.close();
  }

  async #startAndWait({ id: workflowId, input, again }: Start): Promise<End> {
    const sdk = this.#sdk;
    const { taskQueue } = this.#settings;
    const workflowIdReusePolicy = again ? 'ALLOW_DUPLICATE_FAILED_ONLY' : 'REJECT_DUPLICATE';
    await this.#client.workflow
      .start(WORKFLOW, { workflowId, taskQueue, args: [input], workflowIdReusePolicy })
      .catch((error: unknown) => {
        if (!(error instanceof sdk.WorkflowExecutionAlreadyStartedError)) throw error;
      });
    try {
      return { how: 'done', result: await this.#client.workflow.getHandle(workflowId).result() };
    } catch (error) {
      if (!(error instanceof sdk.WorkflowFailedError)) throw error;
      // Someone has cancelled or terminated it by hand, or an earlier run did.
      if (!(error.cause instanceof sdk.ActivityFailure) || error.cause.cause instanceof sdk.CancelledFailure)
        return { how: 'cancelled' };
      const { cause } = error.cause;
      if (cause instanceof sdk.ApplicationFailure && cause.type === DECLINED) return { how: 'declined' };
      if (cause instanceof sdk.ApplicationFailure && cause.type === REFUSED)
        return { how: 'refused', why: cause.message, worker: String(error.cause.identity) };
      return { how: cause instanceof sdk.TimeoutFailure ? 'lost' : 'failed', why: cause?.message ?? error.message };
    }
  }

  async #watch(id: string, signal: AbortSignal, onProgress: (pushed: PushedCommit) => Promise<void>): Promise<void> {
    const handle = this.#client.workflow.getHandle(id);
    let seen: string | undefined;
    let beat: string | undefined;
    while (await sleptThrough(LOOK_MS, signal)) {
      const sight = await this.#client
        .withAbortSignal(signal, () => this.#look(handle))
        .catch((error: unknown) => {
          if (!signal.aborted && !(error instanceof this.#sdk.WorkflowNotFoundError)) this.#noteOutage(error);
        });
      if (!sight) continue;
      // A dead worker still holds its step for a while, but its heartbeats have stopped.
      if (sight.isHeld && sight.beat !== beat) this.#noteWorker();
      else if (!sight.isHeld || this.#stall) await this.#ping(handle, signal);
      beat = sight.beat;
      if (sight.progress && sight.progress.commit !== seen) {
        seen = sight.progress.commit;
        // The result holds all of it again.
        await onProgress(sight.progress).catch(() => {});
      }
    }
  }

  /** Temporal lists a dead worker among a queue's pollers for minutes, but only a live one answers. */
  async #ping(handle: WorkflowHandle, signal: AbortSignal): Promise<void> {
    if (this.#isPinging || (!this.#stall && performance.now() - this.#heardAt < SILENCE_MS - PING_MS)) return;
    this.#isPinging = true;
    const asked = this.#client.withAbortSignal(signal, () => this.#briefly(() => handle.query(PING), PING_MS));
    const [{ status }] = await Promise.allSettled([asked]);
    this.#isPinging = false;
    if (status === 'fulfilled') return this.#noteWorker();
    if (signal.aborted || performance.now() - this.#heardAt < SILENCE_MS) return;
    const { taskQueue, namespace, connection } = this.#settings;
    this.#noteStall(
      'no-worker',
      `No worker is polling the task queue "${taskQueue}" of the namespace "${namespace}". Start one with \`tillgreen worker --temporal ${connection.address} --remote GIT_URL\`.`,
    );
  }

  async #look(handle: WorkflowHandle): Promise<{ isHeld: boolean; beat: string; progress?: PushedCommit }> {
    const [activity] = (await this.#briefly(() => handle.describe())).raw.pendingActivities ?? [];
    const [details] = activity?.heartbeatDetails?.payloads ?? [];
    return {
      isHeld: HELD.includes(activity?.state ?? 0),
      beat: String(activity?.lastHeartbeatTime?.seconds),
      progress: details && this.#sdk.defaultPayloadConverter.fromPayload(details),
    };
  }

  #noteWorker(): void {
    this.#heardAt = performance.now();
    this.#noteStall(null);
  }

  #noteOutage(error: unknown): void {
    const why = `Temporal at ${this.#settings.connection.address} fails, and is being tried again: ${causeOf(error)}`;
    this.#noteStall('outage', this.#stall === 'outage' ? this.#why : why);
  }

  #noteStall(stall: Stall, why = ''): void {
    if (stall || this.#stall) this.onStall(stall && why);
    [this.#stall, this.#why] = [stall, why];
  }

  #briefly<T>(call: () => Promise<T>, ms = CALL_MS): Promise<T> {
    return this.#client.withDeadline(Date.now() + ms, call);
  }
}
