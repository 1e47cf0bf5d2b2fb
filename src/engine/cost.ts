import type { Usage } from './agent.ts';
import type { TurnEnd } from './events.ts';
import type { Goal } from './goal.ts';

/** What turns have cost, as far as that is known. */
export interface Bill {
  usd: number;
  /** How many turns reported their cost, had it estimated from `prices`, and have none. */
  reported: number;
  estimated: number;
  unknown: number;
}

/** `partial`: some turns are missing from the sum. */
export type CostBasis = 'reported' | 'estimated' | 'partial';

export const emptyBill: Bill = { usd: 0, reported: 0, estimated: 0, unknown: 0 };

/** What the agent reported, else its tokens at the user's prices, else nothing. `names` are looked up in that order. */
export function priced(
  usage: Usage | undefined,
  prices: Goal['prices'],
  names: readonly (string | undefined)[],
): Usage | undefined {
  if (!usage || usage.costUsd !== undefined || (usage.inputTokens === undefined && usage.outputTokens === undefined))
    return usage;
  const name = [usage.model, ...names, 'default'].find(
    (candidate) => candidate !== undefined && Object.hasOwn(prices ?? {}, candidate),
  );
  const price = name === undefined ? undefined : prices?.[name];
  if (!price) return usage;
  const { inputTokens = 0, cachedTokens = 0, outputTokens = 0 } = usage;
  const costUsd =
    (inputTokens * price.input + cachedTokens * (price.cached ?? price.input) + outputTokens * price.output) / 1e6;
  return { ...usage, costUsd, estimated: true };
}

export function billOf(end: TurnEnd): Bill {
  return addBills(billOfLastTry(end), { ...emptyBill, unknown: end.lostTries ?? 0 });
}

function billOfLastTry({ outcome, usage, acted }: TurnEnd): Bill {
  const wasTurnedAway = outcome === 'limited' || outcome === 'outage' || outcome === 'unusable';
  // A turn that never reached a model cost nothing. One that met a limit half way did, though it may not say how much.
  if (wasTurnedAway && !usage?.costUsd && !usage?.outputTokens) return { ...emptyBill, unknown: acted ? 1 : 0 };
  if (usage?.costUsd === undefined) return { ...emptyBill, unknown: 1 };
  return { ...emptyBill, usd: usage.costUsd, [usage.estimated ? 'estimated' : 'reported']: 1 };
}

export function addBills(a: Bill, b: Bill): Bill {
  return {
    usd: a.usd + b.usd,
    reported: a.reported + b.reported,
    estimated: a.estimated + b.estimated,
    unknown: a.unknown + b.unknown,
  };
}

/** A bill as `status` gives it: never a false 0. */
export function costOf({ usd, reported, estimated, unknown }: Bill): {
  cost_usd: number | null;
  cost_basis: CostBasis | null;
} {
  if (reported + estimated === 0 || (usd === 0 && unknown > 0)) return { cost_usd: null, cost_basis: null };
  return {
    cost_usd: Math.round(usd * 1e6) / 1e6,
    cost_basis: unknown > 0 ? 'partial' : estimated > 0 ? 'estimated' : 'reported',
  };
}
