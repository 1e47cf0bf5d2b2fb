import type { State } from '../../engine/state.ts';
import { isLive } from '../../journal/liveness.ts';
import { carryOn } from '../../views/next-commands.ts';

/** Whether the goal goes on by itself, and if not, what to type. */
export function whatNext(state: State): string {
  const { id } = state.goal;
  if (state.run.ending?.state === 'done') return `${id} is done.`;
  if (state.chat) return `${id} runs in a chat. If that has stopped, send it: /tillgreen resume`;
  if (!isLive(state)) return `${id} is not running. Carry on with: ${carryOn(state)}`;
  return state.paused ? `${id} is paused until you resume it.` : `${id} is running.`;
}

/** Who acts on a change. */
export function whatFollows(state: State): string {
  if (!isLive(state)) return `Carry on with: ${carryOn(state)}`;
  return state.paused ? 'The run is paused: tillgreen resume' : 'The run takes it from here.';
}
