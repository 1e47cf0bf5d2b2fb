import { count, duration } from '../text/text.ts';
import type { StopReason } from './events.ts';
import type { Task } from './goal.ts';
import { roundLimit } from './schedule.ts';
import type { State } from './state.ts';

export interface ReachedLimit {
  kind: 'stopped';
  reason: StopReason;
  detail: string;
}

/** The limit that one more turn on `task` could not be expected to stay within, beside `others` that are under way. */
export function limitOn(state: State, task: Task, others: number, now: number): ReachedLimit | undefined {
  const limit = (reason: StopReason, detail: string): ReachedLimit => ({ kind: 'stopped', reason, detail });
  const { rounds, budgetUsd, deadline, bill } = state.run;
  if (rounds + others >= roundLimit(state))
    return limit('rounds', `The limit of ${count(rounds, 'round')} is reached.`);

  const { turns, ms, pricedTurns, usd } = state.pace;
  if (deadline !== undefined) {
    const expectedMs = task.estimateMs ?? (turns > 0 ? ms / turns : 0);
    if (now >= deadline) return limit('deadline', 'The time of --until has come.');
    if (now + expectedMs > deadline)
      return limit(
        'deadline',
        `Another task would take about ${duration(expectedMs)}, which is past the time of --until.`,
      );
  }

  if (budgetUsd === undefined) return undefined;
  if (pricedTurns === 0) {
    if (turns > 0 && bill.unknown > 0)
      return limit(
        'budget',
        'No turn has reported a cost, so the budget cannot be kept. A turn that is cut short reports only tokens, as some agents always do: give the model a price under `prices`.',
      );
    // Until one turn has shown what a turn costs, no second one is risked beside it.
    return others > 0 || bill.usd >= budgetUsd ? limit('budget', `The budget of $${budgetUsd} is spent.`) : undefined;
  }
  const usual = usd / pricedTurns;
  // A turn that was cut short reports no cost, and is taken for a usual one.
  if (bill.usd + (bill.unknown + others + 1) * usual <= budgetUsd + 1e-9) return undefined;
  return limit(
    'budget',
    `$${bill.usd.toFixed(2)} of the budget of $${budgetUsd} is spent, and a turn costs about $${usual.toFixed(2)}.`,
  );
}

export function isPastDeadline({ run }: State, now: number): boolean {
  return run.deadline !== undefined && now >= run.deadline;
}
