import { closest, distance } from 'fastest-levenshtein';
import type { Agent } from '../engine/agent.ts';
import type { AgentSpec } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { expandVariables, type Variables } from '../process/environment.ts';
import type { Account } from './account.ts';
import { builtin } from './builtin.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { commandTurn } from './command.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { cursorCloud } from './cursor-cloud.ts';
import { cursorSdk } from './cursor-sdk.ts';
import { gemini } from './gemini.ts';
import type { AgentOptions, NamedAgent, Reports } from './named-agent.ts';
import { needsOfCommand } from './needs.ts';
import { opencode } from './opencode.ts';

/** When the user names no agent, the first of these that is detected is used. */
const agents: readonly NamedAgent[] = [
  claude,
  codex,
  cursor,
  gemini,
  opencode,
  copilot,
  cursorSdk,
  cursorCloud,
  builtin,
];

export const agentNames = agents.map(({ name }) => name);

const rowOf = (name: string) => agents.find((agent) => agent.name === name);

export function createAgent(
  spec: AgentSpec,
  { root = process.cwd(), shell, guard }: Partial<AgentOptions> = {},
): Agent {
  if (spec.kind === 'command')
    return {
      name: 'command',
      run: (turn) => commandTurn(spec.command, shell, turn, needsOfCommand(spec.command, turn, agents)),
    };
  // The protocol's library is large, so it loads only for a turn.
  if (spec.kind === 'acp')
    return {
      name: 'acp',
      run: async (turn) =>
        (await import('./acp/turn.ts')).acpTurn(spec.command, shell, turn, needsOfCommand(spec.command, turn, agents)),
    };
  const row = rowOf(spec.name);
  if (!row) throw unknownAgent(spec.name);
  return { name: row.name, run: row.create({ args: 'args' in spec ? spec.args : undefined, root, shell, guard }) };
}

export function whatAgentReports(spec: AgentSpec): Reports {
  return (spec.kind === 'named' && rowOf(spec.name)?.reports) || 'nothing';
}

/** Says how to install a named agent that is not there, or what else it lacks. Starts no program. */
export function missingAgent(
  spec: AgentSpec,
  given: Variables,
  root = process.cwd(),
  model?: string,
): string | undefined {
  const env = { ...given, ...variablesOf(spec, given) };
  return spec.kind === 'named' ? rowOf(spec.name)?.missing(env, { args: spec.args, root, model }) : undefined;
}

export function accountOf(spec: AgentSpec, env: Variables, root: string, model?: string): Account | undefined {
  return spec.kind === 'named'
    ? rowOf(spec.name)?.account?.({ ...env, ...variablesOf(spec, env) }, { root, args: spec.args, model })
    : undefined;
}

/** What an agent's own `env` adds to its environment. */
export function variablesOf(spec: AgentSpec, env: Variables): Record<string, string> {
  return Object.fromEntries(
    Object.entries(spec.env ?? {}).map(([name, value]) => [name, expandVariables(value, env, `The agent's ${name}`)]),
  );
}

export function detectAgent(env: Variables): AgentSpec | undefined {
  const row = agents.find((agent) => agent.isDetected?.(env));
  return row && { kind: 'named', name: row.name };
}

function unknownAgent(name: string): Refusal {
  const hint = `Use ${agentNames.join(', ')}, or run any program that reads a prompt on stdin with --agent-command CMD.`;
  if (name === 'acp')
    return new Refusal('An ACP agent needs a command.', 'Write it in the goal, as in `agent: {acp: "gemini --acp"}`.');
  const typed = name.toLowerCase();
  const nearest = closest(typed, agentNames);
  if (distance(typed, nearest) > 2 && !typed.startsWith(nearest)) return new Refusal(`Unknown agent "${name}".`, hint);
  return new Refusal(`Unknown agent "${name}". Did you mean "${nearest}"?`, hint);
}
