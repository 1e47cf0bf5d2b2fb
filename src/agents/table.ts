import { closest, distance } from 'fastest-levenshtein';
import type { Agent } from '../engine/agent.ts';
import type { AgentSpec } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { expandVariables, type Variables } from '../process/environment.ts';
import { findEndpoint } from '../reasoning/endpoint.ts';
import { acpAgent } from './acp.ts';
import { type BuiltinOptions, builtin, builtinMissing } from './builtin.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { commandAgent } from './command.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { cursorCloud } from './cursor-cloud.ts';
import { sdkMissing } from './cursor-sdk/launch.ts';
import { cursorSdk } from './cursor-sdk.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { type Adapter, notInstalled, type Reports, streamingAgent } from './streaming.ts';

/** In the order in which they are detected. */
const adapters: readonly Adapter[] = [claude, codex, cursor, gemini, opencode, copilot];

/** Those that work through `@cursor/sdk`. They are never detected. */
const sdkAgents = new Map([
  ['cursor-sdk', cursorSdk],
  ['cursor-cloud', cursorCloud],
]);

export const agentNames = [...adapters.map((adapter) => adapter.name), ...sdkAgents.keys(), 'builtin'];

/** `root` is the project's, in the user's checkout. */
export function createAgent(spec: AgentSpec, options: BuiltinOptions & { root?: string } = {}): Agent {
  if (spec.kind === 'command') return commandAgent(spec.command, options.shell);
  if (spec.kind === 'acp') return acpAgent(spec.command, options.shell);
  const args = spec.kind === 'named' ? spec.args : undefined;
  if (isBuiltin(spec)) return builtin(args ?? [], options);
  const sdkAgent = sdkAgents.get(spec.name);
  if (sdkAgent) return sdkAgent(args ?? [], options.root ?? process.cwd());
  const adapter = adapterOf(spec.name);
  if (!adapter) throw refuse(spec.name);
  return streamingAgent(adapter, args);
}

/** The most that an agent can be relied on to say of what a turn has used. */
export function whatAgentReports(spec: AgentSpec): Reports {
  if (isBuiltin(spec) || (spec.kind === 'named' && sdkAgents.has(spec.name))) return 'tokens';
  return (spec.kind === 'named' && adapterOf(spec.name)?.reports) || 'nothing';
}

/** Says how to install a named agent that is not there, or what else it lacks. Starts nothing. */
export function missingAgent(
  spec: AgentSpec,
  given: Variables,
  root = process.cwd(),
  model?: string,
): string | undefined {
  const env = { ...given, ...variablesOf(spec, given) };
  if (spec.kind === 'named' && isBuiltin(spec)) return builtinMissing(spec.args ?? [], env, model);
  if (spec.kind === 'named' && sdkAgents.has(spec.name)) return sdkMissing(env, root);
  const adapter = spec.kind === 'named' ? adapterOf(spec.name) : undefined;
  return adapter && notInstalled(adapter, env);
}

/** What an agent's own `env` adds to its environment. */
export function variablesOf(spec: AgentSpec, env: Variables): Record<string, string> {
  return Object.fromEntries(
    Object.entries(spec.env ?? {}).map(([name, value]) => [name, expandVariables(value, env, `The agent's ${name}`)]),
  );
}

/** The first agent that is installed, or else our own if a model endpoint is configured. Starts nothing. */
export function detectAgent(env: Variables): AgentSpec | undefined {
  const adapter = adapters.find((candidate) => !notInstalled(candidate, env));
  const name = adapter?.name ?? (findEndpoint({ env }) && 'builtin');
  return name ? { kind: 'named', name } : undefined;
}

const isBuiltin = (spec: AgentSpec) => spec.kind === 'named' && spec.name === 'builtin';

function adapterOf(name: string): Adapter | undefined {
  return adapters.find((adapter) => adapter.name === name);
}

function refuse(name: string): Refusal {
  const hint = `Use ${agentNames.join(', ')}, or run any program that reads a prompt on stdin with --agent-command CMD.`;
  if (name === 'acp')
    return new Refusal('An ACP agent needs a command.', 'Write it in the goal, as in `agent: {acp: "gemini --acp"}`.');
  const typed = name.toLowerCase();
  const nearest = closest(typed, agentNames);
  if (distance(typed, nearest) > 2 && !typed.startsWith(nearest)) return new Refusal(`Unknown agent "${name}".`, hint);
  return new Refusal(`Unknown agent "${name}". Did you mean "${nearest}"?`, hint);
}
