import * as z from 'zod/mini';
import type { AgentEvent, Usage } from '../../engine/agent.ts';
import { Chunks } from '../chunks.ts';
import { count, detail, text } from '../fields.ts';
import type { SdkTokens } from './sdk.ts';

const Message = z.discriminatedUnion('type', [
  z.object({ type: z.literal('assistant'), message: z.object({ content: z.array(z.object({ text })) }) }),
  z.object({ type: z.literal('thinking'), text }),
  z.object({
    type: z.literal('tool_call'),
    call_id: text,
    name: z.string(),
    status: text,
    args: detail,
    result: z.optional(z.unknown()),
  }),
  z.object({
    type: z.literal('usage'),
    usage: z.object({ inputTokens: count, outputTokens: count, cacheReadTokens: count }),
  }),
]);

/** Turns the SDK's stream into events. Its shapes are not those of Cursor's CLI. */
export class Messages extends Chunks {
  readonly #model: string | undefined;
  readonly #announced = new Set<string | undefined>();
  #tokens: SdkTokens | undefined;

  constructor(emit: (event: AgentEvent) => void, model: string | undefined) {
    super(emit);
    this.#model = model;
  }

  read(raw: unknown): void {
    const message = Message.safeParse(raw).data;
    switch (message?.type) {
      case 'assistant':
        for (const block of message.message.content) this.add('text', block.text ?? '');
        return;
      case 'thinking':
        this.add('output', message.text ?? '');
        return;
      case 'tool_call': {
        const { call_id: id, name, status, args, result } = message;
        const isNew = !this.#announced.has(id);
        this.#announced.add(id);
        if (isNew) this.emit({ type: 'tool-call', id, name, detail: args });
        if (status !== 'running') {
          const output = typeof result === 'string' ? result : JSON.stringify(result);
          this.emit({ type: 'tool-result', id, ok: status === 'completed', output });
        } else if (!isNew) this.#keep(raw);
        return;
      }
      case 'usage': {
        const sum = (key: keyof SdkTokens) => (this.#tokens?.[key] ?? 0) + message.usage[key];
        this.#tokens = {
          inputTokens: sum('inputTokens'),
          outputTokens: sum('outputTokens'),
          cacheReadTokens: sum('cacheReadTokens'),
        };
        this.emit({ type: 'usage', usage: this.#usageOf(this.#tokens) });
        return;
      }
      case undefined:
        this.#keep(raw);
    }
  }

  /** From the run's own total if it gave one, or else from the sum of its stream's usage messages. */
  usage(total = this.#tokens): Usage | undefined {
    return total && this.#usageOf(total);
  }

  #usageOf({ inputTokens, outputTokens, cacheReadTokens }: SdkTokens): Usage {
    const uncached = Math.max(0, inputTokens - cacheReadTokens);
    return { inputTokens: uncached, cachedTokens: cacheReadTokens, outputTokens, model: this.#model };
  }

  #keep(raw: unknown): void {
    this.emit({ type: 'output', text: `${JSON.stringify(raw)}\n` });
  }
}
