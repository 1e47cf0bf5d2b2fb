import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Turn, Usage } from '../engine/agent.ts';
import { readIfThere, realPath } from '../files/files.ts';
import { homeOf } from '../files/home.ts';
import type { Variables } from '../process/environment.ts';
import { parseObject } from '../text/json.ts';
import { type Account, keyAccount } from './account.ts';
import { count, detail, dispatch, maybe, number, on, text } from './fields.ts';
import { keychains, ownFolder } from './needs.ts';
import { type StreamedOutput, streamingAgent, usageSince } from './streaming.ts';
import { type Trouble, troubleOfStatus } from './trouble.ts';

const TOOLS = 'Bash,PowerShell,WebFetch,WebSearch,mcp__tillgreen';

export const claude = streamingAgent({
  name: 'claude',
  title: 'Claude Code',
  program: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  login: 'Run `claude` and log in, or set a valid ANTHROPIC_API_KEY.',
  reports: 'cost',
  permissions: () => ['--permission-mode', 'acceptEdits', '--allowedTools', TOOLS],
  inSandbox: {
    // No rule can allow an edit to .husky/, .vscode/ or .npmrc. The list is for where a policy forbids this mode.
    permissions: ['--permission-mode', 'bypassPermissions', '--allowedTools', `${TOOLS},Edit,Write,NotebookEdit`],
    // Without it, root is refused that mode.
    env: { IS_SANDBOX: '1' },
  },
  account,
  needs({ env, cwd }) {
    const folder = folderOf(env);
    const sandboxes = settingsOf(env, cwd).map(({ sandbox }) => sandbox);
    return {
      ...ownFolder(
        folder,
        {
          names:
            'settings.json settings.local.json CLAUDE.md hooks commands agents skills rules output-styles plugins local',
          emptyForms: { 'keybindings.json': { bindings: [] } },
        },
        ...keychains(env),
      ),
      // It renews a login under a lock beside its folder, and saves the other file through a lock and a draft.
      replaces: [`${realPath(folder)}.lock`, stateFileOf(env)],
      hasOwnSandbox: sandboxes.find((sandbox) => sandbox?.enabled !== undefined)?.enabled,
    };
  },
  env: () => ({
    // Its default of ten retries takes three minutes, in which another agent could work.
    CLAUDE_CODE_MAX_RETRIES: '4',
    // It would wait for a dev server that never ends, and a scheduled prompt would come after its turn.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    CLAUDE_CODE_DISABLE_CRON: '1',
  }),
  args: ({ model, resume, onMessage }, permissions) => [
    ...['-p', '--output-format', 'stream-json', '--verbose'],
    ...(onMessage ? ['--input-format', 'stream-json', '--replay-user-messages'] : []),
    ...(model ? [`--model=${model}`] : []),
    ...(resume ? ['--resume', resume.session] : []),
    ...permissions,
  ],
  messageLine: (content, uuid) => JSON.stringify({ type: 'user', uuid, message: { role: 'user', content } }),
  reader,
});

interface Settings {
  sandbox?: { enabled?: boolean };
  env?: Variables;
  apiKeyHelper?: string;
}

const folderOf = (env: Variables) => env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude');
const stateFileOf = (env: Variables) => join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json');

/** Strongest first. */
function settingsOf(env: Variables, root: string): Settings[] {
  const files = ['settings.local.json', 'settings.json'].map((name) => join(root, '.claude', name));
  return [...files, join(folderOf(env), 'settings.json')].map((file) => parseObject<Settings>(readIfThere(file)) ?? {});
}

const CLOUDS = { BEDROCK: 'Amazon Bedrock', VERTEX: 'Google Vertex AI', FOUNDRY: 'Microsoft Foundry' };

/** In its own order of precedence. Headless, it takes a key over a login without asking. */
function account(given: Variables, { root }: { root: string }): Account | undefined {
  const settings = settingsOf(given, root);
  const env: Variables = Object.assign({}, given, ...settings.map((each) => each.env).reverse());
  const cloud = Object.entries(CLOUDS).find(([name]) =>
    /^(?:1|true|yes|on)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? ''),
  );
  if (cloud) return { payer: `your ${cloud[1]} account` };
  const state = parseObject(readIfThere(stateFileOf(env)));
  const key = keyAccount(
    env,
    ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'],
    !!(state?.oauthAccount || env.CLAUDE_CODE_OAUTH_TOKEN),
  );
  if (key) return key;
  if (settings.some(({ apiKeyHelper }) => apiKeyHelper)) return { payer: 'the key that its apiKeyHelper gives' };
  if (env.CLAUDE_CODE_OAUTH_TOKEN) return { payer: 'the subscription of CLAUDE_CODE_OAUTH_TOKEN' };
  return state?.oauthAccount ? { payer: 'your Claude login' } : undefined;
}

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
const Message = z.object({ id: text, usage: maybe(Tokens), content: z.catch(z.array(z.unknown()), []) });
const ToolOutput = maybe(z.union([z.string(), z.array(z.object({ text }))]));
const Result = z.object({
  is_error: maybe(z.boolean()),
  subtype: text,
  stop_reason: text,
  session_id: text,
  api_error: text,
  api_error_status: number,
  result: text,
  errors: maybe(z.array(z.string())),
  total_cost_usd: maybe(z.number().check(z.nonnegative())),
  usage: maybe(Tokens),
  permission_denials: maybe(z.array(z.object({ tool_name: z.string(), tool_input: detail }))),
  modelUsage: maybe(z.record(z.string(), ModelTokens)),
});

/** By Claude Code's name for the error. Its ACP adapter uses the same names. */
export const TROUBLES = new Map<string | undefined, Trouble>([
  ['authentication_failed', 'login'],
  ['oauth_org_not_allowed', 'login'],
  ['billing_error', 'credit'],
  ['rate_limit', 'limit'],
  ['server_error', 'outage'],
  ['overloaded', 'outage'],
  ['connection_failed', 'outage'],
]);

function reader(output: StreamedOutput, { resume }: Turn) {
  let model: string | undefined;
  let resetsAt: number | undefined;
  /** The kind of API error that the last message stood for. */
  let lastError: string | undefined;
  let backgroundTasks = 0;
  /** Confirms the messages that it has echoed. The model has them only if it then answers. */
  const echoed: (() => void)[] = [];
  /** By message id, since each block of a message repeats the message's usage. */
  const tokens = new Map<string | undefined, z.infer<typeof Tokens>>();

  function usageOf(parts: z.infer<typeof Tokens>[]): Usage {
    const sum = (key: keyof z.infer<typeof Tokens>) => parts.reduce((total, part) => total + part[key], 0);
    return {
      inputTokens: sum('input_tokens') + sum('cache_creation_input_tokens'),
      cachedTokens: sum('cache_read_input_tokens'),
      outputTokens: sum('output_tokens'),
      ...(model && { model }),
    };
  }

  /** Only `modelUsage` counts subagents. Like the cost, and unlike `usage`, it covers the whole conversation. */
  function finalUsage({ modelUsage = {}, usage, total_cost_usd: costUsd }: z.infer<typeof Result>): Usage {
    const byModel = Object.values(modelUsage).map((each) => ({
      input_tokens: each.inputTokens,
      cache_creation_input_tokens: each.cacheCreationInputTokens,
      cache_read_input_tokens: each.cacheReadInputTokens,
      output_tokens: each.outputTokens,
    }));
    const parts = byModel.length > 0 ? byModel : usage ? [usage] : [...tokens.values()];
    const total = { ...usageOf(parts), ...(costUsd !== undefined && { costUsd }) };
    // A resumed conversation does not always restore its totals. If not, they are too small to hold both turns.
    const isCumulative = (total.outputTokens ?? 0) >= (resume?.usage?.outputTokens ?? 0) + (usage?.output_tokens ?? 0);
    return isCumulative ? usageSince(total, resume?.usage) : total;
  }

  const blocks = {
    text: on({ text: z.string() }, (block) => output.emit({ type: 'text', text: block.text })),
    tool_use: on({ id: text, name: z.string(), input: detail }, ({ id, name, input }) => {
      output.emit({ type: 'tool-call', id, name, detail: input });
    }),
    tool_result: on({ tool_use_id: text, is_error: maybe(z.boolean()), content: ToolOutput }, (block) => {
      const { tool_use_id: id, is_error, content } = block;
      const said = Array.isArray(content) ? content.flatMap((part) => part.text ?? []).join('\n') : content;
      output.emit({ type: 'tool-result', id, ok: !is_error, output: said });
    }),
  };

  return {
    system: on(
      { subtype: text, model: text, error: text, error_status: number, tasks: maybe(z.array(z.unknown())) },
      (line) => {
        if (line.subtype === 'background_tasks_changed') backgroundTasks = line.tasks?.length ?? 0;
        if (line.subtype === 'init') {
          model = line.model;
          // The end of a background task has woken it.
          if (output.result?.outcome === 'finished') output.result = undefined;
        }
        const trouble = line.subtype === 'api_retry' && troubleOf(line.error, line.error_status);
        // Retrying will not mend a bad key or an empty balance.
        if (trouble === 'login' || trouble === 'credit')
          output.fail(trouble, [line.error_status, line.error].filter(Boolean).join(' '));
      },
    ),
    // This event is no limit by itself: it may be a warning, or extra usage may take over. Only its time is kept.
    rate_limit_event: on({ rate_limit_info: z.object({ status: text, resetsAt: number }) }, (line) => {
      const limit = line.rate_limit_info;
      resetsAt = limit.status === 'rejected' && limit.resetsAt ? inMilliseconds(limit.resetsAt) : undefined;
    }),
    assistant: on(
      { message: Message, error: text, parent_tool_use_id: text },
      ({ message, error, parent_tool_use_id }) => {
        const { id, usage, content } = message;
        lastError = error;
        if (output.result?.outcome !== 'unusable') output.result = undefined;
        for (const block of content) dispatch(blocks, block);
        if (!error && !parent_tool_use_id) for (const confirm of echoed.splice(0)) confirm();
        if (!usage || error) return;
        tokens.set(id, usage);
        output.emit({ type: 'usage', usage: usageOf([...tokens.values()]) });
      },
    ),
    user: on({ message: Message, uuid: text }, ({ message, uuid }) => {
      const confirm = output.unconfirmed.get(uuid);
      if (confirm) {
        echoed.push(confirm);
        // One that came too late for the last reply begins another.
        if (output.result?.outcome === 'finished') output.result = undefined;
      }
      for (const block of message.content) dispatch({ tool_result: blocks.tool_result }, block);
    }),
    // `subtype` says "success" after an API error too, and `is_error` may be false for a turn that was cut off.
    result: on(Result.shape, (line) => {
      const message = line.result || line.errors?.join('\n');
      output.session = line.session_id;
      output.isWaiting = backgroundTasks > 0;
      for (const denial of line.permission_denials ?? []) output.deny(denial.tool_name, denial.tool_input);
      const isCutOff = line.subtype?.startsWith('error') || line.stop_reason === 'max_tokens';
      if (!line.is_error && !isCutOff) output.result = { outcome: 'finished', message };
      else output.fail(troubleOf(lastError, line.api_error_status) ?? TROUBLES.get(line.api_error), message, resetsAt);
      output.emit({ type: 'usage', usage: finalUsage(line) });
    }),
  };
}

function troubleOf(error: string | undefined, status: number | undefined): Trouble | undefined {
  return TROUBLES.get(error) ?? troubleOfStatus(status);
}

/** Captured streams give seconds, and some documentation says milliseconds. The size tells which. */
function inMilliseconds(time: number): number {
  return time < 1e11 ? time * 1000 : time;
}
