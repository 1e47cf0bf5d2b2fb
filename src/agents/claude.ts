import * as z from 'zod/mini';
import type { AgentEvent, TurnResult, Usage } from '../engine/agent.ts';
import { count, detail, maybe, number, text } from './fields.ts';
import { type Reader, streamingAgent, usageSince } from './streaming.ts';
import { failure, type Trouble, troubleOfStatus } from './trouble.ts';

export const claude = streamingAgent({
  name: 'claude',
  title: 'Claude Code',
  program: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  login: 'Run `claude` and log in, or set a valid ANTHROPIC_API_KEY.',
  reports: 'cost',
  // Not --dangerously-skip-permissions, which it refuses when run as root.
  permissions: ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,mcp__tillgreen'],
  // Its default of ten retries takes three minutes, in which another agent could work.
  env: () => ({ CLAUDE_CODE_MAX_RETRIES: '4' }),
  args: ({ model, resume }, permissions) => [
    ...['-p', '--output-format', 'stream-json', '--verbose'],
    ...(model ? [`--model=${model}`] : []),
    ...(resume ? ['--resume', resume.session] : []),
    ...permissions,
  ],
  reader: ({ resume }) => new ClaudeReader(resume?.usage),
});

const Tokens = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
});
const ModelTokens = z.object({
  inputTokens: count,
  cacheCreationInputTokens: count,
  cacheReadInputTokens: count,
  outputTokens: count,
});
const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), id: text, name: z.string(), input: detail }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: text,
    is_error: maybe(z.boolean()),
    content: maybe(z.union([z.string(), z.array(z.object({ text }))])),
  }),
]);
const Message = z.object({ id: text, usage: maybe(Tokens), content: z.catch(z.array(maybe(Block)), []) });
const Result = z.object({
  type: z.literal('result'),
  is_error: maybe(z.boolean()),
  session_id: text,
  api_error: text,
  api_error_status: number,
  result: text,
  errors: maybe(z.array(z.string())),
  total_cost_usd: maybe(z.number().check(z.nonnegative())),
  usage: maybe(Tokens),
  modelUsage: maybe(z.record(z.string(), ModelTokens)),
});
const Line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('system'), subtype: text, model: text, error: text, error_status: number }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: z.object({ status: text, resetsAt: number }) }),
  z.object({ type: z.literal('assistant'), message: Message, error: text }),
  z.object({ type: z.literal('user'), message: Message }),
  Result,
]);

/** By Claude Code's name for the error. Its ACP adapter uses the same names. */
export const TROUBLES = new Map<string | undefined, Trouble>([
  ['authentication_failed', 'login'],
  ['billing_error', 'credit'],
  ['rate_limit', 'limit'],
  ['server_error', 'outage'],
  ['overloaded', 'outage'],
  ['connection_failed', 'outage'],
]);

class ClaudeReader implements Reader {
  result: TurnResult | undefined;
  session: string | undefined;
  readonly #earlier: Usage | undefined;
  #model: string | undefined;
  #resetsAt: number | undefined;
  /** The kind of API error that the last message stood for. */
  #error: string | undefined;
  /** By message id, since each block of a message repeats the message's usage. */
  readonly #tokens = new Map<string | undefined, z.infer<typeof Tokens>>();

  constructor(earlier: Usage | undefined) {
    this.#earlier = earlier;
  }

  read(json: unknown): AgentEvent[] {
    const line = Line.safeParse(json).data;
    switch (line?.type) {
      case 'system': {
        if (line.subtype === 'init') this.#model = line.model;
        if (line.subtype !== 'api_retry') return [];
        // Retrying will not mend a bad key or an empty balance.
        const { error, error_status: status } = line;
        const end = failure(claude, troubleOf(error, status), [status, error].filter(Boolean).join(' '));
        if (end.outcome === 'unusable') this.result = end;
        return [];
      }
      case 'rate_limit_event': {
        // This event is no limit by itself: it may be a warning, or extra usage may take over. Only its time is kept.
        const { status, resetsAt } = line.rate_limit_info;
        this.#resetsAt = status === 'rejected' && resetsAt ? inMilliseconds(resetsAt) : undefined;
        return [];
      }
      case 'assistant': {
        const { id, usage, content } = line.message;
        this.#error = line.error;
        if (this.result?.outcome !== 'unusable') this.result = undefined;
        const events = content.flatMap(toEvents);
        if (!usage || line.error) return events;
        this.#tokens.set(id, usage);
        return [...events, { type: 'usage', usage: this.#usage([...this.#tokens.values()]) }];
      }
      case 'user':
        return line.message.content.filter((block) => block?.type === 'tool_result').flatMap(toEvents);
      case 'result':
        this.session = line.session_id;
        this.result = this.#resultOf(line);
        return [{ type: 'usage', usage: this.#finalUsage(line) }];
      case undefined:
        return [];
    }
  }

  /** `subtype` is no guide: it says "success" after an API error too. */
  #resultOf({ is_error, api_error, api_error_status: status, result, errors }: z.infer<typeof Result>): TurnResult {
    const message = result || errors?.join('\n');
    if (!is_error) return { outcome: 'finished', message };
    return failure(claude, troubleOf(this.#error, status) ?? TROUBLES.get(api_error), message, this.#resetsAt);
  }

  /** Only `modelUsage` counts subagents. Like the cost, and unlike `usage`, it covers the whole conversation. */
  #finalUsage({ modelUsage = {}, usage, total_cost_usd: costUsd }: z.infer<typeof Result>): Usage {
    const byModel = Object.values(modelUsage).map((tokens) => ({
      input_tokens: tokens.inputTokens,
      cache_creation_input_tokens: tokens.cacheCreationInputTokens,
      cache_read_input_tokens: tokens.cacheReadInputTokens,
      output_tokens: tokens.outputTokens,
    }));
    const parts = byModel.length > 0 ? byModel : usage ? [usage] : [...this.#tokens.values()];
    const total = { ...this.#usage(parts), ...(costUsd !== undefined && { costUsd }) };
    // A resumed conversation does not always restore its totals. If not, they are too small to hold both turns.
    const isCumulative = (total.outputTokens ?? 0) >= (this.#earlier?.outputTokens ?? 0) + (usage?.output_tokens ?? 0);
    return isCumulative ? usageSince(total, this.#earlier) : total;
  }

  #usage(parts: z.infer<typeof Tokens>[]): Usage {
    const sum = (key: keyof z.infer<typeof Tokens>) => parts.reduce((total, part) => total + part[key], 0);
    return {
      inputTokens: sum('input_tokens') + sum('cache_creation_input_tokens'),
      cachedTokens: sum('cache_read_input_tokens'),
      outputTokens: sum('output_tokens'),
      ...(this.#model && { model: this.#model }),
    };
  }
}

function toEvents(block: z.infer<typeof Block> | undefined): AgentEvent[] {
  switch (block?.type) {
    case 'text':
      return [{ type: 'text', text: block.text }];
    case 'tool_use':
      return [{ type: 'tool-call', id: block.id, name: block.name, detail: block.input }];
    case 'tool_result': {
      const { tool_use_id: id, is_error, content } = block;
      const output = Array.isArray(content) ? content.flatMap((part) => part.text ?? []).join('\n') : content;
      return [{ type: 'tool-result', id, ok: !is_error, output }];
    }
    case undefined:
      return [];
  }
}

function troubleOf(error: string | undefined, status: number | undefined): Trouble | undefined {
  return TROUBLES.get(error) ?? troubleOfStatus(status);
}

/** Captured streams give seconds, and some documentation says milliseconds. The size tells which. */
function inMilliseconds(time: number): number {
  return time < 1e11 ? time * 1000 : time;
}
