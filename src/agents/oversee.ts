import { setTimeout as sleep } from 'node:timers/promises';
import { type Agent, type AgentEvent, messageBytes, type Turn, type TurnResult, type Usage } from '../engine/agent.ts';
import type { TurnEnd } from '../engine/events.ts';
import { messageOf } from '../errors.ts';
import { Stopwatch, Timeout } from '../process/awake.ts';
import { confinementAt } from '../process/confinement.ts';
import { mask, maskedEvents } from '../secrets/mask.ts';
import { lastBytes, plainText } from '../text/plain-text.ts';

/** How long an agent that has been told to stop is waited for. */
const GRACE_MS = 10_000;

/** Runs an agent under the time-outs, and turns anything that it does into an end. */
export async function oversee(
  agent: Agent,
  turn: Turn,
  { timeoutMs, idleMs }: { timeoutMs: number; idleMs: number },
): Promise<TurnEnd> {
  const watch = new Stopwatch();
  const [stop, over] = [new AbortController(), new AbortController()];
  let cutShort: 'timeout' | 'idle' | 'interrupted' | undefined;
  const cut = (why: NonNullable<typeof cutShort>) => () => {
    cutShort ??= why;
    stop.abort();
  };
  const timer = new Timeout(timeoutMs, cut('timeout'));
  const idle = new Timeout(idleMs, cut('idle'));
  turn.signal.addEventListener('abort', cut('interrupted'), { signal: over.signal });
  if (turn.signal.aborted) cut('interrupted')();

  let usage: Usage | undefined;
  let acted: true | undefined;
  const masked = maskedEvents(turn.emit);
  const refusals = confinementAt(turn.cwd)?.readRefusals(turn.cwd, turn.env);
  const emit = (event: AgentEvent) => {
    if (over.signal.aborted) return;
    idle.refresh();
    if (event.type === 'usage') usage = event.usage;
    if (event.type === 'tool-call') acted = true;
    if (event.type === 'output') refusals?.write(event.text);
    if (event.type === 'tool-result') refusals?.write(`${event.output ?? ''}\n`);
    masked.emit(event);
  };
  const run = async (): Promise<TurnResult> => {
    try {
      return (await agent.run({ ...turn, signal: stop.signal, emit })) ?? {};
    } catch (error) {
      return { outcome: 'failed', message: messageOf(error) };
    }
  };
  // A library user's agent may ignore its signal, and every run must end.
  const giveUp = async (): Promise<TurnResult> => {
    if (!stop.signal.aborted) await new Promise((resolve) => stop.signal.addEventListener('abort', resolve));
    return sleep(GRACE_MS, {}, { signal: over.signal }).catch(() => ({}));
  };

  const result = await Promise.race([run(), giveUp()]);
  over.abort();
  masked.flush();
  timer.clear();
  idle.clear();
  // A connection that a sleep has broken may also just fall silent.
  const brokeInSleep = watch.hasSlept && (cutShort ? cutShort === 'idle' : result.outcome === 'failed');
  const outcome = brokeInSleep ? 'interrupted' : (cutShort ?? result.outcome ?? 'finished');
  const hasFailed = outcome === 'failed' || outcome === 'unusable';
  if (hasFailed) refusals?.write(`\n${result.message ?? ''}`);
  refusals?.warn();
  const message = [result.message, hasFailed && refusals?.explain()].filter(Boolean).join('\n');
  return {
    outcome,
    ms: watch.ms,
    message: message ? lastBytes(mask(plainText(message)), messageBytes(turn.role)).trim() : undefined,
    usage: result.usage ?? usage,
    resetsAt: result.resetsAt,
    session: result.session,
    denied: result.denied?.map((call) => mask(call)),
    acted,
  };
}
