import { join } from 'node:path';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import * as z from 'zod/mini';
import { messageBytes } from '../engine/agent.ts';
import { readIfThere } from '../files/files.ts';
import { homeOf } from '../files/home.ts';
import type { Variables } from '../process/environment.ts';
import type { Account } from './account.ts';
import { count, detail, maybe, on, text, withoutCached } from './fields.ts';
import { keychains, ownFolder } from './needs.ts';
import { type StreamedOutput, streamingAgent } from './streaming.ts';
import { type Trouble, troubleOfStatus, troubleOfWords, type Wordings } from './trouble.ts';

export const gemini = streamingAgent({
  name: 'gemini',
  title: 'Gemini CLI',
  program: 'gemini',
  install: 'npm install -g @google/gemini-cli',
  login: 'Run `gemini` and log in, or set a valid GEMINI_API_KEY.',
  reports: 'tokens',
  // Anything less refuses some commands, such as those with a $(...), even when the shell tool is allowed.
  permissions: () => ['--approval-mode', 'yolo'],
  account,
  needs: ({ env, line }) => ({
    ...ownFolder(
      folderOf(env),
      {
        names: 'settings.json trustedFolders.json GEMINI.md hooks commands agents skills policies extensions',
        emptyForms: { '.env': null },
      },
      ...keychains(env),
    ),
    hasOwnSandbox: /--sandbox\b(?!=false)/.test(line) || !/^(?:0|false|)$/.test(env.GEMINI_SANDBOX ?? ''),
  }),
  args: ({ model, resume }, permissions) => [
    // It refuses a folder that it has not seen, as every worktree is. Unlike GEMINI_CLI_TRUST_WORKSPACE, this flag
    // leaves the project's hooks off.
    ...['--output-format', 'stream-json', '--skip-trust'],
    ...(model ? [`--model=${model}`] : []),
    ...(resume ? ['--resume', resume.session] : []),
    ...permissions,
  ],
  reader,
  warned(output, line) {
    const [notice, attempt, status = '429'] = RETRY.exec(line) ?? [];
    if (Number(attempt) >= LAST_TRY && !output.result) output.fail(status === '429' ? 'limit' : 'outage', notice);
  },
  exited(output, code, stderr) {
    if (!output.result && code === NOT_LOGGED_IN) output.fail('login', stderr);
    else if (output.result?.outcome === 'failed') output.fail(troubleOfExit(code), output.result.message);
  },
});

const folderOf = (env: Variables) => join(env.GEMINI_CLI_HOME || homeOf(env), '.gemini');

const Settings = z.object({ security: z.object({ auth: z.object({ selectedType: z.string() }) }) });
/** By its name for each way to log in: the variable that chooses it when its settings choose none, and who then pays. */
const LOGINS = [
  ['oauth-personal', 'GOOGLE_GENAI_USE_GCA', 'your Google login'],
  ['vertex-ai', 'GOOGLE_GENAI_USE_VERTEXAI', 'your Google Vertex AI account'],
  ['gemini-api-key', 'GEMINI_API_KEY', 'your Gemini API key'],
] as const;

function account(env: Variables): Account | undefined {
  const settings = Settings.safeParse(parse(readIfThere(join(folderOf(env), 'settings.json'))));
  const chosen = settings.data?.security.auth.selectedType;
  const login = LOGINS.find(([type, name]) => (chosen ? type === chosen : env[name] && env[name] !== 'false'));
  return login && { payer: login[2] };
}

const Problem = maybe(z.object({ type: text, message: text }));
const Stats = z.object({
  total_tokens: count,
  input_tokens: count,
  cached: count,
  output_tokens: count,
  models: maybe(z.record(z.string(), z.object({ total_tokens: count }))),
});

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
/** It reports success after these too. */
const CUT_OFF = /^(?:Loop detected|Maximum session turns)/;
/** A tool that would need a person's approval is not offered at all, and so is "not found". */
const REFUSED = /^(?:Tool "(?:run_shell_command|write_file|replace|web_fetch)" not found|Path not in workspace)/;
const NOT_LOGGED_IN = 41;
/** In characters. Its answer comes in pieces, and a turn's message needs only its start or its end. */
const MOST_SAID = messageBytes('reviewer');

function reader(output: StreamedOutput) {
  /** What the model has said since its last tool call. */
  let said = '';
  let cut: string | undefined;
  /** After an empty or malformed reply, its result has no error of its own. */
  let lastError: string | undefined;
  const calls = new Map<string | undefined, [tool: string, detail: string | undefined]>();
  // A message or a tool call takes back the result: a retry has got through after all.
  return {
    init: on({ session_id: text }, ({ session_id }) => {
      output.session = session_id;
    }),
    message: on({ role: z.literal('assistant'), content: z.string() }, ({ content }) => {
      output.result = undefined;
      said += content;
      if (said.length > 3 * MOST_SAID) said = said.slice(0, MOST_SAID) + said.slice(-MOST_SAID);
      output.emit({ type: 'text', text: content });
    }),
    tool_use: on({ tool_id: text, tool_name: z.string(), parameters: detail }, (line) => {
      output.result = undefined;
      [said, cut] = ['', undefined];
      calls.set(line.tool_id, [line.tool_name, line.parameters]);
      output.emit({ type: 'tool-call', id: line.tool_id, name: line.tool_name, detail: line.parameters });
    }),
    tool_result: on({ tool_id: text, status: text, output: text, error: Problem }, (line) => {
      const call = calls.get(line.tool_id);
      calls.delete(line.tool_id);
      if (call && (line.error?.type === 'policy_violation' || REFUSED.test(line.error?.message ?? '')))
        output.deny(...call);
      output.emit({ type: 'tool-result', id: line.tool_id, ok: line.status === 'success', output: line.output });
    }),
    error: on({ message: z.string() }, ({ message }) => {
      lastError = message;
      if (CUT_OFF.test(message)) cut = message;
    }),
    result: on({ status: text, error: Problem, stats: maybe(Stats) }, ({ status, error, stats }) => {
      if (status === 'success' && cut) output.fail(undefined, cut);
      else if (status === 'success') output.finish(said);
      else output.fail(troubleOfWords(WORDINGS, error?.message ?? ''), error?.message ?? lastError);
      if (stats) output.emit({ type: 'usage', usage: usageOf(stats) });
    }),
  };
}

/** After an API error it exits with the HTTP status, which every system but Windows cuts to its lowest byte. */
function troubleOfExit(code: number): Trouble | undefined {
  return troubleOfStatus([401, 402, 429, 500, 502, 503, 504].find((status) => status % 256 === code % 256));
}

function usageOf({ total_tokens, input_tokens, cached, output_tokens, models = {} }: z.infer<typeof Stats>) {
  // A turn may use several models but is priced by one, so the most used is named.
  const [model] = Object.entries(models).sort(([, a], [, b]) => b.total_tokens - a.total_tokens)[0] ?? [];
  // Thinking is billed as output, and shows only in the total.
  const outputTokens = Math.max(output_tokens, total_tokens - input_tokens);
  return { ...withoutCached(input_tokens, cached, outputTokens), ...(model && { model }) };
}
