import { join } from 'node:path';
import * as z from 'zod/mini';
import { baseFolders } from '../files/home.ts';
import { count, detail, maybe, number, on, text } from './fields.ts';
import { ownFolder } from './needs.ts';
import { type StreamedOutput, streamingAgent } from './streaming.ts';
import { type Trouble, troubleOfStatus } from './trouble.ts';

export const opencode = streamingAgent({
  name: 'opencode',
  title: 'opencode',
  program: 'opencode',
  install: 'npm install -g opencode-ai',
  login: 'Run `opencode auth login`.',
  reports: 'cost',
  // Without it, the first request that needs an answer, such as a look at a file outside the folder, ends the turn.
  permissions: () => ['--auto'],
  needs({ env }) {
    const { config, data, state } = baseFolders(env);
    // It installs packages into the folder of its settings as it starts.
    return ownFolder(
      join(config, 'opencode'),
      {
        names:
          'opencode.json opencode.jsonc config.json agent agents command commands plugin plugins skill skills tool tools',
        emptyForms: { 'AGENTS.md': null },
      },
      join(data, 'opencode'),
      join(state, 'opencode'),
    );
  },
  args: ({ model, resume }, permissions) => [
    ...['run', '--format', 'json'],
    ...(model ? [`--model=${model}`] : []),
    // Without a title it pays a model to make one up.
    ...(resume ? ['--session', resume.session] : ['--title', 'tillgreen']),
    ...permissions,
  ],
  reader,
  // A step that stops may be its summary of a full context, and the next step shows only once the model answers.
  lingerMs: 120_000,
  exited(output, code) {
    if (code === 0 && output.session && !output.result) output.finish();
  },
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

/** By a rule of the user's, after which it goes on. */
const DENIED = /^The user has specified a rule which prevents/;
/** For want of a person to ask. That ends the turn, and it still exits with 0. */
const REJECTED = /^The user rejected permission/;

/** Its stream has no final line: a turn is a series of steps, each with its own usage. */
function reader(output: StreamedOutput) {
  const total = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  let costUsd = 0;
  return {
    step_start: on({ sessionID: text }, ({ sessionID }) => {
      output.session ??= sessionID;
      output.result = undefined;
    }),
    text: on({ part: z.object({ text: z.string() }) }, ({ part }) => output.emit({ type: 'text', text: part.text })),
    tool_use: on({ part: z.object({ callID: text, tool: z.string(), state: ToolState }) }, ({ part }) => {
      const { callID: id, tool: name, state } = part;
      const { error = '' } = state;
      if (DENIED.test(error) || REJECTED.test(error)) output.deny(name, state.input);
      if (REJECTED.test(error)) output.fail(undefined, `opencode stopped when it was refused ${name}. Give it --auto.`);
      const ok = state.status === 'completed' && !state.metadata?.exit;
      output.emit({ type: 'tool-call', id, name, detail: state.input });
      output.emit({ type: 'tool-result', id, ok, output: state.output ?? state.error });
    }),
    step_finish: on({ part: z.object({ reason: text, tokens: maybe(Tokens), cost: count }) }, ({ part }) => {
      const { reason, tokens, cost } = part;
      if (reason === 'stop' && !output.result) output.finish();
      // It exits with 0 after these too.
      if (reason === 'length' || reason === 'content-filter')
        output.fail(undefined, `opencode stopped early: ${reason}.`);
      if (!tokens) return;
      total.inputTokens += tokens.input + (tokens.cache?.write ?? 0);
      total.cachedTokens += tokens.cache?.read ?? 0;
      total.outputTokens += tokens.output + tokens.reasoning;
      costUsd += cost;
      // It also says 0 for a model whose price it does not know.
      output.emit({ type: 'usage', usage: { ...total, ...(costUsd > 0 && { costUsd }) } });
    }),
    error: on({ error: Problem }, ({ error }) => {
      const seconds = Number(error.data?.responseHeaders?.['retry-after']);
      const resetsAt = seconds > 0 ? Date.now() + seconds * 1000 : undefined;
      output.fail(troubleOf(error), error.data?.message ?? error.name, resetsAt);
    }),
  };
}

function troubleOf({ name, data }: z.infer<typeof Problem>): Trouble | undefined {
  if (name === 'ProviderAuthError') return 'login';
  if (name !== 'APIError') return undefined;
  // OpenAI answers an empty balance with a 429.
  if (/"(code|type)":\s*"insufficient_quota"/.test(data?.responseBody ?? '')) return 'credit';
  return data?.statusCode === undefined && data?.isRetryable ? 'outage' : troubleOfStatus(data?.statusCode);
}
