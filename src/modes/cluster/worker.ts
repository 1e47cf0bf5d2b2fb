import { realpathSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Event } from '../../engine/events.ts';
import { describeRefusal, Refusal } from '../../errors.ts';
import { digestOf } from '../../files/files.ts';
import { git, tryGit } from '../../git/git.ts';
import { Repository } from '../../git/repository.ts';
import { ownManifest, packageRoot } from '../../packages/manifest.ts';
import type { Env } from '../../process/environment.ts';
import { keepAwake } from '../../process/keep-awake.ts';
import { endOrphans, supervised } from '../../process/ledger.ts';
import { WorkspaceRoot } from '../../workspace/root.ts';
import { type Order, orderIn } from './order.ts';
import { OrderRunner } from './order-runner.ts';
import { type Activities, DECLINED, type PushedCommit, REFUSED, type WorkflowInput } from './protocol.ts';
import { loadWorkerSdk, type WorkerSdk } from './sdk.ts';
import { causeOf, opened, readSettings, type Settings } from './settings.ts';
import { GitTransport, REFS } from './transport.ts';
import { identity, tryOrder } from './try-order.ts';

/** A cancellation reaches a worker only as the answer to a heartbeat. */
const HEARTBEAT_MS = 1000;

export type News =
  | { type: 'orphans'; count: number }
  | { type: 'ready'; settings: Settings; folder: string }
  | { type: 'began' | 'dropped'; order: Order }
  | { type: 'ended'; order: Order; events: Event[] }
  | { type: 'trouble'; text: string };

type Tell = (news: News) => void;

export interface WorkerOptions {
  address: string;
  remote: string;
  jobs: number;
  cwd: string;
  env: Env;
  /** Running turns hand in their work so far, and other steps go to other workers. */
  signal: AbortSignal;
  tell: Tell;
}

export async function runWorker(options: WorkerOptions): Promise<void> {
  const { address, remote, cwd, env, tell } = options;
  const settings = readSettings(address, env);
  const sdk = loadWorkerSdk(cwd);
  const { clone, workspaces, folder } = await openWorkerFolder(cwd, env);
  const letSleep = keepAwake(env);
  try {
    const count = await endOrphans(workspaces.ledger);
    if (count > 0) tell({ type: 'orphans', count });
    await supervised(workspaces.ledger, async (marks) => {
      clone.addToEnv(marks);
      const runner = new OrderRunner(clone, workspaces, env);
      for (const { task, place } of await runner.removeWorktrees())
        tell({
          type: 'trouble',
          text: `The last worker was killed in a turn of ${task}. Its edits are kept as ${place}, and go on if that turn comes here again.`,
        });
      const transport = await GitTransport.open(clone, remote, cwd);
      const seen = `${REFS}/workers/${digestOf(workspaces.folder, 12)}`;
      try {
        const activities = activitiesOf(sdk, transport, runner, seen, tell);
        await poll(sdk, settings, activities, options, () => tell({ type: 'ready', settings, folder }));
      } finally {
        await runner.removeWorktrees();
        await transport.forget(seen);
      }
    });
  } finally {
    letSleep();
    await workspaces.tidy();
  }
}

/** Outside a clone, a worker keeps a repository of its own. */
async function openWorkerFolder(
  cwd: string,
  env: Env,
): Promise<{ clone: Repository; workspaces: WorkspaceRoot; folder: string }> {
  const found = await tryGit(['rev-parse', '--show-toplevel'], { cwd, env }).catch(() => undefined);
  const folder = realpathSync.native(found?.code === 0 ? found.stdout.trim() : cwd);
  const workspaces = new WorkspaceRoot(folder, '@worker', env);
  try {
    workspaces.refuseHeld();
  } catch {
    throw new Refusal(
      `A worker is already running in ${folder}.`,
      'Give that one more --jobs, or start this one in another clone.',
    );
  }
  workspaces.hold('worker');
  const own = found && found.code !== 0 ? join(workspaces.folder, 'repository') : undefined;
  if (own) await git(['init', '--quiet', own], { cwd, env });
  return { clone: await Repository.open(own ?? folder, env), workspaces, folder };
}

async function poll(
  { worker: { DefaultLogger, NativeConnection, Runtime, Worker }, modules }: WorkerSdk,
  settings: Settings,
  activities: Activities,
  { jobs, signal, tell }: WorkerOptions,
  onReady: () => void,
): Promise<void> {
  Runtime.install({
    logger: new DefaultLogger('ERROR', ({ message }) => tell({ type: 'trouble', text: message })),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    shutdownSignals: [],
  });
  const connection = await opened(settings, NativeConnection.connect(settings.connection));
  try {
    const { namespace, taskQueue } = settings;
    const worker = await Worker.create({
      connection,
      namespace,
      taskQueue,
      activities,
      identity: identity(),
      workflowsPath: join(packageRoot(), 'dist/cluster-workflow.js'),
      bundlerOptions: {
        // In a global install, the workflow's file cannot find the SDK's own dependencies by itself.
        webpackConfigHook: ({ resolve, ...config }) => ({
          ...config,
          resolve: { ...resolve, modules: [...(resolve?.modules ?? ['node_modules']), modules] },
        }),
      },
      maxConcurrentActivityTaskExecutions: jobs,
      maxHeartbeatThrottleInterval: HEARTBEAT_MS,
      // A cached workflow is tied to its worker, and waits for it when that has died. These are replayed in no time.
      maxCachedWorkflows: 0,
    });
    if (signal.aborted) return await worker.runUntil(async () => {});
    signal.addEventListener('abort', () => worker.getState() === 'RUNNING' && worker.shutdown());
    const running = worker.run();
    onReady();
    await running;
  } finally {
    await connection.close();
  }
}

function activitiesOf(sdk: WorkerSdk, transport: GitTransport, runner: OrderRunner, seen: string, tell: Tell) {
  const { ApplicationFailure, Context } = sdk.activity;
  const { version } = ownManifest();
  const fetching = pLimit(1);

  const fetchOrder = async (input: WorkflowInput): Promise<Order> => {
    if (input.version !== version)
      throw new Refusal(`It has tillgreen ${version}, and the run has ${input.version}.`, 'Install the same on both.');
    if (!(await fetching(() => transport.fetch(input.order.ref, seen))))
      throw new Refusal(
        "Its remote does not have the run's order.",
        'Give both the same --remote. For another repository, use another TEMPORAL_TASK_QUEUE.',
      );
    return orderIn(await transport.unpack(input.order.commit));
  };

  return {
    async carryOut(input: WorkflowInput) {
      if (input.passedOver?.includes(identity()))
        throw ApplicationFailure.nonRetryable('The run passes this worker over.', DECLINED);
      const context = Context.current();
      let progress: PushedCommit | undefined;
      const heart = setInterval(() => context.heartbeat(progress), Math.min(HEARTBEAT_MS, input.heartbeatMs) / 4);
      const onProgress = (pushed: PushedCommit) => {
        progress = pushed;
      };
      try {
        const order = await fetchOrder(input);
        const taken = await runner.take(order);
        tell({ type: 'began', order });
        const handed = await tryOrder(transport, taken, { order, pushed: input.order, context, onProgress })
          .catch((error: unknown) => (context.cancellationSignal.aborted ? undefined : Promise.reject(error)))
          .finally(() => taken.release());
        tell(handed ? { type: 'ended', order, events: handed.events } : { type: 'dropped', order });
        if (handed) return handed.pushed;
      } catch (error) {
        const isRefusal = error instanceof Refusal;
        const text = isRefusal ? describeRefusal(error) : causeOf(error);
        tell({ type: 'trouble', text });
        // A refusal is in our own words. Any other error may quote anything, and stays on this machine.
        const message = `The worker ${hostname()} ${isRefusal ? `cannot serve this run: ${text}` : 'failed. Its own output says why.'}`;
        throw ApplicationFailure.create({ message, type: isRefusal ? REFUSED : 'Error', nonRetryable: isRefusal });
      } finally {
        clearInterval(heart);
      }
      if (context.cancellationDetails?.cancelRequested) throw context.cancellationSignal.reason;
      throw ApplicationFailure.create({ message: `The worker ${hostname()} was stopped.` });
    },
  };
}
