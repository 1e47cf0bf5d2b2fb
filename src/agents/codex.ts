import { join } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod/mini';
import type { Turn } from '../engine/agent.ts';
import { quietly, readIfThere } from '../files/files.ts';
import { homeOf } from '../files/home.ts';
import { topOf } from '../journal/project.ts';
import { confinementAt } from '../process/confinement.ts';
import type { Variables } from '../process/environment.ts';
import { parseObject } from '../text/json.ts';
import { type Account, keyAccount } from './account.ts';
import { count, maybe, on, text, withoutCached } from './fields.ts';
import { keychains, ownFolder } from './needs.ts';
import { type StreamedOutput, streamingAgent, usageSince } from './streaming.ts';
import { type Trouble, troubleOfStatus, troubleOfWords, type Wordings } from './trouble.ts';

export const codex = streamingAgent({
  name: 'codex',
  title: 'Codex',
  program: 'codex',
  install: 'npm install -g @openai/codex',
  login: 'Run `codex login`, or set a valid CODEX_API_KEY.',
  reports: 'tokens',
  permissions: ({ cwd, env }) => [
    // With no sandbox named it is read-only, and still exits 0.
    ...['--sandbox', 'workspace-write'],
    // Without the network it cannot listen on PORT either.
    ...['--config', 'sandbox_workspace_write.network_access=true'],
    // It keeps .git read-only, but a workspace's is the agent's own.
    ...(confinementAt(cwd) ? ['--add-dir', join(topOf(cwd) ?? cwd, '.git')] : []),
    // On Windows it is read-only until a kind of sandbox is chosen. This kind needs no administrator.
    ...(process.platform === 'win32' && !configOf(env).windows?.sandbox
      ? ['--config', 'windows.sandbox=unelevated']
      : []),
  ],
  // Where its own sandbox cannot start inside ours, it changes nothing, and still exits 0.
  inSandbox: { permissions: ['--sandbox', 'danger-full-access'] },
  account,
  needs: ({ env, line }) => ({
    ...ownFolder(
      folderOf(env),
      {
        names: 'config.toml hooks AGENTS.md AGENTS.override.md rules prompts agents skills plugins packages bin',
        emptyForms: { 'hooks.json': { hooks: {} } },
      },
      ...keychains(env),
    ),
    hasOwnSandbox: !/danger-full-access|--dangerously-bypass-approvals-and-sandbox|--yolo/.test(line),
  }),
  args: ({ model, resume }, permissions) => [
    ...['exec', '--json'],
    ...(model ? [`--model=${model}`] : []),
    // A login shell's profile can set another PATH, without `tillgreen`. Codex has the user's environment already.
    ...['--config', 'allow_login_shell=false'],
    ...permissions,
    ...(resume ? ['resume', resume.session] : []),
    '-',
  ],
  reader,
});

const folderOf = (env: Variables) => env.CODEX_HOME || join(homeOf(env), '.codex');

const Config = z.catch(z.object({ model_provider: text, windows: maybe(z.object({ sandbox: text })) }), {});
const configOf = (env: Variables) =>
  Config.parse(quietly(() => parse(readIfThere(join(folderOf(env), 'config.toml')))));

/** It takes no notice of OPENAI_API_KEY. A login in the system's keyring does not show. */
function account(env: Variables): Account | undefined {
  const { model_provider: provider = 'openai' } = configOf(env);
  if (provider !== 'openai') return { payer: `the provider "${provider}" of its config.toml` };
  const login = parseObject(readIfThere(join(folderOf(env), 'auth.json')));
  const isChatGpt = !!login?.tokens && login.auth_mode !== 'apikey';
  const key = keyAccount(env, ['CODEX_API_KEY'], isChatGpt);
  return key ?? (login && { payer: isChatGpt ? 'your ChatGPT login' : 'the API key that it is logged in with' });
}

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
const Tokens = z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count });

const TOOLS = new Set(['command_execution', 'file_change', 'mcp_tool_call', 'collab_tool_call', 'web_search']);

/** Its errors have no code. The patterns are anchored, since the rest of a message may quote anything. */
const WORDINGS: Wordings = {
  login: /^(Missing environment variable|Your access token could not be refreshed|To use Codex with your ChatGPT plan)/,
  credit: /^(Quota exceeded|Your workspace is out of credits)/,
  limit: /^(You.ve hit your usage limit|You hit your spend cap|rate limit exceeded)/,
  outage:
    /^(We.re currently experiencing high demand|Selected model is at capacity|Connection failed|request timed out|stream disconnected before completion(?!: Incomplete response))/,
};

function reader(output: StreamedOutput, { resume }: Turn) {
  const running = new Set<string | undefined>();
  let networkWaits = 0;

  function readItem(item: z.infer<typeof Item>, isComplete: boolean): void {
    const { id, type, status = 'completed' } = item;
    if (type === 'error') return;
    // The network is back.
    networkWaits = 0;
    if (output.result?.outcome === 'outage') output.result = undefined;
    if (isComplete && type === 'agent_message' && item.text) output.emit({ type: 'text', text: item.text });
    if (!TOOLS.has(type)) return;
    const detail = item.command ?? item.query ?? item.changes?.map(({ path }) => path).join(', ');
    if (!running.has(id)) output.emit({ type: 'tool-call', id, name: item.tool ?? type, detail });
    running.add(id);
    if (!isComplete) return;
    running.delete(id);
    if (status === 'declined') output.deny(item.tool ?? type, detail);
    output.emit({ type: 'tool-result', id, ok: status === 'completed', output: item.aggregated_output });
  }

  return {
    'thread.started': on({ thread_id: text }, ({ thread_id }) => {
      output.session = thread_id;
    }),
    'item.started': on({ item: Item }, ({ item }) => readItem(item, false)),
    'item.completed': on({ item: Item }, ({ item }) => readItem(item, true)),
    'turn.completed': on({ usage: maybe(Tokens) }, ({ usage }) => {
      output.finish();
      const total = usage && withoutCached(usage.input_tokens, usage.cached_input_tokens, usage.output_tokens);
      if (total) output.emit({ type: 'usage', usage: usageSince(total, resume?.usage) });
    }),
    'turn.failed': on({ error: maybe(z.object({ message: text })) }, ({ error }) => {
      const said = error?.message ?? '';
      output.fail(troubleOf(said), said, resetTime(said));
    }),
    // Ends the turn where Codex would keep retrying: with a refused key, or with no network.
    error: on({ message: z.string() }, ({ message }) => {
      const [, progress, cause = ''] = /^Reconnecting\.\.\. ([^(]*) \((.*)\)$/s.exec(message) ?? [];
      if (troubleOf(cause) === 'login') output.fail('login', cause);
      else if (progress === 'waiting for network' && ++networkWaits > 1) output.fail('outage', cause);
    }),
  };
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
