import type { Usage } from '../engine/agent.ts';

/** One turn's share of totals that cover a whole conversation, of which `earlier` has been counted already. */
export function usageSince(total: Usage, earlier: Usage | undefined): Usage {
  // Totals that have shrunk began again with this turn.
  if (!earlier || (total.outputTokens ?? 0) < (earlier.outputTokens ?? 0)) return total;
  const since = (key: 'inputTokens' | 'cachedTokens' | 'outputTokens' | 'costUsd') =>
    Math.max(0, (total[key] ?? 0) - (earlier[key] ?? 0));
  // A reported total less our own estimate would be neither, so then this turn is left to be estimated too.
  const hasCost = total.costUsd !== undefined && earlier.costUsd !== undefined && !earlier.estimated;
  return {
    inputTokens: since('inputTokens'),
    cachedTokens: since('cachedTokens'),
    outputTokens: since('outputTokens'),
    ...(hasCost && { costUsd: since('costUsd') }),
    ...(total.model && { model: total.model }),
  };
}
