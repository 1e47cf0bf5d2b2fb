import * as z from 'zod/mini';
import type { Usage } from '../../engine/agent.ts';
import type { Chunks } from '../chunks.ts';
import { count, detail, dispatch, on, text, withoutCached } from '../fields.ts';
import type { SdkTokens } from './sdk.ts';

const ToolCall = { call_id: text, name: z.string(), status: text, args: detail, result: z.optional(z.unknown()) };

/** Turns the SDK's stream into events. Its shapes are not those of Cursor's CLI. */
export function readMessages(chunks: Chunks, model: string | undefined) {
  const announced = new Set<string | undefined>();
  let sum: SdkTokens | undefined;
  /** From the run's own total if it gave one, or else from the sum of its stream's usage messages. */
  const usage = (total = sum): Usage | undefined =>
    total && { ...withoutCached(total.inputTokens, total.cacheReadTokens, total.outputTokens), model };
  const keep = (raw: unknown) => chunks.emit({ type: 'output', text: `${JSON.stringify(raw)}\n` });

  const handlers = {
    assistant: on({ message: z.object({ content: z.array(z.object({ text })) }) }, ({ message }) => {
      for (const block of message.content) chunks.add('text', block.text ?? '');
    }),
    thinking: on({ text }, (message) => chunks.add('output', message.text ?? '')),
    tool_call: on(ToolCall, ({ call_id: id, name, status, args, result }, raw) => {
      if (!announced.has(id)) chunks.emit({ type: 'tool-call', id, name, detail: args });
      else if (status === 'running') keep(raw);
      announced.add(id);
      const output = typeof result === 'string' ? result : JSON.stringify(result);
      if (status !== 'running') chunks.emit({ type: 'tool-result', id, ok: status === 'completed', output });
    }),
    usage: on({ usage: z.object({ inputTokens: count, outputTokens: count, cacheReadTokens: count }) }, (message) => {
      for (const key of ['inputTokens', 'outputTokens', 'cacheReadTokens'] as const)
        message.usage[key] += sum?.[key] ?? 0;
      sum = message.usage;
      chunks.emit({ type: 'usage', usage: usage() ?? {} });
    }),
  };
  return { usage, read: (raw: unknown) => dispatch(handlers, raw) || keep(raw) };
}
