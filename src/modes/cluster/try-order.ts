// One try at an order, on a worker: carry it out, and push the result.

import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Context } from '@temporalio/activity';
import type { Activity } from '../../engine/agent.ts';
import type { Event } from '../../engine/events.ts';
import { sleptThrough } from '../../process/signals.ts';
import { oneLine, shorten } from '../../text/text.ts';
import type { Order } from './order.ts';
import type { TakenOrder } from './order-runner.ts';
import type { PushedCommit } from './protocol.ts';
import { commitsIn, filesOfResult, type Result } from './result.ts';
import { type GitTransport, isTurnedDown } from './transport.ts';
import { keptRefOf } from './withheld.ts';

/** A turn's log is sent on ahead, ever less often, so that it can be followed. */
const FIRST_PROGRESS_MS = 5000;
const SLOWEST_PROGRESS_MS = 60_000;
const MOST_ACTIVITY_LENGTH = 500;
const MOST_CAUSE_LENGTH = 500;

export const identity = () => `${process.pid}@${hostname()}`;

interface Try {
  order: Order;
  pushed: PushedCommit;
  context: Context;
  onProgress(pushed: PushedCommit): void;
}

/** Gives the result, or nothing if there is none to hand in. */
export async function tryOrder(
  transport: GitTransport,
  taken: TakenOrder,
  { order, pushed, context, onProgress }: Try,
) {
  const [worker, signal] = [identity(), context.cancellationSignal];
  // Each try has a ref of its own, so a late one cannot pass for the one that counts.
  const ref = pushed.ref.replace(/order$/, `result-${randomBytes(4).toString('hex')}`);
  let latest = pushed.commit;
  const send = async (result: Result, withLogs = true): Promise<PushedCommit> => {
    const own = filesOfResult(result, withLogs ? taken.folder.context.folder : undefined);
    const [files, holds] = await transport.withLfs(own, commitsIn(result), order.state.base);
    const commit = await transport.pack(files, [latest, ...holds]);
    await transport.push([{ ref, commit }]);
    latest = commit;
    return { ref, commit };
  };

  let activity: Activity | undefined;
  const over = new AbortController();
  const progress = (async () => {
    let sent: Activity | undefined | null = null;
    for (let pause = FIRST_PROGRESS_MS; ; pause = Math.min(pause * 1.25, SLOWEST_PROGRESS_MS)) {
      if (!(await sleptThrough(pause, over.signal))) return;
      if (activity === sent || signal.aborted) continue;
      sent = activity;
      const result = { events: [], warnings: [], notes: [], worker, activity: brief(sent) };
      await send(result).then(onProgress, () => {});
    }
  })();

  const events = await taken
    .carryOut(signal, (now) => {
      activity = now;
    })
    .finally(() => {
      over.abort();
      return progress;
    });
  // The step has been given to another worker, or nobody waits for it any more.
  const isDisowned = context.cancellationDetails?.notFound || context.cancellationDetails?.timedOut;
  if (events.length === 0 || isDisowned) return undefined;
  const warnings = [...taken.folder.warnings, ...(context.info.attempt > 1 ? [takenOver(order)] : [])];
  const lostTries = context.info.attempt - 1;
  const signed = events.map((event): Event => {
    if (event.type === 'turn-ended') return { ...event, machine: hostname(), ...(lostTries > 0 && { lostTries }) };
    return event.type === 'checked' ? { ...event, machine: hostname() } : event;
  });
  const result = { events: signed, warnings, notes: taken.folder.writings(), worker };
  const sent = await send(result).catch(async (error: unknown) => {
    // Another try would be paid for, and be turned down too.
    if (!isTurnedDown(error)) throw error;
    return send(await withoutWork(transport, result, error.message), false);
  });
  return { events, pushed: sent };
}

/** Leaves the commit that a result names on this machine, and blocks its task. A turn still gets onto the bill. */
async function withoutWork(transport: GitTransport, result: Result, cause: string): Promise<Result> {
  const events: Event[] = [];
  for (const event of result.events) {
    if (event.type === 'prepared' || (event.type === 'captured' && event.changed)) {
      const ref = keptRefOf(event.commit);
      await transport.keep({ ref, commit: event.commit });
      const reason = `the remote turned its work down, which is kept as ${ref} on ${hostname()}`;
      events.push({ type: 'task-blocked', task: event.task, reason });
    } else events.push(event);
  }
  const warning = `The remote turned down a result of ${hostname()}, so its logs are missing: ${shorten(oneLine(cause), MOST_CAUSE_LENGTH)}`;
  return { ...result, events, warnings: [...result.warnings, warning] };
}

function brief(activity: Activity | undefined): Activity | undefined {
  return activity && 'text' in activity
    ? { ...activity, text: shorten(activity.text, MOST_ACTIVITY_LENGTH) }
    : activity;
}

function takenOver({ step }: Order): string {
  const what = 'work' in step ? `The ${step.name} step of ${step.work.task}` : `The ${step.name} step`;
  const bill = step.name === 'turn' ? ' It costs no attempt, and what the lost turn spent is unknown.' : '';
  return `${what} was lost with its worker, and ${hostname()} did it again.${bill}`;
}
