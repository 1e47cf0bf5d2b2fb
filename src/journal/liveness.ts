import { statSync } from 'node:fs';
import type { State } from '../engine/state.ts';
import { isRunning } from '../process/identity.ts';
import { duration } from '../text/text.ts';
import { type Status, statusOf } from '../views/status.ts';

export const CUT_SHORT = "The checks were cut short, most likely by the host's time-out for hooks.";

/** Whether a process holds the goal. One that was killed could not say that it ended. */
export function isHeld({ run }: State): boolean {
  return run.runner !== null && run.ending === null && isRunning(run.runner);
}

/** Whether the run is going on: in its runner, or in its chat. */
export function isLive(state: State): boolean {
  return state.chat ? state.run.ending === null && whyChatStalled(state) === undefined : isHeld(state);
}

export function currentStatus(state: State): Status {
  const status = statusOf(state, isLive(state));
  return state.chat && !state.run.ending ? { ...status, detail: whyChatStalled(state) ?? null } : status;
}

/** Hosts end a loop without telling the hook, so in the end only silence shows it. */
export function whyChatStalled(state: State, patienceMs = state.goal.idleTimeoutMs): string | undefined {
  const { chat, run, paused } = state;
  if (!chat || paused) return undefined;
  if (run.runner) {
    return isRunning(run.runner) ? undefined : CUT_SHORT;
  }
  if (chat.cut) return chat.cut;
  const recordedAt = chat.owner ? (statSync(chat.owner.activity, { throwIfNoEntry: false })?.mtimeMs ?? 0) : 0;
  const silence = Date.now() - Math.max(recordedAt, Date.parse(chat.leftAt));
  return silence > patienceMs
    ? `The chat has been silent for ${duration(silence)}. It may be waiting for you, or its host may have ended the loop at a cap of its own.`
    : undefined;
}
