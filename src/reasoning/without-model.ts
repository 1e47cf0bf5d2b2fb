// With no model configured, the keywords that tools were registered with choose among them.

import { evaluateComplexity } from './complexity.ts';
import { Deadline } from './deadline.ts';
import type { Settings } from './settings.ts';
import { type Registry, Toolbox } from './toolbox.ts';
import type { ExecuteOptions, HistoryItem, ReasoningResult } from './types.ts';

/** The tools with a keyword in `query`, in the order in which it mentions them. */
export function toolsNamedIn(query: string, registry: Registry): { name: string; keyword: string }[] {
  const named = registry.list().flatMap((name) => {
    const hits = (registry.get(name)?.metadata.keywords ?? []).map((keyword) => ({
      name,
      keyword,
      at: placeOf(String(keyword), query),
    }));
    return hits.filter(({ at }) => at >= 0).sort((a, b) => a.at - b.at)[0] ?? [];
  });
  return named.sort((a, b) => a.at - b.at);
}

/** A Latin keyword counts only as a whole word. Chinese has no spaces to tell words by. */
function placeOf(keyword: string, query: string): number {
  const literal = keyword.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return literal ? query.search(new RegExp(literal.replace(/^(?=\w)|(?<=\w)$/g, '\\b'), 'i')) : -1;
}

/** Calls each of those tools once, with `{query}`. The answer is what they return. */
export async function executeByKeywords(
  query: string,
  registry: Registry,
  settings: Settings,
  { mode: asked = 'auto', timeout, signal, onEvent }: ExecuteOptions,
): Promise<ReasoningResult> {
  const began = performance.now();
  const complexity = evaluateComplexity(query, settings.complexityThreshold);
  const mode = asked === 'auto' ? complexity.mode : asked;
  const most = mode === 'system1' ? settings.maxIterationsSystem1 : settings.maxIterationsSystem2;
  const tools = toolsNamedIn(query, registry);
  const [toolbox, deadline] = [new Toolbox(registry), new Deadline(signal)];
  const history: HistoryItem[] = [];
  deadline.set(timeout ?? settings[`${mode}Timeout`]);
  try {
    onEvent?.({ type: 'warning', text: 'No model is configured, so tools are chosen by their keywords alone.' });
    for (const { name: tool, keyword } of tools.slice(0, most)) {
      if (deadline.signal.aborted) break;
      const [iteration, params] = [history.length + 1, { query }];
      const id = String(iteration);
      onEvent?.({ type: 'action', id, tool, params });
      const { ok, text } = await toolbox.run({ id, name: tool, input: params }, deadline.signal);
      const thought = `The query has the keyword "${keyword}".`;
      history.push({ iteration, thought, action: tool, params, observation: text, ok, timestamp: Date.now() });
      onEvent?.({ type: 'observation', id, tool, ok, text });
    }
    const isCut = deadline.signal.aborted;
    const answer = isCut ? '' : history.map(({ observation }) => observation).join('\n\n');
    if (!isCut) onEvent?.({ type: 'answer', text: answer });
    return {
      answer,
      history,
      mode,
      iterations: history.length,
      duration: Math.round(performance.now() - began) / 1000,
      complexity,
      withoutModel: true,
      ...(isCut && (deadline.expired ? { timedOut: true } : { aborted: true })),
      ...(!isCut && tools.length > most && { maxIterationsReached: true }),
    };
  } finally {
    deadline.end();
  }
}
