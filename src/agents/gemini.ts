import * as z from 'zod/mini';
import { type AgentEvent, messageBytes, type TurnResult } from '../engine/agent.ts';
import { count, detail, maybe, text } from './fields.ts';
import { type Reader, streamingAgent } from './streaming.ts';
import { failure, type Trouble, troubleOfStatus, troubleOfWords, type Wordings } from './trouble.ts';

export const gemini = streamingAgent({
  name: 'gemini',
  title: 'Gemini CLI',
  program: 'gemini',
  install: 'npm install -g @google/gemini-cli',
  login: 'Run `gemini` and log in, or set a valid GEMINI_API_KEY.',
  reports: 'tokens',
  // Anything less refuses some commands, such as those with a $(...), even when the shell tool is allowed.
  permissions: ['--approval-mode', 'yolo'],
  args: ({ model, resume }, permissions) => [
    // It refuses a folder that it has not seen, as every worktree is. Unlike GEMINI_CLI_TRUST_WORKSPACE, this flag
    // leaves the project's hooks off.
    ...['--output-format', 'stream-json', '--skip-trust'],
    ...(model ? [`--model=${model}`] : []),
    ...(resume ? ['--resume', resume.session] : []),
    ...permissions,
  ],
  reader: () => new GeminiReader(),
});

const Problem = maybe(z.object({ message: text }));
const Stats = z.object({
  total_tokens: count,
  input_tokens: count,
  cached: count,
  output_tokens: count,
  models: maybe(z.record(z.string(), z.object({ total_tokens: count }))),
});
const Line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: text }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_id: text, tool_name: z.string(), parameters: detail }),
  z.object({ type: z.literal('tool_result'), tool_id: text, status: text, output: text }),
  z.object({ type: z.literal('result'), status: text, error: Problem, stats: maybe(Stats) }),
]);

/** For the errors whose exit code says too little: Google answers a bad key with a 400. */
const WORDINGS: Wordings = {
  login: /^\[API Error: .*API key (not valid|expired)/s,
  limit: /^\[API Error: You have exhausted your/,
  outage: /^\[API Error: .*fetch failed/,
};
/** Its notice on stderr of a retry. The form with a delay and no status means a quota, and so a 429. */
const RETRY =
  /^Attempt (\d+) failed(?: with (?:status )?(429|5\d\d|5xx)\b.* Retrying with backoff|: .* Retrying after \d+ms)\.\.\./;
/**
 * The attempt at which we stop waiting, after about a minute. Gemini would go on to ten, which takes four. An earlier
 * notice may be about a side request, which gives up by itself while the turn goes on.
 */
const LAST_TRY = 5;
const NOT_LOGGED_IN = 41;
/** In characters. Its answer comes in pieces, and a turn's message needs only its start or its end. */
const MOST_SAID = messageBytes('reviewer');

class GeminiReader implements Reader {
  result: TurnResult | undefined;
  session: string | undefined;
  /** What the model has said since its last tool call. */
  #said = '';

  read(json: unknown): AgentEvent[] {
    const line = Line.safeParse(json).data;
    // A retry has got through after all.
    if (line?.type === 'message' || line?.type === 'tool_use') this.result = undefined;
    switch (line?.type) {
      case 'init':
        this.session = line.session_id;
        return [];
      case 'message':
        this.#said += line.content;
        if (this.#said.length > 3 * MOST_SAID)
          this.#said = this.#said.slice(0, MOST_SAID) + this.#said.slice(-MOST_SAID);
        return [{ type: 'text', text: line.content }];
      case 'tool_use':
        this.#said = '';
        return [{ type: 'tool-call', id: line.tool_id, name: line.tool_name, detail: line.parameters }];
      case 'tool_result':
        return [{ type: 'tool-result', id: line.tool_id, ok: line.status === 'success', output: line.output }];
      case 'result': {
        const error = line.error?.message ?? '';
        this.result =
          line.status === 'success'
            ? { outcome: 'finished', message: this.#said }
            : failure(gemini, troubleOfWords(WORDINGS, error), error);
        return line.stats ? [usageOf(line.stats)] : [];
      }
      case undefined:
        return [];
    }
  }

  warned(line: string): void {
    const [notice, attempt, status = '429'] = RETRY.exec(line) ?? [];
    if (Number(attempt) >= LAST_TRY) this.result ??= failure(gemini, status === '429' ? 'limit' : 'outage', notice);
  }

  exited(code: number, stderr: string): void {
    if (!this.result && code === NOT_LOGGED_IN) this.result = failure(gemini, 'login', stderr);
    else if (this.result?.outcome === 'failed') this.result = failure(gemini, troubleOfExit(code), this.result.message);
  }
}

/** After an API error it exits with the HTTP status, which every system but Windows cuts to its lowest byte. */
function troubleOfExit(code: number): Trouble | undefined {
  return troubleOfStatus([401, 402, 429, 500, 502, 503, 504].find((status) => status % 256 === code % 256));
}

function usageOf({
  total_tokens,
  input_tokens,
  cached,
  output_tokens,
  models = {},
}: z.infer<typeof Stats>): AgentEvent {
  // A turn may use several models but is priced by one, so the most used is named.
  const [model] = Object.entries(models).sort(([, a], [, b]) => b.total_tokens - a.total_tokens)[0] ?? [];
  // Thinking is billed as output, and shows only in the total.
  const outputTokens = Math.max(output_tokens, total_tokens - input_tokens);
  const inputTokens = Math.max(0, input_tokens - cached);
  return { type: 'usage', usage: { inputTokens, cachedTokens: cached, outputTokens, ...(model && { model }) } };
}
