import * as z from 'zod/mini';
import type { AgentEvent, TurnResult } from '../engine/agent.ts';
import { count, detail, maybe, number, text } from './fields.ts';
import { type Reader, streamingAgent } from './streaming.ts';
import { failure, type Trouble, troubleOfStatus } from './trouble.ts';

export const opencode = streamingAgent({
  name: 'opencode',
  title: 'opencode',
  program: 'opencode',
  install: 'npm install -g opencode-ai',
  login: 'Run `opencode auth login`.',
  reports: 'cost',
  // Without it, the first request that needs an answer, such as a look at a file outside the folder, ends the turn.
  permissions: ['--auto'],
  args: ({ model, resume }, permissions) => [
    ...['run', '--format', 'json'],
    ...(model ? [`--model=${model}`] : []),
    // Without a title it pays a model to make one up.
    ...(resume ? ['--session', resume.session] : ['--title', 'tillgreen']),
    ...permissions,
  ],
  reader: () => new OpencodeReader(),
});

const ToolState = z.object({
  status: text,
  input: detail,
  output: text,
  error: text,
  metadata: maybe(z.object({ exit: number })),
});
const Tokens = z.object({
  input: count,
  output: count,
  reasoning: count,
  cache: maybe(z.object({ read: count, write: count })),
});
const Problem = z.object({
  name: text,
  data: maybe(
    z.object({
      message: text,
      statusCode: number,
      isRetryable: maybe(z.boolean()),
      responseHeaders: maybe(z.object({ 'retry-after': text })),
      responseBody: text,
    }),
  ),
});
const Line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('step_start'), sessionID: text }),
  z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) }),
  z.object({ type: z.literal('tool_use'), part: z.object({ callID: text, tool: z.string(), state: ToolState }) }),
  z.object({ type: z.literal('step_finish'), part: z.object({ reason: text, tokens: maybe(Tokens), cost: count }) }),
  z.object({ type: z.literal('error'), error: Problem }),
]);

/** Its stream has no final line: a turn is a series of steps, each with its own usage. */
class OpencodeReader implements Reader {
  result: TurnResult | undefined;
  session: string | undefined;
  #said: string | undefined;
  readonly #tokens = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  #costUsd = 0;

  read(json: unknown): AgentEvent[] {
    const line = Line.safeParse(json).data;
    switch (line?.type) {
      case 'step_start':
        this.session ??= line.sessionID;
        this.result = undefined;
        return [];
      case 'text':
        this.#said = line.part.text;
        return [{ type: 'text', text: line.part.text }];
      case 'tool_use': {
        const { callID: id, tool: name, state } = line.part;
        const ok = state.status === 'completed' && !state.metadata?.exit;
        return [
          { type: 'tool-call', id, name, detail: state.input },
          { type: 'tool-result', id, ok, output: state.output ?? state.error },
        ];
      }
      case 'step_finish': {
        const { reason, tokens, cost } = line.part;
        if (reason === 'stop') this.result ??= { outcome: 'finished', message: this.#said };
        return tokens ? [this.#add(tokens, cost)] : [];
      }
      case 'error': {
        const { name, data } = line.error;
        const seconds = Number(data?.responseHeaders?.['retry-after']);
        const resetsAt = seconds > 0 ? Date.now() + seconds * 1000 : undefined;
        this.result = failure(opencode, troubleOf(line.error), data?.message ?? name, resetsAt);
        return [];
      }
      case undefined:
        return [];
    }
  }

  exited(code: number): void {
    if (code === 0 && this.session) this.result ??= { outcome: 'finished', message: this.#said };
  }

  #add({ input, output, reasoning, cache }: z.infer<typeof Tokens>, cost: number): AgentEvent {
    this.#tokens.inputTokens += input + (cache?.write ?? 0);
    this.#tokens.cachedTokens += cache?.read ?? 0;
    this.#tokens.outputTokens += output + reasoning;
    this.#costUsd += cost;
    // It also says 0 for a model whose price it does not know.
    return { type: 'usage', usage: { ...this.#tokens, ...(this.#costUsd > 0 && { costUsd: this.#costUsd }) } };
  }
}

function troubleOf({ name, data }: z.infer<typeof Problem>): Trouble | undefined {
  if (name === 'ProviderAuthError') return 'login';
  if (name !== 'APIError') return undefined;
  // OpenAI answers an empty balance with a 429.
  if (/"(code|type)":\s*"insufficient_quota"/.test(data?.responseBody ?? '')) return 'credit';
  return data?.statusCode === undefined && data?.isRetryable ? 'outage' : troubleOfStatus(data?.statusCode);
}
