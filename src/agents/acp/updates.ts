import * as z from 'zod/mini';
import type { AgentEvent } from '../../engine/agent.ts';
import { Chunks } from '../chunks.ts';
import { detail, maybe, text } from '../fields.ts';

const Content = maybe(z.object({ text }));
const ToolCall = z.object({
  toolCallId: z.string(),
  title: text,
  kind: text,
  status: text,
  rawInput: detail,
  content: maybe(z.array(z.object({ content: Content }))),
});
const Cost = z.object({ amount: z.number().check(z.nonnegative()), currency: z.literal('USD') });

/** Turns `session/update` notifications into events. */
export class Updates extends Chunks {
  /** The session's cost so far, as the agent last reported it. */
  costUsd: number | undefined;
  /** Until the prompt is sent, updates only replay an earlier turn. */
  #begun = false;
  readonly #calls = new Map<string, { name?: string; title?: string; announced?: true }>();

  get hasCalledTools(): boolean {
    return this.#calls.size > 0;
  }

  begin(): void {
    this.#begun = true;
  }

  /** Returns false for a notification that should be logged as raw output. */
  read(params: unknown): boolean {
    const { update } = Object(params);
    if (!this.#begun) return false;
    switch (update?.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        this.add(
          update.sessionUpdate === 'agent_message_chunk' ? 'text' : 'output',
          Content.parse(update.content)?.text ?? '',
        );
        return true;
      case 'tool_call':
      case 'tool_call_update':
        return this.#tool(update, false);
      case 'usage_update':
        this.costUsd = Cost.safeParse(update.cost).data?.amount ?? this.costUsd;
    }
    return false;
  }

  readPermission(params: unknown): void {
    this.#tool(Object(params).toolCall, true);
  }

  /** A call arrives in several updates, and is reported once: when its input is known, or else when it starts. */
  #tool(update: unknown, starts: boolean): boolean {
    const { data } = ToolCall.safeParse(update);
    if (!data) return false;
    const { toolCallId: id, title, kind, status, rawInput, content } = data;
    const known = this.#calls.get(id);
    const call = { ...known, name: known?.name ?? kind, title: title ?? known?.title };
    this.#calls.set(id, call);
    const events: AgentEvent[] = [];
    if (!call.announced && (starts || rawInput || (status && status !== 'pending'))) {
      call.announced = true;
      events.push({ type: 'tool-call', id, name: call.name ?? 'tool', detail: rawInput ?? call.title });
    }
    if (status === 'completed' || status === 'failed') {
      const output = content?.flatMap((part) => part.content?.text ?? []).join('\n') || undefined;
      events.push({ type: 'tool-result', id, ok: status === 'completed', output });
    }
    for (const event of events) this.emit(event);
    return events.length > 0;
  }
}
