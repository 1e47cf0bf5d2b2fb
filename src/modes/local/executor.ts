import { setImmediate } from 'node:timers/promises';
import { readyTasks } from '../../engine/schedule.ts';
import type { Executor } from '../../run/executor.ts';
import { contextOf } from '../../run/executor.ts';
import { perform } from '../../steps/perform.ts';
import type { Context } from '../../workspace/context.ts';
import { Workspace } from '../../workspace/workspace.ts';

/** This machine, where nothing outlives a run. */
export const local: Executor = {
  attach: async () => [],
  perform(held, step, signal, agents) {
    const context = contextOf(held);
    if (step.name === 'check-tip') openAhead(context, step.worker, signal);
    return perform(context, step, signal, agents);
  },
  tidy: ({ pool }) => pool.opened(),
};

/**
 * Makes the worktrees that the first tasks will need, while the `busy` worker checks the tip.
 * Set-up is left for later: a red gate would waste it.
 */
function openAhead(context: Context, busy: number, signal: AbortSignal): void {
  const { state } = context;
  if (state.active.length > 0) return;
  const workers = Math.min(state.goal.jobs ?? 1, readyTasks(state).length);
  for (let worker = 1; worker <= workers; worker++) {
    const slot = context.pool.slot(worker);
    if (worker === busy || slot.opening || slot.commit) continue;
    // The busy worker goes first.
    slot.opening = setImmediate()
      .then(() => new Workspace(context, worker, signal).checkOut(state.tip))
      .catch(() => {
        // The worker's first step tries again, and reports it.
        slot.commit = undefined;
      });
  }
}
