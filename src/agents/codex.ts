import * as z from 'zod/mini';
import type { AgentEvent, TurnResult, Usage } from '../engine/agent.ts';
import { count, maybe, text } from './fields.ts';
import { type Reader, streamingAgent, usageSince } from './streaming.ts';
import { failure, type Trouble, troubleOfStatus, troubleOfWords, type Wordings } from './trouble.ts';

export const codex = streamingAgent({
  name: 'codex',
  title: 'Codex',
  program: 'codex',
  install: 'npm install -g @openai/codex',
  login: 'Run `codex login`, or set a valid CODEX_API_KEY.',
  reports: 'tokens',
  // With no sandbox named it is read-only, and still exits 0.
  permissions: ['--sandbox', 'workspace-write'],
  args: ({ model, resume }, permissions) => [
    ...['exec', '--json'],
    ...(model ? [`--model=${model}`] : []),
    // A login shell's profile can set another PATH, without `tillgreen`. Codex has the user's environment already.
    ...['--config', 'allow_login_shell=false'],
    ...permissions,
    ...(resume ? ['resume', resume.session] : []),
    '-',
  ],
  reader: ({ resume }) => new CodexReader(resume?.usage),
});

const Item = z.object({
  id: text,
  type: z.string(),
  status: text,
  text,
  command: text,
  aggregated_output: text,
  changes: maybe(z.array(z.object({ path: text }))),
  tool: text,
  query: text,
});
const Line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: text }),
  z.object({ type: z.literal(['item.started', 'item.completed']), item: Item }),
  z.object({
    type: z.literal('turn.completed'),
    usage: maybe(z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count })),
  }),
  z.object({ type: z.literal('turn.failed'), error: maybe(z.object({ message: text })) }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

const TOOLS = new Set(['command_execution', 'file_change', 'mcp_tool_call', 'web_search']);

/** Its errors have no code. The patterns are anchored, since the rest of a message may quote anything. */
const WORDINGS: Wordings = {
  login: /^(Missing environment variable|Your access token could not be refreshed|To use Codex with your ChatGPT plan)/,
  credit: /^(Quota exceeded|Your workspace is out of credits)/,
  limit: /^(You.ve hit your usage limit|You hit your spend cap|rate limit exceeded)/,
  outage:
    /^(We.re currently experiencing high demand|Selected model is at capacity|Connection failed|request timed out|stream disconnected before completion(?!: Incomplete response))/,
};

class CodexReader implements Reader {
  result: TurnResult | undefined;
  session: string | undefined;
  readonly #earlier: Usage | undefined;
  readonly #running = new Set<string | undefined>();
  #said: string | undefined;
  #networkWaits = 0;

  constructor(earlier: Usage | undefined) {
    this.#earlier = earlier;
  }

  read(json: unknown): AgentEvent[] {
    const line = Line.safeParse(json).data;
    switch (line?.type) {
      case 'thread.started':
        this.session = line.thread_id;
        return [];
      case 'item.started':
      case 'item.completed':
        if (line.item.type === 'error') return [];
        // The network is back.
        this.#networkWaits = 0;
        if (this.result?.outcome === 'outage') this.result = undefined;
        return line.type === 'item.started' ? this.#begin(line.item) : this.#complete(line.item);
      case 'turn.completed': {
        this.result = { outcome: 'finished', message: this.#said };
        if (!line.usage) return [];
        const { input_tokens: input, cached_input_tokens: cachedTokens, output_tokens: outputTokens } = line.usage;
        const total = { inputTokens: Math.max(0, input - cachedTokens), cachedTokens, outputTokens };
        return [{ type: 'usage', usage: usageSince(total, this.#earlier) }];
      }
      case 'turn.failed': {
        const said = line.error?.message ?? '';
        this.result = failure(codex, troubleOf(said), said, resetTime(said));
        return [];
      }
      case 'error':
        this.#readRetryNotice(line.message);
        return [];
      case undefined:
        return [];
    }
  }

  /** Ends the turn where Codex would keep retrying: with a refused key, or with no network. */
  #readRetryNotice(message: string): void {
    const [, progress, cause = ''] = /^Reconnecting\.\.\. ([^(]*) \((.*)\)$/s.exec(message) ?? [];
    if (troubleOf(cause) === 'login') this.result = failure(codex, 'login', cause);
    else if (progress === 'waiting for network' && ++this.#networkWaits > 1)
      this.result = failure(codex, 'outage', cause);
  }

  #begin({ id, type, tool, command, changes, query }: z.infer<typeof Item>): AgentEvent[] {
    if (!TOOLS.has(type) || this.#running.has(id)) return [];
    this.#running.add(id);
    const detail = command ?? query ?? changes?.map(({ path }) => path).join(', ');
    return [{ type: 'tool-call', id, name: tool ?? type, detail }];
  }

  #complete(item: z.infer<typeof Item>): AgentEvent[] {
    const { id, type, status, text: said, aggregated_output: output } = item;
    if (type === 'agent_message' && said) {
      this.#said = said;
      return [{ type: 'text', text: said }];
    }
    if (!TOOLS.has(type)) return [];
    const begun = this.#begin(item);
    this.#running.delete(id);
    return [...begun, { type: 'tool-result', id, ok: (status ?? 'completed') === 'completed', output }];
  }
}

function troubleOf(error: string): Trouble | undefined {
  const status = /^(?:unexpected status|exceeded retry limit, last status:) (\d{3})\b/.exec(error)?.[1];
  return status ? troubleOfStatus(Number(status)) : troubleOfWords(WORDINGS, error);
}

/** "try again at 7:30 AM" is today in local time. Another day is written "Jan 2nd, 2027 7:30 AM". */
function resetTime(error: string): number | undefined {
  const [, day, year, clock] = /try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/i.exec(error) ?? [];
  if (!clock) return undefined;
  // The seconds are left out, so the limit may last until the end of that minute.
  return Date.parse(`${day ? `${day} ${year}` : new Date().toDateString()} ${clock}`) + 60_000 || undefined;
}
